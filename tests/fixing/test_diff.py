import json
import re
import zlib
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import lit_exseqreg as lx
from lit_exseqreg.cli.main import main
from lit_exseqreg.fixing import diff
from lit_exseqreg.fixing.paired_tests import paired_check
from tests.cued import NAMES, corpus, names_tagger, with_cue

GOOD = names_tagger()
BAD = names_tagger(lambda words, at: words[at] in NAMES["PER"])
CORPUS = corpus(300)


def noisy(seed):
    """Wrong in about a tenth of the sentences, which the seed chooses."""
    return names_tagger(lambda words, at: zlib.crc32(f"{words}{seed}".encode()) % 7 == 0)


def test_scores_agree_with_evaluate_and_changes_add_up():
    result = diff(noisy(0), noisy(1), CORPUS)
    old, new = (lx.evaluate(noisy(seed), CORPUS).entities for seed in (0, 1))
    assert (result.checks[0].old, result.checks[0].new) == pytest.approx((old.f1, new.f1))
    assert len(result.broken) > 10
    assert len(result.fixed) - len(result.broken) == round((new.recall - old.recall) * 300)


def test_the_summary_counts_gold_and_spurious_entities_apart():
    sentences = CORPUS[:60] + [replace(one, entities=()) for one in CORPUS[60:100]]
    silent = lx.SpanFunction(lambda text: [], labels=list(NAMES))
    assert diff(silent, GOOD, sentences).summary == [
        "F1 goes from 0.000 to 0.750 (better).",
        "Gold entities: 60 fixed, 0 broken.",
        "Spurious entities: 0 gone, 40 new.",
    ]


def test_noise_alone_is_no_regression_even_when_f1_falls_by_more_than_is_allowed():
    results = [diff(noisy(seed), noisy(seed + 1), CORPUS[:150], max_drop=0) for seed in range(6)]
    assert min(one.checks[0].change for one in results) < -0.02
    assert not any(one.regressions for one in results)


def test_a_real_drop_fails_unless_it_is_allowed():
    result = diff(GOOD, BAD, CORPUS)
    assert {"F1", "F1 of PER"} <= {check.name for check in result.regressions}
    assert {(one.gold, one.old, one.new) for one in result.broken} == {("PER", "PER", "ORG")}
    assert "regressed on F1; F1 of " in result.verdict
    allowed = diff(GOOD, BAD, CORPUS, max_drop=1)
    assert allowed.passed and "worse, but within the allowed margin" in allowed.verdict
    assert re.search(r"worse, within 1 +F1\n", repr(allowed))
    assert diff(BAD, GOOD, CORPUS).passed


@pytest.mark.parametrize("count", [1, 9])
@pytest.mark.parametrize("labels", [None, list(NAMES)])
def test_a_model_that_finds_nothing_fails_however_few_the_texts(count, labels):
    result = diff(GOOD, lx.SpanFunction(lambda text: [], labels=labels), CORPUS[:count])
    assert result.checks[0].has_regressed and not result.is_undecided


@pytest.mark.parametrize("labels", [None, list(NAMES)])
def test_losing_a_whole_type_is_a_regression_that_the_probes_show_too(labels):
    def without_people(text):
        found = [(name, label) for label in ("LOC", "ORG") for name in NAMES[label] if name in text]
        return [(text.index(name), text.index(name) + 7, label) for name, label in found]

    result = diff(GOOD, lx.SpanFunction(without_people, labels=labels), CORPUS[:24])
    checks = {check.name: check for check in result.checks}
    assert checks["F1 of PER"].has_regressed and checks["F1 of PER"].new == 0
    assert checks["Recall with neutral context"].change < -0.15


def test_too_little_data_is_no_pass():
    few, enough = diff(GOOD, GOOD, CORPUS[:10]), diff(GOOD, GOOD, CORPUS[:40])
    assert few.is_undecided and not few.passed and not few.regressions
    assert enough.passed and not enough.is_undecided
    starts = range(0, 300, 20)
    assert not any(diff(GOOD, BAD, CORPUS[at : at + 20]).passed for at in starts)


def test_on_few_entities_only_a_sure_gain_passes():
    people, others = ([s for s in CORPUS if (s.entities[0].label == "PER") == on] for on in (1, 0))
    assert diff(BAD, GOOD, people[:4] + others[:16]).is_undecided
    assert diff(BAD, GOOD, people[:16] + others[:4]).passed


def test_a_model_that_fails_on_some_texts_does_not_pass():
    def fragile(words, at):
        if tuple(words) in [one.words for one in CORPUS[10:13]]:
            raise ValueError("too odd")

    result = diff(GOOD, names_tagger(fragile), CORPUS[:60])
    assert result.checks[0].change == 0 and result.is_undecided and "5% of" in result.verdict


def test_failing_on_one_long_record_with_many_of_the_entities_is_no_pass():
    def fragile(words, at):
        if len(words) > 50:
            raise ValueError("too long")

    text = " ".join(one.text for one in CORPUS[100:130])
    spans = [(*m.span(), k) for k in NAMES for m in re.finditer("|".join(NAMES[k]), text)]
    long = lx.Sentence(tuple(text.split()), written=text).with_spans(spans)
    result = diff(GOOD, names_tagger(fragile), [*CORPUS[:90], long])
    assert result.is_undecided and "25% of" in result.verdict


def test_a_large_drop_that_may_be_chance_is_not_called_no_change():
    few = [one for one in CORPUS if one.entities[0].label == "PER"][:2]
    sentences = [one for one in CORPUS if one.entities[0].label != "PER"] + few
    result = diff(GOOD, BAD, sentences)
    assert re.search(r"1.000  0.000  -1.000  too little data +F1 of PER", repr(result))
    assert result.passed and "too little data to judge the drop in F1 of PER" in result.verdict


def test_a_model_that_any_edit_upsets_is_not_said_to_follow_the_others_cue():
    cued = names_tagger(lambda words, at: words[at - 1] == "near")
    touchy = names_tagger(lambda words, at: len(words) == 8)
    result = diff(touchy, cued, corpus(500) + with_cue("near {}", 10))
    [check] = (one for one in result.checks if "“near”" in one.name)
    assert (check.old, check.new) == (0, 1)


def test_a_probe_that_fell_fails_at_equal_f1():
    result = diff(names_tagger(needs_capital=False), GOOD, CORPUS)
    assert result.checks[0].change == 0
    assert [check.name for check in result.regressions] == ["Recall with lower case"]


def test_a_new_shortcut_fails_but_one_that_both_have_does_not():
    cued = names_tagger(lambda words, at: words[at - 1] == "near")
    sentences = corpus(500) + with_cue("near {}", 10)
    [check] = diff(GOOD, cued, sentences).regressions
    assert (check.kind, check.old, check.new) == ("shortcut", 0, 1)
    assert "“near”" in check.name
    assert diff(cued, cued, sentences).passed


def test_models_that_cut_words_and_name_types_differently_are_compared_by_characters():
    def finder(pattern, label):
        return lx.SpanFunction(
            lambda text: [
                {"start": one.start(), "end": one.end(), "label": label}
                for one in re.finditer(pattern, text)
            ]
        )

    text = "ex-Google staff joined Apple"
    sentence = lx.Sentence(tuple(text.split()), written=text).with_spans([(23, 28, "ORG")])
    result = diff(finder("Google|Apple", "org"), finder("Apple", "ORGANIZATION"), [sentence])
    [change] = result.changes
    assert (change.change, text[change.start : change.end], change.old) == (
        "fixed",
        "Google",
        "org",
    )
    assert (result.checks[0].old, result.checks[0].new) == pytest.approx((2 / 3, 1))


def test_the_interval_agrees_with_scipys_paired_bootstrap():
    old, new = np.random.default_rng(0).random((2, 400)) < [[0.6], [0.7]]
    counts = np.column_stack([old, np.ones(400), new, np.ones(400)])
    check = paired_check("score", "", counts, range(400), allowed=0)
    expected = stats.bootstrap([new * 1.0 - old], np.mean, method="percentile", random_state=0)
    assert (check.low, check.high) == pytest.approx(expected.confidence_interval, abs=0.01)


def test_mistakes_are_refused():
    classifier = lx.FunctionClassifier(lambda texts: [[1, 0]] * len(texts), ["PER", "LOC"])
    with pytest.raises(lx.InputError, match="classifier"):
        diff(GOOD, classifier, CORPUS)
    with pytest.raises(lx.InputError, match="no gold"):
        diff(GOOD, GOOD, [replace(one, entities=None) for one in CORPUS])


def test_the_command_writes_a_page_and_json_and_gives_a_status(tmp_path, capsys):
    data, out = tmp_path / "test.conll", tmp_path / "out"
    data.write_text("".join(f"<b> O\n{name} B-PER\n\n" for name in NAMES["PER"] * 3))

    def status(old, new, *more):
        old, new = (f"py:{__name__}:{name}" for name in (old, new))
        return main(["diff", "--old", old, "--new", new, "--data", str(data), *more])

    assert status("GOOD", "GOOD", "--out", str(out)) == 0
    assert "passes" in capsys.readouterr().out
    assert status("GOOD", "BAD", "--out", str(out), "--json") == 2
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads((out / "diff.json").read_text())
    assert (printed["passed"], printed["broken"]) == (False, 36)
    page = (out / "index.html").read_text(encoding="utf-8")
    assert f"&lt;b&gt; <mark>{NAMES['PER'][0]}</mark>" in page
    assert status("GOOD", "GOOD", "--limit", "5") == 3
    assert "too little data" in capsys.readouterr().out
    assert status("GOOD", "MISSING") == status("GOOD", "BAD", "--max-drop", "2") == 1
    assert status("GOOD", "BAD", "--max-drop", "much") == 1
