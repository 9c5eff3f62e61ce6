"""One step of learning: a batch, its noise and the update."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.core.spans import iobes_tags
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.encoding import candidates_of, encode_candidates, encode_text
from lit_exseqreg.tagger.losses import TARGETS, Targets, joint_loss
from lit_exseqreg.tagger.lstm import MATRIX
from lit_exseqreg.tagger.pieces import PieceProjection
from lit_exseqreg.tagger.settings import PRESETS, Settings
from lit_exseqreg.tagger.vocabulary import BLANK, UNKNOWN, Vocabulary

_DROPOUTS = nn.CONTEXT_LAYERS + 2
_SEEDS = tf.TensorSpec([_DROPOUTS, 2], tf.int32)

_GRADIENT_NORM = 5.0
_BETA1 = 0.9
_AVERAGE_EVERY = 4


class Trainer:
    """Trains `network`, and keeps in `average` a running mean of its weights, which does better.

    With a preset that does not average, `average` is `network` itself.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        sentences: Sequence[Sentence],
        settings: Settings,
        piece_tables: Sequence[np.ndarray] = (),
    ) -> None:
        self._vocabulary = vocabulary
        self._settings = settings
        self._preset = preset = PRESETS[settings.preset]
        self.network = nn.Network(vocabulary, settings.size, settings.seed, settings.memory)
        self.average = self.network
        if preset.average_decay:
            self.average = nn.Network(vocabulary, settings.size, settings.seed, settings.memory)
        self._pieces = PieceProjection(piece_tables, settings.size)
        self._weights = [*self.network.trainable_weights, *self._pieces.kernels]
        self._averages = [*self.average.trainable_weights, *self._pieces.averages]
        self._moments = [
            [keras.Variable(np.zeros(weight.shape, np.float32)) for weight in self._weights]
            for _ in range(2)
        ]

        texts = dict.fromkeys(sentence.words for sentence in sentences)
        rows = vocabulary.encode_words(word for words in texts for word in words)
        counts = np.bincount(rows.ravel(), minlength=vocabulary.sizes[0])
        self._forgetting = preset.word_dropout / np.maximum(preset.word_dropout + counts, 1)
        self._forgetting[BLANK] = 0

        signature = [nn.WORDS, nn.TEXT, nn.ANALYSES, nn.CHOICES, TARGETS, _SEEDS, nn.VECTOR]
        signature.append([MATRIX] * len(piece_tables))
        self._step = tf.function(self._learn, input_signature=signature, autograph=False)
        self._blend = tf.function(self._decay_and_average, autograph=False)

    @property
    def state(self) -> list[keras.Variable]:
        """All that a resumed run needs in order to go on as if it had never stopped."""
        return [*self._weights, *self._averages, *chain(*self._moments)]

    def finish_epoch(self) -> None:
        """Makes `average` ready to tag and to be saved."""
        if self.average.has_pieces:
            self._pieces.write_table(self.average)

    def step(
        self, sentences: Sequence[Sentence], step: int, rate: float, rng: np.random.Generator
    ) -> float:
        """Learns from the batch of the given `step`, counted from 1, and returns its loss."""
        preset = self._preset
        words, text = encode_text(self._vocabulary, [sentence.words for sentence in sentences])
        forgotten = rng.random((len(words.rows), 1)) < self._forgetting[words.rows]
        words.rows[forgotten] = UNKNOWN
        candidates = [of_word for sentence in sentences for of_word in candidates_of(sentence)]
        analyses, choices = encode_candidates(self._vocabulary, candidates)
        for forest in (*words.spellings, *analyses.root_spellings):
            forest.symbols[rng.random(len(forest.symbols)) < preset.character_dropout] = UNKNOWN
        loss = self._step(
            words,
            text,
            analyses,
            choices,
            self._targets(sentences),
            rng.integers(2**31, size=_SEEDS.shape, dtype=np.int32),
            np.array([rate, _BETA1**step, preset.adam_beta2**step], np.float32),
            self._pieces.inputs(words.pieces.rows, rng),
        )
        if preset.average_decay and (step % _AVERAGE_EVERY == 0 or step < _AVERAGE_EVERY):
            memory = min(step / (step + 10), preset.average_decay) ** _AVERAGE_EVERY
            self._blend(tf.constant(1 - memory, tf.float32))
        return float(loss)

    def _targets(self, sentences: Sequence[Sentence]) -> Targets:
        lengths = np.array([len(sentence.words) for sentence in sentences], np.int32)
        index = self.network.tagset.index
        possible = np.ones((len(sentences), lengths.max(), len(index)), bool)
        is_right: list[bool] = []
        for row, sentence in zip(possible, sentences, strict=True):
            if sentence.entities is not None:
                tags = iobes_tags(sentence.entities, len(sentence.words))
                row[: len(tags)] = np.eye(len(index))[[index[tag] for tag in tags]]
                row[list(sentence.unannotated)] = True
            golds = sentence.gold_analyses or (None,) * len(sentence.words)
            for candidates, gold in zip(candidates_of(sentence), golds, strict=True):
                is_right += _right_candidates(candidates, gold)
        return Targets(possible, lengths, np.array(is_right, np.float32))

    def _learn(self, *batch: Any) -> tf.Tensor:
        words, text, analyses, choices, targets, seeds, pace, pieces = batch
        network, preset = self.network, self._preset
        seeds = iter(tf.unstack(seeds, _DROPOUTS))

        def dropout(vectors: tf.Tensor, rate: float = preset.state_dropout) -> tf.Tensor:
            return tf.nn.experimental.stateless_dropout(vectors, rate, next(seeds))

        piece_vectors = self._pieces.project(pieces) if pieces else None
        word_vectors = network.word_vectors(words, training=True, piece_vectors=piece_vectors)
        word_vectors = dropout(word_vectors, self._settings.dropout)
        context = network.context(
            (word_vectors, text.words), text.layout, training=True, noise=dropout
        )
        offers = dropout(network.analysis_vectors(analyses, training=True), preset.analysis_dropout)
        loss = joint_loss(network, context, offers, choices, targets, preset.contrastive_weight)
        loss /= self._settings.batch_size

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
                beta1=_BETA1,
                beta2=self._preset.adam_beta2,
                epsilon=1e-8,
                grad=gradient * shrink,
            )

    def _decay_and_average(self, share: tf.Tensor) -> None:
        for mean, weight in zip(self._averages, self._weights, strict=True):
            weight.value.assign(weight.value * (1 - self._preset.weight_decay))
            mean.value.assign_add(share * (weight.value - mean.value))


def _right_candidates(candidates: Sequence[Analysis], gold: Analysis | None) -> list[bool]:
    """The gold analysis, or else those with its tags, or else all."""
    if gold in candidates:
        return [candidate == gold for candidate in candidates]
    same_tags = [gold is not None and candidate.tags == gold.tags for candidate in candidates]
    return same_tags if any(same_tags) else [True] * len(candidates)
