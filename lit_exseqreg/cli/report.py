"""Sums up what a model has learned from a corpus, as a page, CSV files and figures."""

import sys
from pathlib import Path

from absl import flags

from lit_exseqreg.cli import options, shared
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.storage import Output

_OPTIONS = [name for name in options.ALL if name not in ("label", "span", "positions", "task")]


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, shared.MODEL_HELP, values)
    flags.DEFINE_multi_string("data", [], f"{shared.DATA_HELP} Repeatable.", values)
    flags.DEFINE_string(
        "run", None, "A folder of `shortcuts`, for its model and test sets.", values
    )
    flags.DEFINE_string("expected", None, "A table of each label's expected features.", values)
    flags.DEFINE_string("out", None, "The folder for index.html and the other files.", values)
    flags.DEFINE_bool("overwrite", False, "Replace a report that is already there.", values)
    flags.DEFINE_integer("limit", None, "Read only this many sentences.", 1, flag_values=values)
    options.define(values, _OPTIONS, regions="Whose entities. By default gold, if there are any.")
    shared.define_labelled_reading(values)
    shared.define_reading(values)


def run(values: flags.FlagValues) -> None:
    from lit_exseqreg.report import build_report, building, expectations, saving

    out, chosen = Path(shared.required(values, "out")), shared.named_values(values, _OPTIONS)
    Request(**chosen)
    expected = values.expected and expectations.load_expected(values.expected, values.encoding)
    if values.run:
        from lit_exseqreg.shortcuts import open_run

        opened = open_run(values.run)
        model, corpus = opened.mixed, [one.sentence for one in opened.synthetic] + opened.ordinary
        title = f"the mixed model of {Path(values.run).resolve().name}"
    else:
        model, corpus = shared.model_and_corpus(values)
        title = f"{Path(values.model).name} on {', '.join(Path(one).name for one in values.data)}"
    with Output.folder(out, overwrite=values.overwrite) as output:
        output.claim(name for name in building.FILES if expected or name != "expected.csv")
        report = build_report(
            model, corpus[: values.limit], expected=expected, title=title, **chosen
        )
        saving.write_report(output, report.files())
    print(f"Open {output.path / saving.PAGE}", file=sys.stderr)
