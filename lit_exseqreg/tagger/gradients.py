"""Carries a gradient from the tagger's scores back to its word and tag vectors.

Selecting an analysis has no gradient. The selection made on the real input is therefore held all
along the path from the baseline, and the tags of the other candidates get a gradient of zero.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.scoring.gradients import (
    MASK,
    NO_FEATURE,
    UNKNOWN,
    GradientQuery,
    Gradients,
    Line,
    along_path,
)
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.encoding import Analyses, encode_candidates, encode_text
from lit_exseqreg.tagger.forest import Forests, chains, tries
from lit_exseqreg.tagger.graphs import compiled
from lit_exseqreg.tagger.passes import Graphs
from lit_exseqreg.text.edits import BLANK, UNKNOWN_SYMBOL

# Bounds the activations kept for one backward pass, in tokens times steps.
_BATCH_TOKENS = 6_000
_BASELINE_SYMBOLS = {MASK: [BLANK], UNKNOWN: [UNKNOWN_SYMBOL]}


class Case(NamedTuple):
    """A query, and what the network made of each token of its unchanged sentence.

    Attributes:
        at_scores: Gives the gradient at the sentence's scores [steps, tokens, tags].
    """

    query: GradientQuery
    entity: np.ndarray  # [tokens, size]
    scores: np.ndarray  # [tokens, tags]
    selected: Sequence[Analysis]
    at_scores: Callable[[np.ndarray], np.ndarray]


class PathGradients:
    """Answers gradient queries, several in each run of the network."""

    def __init__(self, graphs: Graphs, network: nn.Network) -> None:
        self._vocabulary = graphs.vocabulary
        self._network = network
        # The compiled graphs call this between their forward and backward passes.
        self._at_scores: Callable[[np.ndarray], np.ndarray] = np.zeros_like
        self._word_vectors = compiled(network.word_vectors)
        self._analysis_vectors = graphs.analysis_vectors
        self._at_tags, self._at_words = compiled(self._tag_gradient), compiled(self._word_gradient)

    def answer(self, cases: Iterable[Case]) -> Iterator[Gradients]:
        for (by_tags, baseline, scales), alike in groupby(cases, _settings):
            answer = self._by_tags if by_tags else self._by_words
            for batch in batches(alike, lambda c: len(c.selected), _BATCH_TOKENS // len(scales)):
                yield from answer(batch, _BASELINE_SYMBOLS.get(baseline))

    def _by_tags(self, cases: Sequence[Case], stand_in: list[str] | None) -> Iterator[Gradients]:
        """There is one input vector for each tag of each selected analysis of a region."""
        regions = [list(case.query.region.positions) for case in cases]
        selected = [c.selected[at] for c in cases for at in c.query.region.positions]
        entity = np.concatenate([c.entity[own] for c, own in zip(cases, regions, strict=True)])
        rows, lengths = self._vocabulary.encode_tags([analysis.tags for analysis in selected])
        roots = tries(*self._vocabulary.encode_roots(analysis.root for analysis in selected))

        def summed_gradient(line: Line) -> np.ndarray:
            self._at_scores = partial(_at_token_scores, cases, regions)
            path = line.points
            steps, vectors, width = path.shape
            tokens = np.arange(steps * len(selected))
            sequences = tries(np.arange(steps * vectors), np.tile(lengths, steps))
            analyses = Analyses(roots, sequences, tokens % len(selected), tokens)
            gradient = self._at_tags(path.reshape(-1, width), analyses, np.tile(entity, (steps, 1)))
            return gradient.numpy().reshape(path.shape).sum(axis=0)

        table = self._network.tag_table.numpy()
        baseline = table[self._vocabulary.encode_tags([stand_in])[0]] if stand_in else np.zeros(1)
        return _along_path(cases, _tag_owners, table[rows], baseline, summed_gradient)

    def _by_words(self, cases: Sequence[Case], stand_in: list[str] | None) -> Iterator[Gradients]:
        lengths = [len(case.selected) for case in cases]

        def summed_gradient(line: Line) -> np.ndarray:
            self._at_scores = partial(_at_token_scores, cases, [list(range(n)) for n in lengths])
            return self._at_words(*line, chains(np.tile(lengths, len(line.remaining)))).numpy()

        words = [word for case in cases for word in case.query.sentence.words]
        vectors = self._input_vectors(words, [one for case in cases for one in case.selected])
        baseline = np.zeros(1)
        if stand_in:
            baseline = self._input_vectors(stand_in, [Analysis(stand_in[0], ())])
        return _along_path(cases, _word_owners, vectors, baseline, summed_gradient)

    def _input_vectors(self, words: Sequence[str], selected: Sequence[Analysis]) -> np.ndarray:
        """For each word, its word vector and then its selected analysis's."""
        encoded, text = encode_text(self._vocabulary, [words])
        analyses, choices = encode_candidates(self._vocabulary, [[one] for one in selected])
        of_analyses = self._analysis_vectors(analyses).numpy()[choices.reading_analyses]
        return np.hstack([self._word_vectors(encoded).numpy()[text.words], of_analyses])

    def _tag_gradient(self, tags: tf.Tensor, analyses: Analyses, entity: tf.Tensor) -> tf.Tensor:
        vectors = self._network.analysis_vectors(analyses, tags, training=True)
        return self._back_to(tags, self._network.scores.project((vectors, None), (entity, None)))

    def _word_gradient(
        self, inputs: tf.Tensor, distances: tf.Tensor, remaining: tf.Tensor, layout: Forests
    ) -> tf.Tensor:
        """The line's ends are multiplied by each kernel, and its points are mixed from those."""
        count, width = tf.shape(inputs)[0], self._network.word_width
        ends = tf.concat([inputs, distances], axis=0)

        def points(products: tf.Tensor) -> tf.Tensor:
            mixed = products[:count] - remaining[:, None, None] * products[count:]
            return tf.reshape(mixed, [-1, tf.shape(products)[1]])

        entity = self._network.context((ends[:, :width], points), layout, training=True).entity
        scores = self._network.scores.project((ends[:, width:], points), (entity, None))
        return self._back_to(inputs, scores)

    def _back_to(self, inputs: tf.Tensor, scores: tf.Tensor) -> tf.Tensor:
        def at_scores(values: np.ndarray) -> np.ndarray:
            return self._at_scores(values).astype(np.float32)

        upstream = tf.ensure_shape(tf.numpy_function(at_scores, [scores], tf.float32), scores.shape)
        return tf.convert_to_tensor(tf.gradients(scores, inputs, upstream)[0])


def _settings(case: Case) -> tuple[bool, str, tuple[float, ...]]:
    """What the cases of one run must share."""
    return case.query.features[0].is_tag, case.query.baseline, tuple(case.query.scales)


def _along_path(
    cases: Sequence[Case],
    owners_of: Callable[[Case], list[int]],
    vectors: np.ndarray,
    baseline: np.ndarray,
    summed_gradient: Callable[[Line], np.ndarray],
) -> Iterator[Gradients]:
    """Runs `along_path` on the cases' vectors, which lie end to end, and splits its result."""
    owners, scales = list(map(owners_of, cases)), cases[0].query.scales
    found = along_path(
        scales, np.concatenate(owners), vectors, baseline, summed_gradient, _BATCH_TOKENS
    )
    ends = np.cumsum([len(own) - own.count(NO_FEATURE) for own in owners])[:-1]
    return map(Gradients, *(np.split(part, ends) for part in found))


def _word_owners(case: Case) -> list[int]:
    feature_at = {one.positions[0]: index for index, one in enumerate(case.query.features)}
    return [feature_at.get(at, NO_FEATURE) for at in range(len(case.selected))]


def _tag_owners(case: Case) -> list[int]:
    features = enumerate(case.query.features)
    feature_at = {(at, one.name): index for index, one in features for at in one.positions}
    return [
        feature_at.get((at, tag), NO_FEATURE)
        for at in case.query.region.positions
        for tag in case.selected[at].tags or [BLANK]
    ]


def _at_token_scores(
    cases: Sequence[Case], tokens: Sequence[list[int]], scores: np.ndarray
) -> np.ndarray:
    """The gradient at the scores of each case's `tokens`, which lie end to end for each step."""
    ends = np.cumsum(list(map(len, tokens)))
    by_case = np.split(scores.reshape(-1, ends[-1], scores.shape[1]), ends[:-1], axis=1)
    gradients = []
    for case, own, own_scores in zip(cases, tokens, by_case, strict=True):
        whole = np.tile(case.scores, (len(own_scores), 1, 1))
        whole[:, own] = own_scores
        gradients.append(case.at_scores(whole)[:, own])
    return np.concatenate(gradients, axis=1).reshape(scores.shape)
