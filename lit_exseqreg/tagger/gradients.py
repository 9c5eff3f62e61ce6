"""Carries a gradient from the tagger's scores back to its word and tag vectors.

Selecting an analysis has no gradient. The selection made on the real input is therefore held all
along the path from the baseline, and the tags of the other candidates get a gradient of zero.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.scoring.gradients import (
    MASK,
    NO_FEATURE,
    UNKNOWN,
    ZERO,
    GradientQuery,
    Gradients,
    Line,
    along_path,
)
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.encoding import Analyses, encode_candidates, encode_text
from lit_exseqreg.tagger.forest import Forests, chains, tries
from lit_exseqreg.tagger.lstm import MATRIX
from lit_exseqreg.tagger.vocabulary import Vocabulary
from lit_exseqreg.text.edits import BLANK, UNKNOWN_SYMBOL

# Bounds the activations kept for one backward pass, in tokens times steps.
_BATCH_TOKENS = 8_000
_BASELINE_SYMBOLS = {MASK: BLANK, UNKNOWN: UNKNOWN_SYMBOL}
_VECTOR = tf.TensorSpec([None], tf.float32)

ScoreGradient = Callable[[np.ndarray], np.ndarray]
"""From scores to the gradient at them, of the same shape."""


class SentenceState(NamedTuple):
    """What the network made of each token of the unchanged sentence."""

    entity: np.ndarray  # [tokens, size]
    scores: np.ndarray  # [tokens, tags]
    selected: Sequence[Analysis]


class PathGradients:
    def __init__(self, vocabulary: Vocabulary, network: nn.Network) -> None:
        self._vocabulary = vocabulary
        self._network = network
        # The compiled graphs call this between their forward and backward passes.
        self._at_scores: ScoreGradient = np.zeros_like

        def compiled(function: Any, *signature: Any) -> Any:
            return tf.function(function, input_signature=signature, autograph=False)

        self._word_vectors = compiled(network.word_vectors, nn.WORDS)
        self._analysis_vectors = compiled(network.analysis_vectors, nn.ANALYSES)
        self._at_tags = compiled(self._tag_gradient, MATRIX, nn.ANALYSES, MATRIX)
        self._at_words = compiled(self._word_gradient, MATRIX, MATRIX, _VECTOR, nn.FORESTS)

    def answer(
        self, query: GradientQuery, state: SentenceState, at_scores: ScoreGradient
    ) -> Gradients:
        """`at_scores` takes the whole sentence's scores at each step: [steps, tokens, tags]."""
        by_kind = self._by_tags if query.features[0].is_tag else self._by_words
        return by_kind(query, state, at_scores)

    def _by_tags(
        self, query: GradientQuery, state: SentenceState, at_scores: ScoreGradient
    ) -> Gradients:
        """There is one input vector for each tag of each selected analysis of the region."""
        region = list(query.region.positions)
        selected = [state.selected[at] for at in region]
        feature_at = {
            (position, feature.name): index
            for index, feature in enumerate(query.features)
            for position in feature.positions
        }
        owners = [
            feature_at.get((position, tag), NO_FEATURE)
            for position, analysis in zip(region, selected, strict=True)
            for tag in analysis.tags or [BLANK]
        ]
        rows, lengths = self._vocabulary.encode_tags([analysis.tags for analysis in selected])
        roots = tries(*self._vocabulary.encode_roots(analysis.root for analysis in selected))

        def at_region_scores(scores: np.ndarray) -> np.ndarray:
            whole = np.tile(state.scores, (len(scores) // len(region), 1, 1))
            whole[:, region] = scores.reshape(len(whole), len(region), -1)
            return at_scores(whole)[:, region].reshape(scores.shape)

        def gradient_at(line: Line) -> np.ndarray:
            path = line.points
            steps, vectors, width = path.shape
            tokens = np.arange(steps * len(selected), dtype=np.int32)
            sequences = tries(np.arange(steps * vectors), np.tile(lengths, steps))
            analyses = Analyses(roots, sequences, tokens % len(selected), tokens)
            copies = np.tile(state.entity[region], (steps, 1))
            gradient = self._at_tags(path.reshape(-1, width), analyses, copies)
            return gradient.numpy().reshape(path.shape).sum(axis=0)

        self._at_scores = at_region_scores
        table, baseline = self._network.tag_table.numpy(), np.zeros(1)
        if query.baseline != ZERO:
            [row], _ = self._vocabulary.encode_tags([[_BASELINE_SYMBOLS[query.baseline]]])
            baseline = table[row]
        return along_path(
            query.scales, np.array(owners), table[rows], baseline, gradient_at, _BATCH_TOKENS
        )

    def _by_words(
        self, query: GradientQuery, state: SentenceState, at_scores: ScoreGradient
    ) -> Gradients:
        length = len(query.sentence.words)
        owners = np.full(length, NO_FEATURE)
        for index, feature in enumerate(query.features):
            owners[list(feature.positions)] = index

        def gradient_at(line: Line) -> np.ndarray:
            layout = chains(np.full(len(line.remaining), length))
            return self._at_words(line.inputs, line.distances, line.remaining, layout).numpy()

        def at_flat_scores(scores: np.ndarray) -> np.ndarray:
            return at_scores(scores.reshape(-1, length, scores.shape[1])).reshape(scores.shape)

        self._at_scores = at_flat_scores
        inputs, baseline = self._input_vectors(query.sentence.words, state.selected), np.zeros(1)
        if query.baseline != ZERO:
            symbol = _BASELINE_SYMBOLS[query.baseline]
            [baseline] = self._input_vectors([symbol], [Analysis(symbol, ())])
        return along_path(query.scales, owners, inputs, baseline, gradient_at, _BATCH_TOKENS)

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
