"""What a long run needs: stored answers, failing texts, noise, and windows on long records."""

import json
import random
import re
import sys
import types
from pathlib import Path

import numpy as np
import pytest

import lit_exseqreg as lx
from lit_exseqreg.cli.main import main
from lit_exseqreg.core.documents import Document
from lit_exseqreg.diagnosis.causes import find_causes
from lit_exseqreg.diagnosis.tagged import Trial, tag_corpus
from lit_exseqreg.report import build_report
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.storage import AnswerStore
from lit_exseqreg.text.names import Mention
from lit_exseqreg.text.transforms import erasures
from tests.test_matching import record
from tests.toys import IOB2, mentions, rule_scores, rule_tagger

CORPUS = mentions("we met {} today", "PER", 100)
COMMANDS = {
    "explain": "explain --model py:mine:model --data gold.conll --out out.jsonl",
    "evaluate": "evaluate --model py:mine:model --data gold.conll",
    "report": "report --model py:mine:model --data gold.conll --out out --overwrite",
}


def capitals(text, score=0.9):
    return [(*one.span(), "PER", score) for one in re.finditer("[A-Z][a-z]+", text)]


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command with a function as its model, and returns the status and the texts sent."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "home")
    monkeypatch.setitem(sys.modules, "mine", types.ModuleType("mine"))
    lines = (f"we O\nmet O\n{one.words[2]} B-PER\ntoday O\n\n" for one in CORPUS)
    Path("gold.conll").write_text("".join(lines))

    def run(line, predict=capitals, **options):
        sent = []
        model = lx.SpanFunction(lambda text: sent.append(text) or predict(text), **options)
        sys.modules["mine"].model = model
        return main(line.split()), sent

    return run


def stopping_after(count, predict=capitals):
    calls = iter(range(count))

    def stopping(text):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return predict(text)

    return stopping


@pytest.mark.parametrize("line", COMMANDS.values(), ids=COMMANDS)
def test_a_repeated_command_pays_only_for_what_is_left(command, line):
    _, whole = command(line)
    assert not list(Path().rglob("*.sqlite"))
    status, first = command(line, stopping_after(len(whole) * 2 // 3))
    assert status == 130
    status, second = command(line)
    assert status == 0 and len(first) + len(second) <= len(whole) + 6
    assert not list(Path().rglob("*.sqlite*"))


def test_reaching_the_cap_loses_no_answer(command):
    assert command(COMMANDS["explain"], max_queries=150)[0] == 1
    status, sent = command(COMMANDS["explain"], max_queries=10_000)
    unedited = {one.text for one in CORPUS}
    assert status == 0 and len(unedited.intersection(sent)) <= 5


def test_each_answer_is_on_disk_before_the_next_is_asked_for(tmp_path):
    path, stored = tmp_path / "a.sqlite", []

    def ask(keys):
        for key in keys:
            stored.append(len(AnswerStore(path).find(keys)))
            yield key.decode()

    assert AnswerStore(path).answers([b"a", b"b", b"c"], bytes, ask) == ["a", "b", "c"]
    assert stored == [0, 1, 2]


def test_a_noisy_models_repeated_trials_are_stored_too(tmp_path):
    rng, sent = random.Random(0), []

    def outcomes():
        model = lx.SpanFunction(
            lambda text: sent.append(text) or capitals(text, rng.random()), version="1"
        )
        tagged = tag_corpus(Runner(model, AnswerStore(tmp_path / "a.sqlite")), CORPUS[:20])
        trials = [Trial(Mention(s, s.entities[0]), erasures([0])) for s in tagged.sentences]
        return tagged.run(trials, "test")

    first, count = outcomes(), len(sent)
    assert sent.count(sent[-1]) == 3
    assert outcomes() == first and len(sent) == count


def test_a_model_that_changed_only_on_later_texts_is_asked_again(command, capsys):
    early = {one.text for one in CORPUS[:20]}
    command(COMMANDS["evaluate"], stopping_after(90))
    command(COMMANDS["evaluate"] + " --json", lambda text: capitals(text) * (text in early))
    out, err = capsys.readouterr()
    assert json.loads(out)["recall"] == 0.2 and "unfinished run" in err


def test_diff_asks_the_new_model_again_once_its_code_is_edited(command):
    line, code = "diff --old py:mine:old --new py:mine:model --data gold.conll", Path("mine.py")
    vars(sys.modules["mine"]).update(old=lx.SpanFunction(capitals), __file__=str(code))
    for edited, is_asked_again in [("first", False), ("second", True)]:
        code.write_text("first")
        assert command(line, stopping_after(150))[0] == 130
        code.write_text(edited)
        status, sent = command(line)
        assert status == 0 and ({one.text for one in CORPUS} <= {*sent}) == is_asked_again


def test_a_slightly_random_model_resumes_and_a_changed_one_does_not(command):
    rng, line = random.Random(0), COMMANDS["evaluate"]

    def flaky(text):
        return capitals(text) * (rng.random() > 0.01)

    command(line, stopping_after(90, flaky))
    assert len(command(line, flaky)[1]) < 30
    command(line, stopping_after(90))
    assert len(command(line, lambda text: capitals(text, 0.8))[1]) >= 99


def test_a_cache_serves_later_commands_until_the_model_changes(command, capsys):
    def cached(name, version):
        return command(COMMANDS[name] + " --cache answers", version=version)

    assert cached("evaluate", "1")[1] and cached("evaluate", "1") == (0, [])
    assert not {one.text for one in CORPUS} & set(cached("report", "1")[1])
    assert len(cached("evaluate", "2")[1]) >= 99
    assert cached("evaluate", None) == (1, []) and "version=" in capsys.readouterr().err


def test_stored_answers_of_a_token_tagger_give_the_same_report(tmp_path):
    calls = []
    corpus = CORPUS[:30] + mentions("we live in {} now", "PER", 10)

    def report():
        model = lx.FunctionTagger(lambda words: calls.append(words) or rule_scores(words), IOB2)
        model.fingerprint = "1"
        return build_report(Runner(model, AnswerStore(tmp_path / "a.sqlite")), corpus).files()

    first, count = report(), len(calls)
    assert report() == first and len(calls) - count < count / 10
    assert first["errors.csv"] == build_report(rule_tagger(), corpus).files()["errors.csv"]


def failing_on(*names, error=RuntimeError("too odd")):  # noqa: B008
    def predict(text):
        if any(name in text for name in names):
            if error is None:
                return [(0, 999, "PER")]
            raise error
        return capitals(text)

    return predict


@pytest.mark.parametrize("error", [RuntimeError("too odd"), None], ids=["raises", "bad span"])
def test_one_failing_text_is_named_counted_and_not_scored(command, capsys, error):
    name = CORPUS[50].words[2]
    assert command(COMMANDS["evaluate"] + " --json", failing_on(name, error=error))[0] == 0
    out, err = capsys.readouterr()
    scores = json.loads(out)
    assert (scores["f1"], scores["gold_entities"], scores["failed_texts"]) == (1, 99, 1)
    assert name in err and name in scores["notes"][0]
    assert command(COMMANDS["explain"], failing_on(name, error=error))[0] == 0
    rows = [json.loads(line)["sentence"] for line in Path("out.jsonl").read_text().splitlines()]
    assert rows == [row for row in range(100) if row != 50]


def test_many_failures_end_the_run_and_total_failure_shows_the_models_own_error():
    with pytest.raises(lx.InputError, match="too many"):
        lx.evaluate(lx.SpanFunction(failing_on(*(s.words[2] for s in CORPUS[50:60]))), CORPUS)
    for texts in (CORPUS, "we met Ann"):
        with pytest.raises(RuntimeError, match="too odd"):
            lx.explain(lx.SpanFunction(failing_on("we")), texts)


def test_a_failed_trial_has_no_outcome():
    tagged = tag_corpus(lx.SpanFunction(failing_on("met today")), CORPUS)
    mention = Mention(tagged.sentences[0], tagged.gold[0][0])
    kept, failed = tagged.run([Trial(mention, erasures([at])) for at in (0, 2)], "test")
    assert kept.is_right and failed is None


def test_a_model_that_depends_on_its_batch_is_run_alone():
    def predict(texts):
        return [capitals(text, 0.9 if len(texts) == 1 else 0.3) for text in texts]

    model = lx.SpanFunction(predict, batch_size=8)
    [one] = lx.explain(model, "we met Ann today")
    assert (one.probability, one.noise, one.effects.tolist()) == (0.9, None, [0, 0, 0.9, 0])


@pytest.mark.parametrize(
    "answer",
    [
        lambda text, rng: capitals(text, rng.uniform(0.8, 0.9)),
        lambda text, rng: capitals(text, 1) * (rng.random() > 0.15),
    ],
    ids=["scores", "labels"],
)
def test_noise_is_stated_and_no_effect_within_it_is_shown(answer):
    rng = random.Random(1)
    model = lx.SpanFunction(lambda text: answer(text, rng))
    found = lx.explain(model, mentions("we met {} today", "PER", 320))
    assert all("answers vary" in one.remark for one in found)
    real = np.array([one.weights for one in found]) != 0
    assert real[:, 2].mean() > 0.6 and real[:, [0, 1, 3]].mean() < 0.02


def test_a_noisy_models_trials_go_by_majority():
    rng = random.Random(0)
    model = lx.SpanFunction(lambda text: capitals(text) * (rng.random() > 0.2))
    tagged = tag_corpus(model, mentions("we met {} today", "PER", 320))
    trials = [Trial(Mention(s, s.entities[0]), erasures([0])) for s in tagged.sentences]
    assert np.mean([one.is_right for one in tagged.run(trials, "test")]) > 0.86
    assert "answers vary" in tagged.notes[-1]


def long_record(count, first="it began ."):
    sentences = [first, *(f"{one.text} ." for one in mentions("then we met {} here", "PER", count))]
    text = record(*sentences)
    return text.with_spans([span[:3] for span in capitals(text.text)])


def test_experiments_on_long_records_stay_within_the_budget():
    words = []

    def predict(text):
        words.append(text.count(" ") + 1)
        return [span for span in capitals(text) if text[span[0]] not in "BD"]

    report = build_report(lx.SpanFunction(predict), [Document("1", (long_record(800),))] * 2)
    assert (report.errors["cause"] == "name").sum() > 100
    assert sum(words) < 5 * 25_000


def test_no_experiment_is_run_on_a_record_that_the_model_failed_on():
    sent, fragile = [], failing_on("poison")
    model = lx.SpanFunction(lambda text: sent.append(text) or fragile(text))
    report = build_report(model, [*CORPUS, long_record(30, "poison ahead .")])
    assert max(one.count("then we met") for one in sent if "poison" not in one) == 0
    assert "Not counted: 1 text" in report.files()["index.html"]


def test_a_window_is_widened_until_it_gives_the_whole_records_answer():
    model = lx.SpanFunction(lambda text: [] if "never" in text else capitals(text), labels=["PER"])
    tagged = tag_corpus(model, [long_record(30, "never mind ."), long_record(30)])
    windows = tagged.windows.of([2, 30, 33])
    assert ["never" in one.text.text for one in windows.values()] == [True, True, False]
    assert len(windows[2].text.words) < 80 and windows[33].text.text == tagged.sentences[33].text
    # By itself the sentence is tagged right, so without its window every swap would repair it.
    [cause] = find_causes(tagged, tagged.errors[:1]).values()
    assert cause.name == "context" and "none of 3 other names" in cause.description
