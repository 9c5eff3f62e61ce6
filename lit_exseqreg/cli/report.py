"""Finds why a model fails on a corpus and what it has learned, as a page and CSV files."""

import sys
from pathlib import Path

from lit_exseqreg.api import Corpus
from lit_exseqreg.cli import options, running, shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.storage import Output

_OPTIONS = [name for name in options.ALL if name not in ("label", "span", "positions", "task")]


def define(parser: Parser) -> None:
    parser.value("model", shared.MODEL_HELP)
    parser.values("data", shared.DATA_HELP, "CORPUS")
    shared.define_run(parser, "A folder of `shortcuts`, in place of --model and --data.")
    parser.value("expected", "A table of each label's expected features.", metavar="FILE")
    parser.value("out", "The folder for index.html and the other files.", metavar="FOLDER")
    parser.switch("overwrite", "Replace a report that is already there.")
    running.define_match(parser)
    running.define_cache(parser)
    shared.define_limit(parser)
    options.define(parser, _OPTIONS, regions="Which entities to rank by. By default gold, if any.")
    shared.define_loading(parser)
    shared.define_reading(parser)


def run(flags: Flags) -> None:
    from lit_exseqreg.report import build_report, building, expectations

    chosen = flags.given(_OPTIONS)
    Request(**chosen)
    chosen["match"] = running.match_option(flags)
    expected = flags.expected and expectations.load_expected(
        flags.expected, **flags.given(["encoding"])
    )
    with Output.folder(flags.required("out"), overwrite=bool(flags.overwrite)) as output:
        names = [name for name in building.FILES if expected or name != "expected.csv"]
        output.claim(names)
        model, corpus, title = _open_run(flags) if "run" in flags else _load(flags)
        with running.running(
            flags, model, flags.run if "run" in flags else flags.model, output
        ) as runner:
            situation = "with --run, which brings its own model and data"
            shared.refuse_unused(flags, situation if "run" in flags else "without --run")
            output.claim(names)  # Again, now that the inputs are known.
            report = build_report(runner, corpus, expected=expected, title=title, **chosen)
            output.replace_all(report.files())
    for row in report.findings.itertuples():
        print(f"{row.Index + 1}. {row.title} {row.size:.0%} {row.measure}.")
    print(f"Open {output.path / building.PAGE}", file=sys.stderr)


def _load(flags: Flags) -> tuple[Model, Corpus, str]:
    from lit_exseqreg.report.building import source_name

    model, corpus = shared.model_and_corpus(flags)
    title = f"{source_name(flags.model)} on {', '.join(map(source_name, flags.data))}"
    return model, corpus, title


def _open_run(flags: Flags) -> tuple[Model, Corpus, str]:
    from lit_exseqreg.shortcuts import open_run

    folder, learner, limit = flags.run, flags.learner, flags.limit
    opened = open_run(folder, learner)
    corpus = [one.sentence for one in opened.synthetic] + opened.ordinary
    return opened.mixed, corpus[:limit], f"the mixed model of {Path(folder).resolve().name}"
