"""Trains the joint tagger. Repeating the command resumes an interrupted run."""

import sys
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from absl import flags

from lit_exseqreg import api
from lit_exseqreg.cli import shared
from lit_exseqreg.tagger.settings import Settings

_DEFINERS: dict[type, Callable[..., object]] = {
    str: flags.DEFINE_string,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    tuple: shared.define_numbers,
}


def define(values: flags.FlagValues) -> None:
    define_training(values)
    flags.DEFINE_multi_string("names", [], "Corpora with more names for --swap-names.", values)
    flags.DEFINE_list("name-types", [], "As --types, for the corpora of --names.", values)
    flags.DEFINE_string("out", None, "The folder for the tagger.", values)
    flags.DEFINE_bool("overwrite", False, "Replace a tagger that is already there.", values)
    flags.DEFINE_string("language", None, "A code such as tr or fi; tr is recognised.", values)
    flags.DEFINE_string("vectors", None, "Pretrained word vectors, as a text file.", values)
    shared.define_reading(values)


def run(values: flags.FlagValues) -> None:
    out = shared.required(values, "out")
    api.train(
        **training_arguments(values),
        names=[list(shared.read_corpus(values, one, "name-types")) for one in values.names],
        out=out,
        language=values.language,
        vectors=values.vectors,
    )
    print(f"Saved the tagger in {out}", file=sys.stderr)


def define_training(values: flags.FlagValues) -> None:
    """The flags that `ablate` has too."""
    flags.DEFINE_multi_string(
        "ner", [], "Corpora with entities. One named twice counts twice.", values
    )
    flags.DEFINE_multi_string("morph", [], "Corpora with morphological analyses.", values)
    flags.DEFINE_string("dev", None, "The corpus that picks the best epoch.", values)
    for field in fields(Settings):
        default = getattr(Settings, field.name)
        define_flag = _DEFINERS[type(default)]
        define_flag(
            shared.flag_name(field.name), default, field.metadata["help"], flag_values=values
        )


def training_arguments(values: flags.FlagValues) -> dict[str, Any]:
    ner = shared.required(values, "ner")
    sources = dict.fromkeys(filter(None, [*ner, *values.morph, values.dev]))
    corpora = {source: list(shared.read_corpus(values, source)) for source in sources}
    names = ["analyzer", "overwrite", *(field.name for field in fields(Settings))]
    return {
        "ner": [corpora[source] for source in ner],
        "morph": [corpora[source] for source in values.morph],
        "dev": corpora.get(values.dev),
        **shared.named_values(values, names),
    }
