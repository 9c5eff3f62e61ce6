"""Trains the joint tagger. Repeating the command resumes an interrupted run."""

import sys
from dataclasses import fields
from typing import Any

from lit_exseqreg import api
from lit_exseqreg.cli import shared
from lit_exseqreg.cli.parsing import Flags, Parser, comma_list, number_list
from lit_exseqreg.tagger.settings import Settings

_SETTINGS = [field.name for field in fields(Settings)]


def define(parser: Parser) -> None:
    parser.value("out", "The folder for the tagger.", metavar="FOLDER")
    parser.switch("overwrite", "Replace a tagger, or another unfinished run, in that folder.")
    define_training(parser)
    parser.values("names", "Corpora with more names for --swap-names.", "CORPUS")
    text = "As --types, for the corpora of --names."
    parser.value("name_types", text, type=comma_list, metavar="OLD=NEW,...")
    parser.value("language", "A code such as tr or fi; tr is recognised.", metavar="CODE")
    parser.value("vectors", "Pretrained word vectors, as a text file.", metavar="FILE")
    text = "Hugging Face encoders whose word pieces give the tagger a vector for any word."
    parser.values("encoders", text, "NAME")
    shared.define_reading(parser, labelled=False)


def run(flags: Flags) -> None:
    out = flags.required("out")
    arguments = training_arguments(flags) | flags.given(["language", "vectors", "encoders"])
    names = [list(shared.read_corpus(flags, one, "name_types")) for one in flags.names or ()]
    shared.refuse_unused(flags, "without --names")
    api.train(out=out, names=names, **arguments)
    print(f"Saved the tagger in {out}", file=sys.stderr)


def define_training(parser: Parser) -> None:
    """Defines the flags that `ablate` has too."""
    parser.values("ner", "Corpora with entities. One named twice counts twice.", "CORPUS")
    parser.values("morph", "Corpora with morphological analyses.", "CORPUS")
    parser.value("dev", "The corpus that picks the best epoch.", metavar="CORPUS")
    shared.define_analyzer(parser)
    for field in fields(Settings):
        text, default = field.metadata["help"], field.default
        if isinstance(default, tuple):
            parser.value(field.name, text, type=number_list, metavar="4,6")
        else:
            text += f" By default {default}."
            parser.value(
                field.name,
                text,
                type=type(default),
                metavar="NAME" if isinstance(default, str) else "N",
            )


def training_arguments(flags: Flags) -> dict[str, Any]:
    ner, morph = flags.required("ner"), flags.morph or []
    sources = dict.fromkeys(filter(None, [*ner, *morph, flags.dev]))
    corpora = {source: list(shared.read_corpus(flags, source)) for source in sources}
    return {
        "ner": [corpora[source] for source in ner],
        "morph": [corpora[source] for source in morph],
        "dev": corpora.get(flags.dev),
        **flags.given(["analyzer", "overwrite", *_SETTINGS]),
    }
