"""Sentences, their morphological analyses, and regions of them."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, pairwise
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

    @property
    def has_gaps(self) -> bool:
        return self.positions[-1] - self.positions[0] >= len(self.positions)

    def shifted(self, words: int) -> "Region":
        """The same region, after so many words were put before it."""
        return Region(tuple(at + words for at in self.positions), self.label)

    def overlaps(self, other: "Region") -> bool:
        return not set(self.positions).isdisjoint(other.positions)

    def distance_to(self, position: int) -> int:
        """How many words away from the region a position is; 0 inside it."""
        after = bisect_left(self.positions, position)
        return min(abs(position - own) for own in self.positions[max(after - 1, 0) : after + 1])


@dataclass(frozen=True)
class Sentence:
    """A text, its words and whatever is known of them. `None` means "not annotated".

    Attributes:
        words: The tokens, in Unicode's composed form (NFC).
        candidates: Per word, the analyses that it might have; at least one.
        gold_analyses: Per word, the right analysis, or `None` where that is not known.
        entities: The gold entities, in order. They may nest or overlap. Empty when the sentence is
            known to have none.
        written: The text exactly as the user gave it, which holds the words in order. `None` for a
            corpus that has only words.
        document_start: Where `written` begins in the document that it was cut from.
        unannotated: The positions of the words that nobody has labelled, in a sentence that is
            annotated only in part. Such a word may or may not belong to an entity.
        sentence_starts: For a record of several sentences, the position of the first word of each
            sentence but the first. They are found from the text alone, never from its entities.
    """

    words: tuple[str, ...]
    candidates: tuple[tuple[Analysis, ...], ...] | None = None
    gold_analyses: tuple[Analysis | None, ...] | None = None
    entities: tuple[Region, ...] | None = None
    written: str | None = field(default=None, kw_only=True)
    document_start: int = field(default=0, kw_only=True)
    unannotated: frozenset[int] = field(default=frozenset(), kw_only=True, repr=False)
    sentence_starts: tuple[int, ...] = field(default=(), kw_only=True, repr=False)

    def __post_init__(self) -> None:
        self._convert_lists()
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

    def check_entities(self) -> None:
        """Refuses an entity that is not within the words, as when it counts characters."""
        for entity in self.entities or ():
            if not all(0 <= position < len(self.words) for position in entity.positions):
                raise InputError(
                    f"the {entity.label} entity at positions {list(entity.positions)} is outside "
                    f"its sentence of {len(self.words)} words; positions count words from 0"
                )

    def _convert_lists(self) -> None:
        """Users may pass lists, but a sentence must be hashable."""
        if isinstance(self.words, str):
            raise InputError("a Sentence takes a list of words; a text can be passed as it is")
        convert = partial(object.__setattr__, self)
        convert("words", tuple(self.words))
        if self.entities is not None:
            convert("entities", tuple(map(_hashable, self.entities)))
        if self.gold_analyses is not None:
            convert("gold_analyses", tuple(self.gold_analyses))
        if self.candidates is not None:
            convert("candidates", tuple(map(tuple, self.candidates)))

    @property
    def text(self) -> str:
        """The written text or, if there is none, the words with spaces between them."""
        return " ".join(self.words) if self.written is None else self.written

    @cached_property
    def offsets(self) -> tuple[tuple[int, int], ...]:
        """Where each word starts and ends in `text`."""
        if self.written is None:
            starts = accumulate((len(word) + 1 for word in self.words), initial=0)
            return tuple((start, after - 1) for start, after in pairwise(starts))
        return locate_words(self.written, self.words)

    @property
    def entity_positions(self) -> set[int]:
        """The positions of the words that are in any gold entity."""
        return {at for entity in self.entities or () for at in entity.positions}

    def character_span(self, positions: Sequence[int]) -> tuple[int, int]:
        """Where the first of some words starts in `text`, and where the last ends."""
        return self.offsets[positions[0]][0], self.offsets[positions[-1]][1]

    def positions_between(self, start: int, end: int) -> tuple[int, ...]:
        """The positions of the words that overlap `text[start:end]`."""
        first = bisect_right(self.offsets, start, key=lambda word: word[1])
        return tuple(range(first, bisect_left(self.offsets, end, key=lambda word: word[0])))

    def text_at(self, positions: Sequence[int]) -> str:
        """Some words as they were written. A space stands for any gap between the positions."""
        if self.written is None or not positions or Region(tuple(positions)).has_gaps:
            return " ".join(self.words[position] for position in positions)
        return self.written[slice(*self.character_span(positions))]

    def split_at(self, boundaries: Iterable[int]) -> "Sentence":
        """The same text, with its words cut wherever one of these offsets falls inside one.

        This is how a region comes to be part of a word, such as `Google` in `ex-Google`. Gold
        entities keep their characters, and each part of a word keeps the word's analyses.
        """
        if not (cuts := sorted(set(boundaries).difference(*self.offsets))):
            return self
        text, words, sources = self.text, [], []
        for position, (start, end) in enumerate(self.offsets):
            inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            parts = [text[low:high].strip() for low, high in pairwise([start, *inner, end])]
            for part in filter(None, parts) if inner else [self.words[position]]:
                words.append(unicodedata.normalize("NFC", part))
                sources.append(position)
        if len(words) == len(self.words):
            return self

        def moved(entity: Region) -> Region:
            ranges = ((bisect_left(sources, p), bisect_right(sources, p)) for p in entity.positions)
            return Region(tuple(at for bounds in ranges for at in range(*bounds)), entity.label)

        return Sentence(
            tuple(words),
            self.candidates and tuple(self.candidates[at] for at in sources),
            self.gold_analyses and tuple(self.gold_analyses[at] for at in sources),
            self.entities and tuple(map(moved, self.entities)),
            written=text,
            document_start=self.document_start,
            unannotated=frozenset(at for at, old in enumerate(sources) if old in self.unannotated),
            sentence_starts=tuple(bisect_left(sources, at) for at in self.sentence_starts),
        )

    def part(self, start: int, stop: int) -> "Sentence":
        """The words from `start` up to `stop`, with their text and annotation.

        An entity that reaches past either end keeps only the words inside.
        """
        if (start, stop) == (0, len(self.words)):
            return self
        first, last = self.character_span((start, stop - 1))
        starts = self.sentence_starts
        inner_starts = starts[bisect_right(starts, start) : bisect_left(starts, stop)]
        return Sentence(
            self.words[start:stop],
            self.candidates and self.candidates[start:stop],
            self.gold_analyses and self.gold_analyses[start:stop],
            self.entities and regions_within(self._entities_near(start, stop), start, stop),
            written=self.written and self.written[first:last],
            document_start=self.document_start + first,
            unannotated=frozenset(p - start for p in range(start, stop) if p in self.unannotated),
            sentence_starts=tuple(at - start for at in inner_starts),
        )

    def _entities_near(self, start: int, stop: int) -> list[Region]:
        """All that may have a word in this range, found without reading a long record's others."""
        ordered, longest = self._entities_by_start
        low, high = (bisect_left(ordered, at, key=_first) for at in (start - longest, stop))
        return ordered[low:high]

    @cached_property
    def _entities_by_start(self) -> tuple[list[Region], int]:
        ordered = sorted(self.entities or (), key=_first)
        return ordered, max(one.positions[-1] - _first(one) for one in ordered)

    @property
    def sentence_bounds(self) -> list[tuple[int, int]]:
        """The `start` and `stop` of each sentence of a record, as `part` takes them."""
        return list(pairwise((0, *self.sentence_starts, len(self.words))))

    def sentences(self) -> list["Sentence"]:
        """The record cut at its `sentence_starts`."""
        return [self.part(start, stop) for start, stop in self.sentence_bounds]

    def with_spans(self, spans: Sequence[tuple[int, int, str]]) -> "Sentence":
        """The sentence with gold entities given as `(start, end, label)` in characters of `text`.

        Words are cut where an entity starts or ends inside one. Each span must cover some word.
        """
        cut = self.split_at(offset for start, end, _ in spans for offset in (start, end))
        found = (Region(cut.positions_between(start, end), label) for start, end, label in spans)
        return replace(cut, entities=tuple(sorted(found)))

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


def _hashable(entity: Region) -> Region:
    if not isinstance(entity, Region):
        raise InputError("entities must be Regions, such as lx.Region.span(2, 4, 'PER')")
    positions, label = entity
    return entity if isinstance(positions, tuple) else Region(tuple(positions), label)


def _first(region: Region) -> int:
    return region.positions[0]


def overlapping(regions: Iterable[Region], region: Region) -> list[Region]:
    """Those of `regions` that share a word with `region`."""
    own = set(region.positions)
    return [other for other in regions if not own.isdisjoint(other.positions)]


def outermost(regions: Iterable[Region]) -> tuple[Region, ...]:
    """Regions that do not overlap, for whatever gives each word one tag. Longer ones win."""
    kept: list[Region] = []
    taken: set[int] = set()
    for region in sorted(regions, key=lambda one: -len(one.positions)):
        if taken.isdisjoint(region.positions):
            kept.append(region)
            taken.update(region.positions)
    return tuple(sorted(kept))


def regions_within(regions: Iterable[Region], start: int, stop: int) -> tuple[Region, ...]:
    """The parts of `regions` from word `start` up to `stop`, with positions counted from there."""
    return tuple(
        Region(inside, label)
        for positions, label in regions
        if positions[0] < stop and positions[-1] >= start
        if (inside := tuple(at - start for at in positions if start <= at < stop))
    )


def locate_words(text: str, words: Iterable[str]) -> tuple[tuple[int, int], ...]:
    """Where each word starts and ends in `text`, however its accents are encoded there.

    Raises:
        InputError: If the words do not occur in the text in this order.
    """
    words = tuple(words)
    # Decomposing is slow, and needed only if the text and its words may differ in form.
    is_composed = all(unicodedata.is_normalized("NFC", one) for one in (text, " ".join(words)))
    form: Callable[[str], str] = str if is_composed else partial(unicodedata.normalize, "NFD")
    searched, offsets, end = form(text), [], 0
    for word in map(form, words):
        start = searched.find(word, end)
        if start < 0:
            raise InputError(f"the text {text!r:.60} lacks the word {word!r:.60} in its place")
        end = start + len(word)
        offsets.append((start, end))
    if len(searched) == len(text):
        return tuple(offsets)
    lengths = (len(unicodedata.normalize("NFD", character)) for character in text)
    starts = list(accumulate(lengths, initial=0))
    return tuple((bisect_left(starts, low), bisect_left(starts, high)) for low, high in offsets)
