"""Numbered lines, the blocks that they form, and errors that point at one of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO, TypeVar

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError

LINE_CHARACTERS = 1_000_000
# Some corpora have no blank line at all, and are split at full stops once they are read.
_BLOCK_ROWS = 300_000

Line = tuple[int, str]
"""A line's number, counted from 1, and its text."""

Row = TypeVar("Row")

# Bytes that do not decode arrive as surrogates, and UTF-16 read as UTF-8 is full of NULs.
UNDECODED = re.compile("[\0\ud800-\udfff]")
TEXT_COMMENT = re.compile(r"#\s*text\s*= ?(.*)")

# These start a sentence or a document, even without a blank line before them.
_OPENING_COMMENT = re.compile(r"#\s*(sent_id|newdoc|(\w+:)?document_id)\b|###MEDLINE:")


class LineError(InputError):
    """A fault on one line, or at a place such as `record 3`. The file's name is added later."""

    def __init__(self, place: int | str, cause: object) -> None:
        super().__init__(f"{place_name(place)}: {cause}")


def place_name(place: int | str) -> str:
    return f"line {place}" if isinstance(place, int) else place


def numbered_lines(stream: TextIO, limit: int) -> Iterator[Line]:
    """The lines of a stream opened with `newline=""`, without line ends or byte order marks."""
    number, previous = 0, ""
    for line in iter(lambda: stream.readline(limit + 2), ""):
        # Python's csv module, carelessly used on Windows, ends each row with CR CR LF.
        is_second_half, previous = line == "\r\n" and previous.endswith("\r"), line
        if is_second_half:
            continue
        number += 1
        text = line.rstrip("\r\n")
        if len(text) > limit:
            raise LineError(number, f"the line is past the limit of {limit:,} characters")
        if UNDECODED.search(text):
            raise LineError(number, encoding_message(stream.encoding))
        yield number, text.lstrip("\ufeff")


def encoding_message(encoding: str) -> str:
    return (
        f"this is not {encoding} text; name the file's encoding with --encoding, "
        "such as utf-16, cp1252 or cp1254"
    )


def sentence_blocks(
    lines: Iterable[Line],
    parse: Callable[[str], Row | None],
    is_comment: Callable[[str], bool] = lambda text: False,
) -> Iterator[tuple[int, list[Row], str | None]]:
    """Each sentence's first line number, its parsed rows, and the text of its `# text =` comment.

    Args:
        parse: Reads a row, or gives `None` for a line between sentences.
        is_comment: Whether a line that starts with `#` is a comment.
    """
    start, written = 0, None
    rows: list[Row] = []
    for number, text in lines:
        try:
            if not (text.startswith("#") and is_comment(text)):
                row = parse(text)
            elif _OPENING_COMMENT.match(text):
                row = None
            else:
                if not rows and (comment := TEXT_COMMENT.match(text)):
                    written = comment[1]
                continue
        except InputError as error:
            raise LineError(number, error) from None
        if row is not None:
            start = start if rows else number
            rows.append(row)
            if len(rows) > _BLOCK_ROWS:
                raise LineError(
                    start,
                    f"the rows from here on are past the limit of {_BLOCK_ROWS:,} without a break; "
                    "put a blank line between sentences",
                )
        elif rows:
            yield start, rows, written
            rows, written = [], None
    if rows:
        yield start, rows, written


def mostly(votes: Iterable[bool]) -> bool:
    """Whether more than half are true."""
    counts = Counter(votes)
    return counts[True] > counts[False]


def composed(text: str) -> str:
    """`text` in Unicode's composed form (NFC), in which words, roots and labels are kept."""
    return unicodedata.normalize("NFC", text)


def checked_word(text: str) -> str:
    limits.check_limit(len(text), limits.WORD_CHARACTERS, "characters in a word")
    return composed(text)


def checked_string(value: object, key: str) -> str:
    """A value out of JSON or a table, which must be text."""
    if not isinstance(value, str):
        raise InputError(f'"{key}" must hold text, not {shown(value)}')
    if UNDECODED.search(value):
        raise InputError(f'"{key}" holds an escape that stands for no character')
    return value


def split_fields(text: str) -> list[str]:
    """Splits at spaces and tabs. `str.split` would also cut a word at a no-break space."""
    return [field for field in text.replace("\t", " ").split(" ") if field]


def shown(value: object) -> str:
    """`value` as a message quotes it, cut short if need be."""
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else value[:57] + "...")
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."
