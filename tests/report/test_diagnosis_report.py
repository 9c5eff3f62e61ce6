import re
from dataclasses import replace

import pandas as pd
import pytest

import lit_exseqreg as lx
from lit_exseqreg.cli.main import main
from lit_exseqreg.diagnosis import causes, tagged
from lit_exseqreg.diagnosis.summary import main_findings
from lit_exseqreg.lit.entities import Entities
from lit_exseqreg.report import build_report
from lit_exseqreg.storage import Output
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
    assert "“in”" in findings["title"][0] and len(findings) <= 5
    assert findings["sentence"].is_unique
    assert (findings["low"] <= findings["size"]).all() and (
        findings["size"] <= findings["high"]
    ).all()
    report.save(tmp_path)
    for name in ("errors", "probes", "shortcuts", "findings", "confusion", "doubtful_labels"):
        saved = pd.read_csv(tmp_path / f"{name}.csv")
        assert (saved.shape, list(saved)) == (
            getattr(report, name).shape,
            list(getattr(report, name)),
        )


def test_a_probes_finding_counts_the_right_answers_that_are_lost():
    findings = build_report(rule_tagger(), CORPUS).findings.set_index("title")
    finding = findings.loc["The model depends on capital letters."]
    assert finding["size"] == 1 and "Recall falls from 0.74 to 0.00" in finding["detail"]


def test_a_rare_but_surely_harmful_shortcut_is_a_finding():
    diagnosis = build_report(rule_tagger(), CORPUS).diagnosis
    rare = replace(diagnosis.shortcuts[0], harm=0, effect=0.3)
    for verdict, is_shown in (("harmful", True), ("suspect", False)):
        found = main_findings(diagnosis._replace(shortcuts=[replace(rare, verdict=verdict)]))
        assert any("“in”" in one.title for one in found) == is_shown


def test_names_missed_in_capitals_are_one_finding():
    corpus = mentions("they saw {} today", "PER", 40)
    corpus += [
        replace(one, words=tuple(w.upper() if w.istitle() else w for w in one.words))
        for one in mentions("we met {} there", "PER", 20)
    ]

    def predict(words):
        return [{"B-PER": 1} if word.istitle() else {"O": 1} for word in words]

    report = build_report(lx.FunctionTagger(predict, IOB2), corpus)
    assert "upper case" in set(report.shortcuts["feature"])
    assert report.findings["title"].tolist() == ["Unusual letter case causes errors."]


def test_the_names_that_fail_most_are_listed():
    def predict(words):
        return [{"B-PER": 1} if w.istitle() and len(w) != 2 else {"O": 1} for w in words]

    corpus = mentions("they saw {} today", "PER", 30)
    corpus += mentions("we met {} there", "PER", 5, name="Xi")
    findings = build_report(lx.FunctionTagger(predict, IOB2), corpus).findings
    assert findings["detail"].str.contains("Most often: “Xi” (5).", regex=False).any()


def test_without_gold_there_are_probes_and_no_errors():
    report = build_report(rule_tagger(), [replace(one, entities=None) for one in CORPUS])
    assert report.errors.empty and "cause" in report.errors
    assert report.probes.set_index(["probe", "label"]).loc[("lower case", "all"), "change"] == -1
    assert "capital letters" in report.to_html()


def test_types_are_matched_and_those_of_one_side_are_set_apart():
    corpus = lx.map_types(CORPUS, {"PER": "person"}) + mentions("we met on {} again", "DATE", 3)
    corpus += mentions("see you {} then", "DATE", 2, name="today")
    report = build_report(rule_tagger(), corpus, expected={"Location": ["in"]})
    assert set(report.ranks["label"]) == {"PER", "LOC"}
    assert report.errors.query("not shared_type")["kind"].tolist() == ["type"] * 3 + ["missed"] * 2
    found = report.diagnosis.tagged
    on_page = [
        Entities.of(found.model, sentence, predicted, tuple(found.unshared_types)).errors
        for sentence, predicted in zip(found.sentences, found.predictions, strict=True)
    ]
    assert sum(map(len, on_page)) == report.errors["shared_type"].sum() == 12
    assert report.errors.query("not shared_type")["experiment"].str.contains("type DATE").all()
    assert report.expected["found"][0] == ("in",)
    assert "person as PER" in report.to_html()
    with pytest.raises(lx.InputError, match="--types"):
        build_report(rule_tagger(), lx.map_types(CORPUS, {"*": "GENE"}))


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
    [error] = report.errors.to_dict("records")
    assert (error["kind"], error["cause"], error["repair"]) == ("type", "word", "not at all")
    assert set(report.probes["probe"]) == {"upper case"}
    assert "Accuracy" in report.to_html()
    assert not report.findings["measure"].str.contains("errors").any(), "one error is no pattern"


def test_a_model_that_finds_nothing_is_not_called_faultless():
    report = build_report(lx.FunctionTagger(lambda words: [{"O": 1}] * len(words), IOB2), CORPUS)
    assert set(report.errors["cause"]) == {"no cause found"}
    assert report.errors["experiment"].str.endswith("so no swap was tried.").all()
    assert report.findings["size"].tolist() == [1]


def test_a_users_kind_of_feature_is_ranked():
    report = build_report(rule_tagger(), CORPUS, features=Endings.name)
    assert set(report.ranks["kind"]) == {Endings.name}
    assert report.ranks["feature"][0] in report.to_html()


def test_a_slow_model_is_sampled_and_a_stopped_report_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(causes, "_FEWEST_WORDS", 0)
    monkeypatch.setattr(tagged, "_WORD_BUDGET", (0, 10_000))
    monkeypatch.setitem(tagged._BATCH_WORDS, False, 100)
    corpus, calls = CORPUS + mentions("i trust in {} too", "PER", 30), []

    def run(folder, most_calls=None):
        def scores(words):
            calls.append(len(words))
            if len(calls) == most_calls:
                raise KeyboardInterrupt
            return rule_scores(words)

        calls.clear()
        with Output.folder(tmp_path / folder) as output:
            model = lx.FunctionTagger(scores, IOB2)
            return build_report(model, corpus, checkpoint=output.checkpoint("key")), len(calls)

    whole, all_calls = run("whole")
    assert sum(calls) <= 15 * whole.about["words"]
    assert set(whole.errors["cause"]) == {"context", "not examined"}
    assert whole.about["ranked_sentences"] < len(corpus)
    with pytest.raises(KeyboardInterrupt):
        run("stopped", all_calls - 5)
    resumed, later_calls = run("stopped")
    assert later_calls < all_calls / 3
    assert resumed.files() == whole.files()

    fast = rule_tagger()
    fast.is_fast = True
    report = build_report(fast, corpus)
    assert set(report.errors["cause"]) == {"context"}
    assert report.about["ranked_sentences"] == len(corpus)


def test_the_command_names_its_model_and_prints_the_findings(tmp_path, capsys):
    flags = "report --model turkish --data samples:turkish --limit 20 --out"
    assert main([*flags.split(), str(tmp_path)]) == 0
    assert "1. " + pd.read_csv(tmp_path / "findings.csv")["title"][0] in capsys.readouterr().out
    assert "turkish on samples:turkish" in (tmp_path / "index.html").read_text()
