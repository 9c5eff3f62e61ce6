"""Narrowing a question about a record to the one sentence that decides its answer.

The tagger reads each sentence of a record by itself, so the other sentences need not be edited or
run, and an entity costs the same in a record of any length.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.gradients import GradientQuery
from lit_exseqreg.scoring.model import Feature, Query
from lit_exseqreg.text.edits import Edit, MaskWord, ReplaceTag, ReplaceWords, shifted

AnyQuery = TypeVar("AnyQuery", Query, GradientQuery)


def sentence_range(record: Sentence, region: Region) -> range:
    """The positions of the sentences that a region has words in."""
    starts = record.sentence_starts
    first, last = (
        bisect_right(starts, region.positions[0]),
        bisect_right(starts, region.positions[-1]),
    )
    return range(
        first and starts[first - 1], starts[last] if last < len(starts) else len(record.words)
    )


def narrowed(queries: Iterable[AnyQuery]) -> Iterator[tuple[AnyQuery, Sequence[int]]]:
    """Each query about its `sentence_range` alone, with the indices of the features that lie there.

    The regions of one sentence get the same object for it, so that they share its edited copies.
    """
    parts: dict[tuple[int, range], Sentence] = {}
    for query in queries:
        record, region, features = query[:3]
        if not record.sentence_starts:
            yield query, range(len(features))
            continue
        own = sentence_range(record, region)
        if (id(record), own) not in parts:
            parts[id(record), own] = record.part(own.start, own.stop)
        kept = {
            index: Feature(feature.kind, feature.name, _within(feature.positions, own), edits)
            for index, feature in enumerate(features)
            if (edits := tuple(_edits_within(feature.edits, own, len(record.words))))
        }
        query = query._replace(
            sentence=parts[id(record), own],
            region=region.shifted(-own.start),
            features=tuple(kept.values()),
        )
        if isinstance(query, Query):
            query = query._replace(removed=query.removed[:, list(kept)])
        yield query, list(kept)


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
        # New words join the sentence in which their edit starts.
        elif min(edit.start, length - 1) in own:
            yield shifted(edit._replace(stop=min(edit.stop, own.stop)), -own.start)
        elif edit.start < own.start < edit.stop:
            yield ReplaceWords(0, min(edit.stop, own.stop) - own.start)
