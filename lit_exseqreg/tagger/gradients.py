"""Gradients of a region's label probability at the tagger's word and tag vectors.

Selecting an analysis has no gradient. The selection made on the real input is therefore held all
along the path from the baseline, and the tags of the other candidates get a gradient of zero.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, starmap
from typing import Any

import numpy as np
import tensorflow as tf

from lit_exseqreg.core.features import STAND_IN_SYMBOLS, TAGS
from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.scoring.gradient_path import NO_FEATURE, Line, along_path
from lit_exseqreg.scoring.model import LOGIT, ZERO, GradientQuery, Gradients
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.encoding import Analyses, Text, encode_candidates, encode_text
from lit_exseqreg.tagger.forest import chains, tries
from lit_exseqreg.tagger.lstm import INDEX_MATRIX, MATRIX
from lit_exseqreg.tagger.vocabulary import Vocabulary

# Bounds the activations kept for one backward pass, in tokens times steps.
_BATCH_TOKENS = 8_000

_VECTOR = tf.TensorSpec([None], tf.float32)
_TARGET = (INDEX_MATRIX, tf.TensorSpec([], tf.int32), tf.TensorSpec([], tf.bool))


class PathGradients:
    def __init__(self, vocabulary: Vocabulary, network: nn.Network) -> None:
        self._vocabulary = vocabulary
        self._network = network

        def compiled(function: Any, *signature: Any) -> Any:
            return tf.function(function, input_signature=signature, autograph=False)

        self._word_vectors = compiled(network.word_vectors, nn.WORDS)
        # A sentence's regions come one after another.
        self._sentence_vectors = lru_cache(maxsize=1)(self._encode_sentence)
        self._analysis_vectors = compiled(network.analysis_vectors, nn.ANALYSES)
        self._at_tags = compiled(self._tag_gradient, MATRIX, nn.ANALYSES, MATRIX, *_TARGET)
        self._at_words = compiled(self._word_gradient, MATRIX, MATRIX, _VECTOR, nn.TEXT, *_TARGET)

    def answer(
        self, queries: Sequence[GradientQuery], entity: np.ndarray, selected: Sequence[Analysis]
    ) -> list[Gradients]:
        """`entity` vectors and `selected` analyses are those of the regions' tokens, end to end."""
        vectors = np.empty(0)
        if any(query.features[0].kind != TAGS for query in queries):
            analyses, choices = encode_candidates(self._vocabulary, [[one] for one in selected])
            vectors = self._analysis_vectors(analyses).numpy()[choices.reading_analyses]
        bounds = pairwise(accumulate((len(query.region.positions) for query in queries), initial=0))
        return [
            self._answer(query, entity[own], selected[own], vectors[own])
            for query, own in zip(queries, starmap(slice, bounds), strict=True)
        ]

    def _answer(
        self,
        query: GradientQuery,
        entity: np.ndarray,
        selected: Sequence[Analysis],
        vectors: np.ndarray,
    ) -> Gradients:
        kind = query.features[0].kind
        if kind == TAGS:
            owners, inputs, gradient_at = self._tag_inputs(query, entity, selected)
        else:
            owners, inputs, gradient_at = self._word_inputs(query, vectors)
        baseline = np.zeros(1) if query.baseline == ZERO else self._stand_in(kind, query.baseline)
        return along_path(query.scales, owners, inputs, baseline, gradient_at, _BATCH_TOKENS)

    def _stand_in(self, kind: str, baseline: str) -> np.ndarray:
        """The input vector of a masked or unknown feature."""
        symbol = STAND_IN_SYMBOLS[baseline]
        if kind == TAGS:
            rows, _ = self._vocabulary.encode_tags([[symbol]])
            return self._network.tag_table.numpy()[rows[0]]
        analyses, _ = encode_candidates(self._vocabulary, [[Analysis(symbol, ())]])
        return np.hstack([self._encode_sentence((symbol,)), self._analysis_vectors(analyses)])[0]

    def _target(self, query: GradientQuery) -> tuple[np.ndarray, np.int32, np.bool_]:
        paths = self._network.tagset.paths(len(query.region.positions))
        return paths[:, query.competing], np.int32(query.label), np.bool_(query.output == LOGIT)

    def _tag_inputs(
        self, query: GradientQuery, entity: np.ndarray, selected: Sequence[Analysis]
    ) -> Any:
        """One input vector for each tag of each selected analysis."""
        feature_at = {
            (position, feature.name): index
            for index, feature in enumerate(query.features)
            for position in feature.positions
        }
        owners = [
            feature_at.get((position, tag), NO_FEATURE)
            for position, analysis in zip(query.region.positions, selected, strict=True)
            for tag in analysis.tags or [""]
        ]
        rows, lengths = self._vocabulary.encode_tags([analysis.tags for analysis in selected])
        roots = tries(*self._vocabulary.encode_roots(analysis.root for analysis in selected))

        def gradient_at(line: Line) -> np.ndarray:
            path = line.points
            steps, vectors, width = path.shape
            tokens = np.arange(steps * len(selected), dtype=np.int32)
            sequences = tries(np.arange(steps * vectors), np.tile(lengths, steps))
            analyses = Analyses(roots, sequences, tokens % len(selected), tokens)
            copies = np.tile(entity, (steps, 1))
            gradient = self._at_tags(
                path.reshape(-1, width), analyses, copies, *self._target(query)
            )
            return gradient.numpy().reshape(path.shape).sum(axis=0)

        return np.array(owners), self._network.tag_table.numpy()[rows], gradient_at

    def _word_inputs(self, query: GradientQuery, selected_vectors: np.ndarray) -> Any:
        """One input vector for each word: its word vector, then its selected analysis's.

        Only the region's analyses reach its scores, so the others are left at zero.
        """
        length, region = len(query.sentence.words), list(query.region.positions)
        owners = np.full(length, NO_FEATURE)
        for index, feature in enumerate(query.features):
            owners[list(feature.positions)] = index
        word_vectors = self._sentence_vectors(query.sentence.words)
        analysis_vectors = np.zeros((length, selected_vectors.shape[1]), np.float32)
        analysis_vectors[region] = selected_vectors

        def gradient_at(line: Line) -> np.ndarray:
            lengths = np.full(len(line.remaining), length)
            tokens = np.arange(lengths.sum(), dtype=np.int32)
            wanted = tokens.reshape(-1, length)[:, region].ravel()
            copies = Text(tokens % length, chains(lengths), wanted)
            return self._at_words(*line, copies, *self._target(query)).numpy()

        return owners, np.hstack([word_vectors, analysis_vectors]), gradient_at

    def _encode_sentence(self, words: tuple[str, ...]) -> np.ndarray:
        encoded, text = encode_text(self._vocabulary, [words])
        return self._word_vectors(encoded).numpy()[text.words]

    def _tag_gradient(
        self, tags: tf.Tensor, analyses: Analyses, entity: tf.Tensor, *target: tf.Tensor
    ) -> tf.Tensor:
        vectors = self._network.analysis_vectors(analyses, tags, training=True)
        scores = self._network.scores.project((vectors, None), (entity, None))
        return tf.convert_to_tensor(tf.gradients(_output(scores, *target), tags)[0])

    def _word_gradient(
        self,
        inputs: tf.Tensor,
        distances: tf.Tensor,
        remaining: tf.Tensor,
        text: Text,
        *target: Any,
    ) -> tf.Tensor:
        """The line's ends are multiplied by each kernel, and its points are mixed from those."""
        count, width = tf.shape(inputs)[0], self._network.word_width
        ends = tf.concat([inputs, distances], axis=0)

        def points(products: tf.Tensor) -> tf.Tensor:
            mixed = products[:count] - remaining[:, None, None] * products[count:]
            return tf.reshape(mixed, [-1, tf.shape(products)[1]])

        def wanted(products: tf.Tensor) -> tf.Tensor:
            return tf.gather(points(products), text.wanted)

        words = ends[:, :width]
        _, last = self._network.context_states((words, points), text, training=True)
        entity = self._network.entity_vectors((words, wanted), last)
        scores = self._network.scores.project((ends[:, width:], wanted), (entity, None))
        return tf.convert_to_tensor(tf.gradients(_output(scores, *target), inputs)[0])


def _output(scores: tf.Tensor, paths: tf.Tensor, label: tf.Tensor, logit: tf.Tensor) -> tf.Tensor:
    """The label's probability or logit at each step, from scores [steps * region length, tags]."""
    tags = tf.shape(scores)[1]
    by_step = tf.reshape(tf.cast(scores, tf.float64), [-1, tf.shape(paths)[0], tags])
    label_scores = tf.einsum("swt,wlt->sl", by_step, tf.one_hot(paths, tags, dtype=tf.float64))
    return tf.where(logit, label_scores, tf.nn.softmax(label_scores))[:, label]
