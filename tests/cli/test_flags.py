"""Every flag of every command acts or is refused.

Each command is run in each of its modes, once plainly and once with each other flag. A flag that
is not refused must change what is printed or written, or what the library is asked to do.
"""

import importlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from lit_exseqreg import FunctionClassifier, Request
from lit_exseqreg.cli.main import COMMANDS, command_module, main
from lit_exseqreg.cli.parsing import Flag, Switch, flag_name
from lit_exseqreg.storage import Output
from tests.toys import rule_tagger

TAGGER = rule_tagger()
CLASSIFIER = FunctionClassifier(lambda texts: [[0.2, 0.8]] * len(texts), ["PER", "LOC"])
M, C = (f"py:tests.cli.test_flags:{name}" for name in ("TAGGER", "CLASSIFIER"))

MODES = [
    f"demo --model {M} --data a.conll",
    f"demo --model {C} --data a.csv",
    "demo --run run",
    f"explain --model {M} --text Ann",
    f"explain --model {M} --data a.conll",
    f"explain --model {C} --data a.csv --regions gold",
    f"evaluate --model {M} --data a.conll",
    f"evaluate --model {C} --data a.csv",
    "evaluate --predictions a.conll --data a.conll",
    f"report --model {M} --data a.conll --out out",
    "report --run run --out out",
    "report --predictions a.conll --data a.conll --out out",
    f"compare --model {M} --data a.conll",
    f"diff --old {M} --new {M} --data a.conll",
    f"augment --model {M} --data a.conll --out out.conll",
    "train --ner a.conll --out out",
    "ablate --ner a.conll --test a.conll --label PER --out out",
    "shortcuts --data a.conll --out out",
    "shortcuts --task classification --data a.csv --out out",
]
# Slow work is replaced by a note of its arguments. The library's own tests cover what they do.
SLOW = {
    "demo": ["lit.serve", "lit.serve_run"],
    "explain": ["cli.explain.explain_batches"],
    "evaluate": ["api.evaluate", "cli.evaluate.match_predictions"],
    "report": ["report.build_report", "report.report_predictions"],
    "compare": ["faithfulness.compare"],
    "diff": ["fixing.diff"],
    "augment": ["fixing.augmentation.augment"],
    "train": ["api.train"],
    "ablate": ["report.ablate"],
    "shortcuts": ["shortcuts.benchmark.run_shortcuts"],
}
VALUES = {
    "model": "py:tests.cli.test_flags:OTHER",
    "types": "PER=O",
    **dict.fromkeys(("match", "old_match", "new_match"), "off"),
    **dict.fromkeys(("rules", "old_rules", "new_rules"), "rules.json"),
    "name_types": "PER=O",
    "encoding": "cp1254",
    "expected": "expected.csv",
    "out": "other.jsonl",
    "text_column": "remark",
    "label_column": "second",
    "format": "text",
    "limit": "1",
    "max_words": "1",
    "budget": "20",
}
FILES = {
    "a.conll": "Añn B-PER\nleft O\n\nin O\nRome B-LOC\nnow B-PER\n",
    "rules.json": '{"version": 1, "names": {"LOC": ["Ann"]}}',
    "flags.csv": "--text=Ann\n",
    "b.conll": "Bob B-PER\n",
    "a.csv": "text,label,remark,second\nañ b,PER,x y,LOC\nc d,LOC,z w,PER\ne f,LOC,u v,LOC\n",
    "expected.csv": "label,feature\nPER,left\n",
}
OTHER = rule_tagger()
# These act only after the slow work, and have tests of their own.
TESTED_ELSEWHERE = {("compare", "json"), ("evaluate", "json"), ("diff", "json")}
# These act only on a file with faulty annotation, which the readers' tests have.
TESTED_ELSEWHERE |= {("evaluate", "strict"), *((name, "list_set_aside") for name in COMMANDS)}


class Stopped(Exception):
    pass


def describe(value):
    if isinstance(value, dict):
        return {name: describe(one) for name, one in value.items()}
    if isinstance(value, list | Iterator):
        return list(map(describe, value))
    return (value.method, value.selection) if isinstance(value, Request) else repr(value)


@pytest.fixture
def observe(tmp_path, monkeypatch, capsys, user_cache):
    """Runs a command line in a fresh folder, and returns its status and everything that it did."""
    calls = []

    def stop(*arguments, **options):
        calls.append(describe([*arguments, options]))
        raise Stopped

    def open_run(*arguments):
        from lit_exseqreg import load_corpus
        from lit_exseqreg.shortcuts import Run

        calls.append(arguments)
        return Run(None, TAGGER, TAGGER, [], load_corpus("a.conll"))

    def note_overwrite(output, path, folder, private, overwrite, init=Output.__init__):
        calls.append(overwrite)
        init(output, path, folder, private, overwrite)

    monkeypatch.setattr(Output, "__init__", note_overwrite)

    def observe(arguments):
        for name in SLOW.get(arguments[0], ()):
            monkeypatch.setattr(f"lit_exseqreg.{name}", stop)
        if "--run" in arguments:
            monkeypatch.setattr(
                importlib.import_module("lit_exseqreg.shortcuts"), "open_run", open_run
            )
        monkeypatch.chdir(tmp_path)
        for folder in ("work", user_cache):
            shutil.rmtree(folder, ignore_errors=True)
        Path("work").mkdir()
        monkeypatch.chdir("work")
        for name, text in FILES.items():
            Path(name).write_text(text, encoding="utf-8")
        try:
            status = main(arguments)
        except Stopped:
            status = 0
        out, error = capsys.readouterr()
        written = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
        done = (out, written, list(calls))
        calls.clear()
        return status, error, done

    return observe


def value_for(name, flag):
    if isinstance(flag, Switch):
        return []
    if name in VALUES:
        return [VALUES[name]]
    if flag.choices:
        return [list(flag.choices)[-1]]
    return ["b.conll" if flag.type is None else "0.5" if flag.type is float else "3"]


def test_every_command_has_a_mode():
    assert {mode.split()[0] for mode in MODES} >= set(COMMANDS)


@pytest.mark.parametrize("mode", [mode for mode in MODES if mode.split()[0] in COMMANDS])
def test_every_flag_acts_or_is_refused(observe, mode):
    command, *_ = line = mode.split()
    status, error, plain = observe(line)
    assert status == 0, error
    ignored = []
    for name, flag in command_module(command).FLAGS.items():
        added = [flag_name(name), *value_for(name, flag)]
        status, error, done = observe(line + added)
        if status == 1:
            assert error.count("\n") == 1
        elif done == plain and (command, name) not in TESTED_ELSEWHERE:
            ignored.append(name)
        if type(flag) is Flag:
            status, error, _ = observe([command, *added, *added])
            assert status == 1 and "twice" in error
    assert not ignored


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"explain --model {M} --text Ann --samples 5", "no option samples"),
        (f"explain --model {M} --text Ann --types A=B", "--types has no effect with --text"),
        (f"explain --model {M} --data a.conll --data b.conll", "--data takes one value"),
        (f"explain --model {M} --data a.conll --out a.csv", "--overwrite"),
        (f"explain --model {C} --data a.csv --out ./a.csv --overwrite", "would replace the corpus"),
        (f"explain --model {M} --flagfile flags.csv --out flags.csv --overwrite", "list of flags"),
        (f"report --run run --model {M} --out out", "--model has no effect with --run"),
        ("evaluate --predictions a.conll --data a.conll --without-tags", "with --predictions"),
        ("evaluate --predictions b.conll --data b.conll --types A=B,A=C", "renames A twice"),
        (f"evaluate --model {M} --data a.conll --types PRE=PER", "data's types (LOC, PER)"),
        (f"evaluate --model {M} --data a.conll --types PRE=PER,*=O", "data's types (LOC, PER)"),
        (f"explain --model {M} --data a.conll --regions gold --types PRE=PER", "(LOC, PER)"),
        (f"report --model {M} --data a.conll --limit 1 --types PRE=PER --out out", "(LOC, PER)"),
        (
            f"explain --model {M} --data a.conll --regions gold --task disambiguation --types A=B",
            "no effect on disambiguation",
        ),
    ],
)
def test_a_refusal_says_why(observe, line, message):
    status, error, _ = observe(line.split())
    assert status == 1 and message in error
