"""Compares methods on your own model, by comprehensiveness and sufficiency."""

import json
from typing import TYPE_CHECKING

from lit_exseqreg import faithfulness
from lit_exseqreg.cli import options, shared
from lit_exseqreg.cli.parsing import Flags, Parser, comma_list, positive_number

if TYPE_CHECKING:
    from pandas import DataFrame

_OPTIONS = ["features", "regions", "context", "samples", "steps", "budget", "seed"]


def define(parser: Parser) -> None:
    parser.value("model", shared.MODEL_HELP)
    parser.values("data", shared.DATA_HELP, "CORPUS")
    text = "Names or module:function. By default those of the LIT page."
    parser.value("methods", text, type=comma_list, metavar="A,B")
    text = f"How many regions to explain. By default {faithfulness.EXAMPLES}."
    parser.value("examples", text, type=positive_number, metavar="N")
    shared.define_limit(parser)
    parser.switch("json", "Print JSON, and not a table.")
    options.define(parser, _OPTIONS, features="By default tags, if the model reads any.")
    shared.define_loading(parser)
    shared.define_reading(parser)


def run(flags: Flags) -> None:
    chosen, as_json = flags.given([*_OPTIONS, "methods", "examples"]), flags.json
    shared.refuse_types_without_gold(flags)
    model, corpus = shared.model_and_corpus(flags)
    shared.refuse_unused(flags)
    table = faithfulness.compare(model, corpus, **chosen)
    if as_json:
        print(json.dumps(table.to_dict("index"), indent=1))
    else:
        _print_table(table)


def _print_table(table: "DataFrame") -> None:
    print(f"Means over {table.examples.max():,} regions, with 95% intervals.")
    print("Higher comprehensiveness and lower sufficiency are better.")
    shown = table[["queries", "seconds"]].round({"queries": 1, "seconds": 3})
    for at, name in enumerate(("comprehensiveness", "sufficiency")):
        bounds = table[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        shown.insert(at, name, [f"{m:.3f} ({low:.2f}, {high:.2f})" for m, low, high in bounds])
    print(shown.to_string())
