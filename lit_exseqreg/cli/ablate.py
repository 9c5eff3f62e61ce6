"""Retrains without top-ranked and unrelated tags, and compares one type's scores."""

import sys

from absl import flags

from lit_exseqreg.cli import shared, train

_COUNTS = {
    "related": (2, "How many top-ranked tags to remove, each by itself."),
    "unrelated": (8, "How many tags to draw from outside the top and bottom ten."),
    "seeds": (2, "How many times to train each tagger."),
}


def define(values: flags.FlagValues) -> None:
    train.define_training(values)
    flags.DEFINE_string("test", None, "The corpus on which the taggers are scored.", values)
    flags.DEFINE_string("label", None, "The entity type, such as LOC.", values)
    flags.DEFINE_string(
        "model", None, "The tagger that ranks the tags. By default a new one.", values
    )
    flags.DEFINE_string("out", None, "The folder for the results and checkpoints.", values)
    flags.DEFINE_bool("overwrite", False, "Replace another experiment's results.", values)
    for name, (default, text) in _COUNTS.items():
        flags.DEFINE_integer(name, default, text, 1, flag_values=values)
    shared.define_reading(values)


def run(values: flags.FlagValues) -> None:
    test, label, out = (shared.required(values, name) for name in ("test", "label", "out"))
    arguments = train.training_arguments(values)

    from lit_exseqreg.report import ablate

    result = ablate(
        test=list(shared.read_corpus(values, test)),
        label=label,
        out=out,
        **arguments,
        **shared.named_values(values, [*_COUNTS, "model"]),
    )
    means = result.scores.drop(columns="seed").groupby(["role", "tag"], sort=False).mean()
    print(means.round(3).to_string(na_rep=""), end="\n\n")
    print("Unrelated less related; positive means that the related tag was missed more.")
    print(result.differences.round(3).to_string(index=False, na_rep=""))
    print(f"Saved scores.csv and differences.csv in {out}", file=sys.stderr)
