"""One step of learning: the joint loss and the update."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.core.spans import iobes_tags
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.encoding import candidates_of, encode_candidates, encode_text
from lit_exseqreg.tagger.lstm import INDICES
from lit_exseqreg.tagger.settings import Settings
from lit_exseqreg.tagger.vocabulary import BLANK, UNKNOWN, Vocabulary

# A word seen n times is read as unknown with probability _FORGETTING / (_FORGETTING + n).
_FORGETTING = 1.0
_GRADIENT_NORM = 5.0
_BETAS = (0.9, 0.99)
_AVERAGE_EVERY = 4
_LONGEST_MEMORY = 0.998


class Targets(NamedTuple):
    tags: Any  # [sentences, longest]
    lengths: Any  # [sentences]
    has_entities: Any  # [sentences], 0 or 1
    is_right: Any  # [options], 0 or 1


_VECTOR = tf.TensorSpec([None], tf.float32)
_TARGETS = Targets(tf.TensorSpec([None, None], tf.int32), INDICES, _VECTOR, _VECTOR)


class Trainer:
    """Trains `network`, and keeps in `average` a running mean of its weights, which does better."""

    def __init__(
        self, vocabulary: Vocabulary, sentences: Sequence[Sentence], settings: Settings
    ) -> None:
        self._vocabulary = vocabulary
        self._settings = settings
        self.network = nn.Network(vocabulary, settings.size, settings.seed)
        self.average = nn.Network(vocabulary, settings.size, settings.seed)
        self._weights = self.network.trainable_weights
        self._moments = [
            [keras.Variable(np.zeros(weight.shape, np.float32)) for weight in self._weights]
            for _ in range(2)
        ]

        texts = dict.fromkeys(sentence.words for sentence in sentences)
        rows = vocabulary.encode_words(word for words in texts for word in words)
        counts = np.bincount(rows, minlength=vocabulary.sizes[0])
        self._forgetting = _FORGETTING / (_FORGETTING + counts)
        self._forgetting[BLANK] = 0

        signature = [nn.WORDS, nn.TEXT, nn.ANALYSES, nn.CHOICES, _TARGETS, INDICES, _VECTOR]
        self._step = tf.function(self._learn, input_signature=signature, autograph=False)
        self._blend = tf.function(self._move_average, autograph=False)

    @property
    def state(self) -> list[keras.Variable]:
        """All that a resumed run needs in order to go on as if it had never stopped."""
        return [*self._weights, *self.average.trainable_weights, *chain(*self._moments)]

    def step(
        self, sentences: Sequence[Sentence], step: int, rate: float, rng: np.random.Generator
    ) -> float:
        """Learns from the batch of the given `step`, counted from 1, and returns its loss."""
        words, text = encode_text(self._vocabulary, [sentence.words for sentence in sentences])
        forgotten = rng.random(len(words.rows)) < self._forgetting[words.rows]
        words.rows[forgotten] = UNKNOWN
        candidates = [of_word for sentence in sentences for of_word in candidates_of(sentence)]
        loss = self._step(
            words,
            text,
            *encode_candidates(self._vocabulary, candidates),
            self._targets(sentences),
            rng.integers(2**31, size=2, dtype=np.int32),
            np.array([rate, _BETAS[0] ** step, _BETAS[1] ** step], np.float32),
        )
        if step % _AVERAGE_EVERY == 0 or step < _AVERAGE_EVERY:
            memory = min(step / (step + 10), _LONGEST_MEMORY) ** _AVERAGE_EVERY
            self._blend(tf.constant(1 - memory, tf.float32))
        return float(loss)

    def _targets(self, sentences: Sequence[Sentence]) -> Targets:
        lengths = np.array([len(sentence.words) for sentence in sentences], np.int32)
        tags = np.zeros((len(sentences), lengths.max()), np.int32)
        is_right: list[bool] = []
        for row, sentence in zip(tags, sentences, strict=True):
            names = iobes_tags(sentence.entities or (), len(sentence.words))
            row[: len(names)] = [self.network.tagset.index[name] for name in names]
            golds = sentence.gold_analyses or (None,) * len(names)
            for candidates, gold in zip(candidates_of(sentence), golds, strict=True):
                is_right += _right_candidates(candidates, gold)
        has_entities = [sentence.entities is not None for sentence in sentences]
        return Targets(tags, lengths, np.float32(has_entities), np.float32(is_right))

    def _learn(self, *batch: Any) -> tf.Tensor:
        words, text, analyses, choices, targets, seed, pace = batch
        network = self.network
        word_vectors = tf.nn.experimental.stateless_dropout(
            network.word_vectors(words, training=True),
            self._settings.dropout,
            tf.ensure_shape(seed, [2]),
        )
        context = network.context(word_vectors, text, training=True)
        analysis_vectors = network.analysis_vectors(analyses, training=True)
        decisions = network.decide(context, analysis_vectors, choices)

        lengths = targets.lengths
        places = tf.cumsum(lengths, exclusive=True)[:, None] + tf.range(tf.shape(targets.tags)[1])
        padded = tf.gather(decisions.scores, tf.minimum(places, tf.reduce_sum(lengths) - 1))
        entity_loss = network.crf.loss(padded, targets.tags, lengths) * targets.has_entities
        selection_loss = _selection_loss(decisions, choices.option_choices, targets.is_right)
        loss = (tf.reduce_sum(entity_loss) + selection_loss) / self._settings.batch_size

        gradients = tf.gradients(loss, [weight.value for weight in self._weights])
        self._update([tf.convert_to_tensor(gradient) for gradient in gradients], pace)
        return loss

    def _update(self, gradients: list[tf.Tensor], pace: tf.Tensor) -> None:
        """Adam by TensorFlow's fused kernel, which is several times quicker than Keras's."""
        shrink = tf.minimum(1.0, _GRADIENT_NORM / tf.linalg.global_norm(gradients))
        for weight, mean, square, gradient in zip(
            self._weights, *self._moments, gradients, strict=True
        ):
            tf.raw_ops.ResourceApplyAdam(
                var=weight.value.handle,
                m=mean.value.handle,
                v=square.value.handle,
                lr=pace[0],
                beta1_power=pace[1],
                beta2_power=pace[2],
                beta1=_BETAS[0],
                beta2=_BETAS[1],
                epsilon=1e-8,
                grad=gradient * shrink,
            )

    def _move_average(self, share: tf.Tensor) -> None:
        for mean, weight in zip(self.average.trainable_weights, self._weights, strict=True):
            mean.value.assign_add(share * (weight.value - mean.value))


def _right_candidates(candidates: Sequence[Analysis], gold: Analysis | None) -> list[bool]:
    """The gold analysis, or else those with its tags, or else all, which teaches nothing."""
    if gold in candidates:
        return [candidate == gold for candidate in candidates]
    same_tags = [gold is not None and candidate.tags == gold.tags for candidate in candidates]
    return same_tags if any(same_tags) else [True] * len(candidates)


def _selection_loss(decisions: nn.Decisions, choices: tf.Tensor, is_right: tf.Tensor) -> tf.Tensor:
    """Cross-entropy within each choice, summed."""
    best = tf.stop_gradient(tf.gather(decisions.matches, tf.gather(decisions.chosen, choices)))
    weights = tf.exp(tf.cast(decisions.matches - best, tf.float64))
    everything = tf.math.segment_sum(weights, choices)
    right = tf.math.segment_sum(weights * tf.cast(is_right, tf.float64), choices)
    return tf.cast(tf.reduce_sum(tf.math.log(everything / right)), tf.float32)
