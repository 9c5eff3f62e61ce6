"""A linear-chain CRF in which only valid IOBES paths have any probability."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

# Finite, because an infinite score makes gradients NaN.
_IMPOSSIBLE = -1e4


def allowed_transitions(tags: Sequence[str]) -> np.ndarray:
    """Bool [from, to]. One more row and column stand for the start and end of the sentence."""
    edged = [*tags, "O"]
    left_open = [tag[2:] if tag[0] in "BI" else None for tag in edged]
    continued = [tag[2:] if tag[0] in "IE" else None for tag in edged]
    return np.array([[before == after for after in continued] for before in left_open])


class Crf(keras.Layer):
    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__(name="crf")
        self._allowed = allowed_transitions(tags)
        self.transitions = self.add_weight(
            shape=self._allowed.shape, initializer="zeros", name="transitions"
        )

    def loss(self, scores: tf.Tensor, possible: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """For each sentence, minus the log-probability of the paths that its annotation allows.

        Args:
            scores: [sentences, longest, tags], padded with any finite values.
            possible: Bool, of the same shape: a word's gold tag, or every tag for a word that is
                not annotated or is padding.
            lengths: [sentences].
        """
        both = tf.concat([scores, tf.where(possible, scores, _IMPOSSIBLE)], axis=0)
        of_all, of_possible = tf.split(self._log_totals(both, tf.tile(lengths, [2])), 2)
        return tf.cast(of_all - of_possible, tf.float32)

    def _log_totals(self, scores: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """The forward algorithm, on probabilities that are rescaled at every word."""
        matrix = tf.exp(tf.cast(tf.where(self._allowed, self.transitions, _IMPOSSIBLE), tf.float64))
        moves, first, last = matrix[:-1, :-1], matrix[-1, :-1], matrix[:-1, -1]
        scores = tf.cast(scores, tf.float64)
        peaks = tf.stop_gradient(tf.reduce_max(scores, axis=2))
        weights = tf.transpose(tf.exp(scores - peaks[:, :, None]), [1, 0, 2])

        def step(arriving: tf.Tensor, word_weights: tf.Tensor) -> tf.Tensor:
            reached = arriving * word_weights
            return (reached / tf.stop_gradient(tf.reduce_sum(reached, 1, keepdims=True))) @ moves

        start = first * tf.ones_like(weights[0])
        arrivals = tf.concat([start[None], tf.scan(step, weights, start)[:-1]], axis=0)
        reached = tf.transpose(arrivals * weights, [1, 0, 2])
        real, rescaled = (
            tf.sequence_mask(count, tf.shape(scores)[1], tf.float64)
            for count in (lengths, lengths - 1)
        )
        divisors = tf.stop_gradient(tf.math.log(tf.reduce_sum(reached, axis=2)))
        ends = tf.gather(reached, lengths - 1, batch_dims=1)
        total = tf.reduce_sum(divisors * rescaled + peaks * real, axis=1)
        return total + tf.math.log(tf.reduce_sum(ends * last, axis=1))

    def matrix(self) -> np.ndarray:
        """The transition scores, with the invalid moves at minus infinity."""
        return np.where(self._allowed, self.transitions.numpy(), -np.inf)
