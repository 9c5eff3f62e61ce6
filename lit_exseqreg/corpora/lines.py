"""Numbered lines, the blocks that they form, and errors that point at one of them."""

import contextlib
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO, TypeVar

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError

LINE_CHARACTERS = 1_000_000
_HEAD_LINES = 500

Line = tuple[int, str]
"""A line's number, counted from 1, and its text."""

Row = TypeVar("Row")

# Bytes that do not decode arrive as surrogates, and UTF-16 read as UTF-8 is full of NULs.
UNDECODED = re.compile("[\0\ud800-\udfff]")


class LineError(InputError):
    """A fault on one line. The loader adds the file's name."""

    def __init__(self, number: int, cause: object) -> None:
        super().__init__(f"line {number}: {cause}")


@contextlib.contextmanager
def at_line(number: int) -> Iterator[None]:
    """Pins any refusal within the block to a line."""
    try:
        yield
    except InputError as error:
        raise LineError(number, error) from None


def numbered_lines(stream: TextIO) -> Iterator[Line]:
    """Lines in NFC, without line ends or byte order marks."""
    for number, text in enumerate(iter(lambda: stream.readline(LINE_CHARACTERS + 1), ""), 1):
        text = text.rstrip("\n")
        if len(text) > LINE_CHARACTERS:
            raise LineError(number, f"the line is past the limit of {LINE_CHARACTERS:,} characters")
        if UNDECODED.search(text):
            raise LineError(
                number,
                f"this is not {stream.encoding} text; name the file's encoding with --encoding, "
                "such as utf-16, cp1252 or cp1254",
            )
        yield number, unicodedata.normalize("NFC", text.lstrip("\ufeff"))


def peek(lines: Iterable[Line]) -> tuple[list[Line], Iterator[Line]]:
    """The first lines with text, from which to tell a file's format, and all lines again."""
    ahead, again = itertools.tee(lines)
    from_text = itertools.dropwhile(lambda line: not line[1].strip(), ahead)
    return list(itertools.islice(from_text, _HEAD_LINES)), again


def sentence_blocks(
    lines: Iterable[Line], parse: Callable[[str], Row | None]
) -> Iterator[tuple[int, list[Row]]]:
    """Each sentence's first line number and parsed rows; `parse` gives `None` between sentences."""
    start = 0
    rows: list[Row] = []
    for number, text in lines:
        try:
            row = parse(text)
        except InputError as error:
            raise LineError(number, error) from None
        if row is None:
            if rows:
                yield start, rows
                rows = []
            continue
        if not rows:
            start = number
        rows.append(row)
        if len(rows) > limits.SENTENCE_WORDS:
            raise LineError(
                start,
                f"the sentence is past the limit of {limits.SENTENCE_WORDS:,} words; "
                "put a blank line between sentences",
            )
    if rows:
        yield start, rows


def split_fields(text: str) -> list[str]:
    """Splits at spaces and tabs. `str.split` would also cut a word at a no-break space."""
    return [field for field in text.replace("\t", " ").split(" ") if field]


def shown(text: str) -> str:
    """`text` quoted for a message, and cut short if need be."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
