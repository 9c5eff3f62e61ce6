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

    def loss(self, scores: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """Each sentence's negative log-likelihood.

        Args:
            scores: [sentences, longest, tags], padded with any finite values.
            tags: [sentences, longest], padded with any valid index.
            lengths: [sentences].
        """
        matrix = tf.where(self._allowed, self.transitions, _IMPOSSIBLE)
        moves, first, last = matrix[:-1, :-1], matrix[-1, :-1], matrix[:-1, -1]
        real = tf.sequence_mask(lengths, tf.shape(tags)[1], tf.float32)
        gold_moves = tf.gather_nd(moves, tf.stack([tags[:, :-1], tags[:, 1:]], axis=-1))
        gold = (
            tf.reduce_sum(tf.gather(scores, tags, batch_dims=2) * real, axis=1)
            + tf.reduce_sum(gold_moves * real[:, 1:], axis=1)
            + tf.gather(first, tags[:, 0])
            + tf.gather(last, tf.gather(tags, lengths - 1, batch_dims=1))
        )

        # The forward algorithm, on probabilities that are rescaled at every word.
        scores = tf.cast(scores, tf.float64)
        peaks = tf.stop_gradient(tf.reduce_max(scores, axis=2))
        weights = tf.transpose(tf.exp(scores - peaks[:, :, None]), [1, 0, 2])
        moves, first, last = (tf.exp(tf.cast(part, tf.float64)) for part in (moves, first, last))

        def step(arriving: tf.Tensor, word_weights: tf.Tensor) -> tf.Tensor:
            reached = arriving * word_weights
            return (reached / tf.stop_gradient(tf.reduce_sum(reached, 1, keepdims=True))) @ moves

        start = first * tf.ones_like(weights[0])
        arrivals = tf.concat([start[None], tf.scan(step, weights, start)[:-1]], axis=0)
        reached = tf.transpose(arrivals * weights, [1, 0, 2])
        rescaled = tf.sequence_mask(lengths - 1, tf.shape(tags)[1], tf.float64)
        divisors = tf.stop_gradient(tf.math.log(tf.reduce_sum(reached, axis=2)))
        total = tf.reduce_sum(divisors * rescaled + peaks * tf.cast(real, tf.float64), axis=1)
        ends = tf.gather(reached, lengths - 1, batch_dims=1)
        total += tf.math.log(tf.reduce_sum(ends * last, axis=1))
        return tf.cast(total, tf.float32) - gold

    def matrix(self) -> np.ndarray:
        """The transition scores, with the invalid moves at minus infinity."""
        return np.where(self._allowed, self.transitions.numpy(), -np.inf)
