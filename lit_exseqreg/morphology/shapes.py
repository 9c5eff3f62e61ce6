"""What a word's spelling says about it, apart from its letters."""

import enum
import re

_STEM_AND_MARKED_SUFFIX = re.compile(r"(.*[\w.])['’‘ʼ:]([^\W\d_]+)")


class Shape(enum.IntEnum):
    """Saved analyzers hold these numbers."""

    LOWER = 0
    CAPITALISED = 1
    UPPER = 2
    MARKED = 3
    """A suffix set off by an apostrophe or colon, as in `Ankara'da` and `EU:n`."""
    NUMBER = 4
    SYMBOL = 5


def marked_stem(word: str) -> str | None:
    """The part before a marked suffix. `O'Brien` has none."""
    match = _STEM_AND_MARKED_SUFFIX.fullmatch(word)
    return match[1] if match and (match[2].islower() or word.isupper()) else None


def shape_of(word: str) -> Shape:
    if not word.isalpha():
        if marked_stem(word):
            return Shape.MARKED
        letters = sum(map(str.isalpha, word))
        if letters <= 2 and any(map(str.isdigit, word)):
            return Shape.NUMBER
        if not letters:
            return Shape.SYMBOL
    if word.isupper():
        return Shape.UPPER
    return Shape.CAPITALISED if word != word.lower() else Shape.LOWER
