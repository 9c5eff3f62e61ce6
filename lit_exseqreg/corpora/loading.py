"""The one way in for every corpus."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, TypeVar

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import record_input
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.analysed import read_gungor, read_trmor
from lit_exseqreg.corpora.catalogue import locate
from lit_exseqreg.corpora.columns import read_columns
from lit_exseqreg.corpora.detection import detect_format
from lit_exseqreg.corpora.json_lines import read_json_lines
from lit_exseqreg.corpora.lines import Line, numbered_lines, peek
from lit_exseqreg.corpora.plain_text import read_text
from lit_exseqreg.corpora.treebank import read_conllu
from lit_exseqreg.text.tokenizer import typed_sentence

_READERS: dict[str, Callable[[Iterable[Line]], Iterator[Sentence]]] = {
    "conll": read_columns,
    "conllu": read_conllu,
    "gungor": read_gungor,
    "trmor": read_trmor,
    "jsonl": read_json_lines,
    "text": read_text,
}

FORMATS = tuple(_READERS)
_ACCEPTED = "a path, a catalogue name, a Hugging Face Dataset, or a list of Sentences or of texts"

Item = TypeVar("Item")
Reader = Callable[[Iterable[Line], Path], Iterator[Item]]


def load_corpus(
    source: str | Path, *, format: str | None = None, encoding: str = "utf-8"
) -> list[Sentence]:
    """Reads all the sentences of a corpus.

    Args:
        source: A file, or a catalogue entry such as `tr-gungor:test` or `samples:turkish`.
        format: One of `FORMATS`. By default it is told from the content.
        encoding: The file's text encoding. Catalogue entries are always UTF-8.

    Raises:
        InputError: With the file, the line and the cause. A corpus without sentences is one.
    """
    return list(iter_corpus(source, format=format, encoding=encoding))


def iter_corpus(
    source: str | Path, *, format: str | None = None, encoding: str = "utf-8"
) -> Iterator[Sentence]:
    """Streams what `load_corpus` returns. A fault in a line is raised when it is reached."""
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")

    def read(lines: Iterable[Line], path: Path) -> Iterator[Sentence]:
        head, lines = peek(lines)
        stated = format if path == Path(os.path.expanduser(source)) else None
        return _READERS[stated or detect_format(head, path.suffix.lower())](lines)

    return read_source(source, encoding, read)


def as_sentences(corpus: object) -> list[Sentence]:
    """The sentences of whatever may stand for a corpus.

    Args:
        corpus: What `load_corpus` takes, or any iterable of `Sentence`s and of texts, each of
            which is one sentence.

    Raises:
        InputError: For anything else, saying what is accepted.
    """
    if isinstance(corpus, str | os.PathLike):
        return load_corpus(os.fspath(corpus))
    if not isinstance(corpus, Iterable) or isinstance(corpus, bytes | Mapping):
        raise InputError(f"a corpus is {_ACCEPTED}, not a {type(corpus).__name__}")
    items = list(corpus)
    for item in items:
        if not isinstance(item, str | Sentence):
            raise InputError(f"a corpus is {_ACCEPTED}, not a list of {type(item).__name__}")
    return [typed_sentence(item) if isinstance(item, str) else item for item in items]


def source_files(source: object) -> list[Path]:
    """The files that reading `source` opens, as absolute paths. None for a corpus in memory."""
    if not isinstance(source, str | os.PathLike):
        return []
    path = Path(os.path.expanduser(source))
    return [(path if os.path.exists(path) else locate(str(source))).resolve()]


@dataclass
class CorpusReader:
    """Reads several corpora with the same options, each of which must apply to at least one."""

    format: str | None = None
    encoding: str | None = None
    tag_names: Sequence[str] | None = None
    text_column: str | None = None
    label_column: str | None = None
    max_words: int | None = None

    def sentences(self, source: str | Path) -> Iterator[Sentence]:
        return iter_corpus(source, format=self.format, encoding=self.encoding or "utf-8")

    def labelled(self, source: str | Path) -> list[Sentence]:
        from lit_exseqreg.corpora.labelled import load_labelled

        return load_labelled(
            source,
            text_column=self.text_column,
            label_column=self.label_column,
            max_words=self.max_words,
            encoding=self.encoding or "utf-8",
        )

    def refuse_unused_options(self) -> None:
        """Raises `InputError` for an option that applied to none of the corpora opened so far."""
        if self.tag_names:
            raise InputError("--tag-names has no effect: no corpus has numbered tags")


def read_source(source: str | Path, encoding: str, read: Reader[Item]) -> Iterator[Item]:
    """Finds a file or catalogue entry, and names it in whatever `read` refuses."""
    path = Path(os.path.expanduser(source))
    if not os.path.exists(path):
        # The options are meant for the user's own files, which may be named beside an entry.
        return _read(locate(str(source)), "utf-8", read)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file in it")
    return _read(path, encoding, read)


def _read(path: Path, encoding: str, read: Reader[Item]) -> Iterator[Item]:
    record_input(path, "corpus or table")
    empty = True
    with _open(path, encoding) as stream:
        try:
            for item in read(numbered_lines(stream), path):
                empty = False
                yield item
        except InputError as error:
            raise InputError(f"{path}, {error}") from None
        except UnicodeError:
            raise InputError(f"{path} is not {encoding} text; check --encoding") from None
    if empty:
        raise InputError(f"{path} holds no sentences")


def _open(path: Path, encoding: str) -> TextIO:
    try:
        return path.open(encoding=encoding, errors="surrogateescape")
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
