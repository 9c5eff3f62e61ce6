"""Numbered lines, the blocks that they form, and errors that point at one of them."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TextIO

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError

LINE_CHARACTERS = 5_000_000

Line = tuple[int, str]
"""A line's number, counted from 1, and its text."""

Place = int | str
"""A line's number, or a description such as `record 3`."""

# Bytes that do not decode arrive as surrogates, and UTF-16 read as UTF-8 is full of NULs.
UNDECODED = re.compile("[\0\ud800-\udfff]")
UNDECODED_MESSAGE = (
    "this is not {} text; name the file's encoding with --encoding, "
    "such as utf-16, cp1252 or cp1254"
)
DOCUMENT_MARK = re.compile(
    r"#\s*(newdoc|(\w+:)?doc(ument)?_id)\b|###MEDLINE:|<DOC>|([^\t,;]*[\t,;])?-DOCSTART-"
)
_SENTENCE_ID = re.compile(r"#\s*sent_id\b")
_SETTING = re.compile(r"[#\t]\s*(?:\w+:+)?(\w[\w. -]{0,40}?)\s*= ?([^\t]*)")


class LineError(InputError):
    """A fault at one place in a file. The file's name is added later."""

    def __init__(self, place: Place, cause: object) -> None:
        super().__init__(f"{place_name(place)}: {cause}")


def place_name(place: Place) -> str:
    return f"line {place}" if isinstance(place, int) else place


def expected(what: str, found: object) -> InputError:
    """The error for a line or a value that is not what the format calls for."""
    return InputError(f"expected {what}, not {shown(found)}")


def unread_format(description: str) -> InputError:
    return InputError(f"this format is not read: the file is {description}")


def shown(value: object) -> str:
    """`value` as a message quotes it, cut short if need be."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def numbered_lines(stream: TextIO, limit: int) -> Iterator[Line]:
    """The lines of a stream opened with `newline=""`, without line ends or byte order marks."""
    number, previous = 0, ""
    for line in iter(functools.partial(stream.readline, limit + 2), ""):
        # Python's csv module, carelessly used on Windows, ends each row with CR CR LF.
        is_second_half, previous = line == "\r\n" and previous.endswith("\r"), line
        if is_second_half:
            continue
        number += 1
        text = line.rstrip("\r\n")
        if len(text) > limit:
            raise LineError(number, f"the line is past the limit of {limit:,} characters")
        if UNDECODED.search(text):
            raise LineError(number, UNDECODED_MESSAGE.format(stream.encoding))
        yield number, text.lstrip("\ufeff")


class Block(NamedTuple):
    """The parsed rows of one sentence, and what stood before them.

    Attributes:
        lines: The line number of each row.
        settings: Its comments of the form `# name = value`.
        opens_document: Whether it follows a mark such as `-DOCSTART-`.
    """

    rows: list[Any]
    lines: list[int]
    settings: dict[str, str]
    opens_document: bool


def sentence_blocks(
    lines: Iterable[Line],
    parse: Callable[[str], Any],
    is_comment: Callable[[str], bool] = lambda text: False,
) -> Iterator[Block]:
    """Groups lines into sentences.

    Args:
        parse: Reads a row, or gives `None` for a line between sentences.
        is_comment: Whether a line that starts with `#` is a comment.
    """
    rows: list[Any] = []
    numbers: list[int] = []
    settings: dict[str, str] = {}
    opens_document = False
    for number, text in lines:
        try:
            is_remark = text[:1] == "#" and is_comment(text)
            row = None if is_remark else parse(text)
        except InputError as error:
            raise LineError(number, error) from None
        if row is not None:
            rows.append(row)
            numbers.append(number)
            if len(rows) > limits.SENTENCE_WORDS:
                cause = f"the rows from here on are past the limit of {limits.SENTENCE_WORDS:,}"
                raise LineError(numbers[0], f"{cause}; put a blank line between sentences")
            continue
        is_mark = bool(text and DOCUMENT_MARK.match(text))
        if rows and (is_mark or not is_remark or _SENTENCE_ID.match(text)):
            yield Block(rows, numbers, settings, opens_document)
            rows, numbers, settings, opens_document = [], [], {}, False
        opens_document |= is_mark
        for name, value in _SETTING.findall(text) if is_remark and not rows else ():
            is_id = is_mark and name.endswith("id")
            settings["document_id" if is_id else name.lower()] = value.strip() if is_id else value
    if rows:
        yield Block(rows, numbers, settings, opens_document)


def mostly(votes: Iterable[bool]) -> bool:
    """Whether more than half are true."""
    counts = Counter(votes)
    return counts[True] > counts[False]


composed = functools.partial(unicodedata.normalize, "NFC")
"""A text in Unicode's composed form, in which words, roots and labels are kept."""


def checked_word(text: str) -> str:
    if len(text) > limits.WORD_CHARACTERS:
        limits.check_limit(len(text), limits.WORD_CHARACTERS, "characters in a word")
    return composed(text)


def checked_string(value: object, key: str) -> str:
    """A value out of JSON or a table, which must be text."""
    if not isinstance(value, str):
        raise expected(f'text in "{key}"', value)
    if UNDECODED.search(value):
        raise InputError(f'"{key}" holds an escape that stands for no character')
    return value


def split_fields(text: str) -> list[str]:
    """Splits at spaces and tabs. `str.split` would also cut a word at a no-break space."""
    return list(filter(None, text.replace("\t", " ").split(" ")))


def on_one_line(text: str) -> str:
    """`text` with spaces for its line breaks and tabs, so that offsets stay the same."""
    return text.translate(dict.fromkeys(b"\r\n\t", " "))
