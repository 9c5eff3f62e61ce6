"""The one way in for every corpus."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO, TypeVar

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.analysed import read_gungor, read_trmor
from lit_exseqreg.corpora.catalogue import locate
from lit_exseqreg.corpora.columns import read_columns
from lit_exseqreg.corpora.detection import detect_format
from lit_exseqreg.corpora.json_lines import read_json_lines
from lit_exseqreg.corpora.lines import Line, numbered_lines, peek
from lit_exseqreg.corpora.plain_text import read_text
from lit_exseqreg.corpora.treebank import read_conllu

_READERS: dict[str, Callable[[Iterable[Line]], Iterator[Sentence]]] = {
    "conll": read_columns,
    "conllu": read_conllu,
    "gungor": read_gungor,
    "trmor": read_trmor,
    "jsonl": read_json_lines,
    "text": read_text,
}

FORMATS = tuple(_READERS)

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
