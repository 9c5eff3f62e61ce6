"""Trains the joint tagger. Repeating the command resumes an interrupted run."""

import sys
from collections.abc import Callable
from dataclasses import fields

from absl import flags

from lit_exseqreg import api
from lit_exseqreg.cli import shared
from lit_exseqreg.tagger.settings import Settings

_DEFINERS: dict[type, Callable[..., object]] = {
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    tuple: shared.define_numbers,
}


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_multi_string(
        "ner", [], "Corpora with entities. One named twice counts twice.", values
    )
    flags.DEFINE_multi_string("morph", [], "Corpora with morphological analyses.", values)
    flags.DEFINE_string("dev", None, "The corpus that picks the best epoch.", values)
    flags.DEFINE_multi_string("names", [], "Corpora with more names for --swap-names.", values)
    flags.DEFINE_list("name-types", [], "As --types, for the corpora of --names.", values)
    flags.DEFINE_string("out", None, "The folder for the tagger.", values)
    flags.DEFINE_bool("overwrite", False, "Replace a tagger that is already there.", values)
    flags.DEFINE_string("language", None, "A code such as tr or fi; tr is recognised.", values)
    flags.DEFINE_string("vectors", None, "Pretrained word vectors, as a text file.", values)
    for field in fields(Settings):
        default = getattr(Settings, field.name)
        define_flag = _DEFINERS[type(default)]
        define_flag(
            shared.flag_name(field.name), default, field.metadata["help"], flag_values=values
        )
    shared.define_reading(values)


def run(values: flags.FlagValues) -> None:
    out, ner = shared.required(values, "out"), shared.required(values, "ner")
    sources = dict.fromkeys(filter(None, [*ner, *values.morph, values.dev]))
    corpora = {source: list(shared.read_corpus(values, source)) for source in sources}
    api.train(
        [corpora[source] for source in ner],
        [corpora[source] for source in values.morph],
        dev=corpora.get(values.dev),
        names=[list(shared.read_corpus(values, one, "name-types")) for one in values.names],
        out=out,
        language=values.language,
        analyzer=values.analyzer,
        vectors=values.vectors,
        overwrite=values.overwrite,
        **shared.named_values(values, (field.name for field in fields(Settings))),
    )
    print(f"Saved the tagger in {out}", file=sys.stderr)
