"""Encodes the removal of words so that the network does only the work that a region needs.

Perturbations of a sentence that begin or end alike share those steps of the first layer. The last
layer stops at the regions, and only their words are scored.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.features import REMOVED_CANDIDATES, REMOVED_WORD
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.tagger.encoding import (
    Analyses,
    Choices,
    Shortcuts,
    Text,
    Words,
    candidates_of,
    encode_candidates,
    encode_words,
    number,
    shortcuts_for,
)
from lit_exseqreg.tagger.forest import chains
from lit_exseqreg.tagger.vocabulary import Vocabulary


class Variants(NamedTuple):
    """Perturbations of one sentence, and the positions whose scores are wanted, ascending."""

    sentence: Sentence
    removed: np.ndarray  # bool [perturbations, words]
    wanted: np.ndarray

    def pieces(self, most_words: int) -> Iterator["Variants"]:
        count = min(-(-self.removed.size // most_words), len(self.removed))
        return (self._replace(removed=rows) for rows in np.array_split(self.removed, count))


def distinct_variants(queries: Sequence[Query]) -> tuple[Variants, list[np.ndarray]]:
    """For queries about one sentence; and for each, where its perturbations are among them."""
    sentence = queries[0].sentence
    counts = [len(query.removed) for query in queries]
    removed = np.zeros((sum(counts), len(sentence.words)), bool)
    for query, rows in zip(queries, np.split(removed, np.cumsum(counts)), strict=False):
        rows[:, [feature.positions[0] for feature in query.features]] = query.removed
    packed = np.packbits(removed, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    wanted = np.unique([at for query in queries for at in query.region.positions])
    return Variants(sentence, removed[firsts], wanted), np.split(places, np.cumsum(counts)[:-1])


def encode_variants(
    vocabulary: Vocabulary, batch: Sequence[Variants]
) -> tuple[Words, Text, Shortcuts, Analyses, Choices]:
    """One choice per variant and wanted position, nested in that order."""
    # Row 0 of the words and of the groups of candidates stands for a removed word.
    words, word_rows = number(chain([REMOVED_WORD], *(one.sentence.words for one in batch)))
    groups = [REMOVED_CANDIDATES]
    tokens, token_groups, wanted = [], [], []
    word_start, token_start = 1, 0
    for sentence, removed, positions in batch:
        count, length = removed.shape
        tokens.append(np.where(removed, 0, word_rows[word_start : word_start + length]).ravel())
        own_groups = len(groups) + np.arange(len(positions))
        token_groups.append(np.where(removed[:, positions], 0, own_groups).ravel())
        groups += [candidates_of(sentence)[position] for position in positions]
        wanted.append((token_start + length * np.arange(count)[:, None] + positions).ravel())
        word_start, token_start = word_start + length, token_start + removed.size

    lengths = np.repeat(*np.transpose([one.removed.shape[::-1] for one in batch]))
    token_words, wanted_tokens = (np.concatenate(p).astype(np.int32) for p in (tokens, wanted))
    analyses, of_groups = encode_candidates(vocabulary, groups)
    text = Text(token_words, chains(lengths), wanted_tokens)
    return (
        encode_words(vocabulary, words),
        text,
        shortcuts_for(text, lengths),
        analyses,
        _repeated(of_groups, np.concatenate(token_groups)),
    )


def _repeated(choices: Choices, groups: np.ndarray) -> Choices:
    """A choice for each of `groups`, which index the tokens of `choices`."""
    sizes = np.bincount(choices.reading_tokens)
    tokens = np.repeat(np.arange(len(groups), dtype=np.int32), sizes[groups])
    options = np.arange(len(tokens), dtype=np.int32)
    shifts = np.cumsum(sizes)[groups] - np.cumsum(sizes[groups])
    return Choices(tokens, choices.reading_analyses[options + shifts[tokens]], options, tokens)
