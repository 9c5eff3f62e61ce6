"""Changes to a name or its context. Features, experiments and new training data all use these."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.text.casing import LOWER, TITLE, UPPER, lower_case, recase
from lit_exseqreg.text.edits import Edit, ReplaceTag, ReplaceWords
from lit_exseqreg.text.names import Mention, Vocabulary, suffix

# A suffix follows the sound of these last letters of a stem.
_KEPT_LETTERS = 2
_ATTEMPTS = 20
# With made-up words these would no longer be of their type, so a model is right to drop them.
_AMOUNTS = {"date", "time", "date_time", "temporal", "duration"}
_AMOUNTS |= {"money", "percent", "quantity", "cardinal", "ordinal", "number"}


class Transform(ABC):
    """One way to change a sentence, given one of its regions."""

    @abstractmethod
    def edits(self, mention: Mention) -> list[Edit]:
        """The edits that make the change. There are none if it would change nothing."""


@dataclass(frozen=True)
class Recase(Transform):
    """Writes the region's words in `lower`, `upper` or `title` case."""

    casing: str
    language: str | None = None

    def edits(self, mention: Mention) -> list[Edit]:
        return self.at(mention.sentence, mention.region.positions)

    def at(self, sentence: Sentence, positions: Iterable[int]) -> list[Edit]:
        """The same for any words of a sentence."""
        recased = ((at, recase(sentence.words[at], self.casing, self.language)) for at in positions)
        return [
            ReplaceWords(at, at + 1, (new,)) for at, new in recased if new != sentence.words[at]
        ]


@dataclass(frozen=True)
class SwapName(Transform):
    """Puts another name in the region's place: a mention with its analyses, or a text."""

    name: Mention | str

    def edits(self, mention: Mention) -> list[Edit]:
        start, stop = mention.region.positions[0], mention.region.positions[-1] + 1
        if isinstance(self.name, str):
            return [ReplaceWords.with_text(start, stop, self.name)]
        candidates = self.name.sentence.candidates
        analyses = candidates and tuple(candidates[at] for at in self.name.region.positions)
        return [ReplaceWords(start, stop, self.name.words, analyses, self.name.text)]


@dataclass(frozen=True)
class Isolate(Transform):
    """Replaces the words on each side of the region, by default with nothing."""

    before: str = ""
    after: str = ""

    def edits(self, mention: Mention) -> list[Edit]:
        positions, length = mention.region.positions, len(mention.sentence.words)
        sides = (0, positions[0], self.before), (positions[-1] + 1, length, self.after)
        return [ReplaceWords.with_text(a, b, text) for a, b, text in sides if a < b or text]


class DropTags(Transform):
    """Deletes every morphological tag of the region's words."""

    def edits(self, mention: Mention) -> list[Edit]:
        positions, candidates = mention.region.positions, mention.sentence.candidates
        analyses = (one for at in positions for one in candidates[at]) if candidates else ()
        tags = dict.fromkeys(tag for analysis in analyses for tag in analysis.tags)
        return [ReplaceTag(tag, positions) for tag in tags]


class InventName(Transform):
    """Makes up a name, from pieces of a corpus's own, that no model is likely to have seen.

    A name keeps its case, its inflection, and ordinary words such as "University of". An entity
    that is no name, such as a pronoun or a date, gets no edits.

    Args:
        sentences: With their names as `entities`.
    """

    def __init__(self, sentences: Iterable[Sentence], language: str | None, seed: int = 0) -> None:
        self._language, self._rng = language, np.random.default_rng(seed)
        self._vocabulary = words = Vocabulary(sentences, language)
        stems = dict.fromkeys(map(self._stem, words.inside))
        self._known = {*stems, *(lower_case(word, language) for word in words.outside)}
        self._pieces = [stem for stem in stems if stem.isalpha()] or ["varnel", "dorimak"]

    def drawing_from(self, rng: np.random.Generator) -> "InventName":
        """The same inventor with another source of randomness."""
        other = copy.copy(self)
        other._rng = rng
        return other

    def edits(self, mention: Mention) -> list[Edit]:
        if str(mention.region.label).lower() in _AMOUNTS or not self._vocabulary.is_name(mention):
            return []
        words = dict(zip(mention.region.positions, mention.words, strict=True))
        own = [at for at, word in words.items() if not self._vocabulary.is_ordinary(word)]
        changed = own or [at for at, word in words.items() if word[0].isupper()]
        return [ReplaceWords(at, at + 1, (self._invent(words[at]),)) for at in changed]

    def _invent(self, word: str) -> str:
        stem = self._stem(word)
        tail = lower_case(stem[-_KEPT_LETTERS:], self._language)
        for _ in range(_ATTEMPTS):
            first, second = (self._pieces[n] for n in self._rng.integers(len(self._pieces), size=2))
            invented = (first[:3] + second[1:4])[: max(len(stem) - _KEPT_LETTERS, 2)] + tail
            if invented not in self._known:
                break
        return recase(invented, casing_of(word) or LOWER, self._language) + word[len(stem) :]

    def _stem(self, word: str) -> str:
        return word.removesuffix(suffix(word, self._language))


def insertions(gaps: Sequence[int], words: Sequence[str]) -> list[Edit]:
    """Plants each word in its gap. Gap `n` is before word `n`."""
    at_gap: dict[int, list[str]] = {}
    for gap, word in zip(gaps, words, strict=True):
        at_gap.setdefault(gap, []).append(word)
    return [ReplaceWords(gap, gap, tuple(added)) for gap, added in at_gap.items()]


def erasures(positions: Iterable[int]) -> list[Edit]:
    return [ReplaceWords(at, at + 1) for at in positions]


def casing_of(word: str) -> str | None:
    """`lower`, `upper` or `title`, or `None` for a word that has no case, such as a number."""
    stem = word.removesuffix(suffix(word, None))
    if not stem[:1].isalpha():
        return None
    if stem.isupper() and len(stem) > 1:
        return UPPER
    return TITLE if stem[:1].isupper() else LOWER if stem.islower() else None
