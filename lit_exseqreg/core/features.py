"""The features of a region, and what it means to remove them."""

from collections import defaultdict
from collections.abc import Container, Iterable
from typing import NamedTuple

from lit_exseqreg.core.sentence import Analysis, Region, Sentence

TAGS = "tags"
WORDS = "words"

REMOVED_WORD = ""
"""Stands where a word was, so that positions, and with them regions, stay put."""
REMOVED_CANDIDATES = (Analysis("", ()),)

MASK, UNKNOWN, ERASE = STAND_INS = ("mask", "unknown", "erase")
STAND_IN_SYMBOLS = {MASK: REMOVED_WORD, UNKNOWN: "\ufffd"}
"""As a word or a tag. The replacement character is in no vocabulary."""


class Feature(NamedTuple):
    """A word at one position, or a tag at every position of a region that has it."""

    kind: str
    name: str
    positions: tuple[int, ...]


def tag_features(sentence: Sentence, region: Region) -> tuple[Feature, ...]:
    """Every tag of every candidate analysis in the region, in order of appearance."""
    if sentence.candidates is None:
        return ()
    places: dict[str, list[int]] = {}
    for position in region.positions:
        candidates = sentence.candidates[position]
        for tag in {tag: None for candidate in candidates for tag in candidate.tags}:
            places.setdefault(tag, []).append(position)
    return tuple(Feature(TAGS, tag, tuple(positions)) for tag, positions in places.items())


def word_features(sentence: Sentence, positions: Iterable[int]) -> tuple[Feature, ...]:
    """The words at `positions`. A repeated word is a separate feature at each."""
    return tuple(Feature(WORDS, sentence.words[position], (position,)) for position in positions)


def removed_positions(features: Iterable[Feature]) -> set[int]:
    """Where the words among `features` stand."""
    return {position for kind, _, positions in features if kind == WORDS for position in positions}


def replace_words(sentence: Sentence, features: Iterable[Feature], stand_in: str) -> list[str]:
    """The sentence's words, with `stand_in` for those among `features`."""
    gone = removed_positions(features)
    return [stand_in if at in gone else word for at, word in enumerate(sentence.words)]


def without_tags(analysis: Analysis, lost: Container[str]) -> Analysis:
    return Analysis(analysis.root, tuple([tag for tag in analysis.tags if tag not in lost]))


def remove(sentence: Sentence, features: Iterable[Feature]) -> Sentence:
    """The sentence as a model sees it without `features`. A word takes its analyses with it."""
    words = list(sentence.words)
    candidates = list(sentence.candidates or ())
    lost_tags: defaultdict[int, set[str]] = defaultdict(set)
    for kind, name, positions in features:
        for position in positions:
            if kind == TAGS:
                lost_tags[position].add(name)
                continue
            words[position] = REMOVED_WORD
            if candidates:
                candidates[position] = REMOVED_CANDIDATES
    for position, lost in lost_tags.items():
        candidates[position] = tuple(without_tags(one, lost) for one in candidates[position])
    return Sentence(tuple(words), tuple(candidates) or None)
