"""Learning a tagger's table of word pieces from the embeddings of pretrained encoders.

The embeddings stay fixed, and only a projection of them is learned. What the corpus teaches about
some pieces therefore carries over to similar pieces that it lacks. The saved tagger holds just the
projected table.
"""

import hashlib
from collections.abc import Mapping, Sequence

import keras
import numpy as np
import tensorflow as tf

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.vectors import principal_axes
from lit_exseqreg.tagger.vocabulary import Vocabulary

PieceVectors = Mapping[str, np.ndarray]
"""One encoder's embedding of each word piece."""

# The embeddings' standard deviation, which sets how fast the projection learns.
_INPUT_SCALE = 0.3
_INPUT_DROPOUT = 0.2
# The saved table is rounded to this share of its standard deviation, which keeps it small.
_RESOLUTION = 0.6
_SAMPLE = 20_000


def hash_pieces(encoder: PieceVectors) -> str:
    """Returns a hash of the pieces and their vectors, so that a run resumes only with the same."""
    digest = hashlib.sha256()
    for piece, vector in encoder.items():
        digest.update(piece.encode() + vector.tobytes())
    return digest.hexdigest()


class PieceProjection:
    """One linear map for each encoder, which starts as its leading principal components.

    Raises:
        InputError: If an encoder has nothing to tell the corpus's words apart by.
    """

    def __init__(self, vocabulary: Vocabulary, encoders: Sequence[PieceVectors], size: int) -> None:
        self._tables, self.kernels = [], []
        for number, (pieces, vectors) in enumerate(zip(vocabulary.pieces, encoders, strict=True)):
            if len(pieces) < 2:
                raise InputError(
                    f"encoder {number + 1} has no word pieces in the corpus's alphabet: "
                    "choose one that covers its language"
                )
            table = np.stack([vectors[piece] for piece in pieces]).astype(np.float32)
            table -= table.mean(axis=0)
            table *= _INPUT_SCALE / np.maximum(table.std(axis=1, keepdims=True), 1e-9)
            sample = table[:: max(1, len(table) // _SAMPLE)]
            axes = principal_axes(sample, size)
            # No component starts out varying more than an input does.
            kernel = axes * _INPUT_SCALE / np.maximum((sample @ axes).std(axis=0), _INPUT_SCALE)
            self._tables.append(table)
            self.kernels.append(keras.Variable(kernel))
        self.averages = [keras.Variable(kernel.numpy()) for kernel in self.kernels]

    def inputs(self, rows: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        """Returns the embeddings of `rows`, with dropout, as one matrix for each encoder."""
        matrices, first = [], 0
        for table in self._tables:
            matrix = table[rows[(first <= rows) & (rows < first + len(table))] - first]
            kept = rng.integers(256, size=matrix.shape, dtype=np.uint8) >= 256 * _INPUT_DROPOUT
            matrices.append(matrix * kept / (1 - _INPUT_DROPOUT))
            first += len(table)
        return matrices

    def project(self, inputs: Sequence[tf.Tensor]) -> tf.Tensor:
        pairs = zip(inputs, self.kernels, strict=True)
        return tf.concat([tf.matmul(matrix, kernel) for matrix, kernel in pairs], axis=0)

    def write_table(self, network: nn.Network) -> None:
        """Gives `network` every piece's vector under the averaged maps."""
        pairs = zip(self._tables, self.averages, strict=True)
        table = np.vstack([tf.matmul(embeddings, kernel) for embeddings, kernel in pairs])
        step = np.float16(_RESOLUTION * table.std())
        network.piece_step.assign(np.full(1, step, np.float32))
        network.piece_table.assign(np.rint(table / step).clip(-127, 127).astype(np.int8))
