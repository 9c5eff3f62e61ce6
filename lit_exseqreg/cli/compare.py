"""Compares methods on your own model, by comprehensiveness and sufficiency."""

import json

from lit_exseqreg import faithfulness
from lit_exseqreg.cli import options
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Several, comma_list, positive
from lit_exseqreg.faithfulness import EXAMPLES

_OPTIONS = ["regions", "context", "samples", "steps", "budget", "seed"]
FLAGS = {
    "model": Flag(options.MODEL_HELP),
    "data": Several(options.DATA_HELP, "CORPUS"),
    "methods": Flag("Names or module:function. By default the LIT page's.", "A,B", comma_list),
    "examples": Flag(f"How many regions to explain. By default {EXAMPLES}.", "N", positive),
    "limit": options.LIMIT,
    "json": options.JSON,
    "features": Flag("By default tags, if the model reads any.", "KIND"),
    **{name: options.EXPLAINING[name] for name in _OPTIONS},
    "match": options.MATCH,
    "rules": options.RULES,
    **options.LOADING,
    **options.READING_ANY,
}


def run(command: Command) -> None:
    chosen = command.given("methods", "examples", "features", "match", *_OPTIONS)
    as_json = command.json
    command.refuse_types_without_gold()
    model, documents = command.model_and_documents(command.required("data"))
    corpus = list(documents)
    command.refuse_unused()
    table = faithfulness.compare(model, corpus, **chosen)
    if as_json:
        return print(json.dumps(table.to_dict("index"), indent=1))
    print(f"Means over {table.examples.max():,} regions, with 95% intervals.")
    print("Higher comprehensiveness and lower sufficiency are better.")
    shown = table[["queries", "seconds"]].round({"queries": 1, "seconds": 3})
    for at, name in enumerate(("comprehensiveness", "sufficiency")):
        bounds = table[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        shown.insert(at, name, [f"{m:.3f} ({low:.2f}, {high:.2f})" for m, low, high in bounds])
    print(shown.to_string())
