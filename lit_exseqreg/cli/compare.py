"""Compares methods on your own model, by comprehensiveness and sufficiency."""

import json

from absl import flags

from lit_exseqreg import faithfulness
from lit_exseqreg.cli import options, shared

_OPTIONS = ["features", "regions", "context", "samples", "steps", "budget", "seed"]


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, shared.MODEL_HELP, values)
    flags.DEFINE_multi_string("data", [], f"{shared.DATA_HELP} Repeatable.", values)
    flags.DEFINE_list("methods", None, "Names or module:function. By default the panel's.", values)
    flags.DEFINE_integer("examples", faithfulness.EXAMPLES, "How many regions.", 1, None, values)
    flags.DEFINE_integer("limit", None, "Read only this many sentences.", 1, flag_values=values)
    flags.DEFINE_bool("json", False, "Print JSON.", values)
    options.define(values, _OPTIONS, features="By default tags, if the model reads any.")
    shared.define_labelled_reading(values)
    shared.define_reading(values)


def run(values: flags.FlagValues) -> None:
    chosen = shared.named_values(values, [*_OPTIONS, "methods", "examples"])
    table = faithfulness.compare(*shared.model_and_corpus(values), **chosen)
    if values.json:
        print(json.dumps(table.to_dict("index"), indent=1))
    else:
        print("Higher comprehensiveness and lower sufficiency are better.")
        print(table.round(3).to_string())
