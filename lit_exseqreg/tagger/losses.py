"""The training objective."""

from typing import Any, NamedTuple

import tensorflow as tf

from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.encoding import Choices
from lit_exseqreg.tagger.lstm import INDICES

_NEGATIVES = 256


class Targets(NamedTuple):
    possible_tags: Any  # bool [sentences, longest, tags], as `Crf.loss` takes them
    lengths: Any  # [sentences]
    is_right: Any  # [options], 0 or 1


TARGETS = Targets(tf.TensorSpec([None, None, None], tf.bool), INDICES, nn.VECTOR)


def joint_loss(
    network: nn.Network,
    context: nn.Context,
    analysis_vectors: tf.Tensor,
    choices: Choices,
    targets: Targets,
    contrastive_weight: float,
) -> tf.Tensor:
    """The CRF's loss and the selection's cross-entropy, summed over a batch.

    A third, contrastive term has each word prefer its own analyses to those of other words in the
    batch. It needs no gold analyses, so every word teaches morphology, and not only the ambiguous
    ones of the analysed corpora.
    """
    decisions = network.decide(context, analysis_vectors, choices)
    possible, lengths = targets.possible_tags, targets.lengths
    places = tf.cumsum(lengths, exclusive=True)[:, None] + tf.range(tf.shape(possible)[1])
    padded = tf.gather(decisions.scores, tf.minimum(places, tf.reduce_sum(lengths) - 1))
    entity = network.crf.loss(padded, possible, lengths)

    # Logarithms of summed weights, relative to each word's best candidate.
    best = tf.stop_gradient(tf.gather(decisions.matches, decisions.chosen))
    shifted = decisions.matches - tf.gather(best, choices.option_choices)
    weights = tf.exp(tf.cast(shifted, tf.float64))
    own, right = (
        tf.cast(tf.math.log(tf.math.segment_sum(summed, choices.option_choices)), tf.float32)
        for summed in (weights, weights * tf.cast(targets.is_right, tf.float64))
    )
    negatives = tf.matmul(context.wants, analysis_vectors[:_NEGATIVES], transpose_b=True)
    contrastive = tf.nn.softplus(tf.reduce_logsumexp(negatives, axis=1) - best - right)
    return tf.reduce_sum(entity) + tf.reduce_sum(own - right + contrastive_weight * contrastive)
