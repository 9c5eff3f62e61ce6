"""Retrains without top-ranked and unrelated tags, and compares one type's scores."""

import sys

from lit_exseqreg.cli import shared, train
from lit_exseqreg.cli.parsing import Flags, Parser, positive_number

_COUNTS = {
    "related": "How many top-ranked tags to remove, each by itself. By default 2.",
    "unrelated": "How many tags to draw from outside the top and bottom ten. By default 8.",
    "seeds": "How many times to train each tagger. By default 2.",
}


def define(parser: Parser) -> None:
    parser.value("label", "The entity type, such as LOC.")
    parser.value("test", "The corpus on which the taggers are scored.", metavar="CORPUS")
    parser.value("model", "The tagger that ranks the tags. By default a new one.")
    parser.value("out", "The folder for the results and checkpoints.", metavar="FOLDER")
    parser.switch("as_published", "Choose the tags by the paper's ranking, and not by effect.")
    parser.switch("overwrite", "Replace another experiment's results.")
    for name, text in _COUNTS.items():
        parser.value(name, text, type=positive_number, metavar="N")
    train.define_training(parser)
    shared.define_reading(parser, labelled=False)


def run(flags: Flags) -> None:
    label, out = flags.required("label"), flags.required("out")
    test = list(shared.read_corpus(flags, flags.required("test")))
    arguments = train.training_arguments(flags) | flags.given([*_COUNTS, "model", "as_published"])
    shared.refuse_unused(flags)

    from lit_exseqreg.report import ablate

    result = ablate(test=test, label=label, out=out, **arguments)
    means = result.scores.drop(columns="seed").groupby(["role", "tag"], sort=False).mean()
    print(means.round(3).to_string(na_rep=""), end="\n\n")
    print("Unrelated less related; positive means that the related tag was missed more.")
    print(result.differences.round(3).to_string(index=False, na_rep=""))
    print(f"Saved scores.csv and differences.csv in {out}", file=sys.stderr)
