"""The joint tagger of Güngör, Üsküdarlı and Güngör (2018).

Training, prediction, the fast path for removed tags and the gradients all run these methods.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.tagger.crf import Crf
from lit_exseqreg.tagger.encoding import Analyses, Choices, Words
from lit_exseqreg.tagger.forest import Forests
from lit_exseqreg.tagger.lstm import lstm
from lit_exseqreg.tagger.vocabulary import CAPITALISATIONS, Vocabulary

CONTEXT_LAYERS = 3


class Context(NamedTuple):
    """All that a sentence's words contribute to its tokens. Tags have no part in it."""

    wants: Any  # [tokens, 2 * size], matched against the candidate analyses
    entity: Any  # [tokens, size]


class Decisions(NamedTuple):
    matches: Any  # [options], the disambiguation logits
    chosen: Any  # [choices], the best option of each
    scores: Any  # [choices, IOBES tags]


Part = tuple[Any, Any]
"""A table, and which rows of it to use: indices, `None` for all, or a linear function of it."""

Random = np.random.Generator | None
"""Where first weights come from. `None` leaves them zero, for a network about to be loaded."""


class Affine(keras.Layer):
    """A dense layer over concatenated parts, each multiplied before its rows are repeated."""

    def __init__(self, name: str, widths: list[int], bias: np.ndarray, rng: Random) -> None:
        super().__init__(name=name)
        glorot = (2 / (sum(widths) + len(bias))) ** 0.5
        self.kernels = [
            _weight(self, f"kernel_{index}", _normal(rng, (width, len(bias)), glorot))
            for index, width in enumerate(widths)
        ]
        self.bias = _weight(self, "bias", bias)

    def project(self, *parts: Part) -> tf.Tensor:
        products: list[tf.Tensor] = []
        for (table, rows), kernel in zip(parts, self.kernels, strict=True):
            product = tf.matmul(table, kernel)
            if is_mixed := callable(rows):
                product = rows(product)
            if not products:
                product = tf.nn.bias_add(product, self.bias)
            if not is_mixed and rows is not None:
                product = tf.gather(product, rows)
            products.append(product)
        return tf.add_n(products)


class BiLstm(keras.Layer):
    def __init__(
        self, name: str, widths: list[int], units: int, rng: Random, memory: int = 0
    ) -> None:
        super().__init__(name=name)
        bias = np.repeat([0.0, 1, 0, 0], units)
        if memory:
            # A unit whose forget gate has bias log(t) remembers for about t steps.
            spans = np.linspace(0, np.log(memory), units)
            bias[: 2 * units] = np.r_[-spans, spans]
        self.inputs = [Affine(way, widths, bias, rng) for way in Forests._fields]
        self.recurrents = [
            _weight(self, f"{way}_recurrent", _normal(rng, (units, 4 * units), 0.5 / units**0.5))
            for way in Forests._fields
        ]

    def read(self, forests: Forests, training: bool, *parts: Part) -> tf.Tensor:
        """Both directions' states, [outputs, 2 * units]."""
        directions = zip(self.inputs, self.recurrents, forests, strict=True)
        states = [
            lstm(inputs.project(*parts), recurrent, forest, training)
            for inputs, recurrent, forest in directions
        ]
        return tf.concat(states, axis=1)


class Network(keras.Layer):
    """`training` in the methods means "to be differentiated"; dropout is the trainer's."""

    def __init__(
        self, vocabulary: Vocabulary, size: int, seed: int | None, memory: int = 0
    ) -> None:
        super().__init__(name="network")
        self.size = size
        self.tagset = Tagset.iobes(vocabulary.entity_types)
        rng = None if seed is None else np.random.default_rng(seed)
        words, characters, tags = vocabulary.sizes
        word_width, state_width = 4 * size, 2 * size
        self.word_width = word_width

        def table(name: str, rows: int, spread: float) -> keras.Variable:
            return _weight(self, name, _normal(rng, (rows, size), spread))

        def dense(name: str, widths: list[int], width: int) -> Affine:
            return Affine(name, widths, np.zeros(width), rng)

        self.word_table = table("words", words, 0.05)
        self.capitalisation_table = table("capitalisations", CAPITALISATIONS, 0.3)
        self.character_table = table("characters", characters, 0.7)
        self.root_character_table = table("root_characters", characters, 0.7)
        self.tag_table = table("tags", tags, 0.7)
        self.spelling_lstm = BiLstm("spelling", [size], size, rng)
        self.root_lstm = BiLstm("root", [size], size, rng)
        self.tag_lstm = BiLstm("tag", [size], size, rng)
        self.context_lstms = [
            BiLstm(f"context_{layer}", [word_width, state_width][: layer + 1], size, rng, memory)
            for layer in range(CONTEXT_LAYERS)
        ]
        self.wants = dense("wants", [word_width, state_width], state_width)
        self.entity = dense("entity", [word_width, state_width], size)
        self.scores = dense("scores", [state_width, size], len(self.tagset.names))
        self.crf = Crf(self.tagset.names)
        self.has_pieces = bool(vocabulary.pieces)
        if self.has_pieces:
            # A piece's vector is its row times the step. Training fills both in.
            shape = (sum(map(len, vocabulary.pieces)), size)
            self.piece_table = self.add_weight(
                shape, "zeros", "int8", trainable=False, name="pieces"
            )
            self.piece_step = self.add_weight((1,), "zeros", trainable=False, name="piece_step")

    def named_weights(self) -> dict[str, keras.Variable]:
        """Every weight, under the name that it has in a saved tagger."""
        return dict(_named_weights(self, ""))

    def word_vectors(
        self, words: Words, training: bool = False, piece_vectors: tf.Tensor | None = None
    ) -> tf.Tensor:
        """`piece_vectors` stand in for the rows of the piece table while it is being learned."""
        parts = [
            tf.reduce_sum(tf.gather(self.word_table, words.rows), axis=1),
            self.spelling_lstm.read(words.spellings, training, (self.character_table, None)),
            tf.gather(self.capitalisation_table, words.capitalisations),
        ]
        if self.has_pieces:
            if piece_vectors is None:
                rounded = tf.gather(self.piece_table, words.pieces.rows)
                piece_vectors = tf.cast(rounded, tf.float32) * self.piece_step
            # Five kinds of capitalisation leave nearly all of their part free for the pieces.
            parts[-1] += tf.math.unsorted_segment_sum(
                piece_vectors * words.pieces.shares[:, None],
                words.pieces.words,
                tf.size(words.capitalisations),
            )
        return tf.concat(parts, axis=1)

    def context(
        self, words: Part, layout: Forests, training: bool = False, noise: Any = tf.identity
    ) -> Context:
        """`words` are the word vectors, and which of them each token of `layout` reads."""
        first = noise(self.context_lstms[0].read(layout, training, words))
        return self.upper_context(words, layout, first, training, noise)

    def upper_context(
        self, words: Part, layout: Forests, first: Any, training: bool, noise: Any = tf.identity
    ) -> Context:
        """The rest of `context`, given the first layer's states."""
        last = first
        for layer in self.context_lstms[1:]:
            last = noise(layer.read(layout, training, words, (last, None)))
        return Context(
            wants=tf.tanh(self.wants.project(words, (first, None))),
            entity=tf.tanh(self.entity.project(words, (last, None))),
        )

    def analysis_vectors(
        self, analyses: Analyses, tag_vectors: tf.Tensor | None = None, training: bool = False
    ) -> tf.Tensor:
        """`tag_vectors` stands in for the tag embedding when gradients are taken at it."""
        tag_table = self.tag_table if tag_vectors is None else tag_vectors
        roots = self.root_lstm.read(
            analyses.root_spellings, training, (self.root_character_table, None)
        )
        tags = self.tag_lstm.read(analyses.tag_sequences, training, (tag_table, None))
        return tf.tanh(
            tf.gather(tf.nn.relu(roots), analyses.roots)
            + tf.gather(tf.nn.relu(tags), analyses.tags)
        )

    def decide(self, context: Context, analysis_vectors: tf.Tensor, choices: Choices) -> Decisions:
        """Selects the best option of each choice, and scores the IOBES tags given it."""
        wants = tf.gather(context.wants, choices.reading_tokens)
        offers = tf.gather(analysis_vectors, choices.reading_analyses)
        matches = tf.gather(tf.reduce_sum(wants * offers, axis=1), choices.option_readings)

        best = tf.gather(
            tf.math.segment_max(matches, choices.option_choices), choices.option_choices
        )
        winners = tf.where(matches < best, tf.int32.max, tf.range(tf.size(matches)))
        chosen = tf.math.segment_min(winners, choices.option_choices)
        readings = tf.gather(choices.option_readings, chosen)
        scores = self.scores.project(
            (analysis_vectors, tf.gather(choices.reading_analyses, readings)),
            (context.entity, tf.gather(choices.reading_tokens, readings)),
        )
        return Decisions(matches, chosen, scores)


def _normal(rng: Random, shape: tuple[int, int], spread: float) -> np.ndarray:
    return np.zeros(shape) if rng is None else rng.normal(0, spread, shape)


def _weight(layer: keras.Layer, name: str, values: np.ndarray) -> keras.Variable:
    def initializer(shape: Any, dtype: str) -> tf.Tensor:
        return tf.constant(values.astype(dtype))

    return layer.add_weight(shape=values.shape, initializer=initializer, name=name)


def _named_weights(layer: keras.Layer, prefix: str) -> Iterator[tuple[str, keras.Variable]]:
    for attribute, value in vars(layer).items():
        if attribute.startswith("_"):
            continue
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, keras.Variable):
                yield prefix + item.name, item
            elif isinstance(item, keras.Layer):
                yield from _named_weights(item, f"{prefix}{item.name}/")
