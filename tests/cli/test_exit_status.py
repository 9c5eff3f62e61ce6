"""What a shell sees: the exit status of real processes, with real pipes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

MODELS = """
import re, subprocess, sys
from lit_exseqreg import SpanFunction


def names(text):
    return [(*name.span(), "PER") for name in re.finditer("Name[0-9]+", text)]


def ask_dead_process(text):
    child = subprocess.Popen(["true"], stdin=subprocess.PIPE, bufsize=0)
    child.wait()
    child.stdin.write(text.encode())


def print_and_find(text):
    print("thinking")
    open("went-on", "w").close()
    return names(text)


good, blind = SpanFunction(names), SpanFunction(lambda text: [])
dead, talkative = SpanFunction(ask_dead_process), SpanFunction(print_and_find)
crashing, exiting = SpanFunction(lambda text: 1 / 0), SpanFunction(lambda text: sys.exit(0))
"""
DIFF = "diff --data gold.conll --old py:mine:good --new"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "mine.py").write_text(MODELS)
    (tmp_path / "parses.py").write_text("import argparse; argparse.ArgumentParser().parse_args()")
    rows = (f"We O\nmet O\nName{number} B-PER\ntoday O\n" for number in range(60))
    (tmp_path / "gold.conll").write_text("\n".join(rows))
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    environment.pop("PYTHONUNBUFFERED", None)

    def run(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
        command = [sys.executable, "-m", "lit_exseqreg", *line.split()]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, stdout=stdout, stderr=stderr, text=True
        )

    return run


@pytest.fixture
def unread():
    """A pipe whose reader has left, as `head` does."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    "line",
    [
        f"{DIFF} py:mine:dead",
        "report --model py:mine:dead --data gold.conll --out report",
        "explain --model py:mine:dead --data gold.conll --out out.jsonl",
    ],
)
def test_a_model_whose_subprocess_has_died_is_an_error(run, line):
    done = run(line)
    assert done.returncode == 1 and "broken pipe" in done.stderr.lower()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("diff --max-drop much", "invalid float"),
        ("diff --flagfile missing.txt", "missing.txt"),
        ("evaluate --data gold.conll --model py:mine:crashing", "division by zero"),
        ("evaluate --data gold.conll --model py:mine:exiting", "sys.exit(0)"),
        ("evaluate --data gold.conll --model py:parses:model", "sys.exit(2)"),
    ],
)
def test_every_mistake_and_crash_exits_with_1(run, line, message):
    done = run(line)
    assert done.returncode == 1 and message in done.stderr


def test_a_verdict_and_its_files_outlast_the_reader(run, unread, tmp_path):
    line = "diff --data gold.conll --old py:mine:talkative --new py:mine:blind --out result"
    assert run(line, stdout=unread, stderr=unread).returncode == 2
    assert json.loads((tmp_path / "result" / "diff.json").read_text())


def test_explain_stops_quietly_with_its_reader_unless_it_writes_a_file(run, unread, tmp_path):
    line = "explain --model py:mine:talkative --data gold.conll"
    done = run(line, stdout=unread)
    assert (done.returncode, done.stderr) == (0, "") and not (tmp_path / "went-on").exists()
    assert run(f"{line} --out out.jsonl", stdout=unread).returncode == 0
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 60


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_behind_standard_output_is_an_error(run):
    with open("/dev/full", "w") as full:
        done = run("evaluate --model py:mine:good --data gold.conll", stdout=full)
    assert (done.returncode, done.stderr) == (1, "lit-exseqreg: No space left on device\n")


def test_a_file_that_the_model_leaves_open_is_written_out(run, tmp_path):
    (tmp_path / "logs.py").write_text(
        "from mine import good\n"
        "good.itself, good.log = good, open('log.txt', 'w')\n"
        "good.log.write('kept')"
    )
    assert run("evaluate --model py:logs:good --data gold.conll").returncode == 0
    assert (tmp_path / "log.txt").read_text() == "kept"
