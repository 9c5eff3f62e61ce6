import json
import signal
import subprocess
import sys
from urllib.request import urlopen

import pytest

from lit_exseqreg import evaluate, explain, load_corpus
from lit_exseqreg.cli.main import main

TEXT = "Ayşe Demir dün İzmir'e gitti."
COMMAND = [sys.executable, "-m", "lit_exseqreg"]


@pytest.fixture
def run(capsys, turkish, monkeypatch):
    """Runs a command in this process, with the Turkish tagger already loaded."""
    monkeypatch.setattr("lit_exseqreg.tagger.storage.load_tagger", lambda *_: turkish)

    def run(line, *more):
        status = main([*line.split(), *map(str, more)])
        return status, *capsys.readouterr()

    return run


def test_explain_prints_the_python_apis_lines_and_no_noise(turkish):
    done = subprocess.run(
        [*COMMAND, "explain", "--model", "turkish", "--text", TEXT], capture_output=True, check=True
    )
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert [(line["text"], line["label"]) for line in lines] == [
        ("Ayşe Demir", "PER"),
        ("İzmir'e", "LOC"),
    ]
    for line, one in zip(lines, explain(turkish, TEXT), strict=True):
        assert [f["weight"] for f in line["features"]] == pytest.approx(one.weights, abs=1e-6)
    assert done.stderr == b""


def test_explain_passes_its_options_on(run, turkish, samples, tmp_path):
    status, out, _ = run(
        "explain --model turkish --data samples:turkish --limit 2 --method lime --features words "
        "--regions gold --label O --samples 20 --seed 3 --context 1 --out",
        tmp_path / "new" / "out.jsonl",
    )
    options = {"features": "words", "regions": "gold", "label": "O", "samples": 20, "seed": 3}
    expected = explain(turkish, samples[:2], method="lime", context=1, **options)
    lines = (tmp_path / "new" / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert (status, out) == (0, "")
    assert list(map(json.loads, lines)) == [one.to_dict() for one in expected]


@pytest.mark.parametrize("flags", [("--span", "dün İzmir"), ("--positions", "2,3")])
def test_explain_takes_any_span(run, flags):
    _, out, _ = run("explain --model turkish --text", TEXT, *flags)
    assert json.loads(out)["positions"] == [2, 3]


def test_compare_prints_a_row_per_method(run):
    line = "compare --model turkish --data samples:turkish --methods occlusion,random --examples 5"
    table = json.loads(run(line, "--json")[1])
    assert table["occlusion"]["comprehensiveness"] > table["random"]["comprehensiveness"]
    assert table["occlusion"]["examples"] == 5


def test_evaluate_prints_json_or_a_table(run, turkish):
    expected = evaluate(turkish, "samples:turkish")
    _, out, _ = run("evaluate --model turkish --data samples:turkish --json")
    assert json.loads(out) == expected.to_dict()
    assert {"precision", "recall", "f1", "gold_entities", "per_label"} <= set(json.loads(out))
    _, out, _ = run("evaluate --model turkish --data samples:turkish --types ORG=O")
    assert f"{expected.per_label['PER'].f1:.4f}" in out


@pytest.mark.usefixtures("corpora_folder")
@pytest.mark.parametrize(("split", "f1"), [("test", 0.8460), ("wikipedia", 0.5965)])
def test_evaluate_reproduces_the_original_taggers_scores(run, split, f1):
    _, out, _ = run(
        f"evaluate --data fi-finer:{split} --predictions fi-finer:gungor-nn-{split} --json"
    )
    assert round(json.loads(out)["f1"], 4) == f1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fly", "no command 'fly'"),
        ("evaluate --model turkish --data samples:english --as-typed", "has no candidates"),
        ("explain --model turkish --txt a", "did you mean --text?"),
        ("explain --model turkish", "either --text or --data"),
        ("explain --model turkish --text two words", "quotes"),
        ("explain --model turkish --text=", "--text is empty"),
        ("explain --text a", "--model is required"),
        ("explain --model klingon --text a", "no model 'klingon'"),
        ("explain --model turkish --text a --method magic", "magic"),
        ("explain --model turkish --text a --out a.txt", ".jsonl"),
        ("explain --model turkish --text a --positions x", "--positions: 'x'"),
        ("explain --model turkish --data missing.conll", "missing.conll"),
        ("evaluate --data samples:turkish --predictions samples:english", "60 texts"),
        ("evaluate --model turkish --data samples:turkish --types PER", "PERSON=PER"),
        ("shortcuts --data samples:turkish --features tags --out x", "no analyses"),
        ("demo --run missing", "no finished run"),
        ("ablate --ner samples:turkish --test samples:turkish --label X --out x", "no entity of"),
        ("train --ner samples:turkish --out x --epochs 0", "epochs must be at least 1"),
        ("train --ner samples:turkish --morph samples:turkish --out x", "has no analyses"),
    ],
)
def test_a_mistake_gets_one_line(run, line, message):
    status, out, error = run(line)
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert message in error


@pytest.mark.parametrize(
    "command", ["demo", "explain", "train", "evaluate", "report", "ablate", "compare", "shortcuts"]
)
def test_help_names_the_command_and_its_flags(run, command):
    assert command in run("--help")[1]
    assert "--encoding" in run(f"{command} --help")[1]


def test_train_takes_several_corpora_and_saves_a_tagger(capsys, tmp_path):
    line = "train --ner samples:turkish samples:english --dev samples:turkish --types MISC=O"
    assert (
        main([*line.split(), "--size=8", "--stems=3,5", "--epochs=1", "--out", str(tmp_path)]) == 0
    )
    assert "Epoch 1: loss" in capsys.readouterr().err
    found = explain(tmp_path, load_corpus("samples:turkish")[0], positions=[0], label="all")
    assert [one.label for one in found] == ["LOC", "ORG", "PER", "O"]


def test_demo_offers_both_languages_and_stops_on_ctrl_c():
    with subprocess.Popen(
        [*COMMAND, "demo", "--port", "0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on that it ignores Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            url = process.stdout.readline().split()[4]
            with urlopen(f"{url}get_info", b"", timeout=60) as response:
                info = json.load(response)
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert list(info["models"]) == ["turkish", "finnish"]
    assert list(info["datasets"])[:2] == ["samples:turkish", "samples:finnish"]
    assert {"EXSEQREG", "Occlusion", "LIME", "Integrated Gradients"} <= set(info["interpreters"])
