"""Sentences as the arrays that the network reads. Whatever repeats is encoded once."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.scoring.tag_chain import joined_ranges
from lit_exseqreg.tagger.forest import Forests, chains, tries
from lit_exseqreg.tagger.vocabulary import Vocabulary, capitalisation
from lit_exseqreg.text.edits import BLANK_CANDIDATES

Item = TypeVar("Item", bound=Hashable)


class Pieces(NamedTuple):
    """The word pieces of some words. A tagger trained without an encoder has none."""

    rows: Any  # [pieces], in the piece table
    words: Any  # [pieces], an index into `Words`
    shares: Any  # [pieces], weights that average each encoder's pieces of a word


class Words(NamedTuple):
    """Distinct words."""

    rows: Any  # [words, 1 + stems], in the word embedding
    capitalisations: Any  # [words]
    spellings: Forests
    pieces: Pieces


class Text(NamedTuple):
    """The tokens of some sentences, end to end."""

    words: Any  # [tokens], an index into `Words`
    layout: Forests


class Analyses(NamedTuple):
    """Distinct analyses, each a pair of a root and a tag sequence."""

    root_spellings: Forests
    tag_sequences: Forests
    roots: Any  # [analyses], an index into `root_spellings`
    tags: Any  # [analyses], an index into `tag_sequences`


class Choices(NamedTuple):
    """Choices among readings, where a reading is one analysis of one token.

    Tagging makes one choice per token. Removing tags makes one per token and perturbation.
    """

    reading_tokens: Any  # [readings]
    reading_analyses: Any  # [readings]
    option_readings: Any  # [options]
    option_choices: Any  # [options], ascending


def number(items: Iterable[Item]) -> tuple[list[Item], np.ndarray]:
    """The distinct items, and each item's index among them."""
    firsts: dict[Item, int] = {}
    places = np.fromiter(map(firsts.setdefault, items, count()), np.int32)
    ranks = np.cumsum(places == np.arange(len(places)), dtype=np.int32) - 1
    return list(firsts), ranks[places]


def candidates_of(sentence: Sentence) -> tuple[tuple[Analysis, ...], ...]:
    """A sentence with no morphology reads as one blank analysis per word."""
    return sentence.candidates or (BLANK_CANDIDATES,) * len(sentence.words)


def encode_words(vocabulary: Vocabulary, words: Sequence[str]) -> Words:
    return Words(
        vocabulary.encode_words(words),
        np.fromiter(map(capitalisation, words), np.int32),
        tries(*vocabulary.encode_spellings(words)),
        Pieces._make(vocabulary.encode_pieces(words)),
    )


def encode_text(vocabulary: Vocabulary, texts: Sequence[Sequence[str]]) -> tuple[Words, Text]:
    words, token_words = number(chain.from_iterable(texts))
    encoded = encode_words(vocabulary, words)
    layout = chains(np.fromiter(map(len, texts), np.int64))
    return encoded, Text(token_words, layout)


def encode_candidates(
    vocabulary: Vocabulary, candidates: Sequence[Sequence[Analysis]]
) -> tuple[Analyses, Choices]:
    """`candidates` has one entry per token."""
    # Edited copies of a sentence share their words' tuples, which are slow to hash.
    distinct = dict(zip(map(id, candidates), candidates, strict=True)).values()
    sizes, kinds = np.fromiter(map(len, distinct), np.int32), number(map(id, candidates))[1]
    analyses, numbers = number(chain.from_iterable(distinct))
    reading_analyses = numbers[joined_ranges((np.cumsum(sizes) - sizes)[kinds], sizes[kinds])]
    roots, analysis_roots = number(analysis.root for analysis in analyses)
    sequences, analysis_tags = number(analysis.tags for analysis in analyses)
    tokens = np.repeat(np.arange(len(candidates), dtype=np.int32), sizes[kinds])
    return (
        Analyses(
            tries(*vocabulary.encode_roots(roots)),
            tries(*vocabulary.encode_tags(sequences)),
            analysis_roots,
            analysis_tags,
        ),
        Choices(tokens, reading_analyses, np.arange(len(tokens), dtype=np.int32), tokens),
    )
