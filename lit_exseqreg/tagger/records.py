"""Narrowing a question about a record to the one sentence that decides its answer.

The tagger reads each sentence of a record by itself, so the other sentences need not be edited or
run, and an entity costs the same in a record of any length.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.model import Feature, Query
from lit_exseqreg.text.edits import Edit, MaskWord, ReplaceTag, ReplaceWords


def sentence_range(record: Sentence, region: Region) -> range:
    """The positions of the sentences that a region has words in."""
    bounds = (0, *record.sentence_starts, len(record.words))
    first, last = (bisect_right(record.sentence_starts, region.positions[at]) for at in (0, -1))
    return range(bounds[first], bounds[last + 1])


class Narrowed(NamedTuple):
    """A region's own sentence, the region within it, and the features that change that sentence."""

    sentence: Sentence
    region: Region
    features: tuple[Feature, ...]
    indices: Sequence[int]  # of those features, among all that were asked about


class Narrower:
    """Gives all the regions of one sentence the same object, so that they share edited copies."""

    def __init__(self) -> None:
        self._parts: dict[tuple[int, range], Sentence] = {}

    def __call__(self, record: Sentence, region: Region, features: tuple[Feature, ...]) -> Narrowed:
        if not record.sentence_starts:
            return Narrowed(record, region, features, range(len(features)))
        own = sentence_range(record, region)
        if (id(record), own) not in self._parts:
            self._parts[id(record), own] = record.part(own.start, own.stop)
        kept = {
            index: Feature(feature.kind, feature.name, _within(feature.positions, own), edits)
            for index, feature in enumerate(features)
            if (edits := tuple(_edits_within(feature.edits, own, len(record.words))))
        }
        part = self._parts[id(record), own]
        return Narrowed(part, region.shifted(-own.start), tuple(kept.values()), list(kept))


def narrowed_queries(queries: Iterable[Query]) -> Iterator[Query]:
    narrow = Narrower()
    for query in queries:
        if query.sentence.sentence_starts:
            sentence, region, features, indices = narrow(*query[:3])
            query = Query(sentence, region, features, query.removed[:, indices])
        yield query


def _within(positions: Iterable[int], own: range) -> tuple[int, ...]:
    return tuple(at - own.start for at in positions if at in own)


def _edits_within(edits: Iterable[Edit], own: range, length: int) -> Iterator[Edit]:
    """What edits of a record of `length` words do to one sentence, in that sentence's positions."""
    for edit in edits:
        if isinstance(edit, MaskWord):
            yield from map(MaskWord, _within([edit.position], own))
        elif isinstance(edit, ReplaceTag):
            if positions := _within(edit.positions, own):
                yield edit._replace(positions=positions)
        else:
            stop = min(edit.stop, own.stop) - own.start
            # New words join the sentence in which the edit starts.
            if min(edit.start, length - 1) in own:
                yield edit._replace(start=edit.start - own.start, stop=stop)
            elif edit.start < own.start < edit.stop:
                yield ReplaceWords(0, stop)
