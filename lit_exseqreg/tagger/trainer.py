"""Learning from the examples: batches, their noise and the update of the weights."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from lit_exseqreg.core.batching import by_length
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.core.spans import iobes_tags
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.augment import Augmenter
from lit_exseqreg.tagger.encoding import Choices, candidates_of, encode_candidates, encode_text
from lit_exseqreg.tagger.examples import Examples, taggable
from lit_exseqreg.tagger.graphs import compiled
from lit_exseqreg.tagger.pieces import PieceProjection, PieceVectors
from lit_exseqreg.tagger.settings import PRESETS, Settings
from lit_exseqreg.tagger.vectors import read_vectors
from lit_exseqreg.tagger.vocabulary import BLANK, UNKNOWN, Vocabulary

_DROPOUTS = nn.CONTEXT_LAYERS + 2
# How many of a batch's analyses the contrastive loss sets against each word's own.
_NEGATIVES = 256
_GRADIENT_NORM = 5.0
_BETA1 = 0.9
_AVERAGE_EVERY = 4


class Trainer:
    """Trains `network`, and keeps in `average` a running mean of its weights, which does better.

    With a preset that does not average, `average` is `network` itself.
    """

    def __init__(
        self,
        examples: Examples,
        settings: Settings,
        vectors: Path | None,
        encoders: Sequence[PieceVectors],
    ) -> None:
        self._settings = settings
        self._preset = preset = PRESETS[settings.preset]
        self._sentences = list(map(taggable, examples.training))
        sentences, language = self._sentences + examples.names, examples.language
        self._augmenter = Augmenter(sentences, settings.swap_names, preset.masked_sentences)
        words = list(chain.from_iterable(dict.fromkeys(one.words for one in sentences)))
        pretrained = read_vectors(vectors, language, words, settings.size) if vectors else {}
        self.vocabulary = vocabulary = Vocabulary.learn(
            sentences, language, settings.stems, pretrained, encoders
        )
        self._pieces = PieceProjection(vocabulary, encoders, settings.size)
        self.network = nn.Network(vocabulary, settings.size, settings.seed, settings.memory)
        if pretrained:
            table = self.network.word_table.numpy()
            table[[vocabulary.word_rows[key] for key in pretrained]] = list(pretrained.values())
            self.network.word_table.assign(table)
        self.average = self.network
        if preset.average_decay:
            self.average = nn.Network(vocabulary, settings.size, settings.seed, settings.memory)
        self._weights = [*self.network.trainable_weights, *self._pieces.kernels]
        self._averages = [*self.average.trainable_weights, *self._pieces.averages]
        self._moments = [
            [keras.Variable(np.zeros(weight.shape, np.float32)) for weight in self._weights]
            for _ in range(2)
        ]

        counts = np.bincount(vocabulary.encode_words(words).ravel(), minlength=vocabulary.sizes[0])
        self._forgetting = preset.word_dropout / np.maximum(preset.word_dropout + counts, 1)
        self._forgetting[BLANK] = 0
        self._step = compiled(self._learn)
        self._blend = tf.function(self._decay_and_average, autograph=False)

    @property
    def state(self) -> list[keras.Variable]:
        """All that a resumed run needs in order to go on as if it had never stopped."""
        return [*self._weights, *self._averages, *chain(*self._moments)]

    def run_epoch(self, epoch: int, progress: bool) -> list[float]:
        """Returns each batch's loss, and leaves `average` ready to tag and to be saved.

        The noise depends only on the seed and the epoch, so that a run resumes exactly.
        """
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, epoch])
        varied = [self._augmenter.vary(sentence, rng) for sentence in self._sentences]
        batches = by_length([len(sentence.words) for sentence in varied], settings.batch_size, rng)
        title, losses = f"Epoch {epoch + 1}/{settings.epochs}", []
        with progress_bar(None, "sentences", progress, total=len(varied), desc=title) as bar:
            for step, batch in enumerate(batches, epoch * len(batches)):
                elapsed = step / (settings.epochs * len(batches))
                rate = settings.learning_rate * (1 - (1 - self._preset.final_rate) * elapsed)
                losses.append(self.step([varied[row] for row in batch], step + 1, rate, rng))
                if not np.isfinite(losses[-1]):
                    return losses
                bar.update(len(batch))
        if self.average.has_pieces:
            self._pieces.write_table(self.average)
        return losses

    def step(
        self, sentences: Sequence[Sentence], step: int, rate: float, rng: np.random.Generator
    ) -> float:
        """Learns from the batch of the given `step`, counted from 1, and returns its loss."""
        preset = self._preset
        words, text = encode_text(self.vocabulary, [sentence.words for sentence in sentences])
        forgotten = rng.random((len(words.rows), 1)) < self._forgetting[words.rows]
        words.rows[forgotten] = UNKNOWN
        candidates = [of_word for sentence in sentences for of_word in candidates_of(sentence)]
        analyses, choices = encode_candidates(self.vocabulary, candidates)
        for forest in (*words.spellings, *analyses.root_spellings):
            forest.symbols[rng.random(len(forest.symbols)) < preset.character_dropout] = UNKNOWN
        seeds = rng.integers(2**31, size=(_DROPOUTS, 2), dtype=np.int32)
        pace = np.array([rate, _BETA1**step, preset.adam_beta2**step], np.float32)
        pieces, targets = self._pieces.inputs(words.pieces.rows, rng), self._targets(sentences)
        loss = self._step(words, text, analyses, choices, targets, seeds, pace, pieces)
        if preset.average_decay and (step % _AVERAGE_EVERY == 0 or step < _AVERAGE_EVERY):
            memory = min(step / (step + 10), preset.average_decay) ** _AVERAGE_EVERY
            self._blend(tf.constant(1 - memory, tf.float32))
        return float(loss)

    def _targets(self, sentences: Sequence[Sentence]) -> tuple[np.ndarray, ...]:
        """The possible tags and lengths that `Crf.loss` takes, and 1 for each right candidate."""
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
        return possible, lengths, np.array(is_right, np.float64)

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
        loss = self._loss(context, offers, choices, targets) / self._settings.batch_size

        gradients = tf.gradients(loss, [weight.value for weight in self._weights])
        self._update([tf.convert_to_tensor(gradient) for gradient in gradients], pace)
        return loss

    def _loss(self, context: nn.Context, offers: Any, choices: Choices, targets: Any) -> tf.Tensor:
        """The CRF's loss and the selection's cross-entropy, summed over a batch.

        A third, contrastive term has each word prefer its own analyses to those of other words in
        the batch. It needs no gold analyses, so every word teaches morphology, and not only the
        ambiguous ones of the analysed corpora.
        """
        decisions = self.network.decide(context, offers, choices)
        possible, lengths, is_right = targets
        places = tf.cumsum(lengths, exclusive=True)[:, None] + tf.range(tf.shape(possible)[1])
        padded = tf.gather(decisions.scores, tf.minimum(places, tf.reduce_sum(lengths) - 1))
        entity = self.network.crf.loss(padded, possible, lengths)

        # Logarithms of summed weights, relative to each word's best candidate.
        best = tf.stop_gradient(tf.gather(decisions.matches, decisions.chosen))
        shifted = decisions.matches - tf.gather(best, choices.option_choices)
        weights = tf.exp(tf.cast(shifted, tf.float64))
        own, right = (
            tf.cast(tf.math.log(tf.math.segment_sum(summed, choices.option_choices)), tf.float32)
            for summed in (weights, weights * is_right)
        )
        negatives = tf.matmul(context.wants, offers[:_NEGATIVES], transpose_b=True)
        contrastive = tf.nn.softplus(tf.reduce_logsumexp(negatives, axis=1) - best - right)
        selection = own - right + self._preset.contrastive_weight * contrastive
        return tf.reduce_sum(entity) + tf.reduce_sum(selection)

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
