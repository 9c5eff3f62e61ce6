"""Retrains without top-ranked and unrelated tags, and compares one type's scores."""

import sys

from lit_exseqreg.cli import train
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Switch, positive

FLAGS = {
    "label": Flag("The entity type, such as LOC."),
    "test": Flag("The corpus on which the taggers are scored.", "CORPUS"),
    "model": Flag("The tagger that ranks the tags. By default a new one."),
    "out": Flag("The folder for the results and checkpoints.", "FOLDER"),
    "as_published": Switch("Choose the tags by the paper's ranking, and not by effect."),
    "overwrite": Switch("Replace another experiment's results."),
    "related": Flag("How many top-ranked tags to remove, one by one. By default 2.", "N", positive),
    "unrelated": Flag(
        "How many tags to draw from outside the top and bottom ten. By default 8.", "N", positive
    ),
    "seeds": Flag("How many times to train each tagger. By default 2.", "N", positive),
    **train.TRAINING,
}


def run(command: Command) -> None:
    label, out = command.required("label"), command.required("out")
    test = list(command.read_corpus(command.required("test")))
    arguments = command.given("related", "unrelated", "seeds", "model", "as_published")
    arguments |= train.training_arguments(command)
    command.refuse_unused()

    from lit_exseqreg.report import ablate

    result = ablate(test=test, label=label, out=out, **arguments)
    means = result.scores.drop(columns="seed").groupby(["role", "tag"], sort=False).mean()
    print(means.round(3).to_string(na_rep=""), end="\n\n")
    print("Unrelated less related; positive means that the related tag was missed more.")
    print(result.differences.round(3).to_string(index=False, na_rep=""))
    print(f"Saved scores.csv and differences.csv in {out}", file=sys.stderr)
