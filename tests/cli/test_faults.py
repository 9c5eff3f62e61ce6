"""Stopping, full disks and awkward input, through the commands."""

import json
import resource
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from filelock import FileLock

from lit_exseqreg import FunctionTagger, Region, Sentence, explain
from lit_exseqreg.cli.main import main
from lit_exseqreg.corpora import catalogue
from lit_exseqreg.explaining import pipeline
from lit_exseqreg.methods import METHODS
from tests.toys import rule_tagger


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Explains a file, a sentence at a time. The model stops once if it meets a word in `stops`."""
    corpus, model, seen, stops = tmp_path / "in.txt", rule_tagger(), [], set()
    corpus.write_text("".join(f"we met Name{n} in Town{n} today\n" for n in range(5)))
    predict = model.predict

    def stopping(sentences):
        seen.append(name := sentences[0].words[2])
        if name in stops:
            stops.clear()
            raise KeyboardInterrupt
        return predict(sentences)

    monkeypatch.setattr(model, "predict", stopping)
    monkeypatch.setattr("lit_exseqreg.cli.command.Command.load_model", lambda _: model)
    monkeypatch.setattr(pipeline, "SMALL_BATCH_WORDS", 1)

    def run(out, *flags, data=(corpus, "--format", "text"), stop_at=None):
        seen.clear()
        stops.add(stop_at)
        line = ["explain", "--model", "m", "--data", *data, "--out", out]
        return main([*map(str, line), *flags]), list(dict.fromkeys(seen))

    return run


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".html"])
def test_a_stopped_explain_keeps_the_earlier_file_and_resumes(command, tmp_path, suffix):
    whole, out = tmp_path / f"whole{suffix}", tmp_path / "out" / f"out{suffix}"
    command(whole)
    out.parent.mkdir()
    out.write_text("earlier")
    assert command(out, "--overwrite", stop_at="Name3")[0] == 130
    assert out.read_text() == "earlier"
    # As a kill in the middle of a batch would leave it.
    with next(out.parent.glob(".*/*/body")).open("a") as body:
        body.write("half a li")
    assert command(out, "--overwrite") == (0, ["Name3", "Name4"])
    assert out.read_bytes() == whole.read_bytes()
    assert list(out.parent.iterdir()) == [out]


def test_other_flags_or_an_edited_corpus_start_afresh(command, tmp_path):
    out = tmp_path / "out.jsonl"
    command(out, stop_at="Name3")
    assert len(command(out, "--method", "lime")[1]) == 5
    assert {json.loads(line)["method"] for line in out.read_text().splitlines()} == {"lime"}
    command(out, stop_at="Name3")
    (tmp_path / "in.txt").write_text("we met Other\n")
    assert command(out) == (0, ["Other"])


def test_a_changed_catalogue_file_starts_afresh(command, tmp_path, monkeypatch):
    monkeypatch.setenv("LIT_EXSEQREG_DATA", str(tmp_path))
    path, out = tmp_path / catalogue.entries()["tr-wikiner:dev"].path, tmp_path / "out.csv"
    path.parent.mkdir()
    for first, again in (("Name0", ["Name1"]), ("Other", ["Other", "Name1"])):
        path.write_text("we O\nmet O\nName0 B-PER\n\nwe O\nmet O\nName1 B-PER\n")
        command(out, data=["tr-wikiner:dev"], stop_at="Name1")
        path.write_text(path.read_text().replace("Name0", first))
        assert command(out, data=["tr-wikiner:dev"]) == (0, again)


def test_a_users_model_that_now_answers_differently_starts_afresh(tmp_path, monkeypatch, capsys):
    def run(sureness, stop_at=None):
        def predict(words):
            if words == [stop_at] and out.with_name(".out.csv.partial").joinpath("work").exists():
                raise KeyboardInterrupt
            return [{"B-PER": sureness, "O": 1 - sureness}] * len(words)

        model = FunctionTagger(predict, ["O", "B-PER"])
        monkeypatch.setattr("lit_exseqreg.cli.command.Command.load_model", lambda _: model)
        main(["explain", "--model", "py:a:b", "--data", str(corpus), "--out", str(out)])
        return "Resuming" in capsys.readouterr().err

    monkeypatch.setattr(pipeline, "SMALL_BATCH_WORDS", 1)
    corpus, out = tmp_path / "in.conll", tmp_path / "out.csv"
    corpus.write_text("".join(f"Name{n} B-PER\n\n" for n in range(9)))
    for sureness, resumes in ((0.9, True), (0.8, False)):
        run(0.9, stop_at="Name8")
        assert run(sureness) == resumes


def test_two_runs_do_not_write_one_file(command, tmp_path, capsys):
    with FileLock(tmp_path / ".out.csv.partial" / "lock"):
        assert command(tmp_path / "out.csv") == (1, [])
    assert "another run is writing" in capsys.readouterr().err


def test_a_full_disk_gets_one_line_and_keeps_the_earlier_file(tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_000, 5_000))

    out = tmp_path / "out.jsonl"
    out.write_text("earlier")
    line = (
        f"-B -m lit_exseqreg explain --model turkish --data samples:turkish --out {out} --overwrite"
    )
    done = subprocess.run(
        [sys.executable, *line.split()], capture_output=True, preexec_fn=limit_files
    )
    assert (done.returncode, done.stderr.count(b"\n"), out.read_text()) == (1, 1, "earlier")


def test_input_past_a_limit_is_refused_in_little_memory(tmp_path):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    path = tmp_path / "huge.conll"
    path.write_text("word O\n" * 3_000_000)
    line = [sys.executable, *f"-m lit_exseqreg explain --model turkish --data {path}".split()]
    done = subprocess.run(line, capture_output=True, text=True, preexec_fn=limit_memory)
    assert "past the limit" in done.stderr


def test_one_very_long_sentence_does_not_blow_up_its_batch(turkish):
    corpus = turkish.prepare(
        [Sentence(("Ali", f"ev{n}"), entities=(Region((0,), "PER"),)) for n in range(2_000)]
    )
    corpus += turkish.prepare([Sentence(("Ali", *["ev"] * 1_999), entities=(Region((0,), "PER"),))])
    tracemalloc.start()
    found = explain(turkish, corpus, regions="gold")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2_000 * 2_000 * 8
    assert found[-1].weights == pytest.approx(
        explain(turkish, corpus[-1], regions="gold")[0].weights, abs=1e-5
    )


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_emoji_markup_and_decomposed_letters(turkish, method):
    texts = ["Gu\u0308l 🙂 <b>Van</b>'a ☃ᚠ gitti", "Gül 🙂 <b>Van</b>'a ☃ᚠ gitti"]
    first, second = explain(turkish, texts, method=method, positions=[0, 1], features="words")
    assert first.text == "Gu\u0308l 🙂" and np.any(first.weights)
    assert first.weights == pytest.approx(second.weights, abs=1e-3)
    assert "<b>Van" not in first._repr_html_()
    assert explain(turkish, ["", " "], method=method) == []
