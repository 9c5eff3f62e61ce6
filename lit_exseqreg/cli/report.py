"""Finds why a model fails on a corpus and what it has learned, as a page and CSV files."""

import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lit_exseqreg.api import Corpus
from lit_exseqreg.cli import options, running, shared
from lit_exseqreg.cli.parsing import Flags, Parser, positive_number
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import source_name
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.storage import Output

if TYPE_CHECKING:
    from lit_exseqreg.findings import Finding
    from lit_exseqreg.report import Report

_NOT_FOR_A_CORPUS = ("label", "span", "positions", "task", "budget")
_OPTIONS = [name for name in options.ALL if name not in _NOT_FOR_A_CORPUS]


def define(parser: Parser) -> None:
    parser.value("model", shared.MODEL_HELP)
    text = "In place of --model, a corpus with another system's tags for the same words."
    parser.value("predictions", text, metavar="CORPUS")
    parser.values("data", shared.DATA_HELP, "CORPUS")
    parser.values("train", "What the model was trained on.", "CORPUS")
    parser.values("by", "Metadata fields of the records to slice the scores by.", "FIELD")
    text = "Multiplies the work of the experiments, to examine more errors. By default 1."
    parser.value("budget", text, type=float, metavar="TIMES")
    shared.define_run(parser, "A folder of `shortcuts`, in place of --model and --data.")
    parser.value("expected", "A table of each label's expected features.", metavar="FILE")
    parser.value("out", "The folder for index.html and the other files.", metavar="FOLDER")
    parser.switch("overwrite", "Replace a report that is already there.")
    running.define_match(parser)
    running.define_cache(parser)
    shared.define_limit(parser)
    options.define(parser, _OPTIONS, regions="Which entities to rank by. By default gold, if any.")
    text = "The most queries for a region, of exseqreg-plus and kernel-shap."
    parser.value("method_budget", text, type=positive_number, metavar="N")
    shared.define_loading(parser)
    shared.define_reading(parser)


def run(flags: Flags) -> None:
    from lit_exseqreg.report import building

    if "model" in flags and "predictions" in flags:
        raise InputError("give either --model or --predictions")
    chosen = flags.given(["by"]) | {"match": running.match_option(flags)}
    with Output.folder(flags.required("out"), overwrite=bool(flags.overwrite)) as output:
        names = [name for name in building.FILES if "expected" in flags or name != "expected.csv"]
        output.claim(names)
        report_on = _report_predictions if "predictions" in flags else _report_model
        report = report_on(flags, chosen, output, names)
    for line in report.entities.matching.notes:
        print(line)
    for number, finding in enumerate(report.main_findings, 1):
        print(f"{number}. {_headline(finding)}\n   {finding.detail}\n   {finding.advice}")
    if not report.main_findings:
        print("No single fault stands out on this corpus.")
    if report.rules.corrections:
        gain = "{:.1f} points of F1 on held-out text, {:.1f} to {:.1f}".format(*report.rules.total)
        print(f"The corrections in {output.path / building.RULES} gained {gain}.")
    print(f"Open {output.path / building.PAGE}", file=sys.stderr)


def _report_model(
    flags: Flags, chosen: dict[str, Any], output: Output, names: list[str]
) -> "Report":
    from lit_exseqreg.paper.expectations import load_expected
    from lit_exseqreg.report import build_report

    Request(**flags.given(_OPTIONS), budget=flags.method_budget)
    chosen |= flags.given([*_OPTIONS, "budget", "method_budget"])
    if "expected" in flags:
        chosen["expected"] = load_expected(flags.expected, **flags.given(["encoding"]))
    model, corpus, title = _open_run(flags) if "run" in flags else _load(flags)
    if "train" in flags:
        chosen["train"] = [*chain(*(shared.read_for(model, flags, one) for one in flags.train))]
    source = flags.run if "run" in flags else flags.model
    with running.running(flags, model, source, output) as runner:
        situation = "with --run, which brings its own model and data"
        shared.refuse_unused(flags, situation if "run" in flags else "without --run")
        output.claim(names)  # Again, now that the inputs are known.
        report = build_report(runner, corpus, title=title, preview=_preview, **chosen)
        output.replace_all(report.files())
    return report


def _report_predictions(
    flags: Flags, chosen: dict[str, Any], output: Output, names: list[str]
) -> "Report":
    from lit_exseqreg.report import report_predictions

    def read(sources: Sequence[str]) -> list[Any]:
        return [*chain(*(shared.read_documents(flags, one) for one in sources))]

    gold, predicted = read(flags.required("data")), read([flags.predictions])
    if "train" in flags:
        chosen["train"] = read(flags.train)
    shared.refuse_unused(flags, "with --predictions")
    output.claim(names)  # Again, now that the inputs are known.
    report = report_predictions(predicted, gold, title=_title(flags, flags.predictions), **chosen)
    output.replace_all(report.files())
    return report


def _preview(findings: Sequence["Finding"]) -> None:
    if findings:
        lines = (f"- {_headline(finding)}" for finding in findings)
        print("So far, while the experiments run:", *lines, "", sep="\n", flush=True)


def _headline(finding: "Finding") -> str:
    price = " [{:.1f} points, {:.1f} to {:.1f}]".format(*finding.price) if finding.price else ""
    return finding.title + price


def _title(flags: Flags, system: str) -> str:
    return f"{source_name(system)} on {', '.join(map(source_name, flags.data))}"


def _load(flags: Flags) -> tuple[Model, Corpus, str]:
    return *shared.model_and_corpus(flags), _title(flags, flags.model)


def _open_run(flags: Flags) -> tuple[Model, Corpus, str]:
    from lit_exseqreg.shortcuts import open_run

    folder, learner, limit = flags.run, flags.learner, flags.limit
    opened = open_run(folder, learner)
    corpus = [one.sentence for one in opened.synthetic] + opened.ordinary
    return opened.mixed, corpus[:limit], f"the mixed model of {Path(folder).resolve().name}"
