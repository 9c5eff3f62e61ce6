"""The flags that name models and corpora, and loading what they name."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import chain
from pathlib import Path
from weakref import WeakKeyDictionary

from lit_exseqreg import model_loading
from lit_exseqreg.cli.parsing import Flags, Parser, comma_list, flag_name, positive_number
from lit_exseqreg.cli.running import type_pairs
from lit_exseqreg.core.documents import Corpus, Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import recorded_inputs
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora import FORMATS, CorpusReader, as_documents, map_document_types
from lit_exseqreg.matching import gold_types
from lit_exseqreg.model_loading import HUGGING_FACE, MODEL_NAMES, PYTHON, SHIPPED_MODELS, SPACY
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.storage import hash_file
from lit_exseqreg.tagger import import_tensorflow

MODEL_HELP = f"{MODEL_NAMES}."
DATA_HELP = "A corpus file, or a catalogue entry such as tr-gungor:test or samples:turkish."

_READER_OPTIONS = {one.name for one in fields(CorpusReader) if one.init}


@dataclass
class _Reading:
    """What a command's corpora have shown so far about its flags.

    Attributes:
        reader: One for all of them, since it notes which options applied.
        types: For `types` and `name_types`, the types seen in the corpora before renaming. Each
            corpus is searched up to the first type that the flag names.
    """

    reader: CorpusReader
    types: dict[str, set[str]] = field(default_factory=dict)


_readings: WeakKeyDictionary[Flags, _Reading] = WeakKeyDictionary()


def define_analyzer(parser: Parser) -> None:
    text = "For our tagger, what analyses words: starlang, omorfi or module:function."
    parser.value("analyzer", text, metavar="NAME")


def define_loading(parser: Parser, rules: Sequence[str] = ("rules",)) -> None:
    """Defines the options of `load_model`, with these names for the flags of its rules."""
    for name in rules:
        text = (
            f"A report's rules.json, to correct the {name[:-5].replace('_', ' ')}model's answers."
        )
        parser.value(name, text, metavar="FILE")
    define_analyzer(parser)
    text = "For a Hugging Face model, its outputs' names in order, in place of LABEL_0 and so on."
    parser.value("labels", text, type=comma_list, metavar="A,B")
    parser.value("device", "Where a Hugging Face model runs, such as cuda or mps.")


def define_reading(parser: Parser, *, labelled: bool = True) -> None:
    """Defines the options of `read_corpus` and, if `labelled`, of `read_labelled`."""
    parser.value("format", "The files' format, if it is unclear from them.", choices=FORMATS)
    parser.value("encoding", "The files' text encoding. By default utf-8.")
    parser.value(
        "types",
        "Renames the corpora's entity types or labels, as in PERSON=PER,GPE=LOC. O drops one, and "
        "* stands for all that are not named.",
        type=comma_list,
        metavar="OLD=NEW,...",
    )
    text = "The names of numbered tags or labels, in order, as in O,B-PER,I-PER."
    parser.value("tag_names", text, type=comma_list, metavar="A,B")
    parser.value("text_column", "The column of words or texts, if unclear.", metavar="NAME")
    parser.value("label_column", "The column of tags or labels, if unclear.", metavar="NAME")
    parser.switch("list_set_aside", "List each annotation that is not read, not just their number.")
    if labelled:
        text = "Texts to classify are cut to this many words."
        parser.value("max_words", text, type=positive_number, metavar="N")


def define_limit(parser: Parser) -> None:
    parser.value(
        "limit", "Read only this many sentences or records.", type=positive_number, metavar="N"
    )


def define_run(parser: Parser, help: str) -> None:
    parser.value("run", help, metavar="FOLDER")
    parser.value("learner", "With --run: module:Class, if the learner was your own.")


def load_model(flags: Flags, source: str) -> Model:
    return load_models(flags, [source])[0]


def load_models(flags: Flags, sources: Sequence[str], rules: Sequence[str] = ()) -> list[Model]:
    """Each option goes to the models that it is for. One that is for none of them is refused.

    Args:
        rules: For each model, the flag that names its rules. By default `--rules` is for all.
    """
    ours = [source for source in sources if _is_our_tagger(source)]
    hugging_face = [source for source in sources if source.startswith(HUGGING_FACE)]
    if any(Path(one).exists() or one.removeprefix("shipped:") in SHIPPED_MODELS for one in ours):
        import_tensorflow(lean=True)
    return [
        model_loading.load_model(
            source,
            analyzer=flags.analyzer if source in (ours or sources) else None,
            labels=flags.labels if source in (hugging_face or sources) else None,
            device=flags.device if source in (hugging_face or sources) else None,
            rules=getattr(flags, own_rules),
        )
        for source, own_rules in zip(sources, rules or ["rules"] * len(sources), strict=True)
    ]


def read_documents(flags: Flags, source: str, types_flag: str = "types") -> Iterator[Document]:
    """Streams a corpus. Its first document is read at once, so that a bad file fails early."""
    return _renamed(flags, types_flag, _reading(flags).reader.documents(source))


def read_corpus(flags: Flags, source: str, types_flag: str = "types") -> Corpus:
    return Corpus(read_documents(flags, source, types_flag))


def read_labelled(flags: Flags, source: str, max_words: int | None = None) -> Corpus:
    """Reads texts to classify, without those whose label `--types` drops.

    Args:
        max_words: The command's default for `--max-words`.
    """
    reader = _reading(flags).reader
    reader.max_words = reader.max_words or max_words
    documents = _renamed(flags, "types", as_documents(reader.labelled(source)))
    return Corpus(one for one in documents if one.texts[0].entities != ())


def read_for(model: Model, flags: Flags, source: str) -> Iterator[Document]:
    """A classifier's corpus holds labelled texts, unless it has none or `--format` is given."""
    if not model.is_classifier or "format" in flags:
        return read_documents(flags, source)
    try:
        return iter(read_labelled(flags, source).documents)
    except InputError as error:
        # A table is meant to have labels, and its fault is the one to report.
        if Path(source).suffix.lower() not in (".csv", ".tsv"):
            with contextlib.suppress(InputError):
                return read_documents(flags, source)
        raise error


def model_and_documents(flags: Flags, *sources: str) -> tuple[Model, Iterator[Document]]:
    """Loads `--model`, and streams corpora one after another, up to `--limit`."""
    if _is_our_tagger(name := flags.required("model")):
        # The corpora first, so that a bad file is refused before TensorFlow starts.
        corpora = [read_documents(flags, source) for source in sources]
        model = load_model(flags, name)
    else:
        model = load_model(flags, name)
        corpora = [read_for(model, flags, source) for source in sources]
    return model, limited(flags, chain.from_iterable(corpora))


def model_and_corpus(flags: Flags) -> tuple[Model, list[Document]]:
    """Loads `--model`, and the first `--limit` texts of all of `--data`."""
    model, documents = model_and_documents(flags, *flags.required("data"))
    return model, list(documents)


def limited(flags: Flags, documents: Iterable[Document]) -> Iterator[Document]:
    """The documents up to `--limit` texts. A record is never cut short."""

    def first(left: int) -> Iterator[Document]:
        for document in documents:
            yield replace(document, texts=document.texts[:left])
            if (left := left - len(document.texts)) <= 0:
                return

    return first(flags.limit) if "limit" in flags else iter(documents)


def corpus_reader(flags: Flags) -> CorpusReader:
    """What reads the command's corpora, and so can write others like them."""
    return _reading(flags).reader


def refuse_unused(flags: Flags, situation: str = "with the other flags") -> None:
    """Refuses a flag that the command has not read, or that applied to none of its corpora.

    Args:
        situation: Ends the message "--limit has no effect ...", as in `with --text`.
    """
    unread = flags.unread()
    if (reading := _readings.get(flags)) is not None:
        for name in (_READER_OPTIONS & flags.peek().keys()) - {*unread}:
            setattr(reading.reader, name, None)  # The command has used it for another file.
        reading.reader.refuse_unused_options()
        unread = [name for name in unread if name not in _READER_OPTIONS]
        for name, types in reading.types.items():
            if not _names_a_type(type_pairs(flags, name), types):
                raise InputError(
                    f"{flag_name(name)} names none of the data's types "
                    f"({', '.join(sorted(types)) or 'it has none':.200})"
                )
    if unread:
        raise InputError(f"{flag_name(unread[0])} has no effect {situation}")


def refuse_types_without_gold(flags: Flags) -> None:
    if "types" in flags and flags.peek().get("regions") != "gold":
        raise InputError("--types renames gold labels, so it has no effect without --regions gold")
    if "types" in flags and flags.peek().get("task") == "disambiguation":
        raise InputError("--types renames entity types, so it has no effect on disambiguation")


def _is_our_tagger(source: str) -> bool:
    return not source.startswith((HUGGING_FACE, SPACY, PYTHON))


def _reading(flags: Flags) -> _Reading:
    if flags not in _readings:
        options = {name: one for name, one in flags.peek().items() if name in _READER_OPTIONS}
        _readings[flags] = _Reading(CorpusReader(**options))
    return _readings[flags]


def _renamed(flags: Flags, types_flag: str, documents: Iterable[Document]) -> Iterator[Document]:
    mapping, reading = type_pairs(flags, types_flag), _reading(flags)
    if not mapping:
        return iter(documents)
    seen = reading.types.setdefault(types_flag, set())
    # Looking ahead lets a streaming command refuse a mistyped name before it does any work.
    rest, searched = iter(documents), []
    for document in rest:
        searched.append(document)
        seen.update(gold_types(document.texts))
        if _names_a_type(mapping, seen):
            break
    return (map_document_types(one, mapping) for one in chain(searched, rest))


def _names_a_type(mapping: dict[str, str], types: set[str]) -> bool:
    """`*=O` does not count, as by itself it would only drop every entity."""
    return any(name in mapping or mapping.get("*", OUTSIDE) != OUTSIDE for name in types)


def resume_key(flags: Flags) -> object:
    """Changes with the flags, and with the content of the corpus, the model and any user's code."""
    settings = [
        item for item in flags.peek().items() if item[0] not in ("out", "overwrite", "cache")
    ]
    return sorted(settings), [hash_file(path) for path in recorded_inputs()]
