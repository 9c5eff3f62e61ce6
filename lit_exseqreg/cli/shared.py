"""Flags that several commands have, and what they lead to."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from absl import flags

from lit_exseqreg import model_loading
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import FORMATS, iter_corpus, load_labelled, map_types
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.tagger import import_tensorflow

MODEL_HELP = "turkish, finnish, a saved tagger's path, or hf:NAME for a Hugging Face model."
DATA_HELP = "A corpus file, or a catalogue entry such as tr-gungor:test or samples:turkish."


def define_reading(values: flags.FlagValues, *, analyzer: bool = True) -> None:
    flags.DEFINE_enum("format", None, FORMATS, "The files' format, if unclear from them.", values)
    flags.DEFINE_string("encoding", "utf-8", "The files' text encoding.", values)
    flags.DEFINE_list(
        "types",
        [],
        "Renames the corpora's entity types, as in PERSON=PER,GPE=LOC. O drops a type, and * "
        "stands for all that are not named.",
        values,
    )
    if analyzer:
        text = "starlang, omorfi or module:function: what analyses words for our tagger, in place "
        flags.DEFINE_string("analyzer", None, text + "of its built-in analyzer.", values)


def define_labelled_reading(values: flags.FlagValues, max_words: int | None = None) -> None:
    for role in ("text", "label"):
        text = f"For classification, the {role} column, if it is not evident."
        flags.DEFINE_string(f"{role}-column", None, text, values)
    text = "For classification, longer texts are cut to this many words."
    flags.DEFINE_integer("max-words", max_words, text, 1, flag_values=values)


def read_labelled(values: flags.FlagValues, source: str) -> list[Sentence]:
    names = ("text_column", "label_column", "max_words", "encoding")
    return load_labelled(source, **named_values(values, names))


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
    mapping = _type_mapping(values, types_flag)
    sentences = iter_corpus(source, format=values.format, encoding=values.encoding)
    return (map_types([one], mapping)[0] for one in sentences) if mapping else sentences


def _type_mapping(values: flags.FlagValues, types_flag: str = "types") -> dict[str, str]:
    mapping = {}
    for pair in getattr(values, types_flag):
        old, _, new = pair.partition("=")
        if not old or not new:
            raise InputError(f"--{types_flag} takes pairs such as PERSON=PER, not {pair!r}")
        mapping[old] = new
    return mapping


def load_model(values: flags.FlagValues, source: str) -> Model:
    if source in model_loading.SHIPPED_MODELS or Path(source).exists():
        import_tensorflow(lean=True)
    return model_loading.load_model(source, analyzer=values.analyzer)


def model_and_corpus(values: flags.FlagValues) -> tuple[Model, list[Sentence]]:
    """A classifier's `--data` holds labelled texts, unless `--format` says otherwise."""
    sources, model = required(values, "data"), load_model(values, required(values, "model"))
    is_labelled = isinstance(model, Classifier) and values.format is None
    read = read_labelled if is_labelled else read_corpus
    sentences = list(
        islice(chain.from_iterable(read(values, one) for one in sources), values.limit)
    )
    return model, map_types(sentences, _type_mapping(values)) if is_labelled else sentences
