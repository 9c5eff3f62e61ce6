"""The word list that the built-in analyzer learns, and from which all else is derived."""

import enum
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.text.casing import fold_case

Tags = tuple[str, ...]

_COMPOUND_BOUNDARY = "#"
_STEM_AND_MARKED_SUFFIX = re.compile(r"(.*[\w.])['’‘ʼ:]([^\W\d_]+)")


class Shape(enum.IntEnum):
    """What a word's spelling says apart from its letters. Saved analyzers hold these numbers."""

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


class Entry(NamedTuple):
    """A reading of a case-folded word. `uses` is 0 if it was only ever a candidate."""

    word: str
    shape: int
    root: str
    tags: Tags
    uses: int


def plain_root(root: str, word: str, language: str | None) -> str:
    """A corpus's root without its case and the compound boundaries of Finnish treebanks."""
    if _COMPOUND_BOUNDARY not in word:
        root = root.replace(_COMPOUND_BOUNDARY, "")
    return fold_case(root, language)


def collect_entries(sentences: Iterable[Sentence], language: str | None) -> list[Entry]:
    """Counts the gold analyses of each word, and lists its other candidates."""
    seen: Counter[tuple[str, Analysis]] = Counter()
    offered: set[tuple[str, tuple[Analysis, ...]]] = set()
    for sentence in sentences:
        golds = zip(sentence.words, sentence.gold_analyses or (), strict=False)
        seen.update((word, gold) for word, gold in golds if gold is not None)
        offered.update(zip(sentence.words, sentence.candidates or (), strict=False))
    for word, candidates in offered:
        for candidate in candidates:
            seen.setdefault((word, candidate), 0)

    uses: Counter[tuple[str, int, str, Tags]] = Counter()
    for (word, (root, tags)), count in seen.items():
        if tags:
            spelling = fold_case(word, language), int(shape_of(word))
            uses[(*spelling, plain_root(root, word, language), tags)] += count
    return sorted(Entry(*reading, count) for reading, count in uses.items())
