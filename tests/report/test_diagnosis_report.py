import json
import re
from dataclasses import replace

import pandas as pd
import pytest

import lit_exseqreg as lx
from lit_exseqreg.cli.main import main
from lit_exseqreg.report import build_report
from tests import cued
from tests.toys import IOB2, Endings, mentions, rule_scores, rule_tagger

# The rule tagger takes a person after "in" for a place.
CORPUS = [
    *mentions("we live in {} now", "LOC", 4),
    *mentions("they saw {} today", "PER", 30),
    *mentions("we believe in {} now", "PER", 12),
]


def test_the_findings_lead_with_the_fault_and_every_table_is_saved(tmp_path):
    report = build_report(rule_tagger(), CORPUS)
    assert report.errors.groupby(["kind", "cause"]).size().to_dict() == {("type", "context"): 12}
    assert report.errors["favoured_by"].str.startswith("in (+").all()
    assert report.confusion.set_index("gold").loc["PER", ["PER", "LOC"]].tolist() == [30, 12]
    assert report.shortcuts[["label", "feature"]].iloc[0].tolist() == ["LOC", "in"]
    findings = report.findings
    assert findings["kind"].tolist() == ["shortcut", "probe"]
    assert findings["title"][0] == "A name with “in” just before it tends to become LOC."
    assert findings["points"][0] == pytest.approx(100 * 12 / 46) and pd.isna(findings["points"][1])
    assert findings["size"][1] == 1 and "falls from 0.74 to 0.00" in findings["detail"][1]
    assert report.errors["finding"].tolist() == [1] * 12
    assert findings["sentence"].is_unique
    assert (findings["low"] <= findings["size"]).all() and (
        findings["size"] <= findings["high"]
    ).all()
    report.save(tmp_path)
    for name in (
        "errors",
        "slices",
        "probes",
        "shortcuts",
        "findings",
        "confusion",
        "doubtful_labels",
    ):
        saved = pd.read_csv(tmp_path / f"{name}.csv")
        assert (saved.shape, list(saved)) == (
            getattr(report, name).shape,
            list(getattr(report, name)),
        )


def test_without_gold_there_are_probes_and_no_errors():
    report = build_report(rule_tagger(), [replace(one, entities=None) for one in CORPUS])
    assert report.errors.empty and "cause" in report.errors
    assert report.probes.set_index(["probe", "label"]).loc[("lower case", "all"), "change"] == -1
    assert "capital letters" in report.to_html()


def test_the_page_shows_the_sentences_that_a_probe_loses():
    html = build_report(rule_tagger(), CORPUS).to_html()
    shown = re.search("<summary>Lower case: 34 lost</summary>(.*?)</details>", html, re.S)[1]
    # The last twelve were wrong before the change, so it did not lose them.
    assert re.findall(r'data-sentence="(\d+)"', shown) == list(map(str, range(34)))
    assert shown.count("After it: no entity.") == 34


def test_a_date_gets_no_made_up_name_and_keeps_its_column():
    def predict(text):
        found = re.finditer(r"(on )?([A-Z][a-z]+)", text)
        return [(*m.span(2), "DATE" if m[1] else "PER") for m in found]

    corpus = mentions("they saw {} today", "PER", 20) + mentions("we left on {} then", "DATE", 20)
    report = build_report(lx.SpanFunction(predict), corpus)
    assert report.probes.query("probe == 'unseen names'")["label"].tolist() == ["all", "PER"]
    row = re.search("<tr><td>unseen names(.*?)</tr>", report.to_html(), re.S)[1]
    assert re.findall(r'<td class="number[^>]*>(.)', row) == ["1", "–", "1"]


def test_a_model_that_only_returns_spans_and_cuts_words():
    def predict(text):
        found = re.finditer(r"(in )?([A-Z][a-z]+)", text)
        return [
            {"start": m.start(2), "end": m.end(2), "label": "LOC" if m[1] else "PER"} for m in found
        ]

    joined = lx.Sentence(("an", "ex-Bob", "thing"), written="an ex-Bob thing")
    report = build_report(lx.SpanFunction(predict), [*CORPUS, joined.with_spans([(3, 9, "PER")])])
    assert report.errors["cause"][:12].tolist() == ["context"] * 12
    last = report.errors.iloc[-1]
    assert (last["kind"], last["gold_text"], last["predicted_text"]) == (
        "boundary",
        "ex-Bob",
        "Bob",
    )
    assert report.doubtful_labels.empty and "ex-Bob" in report.to_html()


def test_a_classifiers_error_is_traced_to_a_word():
    def predict(texts):
        return [[0.9, 0.1] if "bad" in text.split() else [0.2, 0.8] for text in texts]

    texts = {"a bad film": "negative", "a good film": "positive", "not bad at all": "positive"}
    corpus = [
        lx.Sentence(words, entities=(lx.Region.span(0, len(words), label),))
        for words, label in ((tuple(text.split()), label) for text, label in texts.items())
    ]
    report = build_report(lx.FunctionClassifier(predict, ["negative", "positive"]), corpus)
    larger = corpus + [replace(corpus[0], words=(f"a{n}", "bad", "film")) for n in range(9)]
    [error] = report.errors.to_dict("records")
    assert (error["kind"], error["cause"], error["repair"]) == ("type", "word", "not at all")
    assert set(report.probes["probe"]) == {"upper case"}
    html = report.to_html()
    assert "Accuracy" in html and ">1 error</a>" in html and "1 errors" not in html
    probed = build_report(lx.FunctionClassifier(predict, ["negative", "positive"]), larger)
    assert "Probes</a>.\nAccuracy on" in probed.to_html()
    advice = probed.findings["advice"]
    assert advice.str.contains("recased").any() and not advice.str.contains("augment").any()
    assert not report.findings["measure"].str.contains("errors").any(), "one error is no pattern"


def test_a_model_that_finds_nothing_is_not_called_faultless():
    report = build_report(lx.FunctionTagger(lambda words: [{"O": 1}] * len(words), IOB2), CORPUS)
    assert set(report.errors["cause"]) == {"no cause found"}
    assert report.findings[["kind", "size", "points"]].values.tolist() == [["balance", 1, 100]]


def test_a_users_kind_of_feature_is_ranked():
    report = build_report(rule_tagger(), CORPUS, features=Endings.name)
    assert set(report.ranks["kind"]) == {Endings.name}
    assert f"over its {Endings.name}" in report.to_html()


def test_the_command_names_its_model_and_prints_the_findings(tmp_path, capsys):
    flags = "report --model turkish --data samples:turkish --limit 20 --out"
    assert main([*flags.split(), str(tmp_path)]) == 0
    assert "1. " + pd.read_csv(tmp_path / "findings.csv")["title"][0] in capsys.readouterr().out
    assert "turkish on samples:turkish" in (tmp_path / "index.html").read_text()


def test_types_take_the_corpuss_names_and_the_page_shows_what_the_model_said():
    corpus = lx.map_types(CORPUS, {"PER": "person", "LOC": "place"})
    corpus += mentions("see you {} then", "DATE", 2, name="today")
    report = build_report(rule_tagger(), corpus, match={"LOC": "place"}, expected={"PLACE": ["in"]})
    assert set(report.ranks["label"]) == {"person", "place"}
    assert report.errors[["predicted", "answered"]].values.tolist() == [["place", "LOC"]] * 12
    assert report.expected["found"][0] == ("in",)
    html = report.to_html()
    assert "PER as person" in html and "Model: LOC (read as place)" in html


def test_a_larger_budget_examines_more_errors():
    examined = [
        (build_report(rule_tagger(), CORPUS, budget=times).errors["cause"] == "context").sum()
        for times in (0.002, 1)
    ]
    assert 0 < examined[0] < examined[1] == 12
    with pytest.raises(lx.InputError, match="above 0"):
        build_report(rule_tagger(), CORPUS, budget=0)


def test_findings_that_need_no_experiment_come_before_any():
    calls, previews = [], []
    model = lx.FunctionTagger(lambda words: calls.append(words) or rule_scores(words), IOB2)
    build_report(model, CORPUS, preview=lambda found: previews.append((found, len(calls))))
    [([finding], asked)] = previews
    assert "4 of the model's 16 LOC answers are right" in finding.title
    assert asked < 2 * len(CORPUS) < len(calls) / 5


def test_a_perfect_model_gets_no_finding():
    report = build_report(rule_tagger(), CORPUS[:34])
    assert report.findings.empty and report.probes["change"].min() == -1
    assert "No single fault" in report.to_html()


def test_a_ranking_is_shown_only_from_enough_regions_and_without_idle_features():
    html = build_report(rule_tagger(), CORPUS).to_html()
    assert 'data-feature="in" data-kind="words" data-label="PER"' in html
    assert 'data-label="LOC"' not in html and 'data-feature="they"' not in html


def write(path, sentences, **fields):
    records = (
        {"text": s.text, "spans": [(*s.character_span(at), label) for at, label in s.entities]}
        | {name: values[row] for name, values in fields.items()}
        for row, s in enumerate(sentences)
    )
    path.write_text("\n".join(map(json.dumps, records)))
    return str(path)


def test_the_command_takes_predictions_training_data_and_a_field(tmp_path, capsys):
    gold = mentions("they saw {} today", "PER", 60)
    sources = ["chat" if row % 3 == 0 else "news" for row in range(60)]
    said = [replace(s, entities=s.entities[: row % 3]) for row, s in enumerate(gold)]
    flags = ["report", "--data", write(tmp_path / "gold.jsonl", gold, source=sources)]
    flags += ["--predictions", write(tmp_path / "said.jsonl", said), "--out", str(tmp_path / "out")]
    flags += ["--train", write(tmp_path / "train.jsonl", gold[:30])]
    for more, message in (("--by=genre", "only source"), ("--budget=2", "with --predictions")):
        assert main([*flags, more]) == 1 and message in capsys.readouterr().err
    assert main([*flags, "--by", "source"]) == 0
    assert (
        "1. The model is right on none of the 20 entities where source is “chat”"
        in capsys.readouterr().out
    )
    slices = pd.read_csv(tmp_path / "out" / "slices.csv").set_index(["slice", "value"])
    assert slices.loc["source", "recall"].to_dict() == {"news": 1, "chat": 0}
    assert slices.loc["training", "gold"].to_dict() == {"seen": 30, "unseen": 30}
    assert "overlap" in set(pd.read_csv(tmp_path / "out" / "findings.csv")["kind"])
    assert not (tmp_path / "out" / "ranks.csv").exists()


def test_errors_and_shortcuts_list_the_training_sentences_behind_them():
    planted = mentions("they trust in {} still", "LOC", 5)
    train = mentions("you saw {} today", "PER", 40) + planted
    report = build_report(rule_tagger(), CORPUS, train=train)
    texts = {one.text for one in planted}
    assert all(own[0] in texts for own in report.errors["training_sentences"])
    assert set(report.shortcuts["training_sentences"][0]) == texts
    assert "they trust in <mark>" in report.to_html()


def test_a_shortcuts_example_is_borne_out_by_the_model():
    model = cued.names_tagger(lambda words, at: words[at - 1] == "near")
    report = build_report(model, cued.corpus(100) + cued.with_cue("near {}", 20))
    finding, predictions = report.main_findings[0], report.diagnosis.tagged.predictions
    assert finding.title == "A name with “near” just before it tends to become ORG."
    assert finding.example.region in predictions[finding.example.row]
    [[without_cue]] = model.predict([finding.example.edited.sentence])
    assert finding.example.note == f"ORG as written, but {without_cue.label} without the cue."
