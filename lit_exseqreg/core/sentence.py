"""Sentences, their morphological analyses, and regions of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError


class Analysis(NamedTuple):
    """One morphological reading of a word."""

    root: str
    tags: tuple[str, ...]

    def __str__(self) -> str:
        return "+".join((self.root, *self.tags) if self.root else self.tags)


class Region(NamedTuple):
    """Word positions, counted from 0 and ascending, with the label given to them, if any."""

    positions: tuple[int, ...]
    label: str | None = None

    @classmethod
    def span(cls, start: int, end: int, label: str | None = None) -> "Region":
        """The words from `start` up to, and not including, `end`."""
        return cls(tuple(range(start, end)), label)


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words and whatever is known of them. `None` means "not annotated".

    Attributes:
        words: The tokens.
        candidates: Per word, the analyses that it might have; at least one.
        gold_analyses: Per word, the right analysis, or `None` where that is not known.
        entities: The gold entities, in order. Empty when the sentence is known to have none.
        written: The text that the words were cut from, for models that read text and not words.
    """

    words: tuple[str, ...]
    candidates: tuple[tuple[Analysis, ...], ...] | None = None
    gold_analyses: tuple[Analysis | None, ...] | None = None
    entities: tuple[Region, ...] | None = None
    written: str | None = field(default=None, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        limits.check_limit(len(self.words), limits.SENTENCE_WORDS, "words in a sentence")
        longest = max(map(len, self.words), default=0)
        limits.check_limit(longest, limits.WORD_CHARACTERS, "characters in a word")
        for column in (self.candidates, self.gold_analyses):
            if column is not None and len(column) != len(self.words):
                raise InputError(f"{len(self.words)} words came with analyses for {len(column)}")
        if self.candidates:
            if not all(self.candidates):
                raise InputError("every word needs at least one candidate analysis")
            most = max(map(len, self.candidates))
            limits.check_limit(most, limits.WORD_CANDIDATES, "candidate analyses of a word")

    @property
    def text(self) -> str:
        return " ".join(self.words)

    def text_at(self, positions: Sequence[int]) -> str:
        return " ".join(self.words[position] for position in positions)

    def to_json(self) -> list[Any]:
        """The words, candidates, gold analyses and entities, ready for `json.dumps`."""
        return [self.words, self.candidates, self.gold_analyses, self.entities]

    @classmethod
    def from_json(cls, columns: Sequence[Any], written: str | None = None) -> "Sentence":
        def analysis(stored: Sequence[Any]) -> Analysis:
            return Analysis(stored[0], tuple(stored[1]))

        words, candidates, gold_analyses, entities = columns
        return cls(
            tuple(words),
            candidates and tuple(tuple(map(analysis, of_word)) for of_word in candidates),
            gold_analyses and tuple(gold and analysis(gold) for gold in gold_analyses),
            None if entities is None else tuple(Region(tuple(at), name) for at, name in entities),
            written=written,
        )
