"""Checking and splitting what is read from a file, and wording what is wrong with it."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError

LINE_CHARACTERS = 5_000_000

Line = tuple[int, str]
"""A line's number, counted from 1, and its text."""

Place = int | str
"""A line's number, or a description such as `record 3`."""

# Bytes that do not decode arrive as surrogates, and UTF-16 read as UTF-8 is full of NULs.
UNDECODED = re.compile("[\0\ud800-\udfff]")


class LineError(InputError):
    """A fault at a given place. Any other `InputError` is put at the place that is being read."""

    def __init__(self, place: Place, cause: object) -> None:
        super().__init__(cause)
        self.place = place


def expected(what: str, found: object) -> InputError:
    """The error for a line or a value that is not what the format calls for."""
    return InputError(f"expected {what}, not {shown(found)}")


def unread_format(description: str) -> InputError:
    return InputError(f"this format is not read: the file is {description}")


def shown(value: object) -> str:
    """`value` as a message quotes it, cut short if need be."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def mostly(votes: Iterable[bool]) -> bool:
    """Whether more than half are true."""
    counts = Counter(votes)
    return counts[True] > counts[False]


composed = functools.partial(unicodedata.normalize, "NFC")
"""A text in Unicode's composed form, in which words, roots and labels are kept."""


def checked_word(text: str) -> str:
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
