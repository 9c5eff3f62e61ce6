"""Finds why a model fails on a corpus and what it has learned, as a page and CSV files."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lit_exseqreg.cli import options
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Several, Switch
from lit_exseqreg.core.inputs import source_name
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.storage import Output

if TYPE_CHECKING:
    from lit_exseqreg.findings import Finding

_NOT_FOR_A_CORPUS = ("label", "span", "positions", "task", "budget")
_OPTIONS = {name: one for name, one in options.EXPLAINING.items() if name not in _NOT_FOR_A_CORPUS}
FLAGS = {
    "model": Flag(options.MODEL_HELP),
    "predictions": options.PREDICTIONS,
    "data": Several(options.DATA_HELP, "CORPUS"),
    "train": Several("What the model was trained on.", "CORPUS"),
    "by": Several("Metadata fields of the records to slice the scores by.", "FIELD"),
    "budget": Flag(
        "Multiplies the work of the experiments, to examine more errors. By default 1.",
        "TIMES",
        float,
    ),
    **options.RUN,
    "expected": Flag("A table of each label's expected features.", "FILE"),
    "out": Flag("The folder for index.html and the other files.", "FOLDER"),
    "overwrite": Switch("Replace a report that is already there."),
    "limit": options.LIMIT,
    **_OPTIONS,
    "regions": _OPTIONS["regions"]._replace(help="The entities to rank by; gold if there are any."),
    "method_budget": options.EXPLAINING["budget"],
    **options.RUNNING,
    **options.READING_ANY,
}


def run(command: Command) -> None:
    from lit_exseqreg.report import building

    output, chosen = command.open_folder(), command.given("by", "match")
    names = [name for name in building.FILES if "expected" in command or name != "expected.csv"]
    output.claim(names)
    build = _of_predictions(command) if "predictions" in command else _of_model(command, output)
    output.claim(names)  # Again, now that the inputs are known.
    report = build(**chosen)
    output.replace_all(report.files())
    for line in (*report.entities.matching.notes, *filter(None, [report.verdict])):
        print(line)
    for number, finding in enumerate(report.main_findings, 1):
        print(f"{number}. {_headline(finding)}\n   {finding.detail}\n   {finding.advice}")
    if report.rules.corrections:
        gain = "{:.1f} points of F1 on held-out text, {:.1f} to {:.1f}".format(*report.rules.total)
        print(f"The corrections in {output.path / building.RULES} gained {gain}.")
    print(f"Open {output.path / building.PAGE}", file=sys.stderr)


def _of_model(command: Command, output: Output) -> partial[Any]:
    """Loads the model and the data, and returns the call that makes their report."""
    from lit_exseqreg.paper.expectations import load_expected
    from lit_exseqreg.report import build_report

    chosen = command.given(*_OPTIONS, "budget", "method_budget")
    Request(**command.given(*_OPTIONS), budget=command.method_budget)  # Refuses a bad option now.
    if command.expected:
        chosen["expected"] = load_expected(command.expected, **command.given("encoding"))
    if name := command.run:
        from lit_exseqreg.shortcuts import open_run

        run = open_run(name, command.learner)
        model, title = run.mixed, f"the mixed model of {Path(name).resolve().name}"
        corpus: list[Any] = [*(one.sentence for one in run.synthetic), *run.ordinary]
        corpus, situation = corpus[: command.limit], "with --run, which brings its model and data"
    else:
        model, documents = command.model_and_documents(command.required("data"))
        name, corpus, situation = command.model, list(documents), "without --run"
        title = _title(name, command.data)
    if command.train:
        chosen["train"] = list(command.read_for(model, command.train))
    runner = command.runner(model, name, output)
    command.refuse_unused(situation)
    return partial(build_report, runner, corpus, title=title, preview=_preview, **chosen)


def _of_predictions(command: Command) -> partial[Any]:
    """As `_of_model`, for another system's tags."""
    from lit_exseqreg.report import report_predictions

    gold = list(command.read_for(None, command.required("data")))
    predicted = list(command.read_documents(command.predictions))
    train = command.train and list(command.read_for(None, command.train))
    command.refuse_unused("with --predictions")
    title = _title(command.predictions, command.data)
    return partial(report_predictions, predicted, gold, train=train, title=title)


def _title(system: str, corpora: Sequence[str]) -> str:
    return f"{source_name(system)} on {', '.join(map(source_name, corpora))}"


def _preview(findings: Sequence["Finding"]) -> None:
    if findings:
        lines = (f"- {_headline(finding)}" for finding in findings)
        print("So far, while the experiments run:", *lines, "", sep="\n", flush=True)


def _headline(finding: "Finding") -> str:
    price = " [{:.1f} points, {:.1f} to {:.1f}]".format(*finding.price) if finding.price else ""
    return finding.title + price
