"""Encodes the removal of tags without building a single perturbed sentence.

A perturbed candidate is a candidate and a bit mask of the tags that it has lost. Most perturbations
leave most candidates alone or repeat each other, so few distinct ones reach the network.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import cast

import numpy as np

from lit_exseqreg.core.limits import ANALYSIS_TAGS, check_limit
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.tagger.encoding import Analyses, Choices, candidates_of, number
from lit_exseqreg.tagger.forest import tries
from lit_exseqreg.tagger.vocabulary import Vocabulary, fill_empty
from lit_exseqreg.text.edits import Candidates, ReplaceTag


def deletes_only_own_tags(query: Query) -> bool:
    """Whether each feature is one tag that is deleted within the region, as this module needs."""
    own = set(query.region.positions)
    return all(
        isinstance(edit := feature.edits[0], ReplaceTag)
        and not (edit.replacement or feature.edits[1:])
        and own.issuperset(edit.positions)
        for feature in query.features
    )


def encode_removals(
    vocabulary: Vocabulary, queries: Sequence[Query], tokens: Iterable[int]
) -> tuple[Analyses, Choices]:
    """One choice per query, perturbation and region token, nested in that order.

    Args:
        tokens: Where each word of each region lies in the pass over the sentences.
    """
    words: list[Candidates] = []
    first = 0
    option_keys, choice_sizes = [], []
    for query in queries:
        own = list(map(candidates_of(query.sentence).__getitem__, query.region.positions))
        sizes = list(map(len, own))
        masks = query.removed @ _feature_bits(query, sum(sizes))
        option_keys.append(_pack(np.arange(first, first + sum(sizes)), masks).ravel())
        choice_sizes += sizes * len(query.removed)
        words += own
        first += sum(sizes)

    distinct, candidate_analyses = number(chain.from_iterable(words))
    roots, root_of = number(analysis.root for analysis in distinct)
    sequences, sequence_of = number(analysis.tags for analysis in distinct)

    readings, masks, option_readings = _distinct(np.concatenate(option_keys))
    analyses, masks, reading_analyses = _distinct(_pack(candidate_analyses[readings], masks))
    variants, masks, analysis_tags = _distinct(_pack(sequence_of[analyses], masks))
    return (
        Analyses(
            tries(*vocabulary.encode_roots(roots)),
            tries(*_without(*vocabulary.encode_tags(sequences), variants, masks)),
            root_of[analyses],
            analysis_tags,
        ),
        Choices(
            np.repeat(list(tokens), list(map(len, words)))[readings],
            reading_analyses,
            option_readings,
            np.repeat(np.arange(len(choice_sizes), dtype=np.int32), choice_sizes),
        ),
    )


def _feature_bits(query: Query, candidate_count: int) -> np.ndarray:
    """[features, the region's candidates]: which of a candidate's tags each feature removes."""
    bits = np.zeros((len(query.features), candidate_count), np.int64)
    candidates, column = candidates_of(query.sentence), 0
    deletions = [cast(ReplaceTag, feature.edits[0]) for feature in query.features]
    for position in query.region.positions:
        present = [(row, e.tag) for row, e in enumerate(deletions) if position in e.positions]
        for candidate in candidates[position]:
            slots = _slots(candidate.tags)
            for row, name in present:
                if name in slots:
                    bits[row, column] = slots[name]
            column += 1
    return bits


@lru_cache(maxsize=4_096)
def _slots(tags: tuple[str, ...]) -> dict[str, int]:
    """For each tag, a bit for every place at which it stands."""
    check_limit(len(tags), ANALYSIS_TAGS, "tags in an analysis")
    return {tag: sum(1 << at for at, other in enumerate(tags) if other == tag) for tag in tags}


def _pack(items: np.ndarray, masks: np.ndarray) -> np.ndarray:
    return items.astype(np.int64) << ANALYSIS_TAGS | masks


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The items and masks of the distinct keys, and each key's index among them."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    return distinct >> ANALYSIS_TAGS, distinct & (1 << ANALYSIS_TAGS) - 1, inverse.astype(np.int32)


def _without(
    symbols: np.ndarray, lengths: np.ndarray, sequences: np.ndarray, masks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The chosen `sequences`, end to end, less the symbols that their masks name."""
    slots = np.arange(lengths.max())
    kept = (slots < lengths[sequences, None]) & (masks[:, None] >> slots & 1 == 0)
    starts = (np.cumsum(lengths) - lengths)[sequences]
    return fill_empty(symbols[(starts[:, None] + slots)[kept]], kept.sum(axis=1))
