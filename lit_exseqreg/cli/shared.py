"""Flags that several commands have, and what they lead to."""

from collections.abc import Iterable, Iterator
from typing import Any

from absl import flags

from lit_exseqreg import api
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.model import Model
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import FORMATS, iter_corpus, map_types

MODEL_HELP = "turkish, finnish, a saved tagger's path, or hf:NAME for a Hugging Face model."
DATA_HELP = "A corpus file, or a catalogue entry such as tr-gungor:test or samples:turkish."


def define_reading(values: flags.FlagValues) -> None:
    flags.DEFINE_enum("format", None, FORMATS, "The files' format, if unclear from them.", values)
    flags.DEFINE_string("encoding", "utf-8", "The files' text encoding.", values)
    flags.DEFINE_list(
        "types",
        [],
        "Renames the corpora's entity types, as in PERSON=PER,GPE=LOC. O drops a type, and * "
        "stands for all that are not named.",
        values,
    )
    flags.DEFINE_string(
        "analyzer",
        None,
        "starlang, omorfi or module:function: what analyses words for our tagger, in place of "
        "its built-in analyzer.",
        values,
    )


def named_values(values: flags.FlagValues, names: Iterable[str]) -> dict[str, Any]:
    """The flags that have values, under Python's names, which have `_` where a flag has `-`."""
    given = {name: values[flag_name(name)].value for name in names}
    return {name: value for name, value in given.items() if value is not None}


def flag_name(name: str) -> str:
    return name.replace("_", "-")


class _NumbersParser(flags.ListParser):
    def parse(self, argument: Any) -> Any:
        return tuple(map(int, super().parse(argument)))


def define_numbers(name: str, default: Any, text: str, flag_values: flags.FlagValues) -> None:
    """A flag that takes whole numbers separated by commas."""
    flags.DEFINE(
        _NumbersParser(), name, default or None, text, flag_values, flags.ListSerializer(",")
    )


def required(values: flags.FlagValues, name: str) -> Any:
    if not values[name].value:
        raise InputError(f"--{name} is required")
    return values[name].value


def read_corpus(
    values: flags.FlagValues, source: str, types_flag: str = "types"
) -> Iterator[Sentence]:
    mapping = {}
    for pair in getattr(values, types_flag):
        old, _, new = pair.partition("=")
        if not old or not new:
            raise InputError(f"--{types_flag} takes pairs such as PERSON=PER, not {pair!r}")
        mapping[old] = new
    sentences = iter_corpus(source, format=values.format, encoding=values.encoding)
    return (map_types([one], mapping)[0] for one in sentences) if mapping else sentences


def load_model(values: flags.FlagValues, source: str) -> Model:
    return api.load_model(source, analyzer=values.analyzer)
