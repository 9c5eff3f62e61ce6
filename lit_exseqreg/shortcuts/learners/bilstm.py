"""A Keras Bi-LSTM classifier: word embeddings, one layer, and the maximum over its states."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, cast

import keras
import numpy as np
import tensorflow as tf

from lit_exseqreg.core.batching import by_length
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.classifier import Classifier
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
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts.learners import Learner
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.archive import archive_bytes, read_archive
from lit_exseqreg.tagger.forest import Forests, chains
from lit_exseqreg.tagger.graphs import compiled
from lit_exseqreg.text.edits import Edited

_ROWS = {MASK: 0, UNKNOWN: 1}
_SIZE = 64
_BATCH_TEXTS = 64
_LEARNING_RATE = 0.01
_DROPOUT = 0.4
# A word seen in n texts is read as unknown with probability _FORGETTING / (_FORGETTING + n).
_FORGETTING = 5.0
_GRADIENT_WORDS = 8_000
_FILE_NAME, _KIND, _VERSION = "bilstm.npz", "lit-exseqreg Bi-LSTM", 1


class BiLstmClassifier(Classifier):
    is_fast = True

    def __init__(self, words: Sequence[str], labels: Sequence[str], seed: int) -> None:
        self.words, self.labels = list(words), tuple(labels)
        self._rows = {word: row for row, word in enumerate(words, len(_ROWS))}
        rng = np.random.default_rng(seed)
        self.table = keras.Variable(rng.normal(0, 0.1, (len(words) + 2, _SIZE)), dtype="float32")
        self._lstm = nn.BiLstm("lstm", [_SIZE], _SIZE, rng)
        self._output = nn.Affine("output", [2 * _SIZE], np.zeros(len(labels)), rng)
        self.weights = [self.table, *self._lstm.weights, *self._output.weights]
        self._infer, self._gradient = compiled(self.logits), compiled(self._gradient_at)

    def encode(self, words: Iterable[str]) -> np.ndarray:
        return np.array([self._rows.get(word.lower(), _ROWS[UNKNOWN]) for word in words], np.int32)

    def logits(
        self, vectors: Any, rows: Any, layout: Forests, texts: Any, training: bool = False
    ) -> tf.Tensor:
        """Each token reads one of the `rows` of `vectors`, and belongs to one of the `texts`."""
        states = self._lstm.read(layout, training, (vectors, rows))
        return self._output.project((tf.math.segment_max(states, texts), None))

    def run(self, sentences: Sequence[Edited]) -> list[np.ndarray]:
        encode = cache(self.encode)
        texts = [encode(edited.sentence.words).copy() for edited in sentences]
        for text, edited in zip(texts, sentences, strict=True):
            text[list(edited.masked)] = _ROWS[MASK]
        distinct, rows = np.unique(np.concatenate(texts), return_inverse=True)
        vectors = tf.gather(self.table, distinct)
        return list(self._infer(vectors, rows, *_layout(texts)).numpy())

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        table = self.table.numpy()
        return [self._answer(query, table) for query in queries]

    def _answer(self, query: GradientQuery, table: np.ndarray) -> Gradients:
        def gradient_at(line: Line) -> np.ndarray:
            points = line.points
            vectors = points.reshape(-1, _SIZE)
            texts = vectors, np.arange(len(vectors)), *_layout(points)
            slopes = self.score_gradient(query, self._infer(*texts).numpy())
            gradient = self._gradient(*texts, slopes.astype(np.float32))
            return gradient.numpy().reshape(points.shape).sum(axis=0)

        inputs = table[self.encode(query.sentence.words)]
        owners = np.full(len(inputs), NO_FEATURE)
        owners[[feature.positions[0] for feature in query.features]] = range(len(query.features))
        baseline = np.zeros(1) if query.baseline == ZERO else table[_ROWS[query.baseline]]
        return along_path(query.scales, owners, inputs, baseline, gradient_at, _GRADIENT_WORDS)

    def _gradient_at(
        self, vectors: Any, rows: Any, layout: Forests, texts: Any, slopes: Any
    ) -> tf.Tensor:
        """Carries `slopes`, a gradient at the logits, back to the vectors."""
        logits = self.logits(vectors, rows, layout, texts, training=True)
        return tf.convert_to_tensor(tf.gradients(logits, vectors, slopes)[0])


class BiLstmLearner(Learner):
    texts = 40_000
    name = f"a Bi-LSTM, {_SIZE} wide"

    def train(self, sentences: Sequence[Sentence], seed: int) -> Model:
        distinct = {sentence.words for sentence in sentences}
        counts = Counter(chain.from_iterable({w.lower() for w in words} for words in distinct))
        names = [str(label) for sentence in sentences for _, label in sentence.entities or ()]
        labels, targets = np.unique(names, return_inverse=True)
        words = sorted(word for word, count in counts.items() if count > 1)
        model = BiLstmClassifier(words, labels.tolist(), seed)
        forgetting = _FORGETTING / (_FORGETTING + np.array([0, 0, *map(counts.get, words)]))

        learn, rng = _training_step(model, seed), np.random.default_rng(seed)
        texts = [model.encode(sentence.words) for sentence in sentences]
        batches = by_length(list(map(len, texts)), _BATCH_TEXTS, rng)
        for step, batch in enumerate(progress_bar(batches, "batches", desc="Training")):
            rows = np.concatenate([texts[row] for row in batch])
            rows[rng.random(len(rows)) < forgetting[rows]] = _ROWS[UNKNOWN]
            rate = np.float32(_LEARNING_RATE * (1 - step / len(batches)))
            learn(rows, *_layout([texts[row] for row in batch]), targets[batch], rate)
        return model

    def save(self, model: Model, folder: Path) -> None:
        model = cast(BiLstmClassifier, model)
        manifest = {"format": _KIND, "version": _VERSION}
        manifest |= {"words": model.words, "labels": model.labels}
        arrays = {str(index): weight.numpy() for index, weight in enumerate(model.weights)}
        (folder / _FILE_NAME).write_bytes(archive_bytes(manifest, arrays, compress=False))

    def load(self, folder: Path) -> Model:
        manifest, arrays = read_archive(folder / _FILE_NAME, _KIND, _VERSION)
        model = BiLstmClassifier(manifest["words"], manifest["labels"], seed=0)
        for weight, array in zip(model.weights, arrays.values(), strict=True):
            weight.assign(array)
        return model


def _layout(texts: Any) -> tuple[Forests, np.ndarray]:
    lengths = np.array([len(text) for text in texts])
    return chains(lengths), np.repeat(np.arange(len(lengths)), lengths)


def _training_step(model: BiLstmClassifier, seed: int) -> Any:
    optimizer = keras.optimizers.Adam(global_clipnorm=1.0)
    optimizer.build(model.weights)
    dropout = keras.layers.Dropout(_DROPOUT, seed=seed)

    def learn(rows: Any, layout: Forests, texts: Any, targets: Any, rate: Any) -> None:
        vectors = dropout(tf.gather(model.table, rows), training=True)
        logits = model.logits(vectors, None, layout, texts, training=True)
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits))
        gradients = tf.gradients(loss, [weight.value for weight in model.weights])
        optimizer.learning_rate.assign(rate)
        optimizer.apply(list(map(tf.convert_to_tensor, gradients)), model.weights)

    return compiled(learn)
