"""Trains the joint tagger. Repeating the command resumes an interrupted run."""

import sys
from dataclasses import fields
from typing import Any

from lit_exseqreg import api
from lit_exseqreg.cli import options
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Several, Switch, number_list, type_pairs
from lit_exseqreg.tagger.settings import Settings


def _setting(default: Any, text: str) -> Flag:
    if isinstance(default, tuple):
        return Flag(text, "4,6", number_list)
    metavar = "NAME" if isinstance(default, str) else "N"
    return Flag(f"{text} By default {default}.", metavar, type(default))


_SETTINGS = {one.name: _setting(one.default, one.metadata["help"]) for one in fields(Settings)}
# The flags that `ablate` has too.
TRAINING = {
    "ner": Several("Corpora with entities. One named twice counts twice.", "CORPUS"),
    "morph": Several("Corpora with morphological analyses.", "CORPUS"),
    "dev": Flag("The corpus that picks the best epoch.", "CORPUS"),
    "analyzer": options.ANALYZER,
    **_SETTINGS,
    **options.READING,
}
FLAGS = {
    "out": Flag("The folder for the tagger.", "FOLDER"),
    "overwrite": Switch("Replace a tagger, or another unfinished run, in that folder."),
    **TRAINING,
    "names": Several("Corpora with more names for --swap-names.", "CORPUS"),
    "name_types": Flag("As --types, for the corpora of --names.", "OLD=NEW,...", type_pairs),
    "language": Flag("A code such as tr or fi; tr is recognised.", "CODE"),
    "vectors": Flag("Pretrained word vectors, as a text file.", "FILE"),
    "encoders": Several("Hugging Face encoders whose word pieces give any word a vector.", "NAME"),
}


def run(command: Command) -> None:
    out = command.required("out")
    arguments = training_arguments(command) | command.given("language", "vectors", "encoders")
    names = [list(command.read_corpus(one, "name_types")) for one in command.names or ()]
    command.refuse_unused("without --names")
    api.train(out=out, names=names, **arguments)
    print(f"Saved the tagger in {out}", file=sys.stderr)


def training_arguments(command: Command) -> dict[str, Any]:
    ner, morph = command.required("ner"), command.morph or []
    sources = dict.fromkeys(filter(None, [*ner, *morph, command.dev]))
    corpora = {source: list(command.read_corpus(source)) for source in sources}
    return {
        "ner": [corpora[source] for source in ner],
        "morph": [corpora[source] for source in morph],
        "dev": corpora.get(command.dev),
        **command.given("analyzer", "overwrite", *_SETTINGS),
    }
