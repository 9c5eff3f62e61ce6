"""Pretrained word vectors, in the text format of word2vec, GloVe and fastText."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import record_input
from lit_exseqreg.tagger.vocabulary import word_key

# Such files list the commonest words first. Beyond these, only the corpus's words are kept.
_COMMON_WORDS = 100_000
_SPREAD = 0.4


def read_vectors(
    path: Path, language: str | None, corpus_words: Iterable[str], size: int
) -> dict[str, np.ndarray]:
    """A vector of `size` numbers for each word key, at the scale of the network's other inputs."""
    record_input(path, "word vectors")
    try:
        vectors = _read(path, language, {word_key(word, language) for word in corpus_words})
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; binary vector files are not read") from None
    if len(vectors) < 2:
        raise InputError(f"{path} holds fewer than two word vectors")
    matrix = np.stack(list(vectors.values()))
    matrix -= matrix.mean(axis=0)
    reduced = matrix @ principal_axes(matrix, size)
    reduced *= _SPREAD / (reduced[:, : matrix.shape[1]].std() or 1)
    return dict(zip(vectors, reduced, strict=True))


def principal_axes(centred: np.ndarray, size: int) -> np.ndarray:
    """[width, size]: the leading principal components, padded with zeros if there are too few."""
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :size]
    return np.pad(axes, [(0, 0), (0, size - axes.shape[1])])


def _read(path: Path, language: str | None, corpus_keys: set[str]) -> dict[str, np.ndarray]:
    """Of several words with one key, the first gives the vector."""
    vectors: dict[str, np.ndarray] = {}
    width = None
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            # Not `split()`: some files have words with a no-break space in them.
            fields = list(filter(None, line.replace("\t", " ").rstrip().split(" ")))
            is_header = width is None and len(fields) == 2
            if not fields or is_header:
                continue
            word, *numbers = fields
            width = width or len(numbers)
            key = word_key(word, language)
            if key in vectors or (len(vectors) >= _COMMON_WORDS and key not in corpus_keys):
                continue
            try:
                vectors[key] = np.array(numbers, np.float32)
                if len(numbers) != width or not numbers or not np.isfinite(vectors[key]).all():
                    raise ValueError
            except ValueError:
                raise InputError(
                    f"{path}, line {number}: expected a word and {width or 'its'} numbers, "
                    "separated by spaces"
                ) from None
    return vectors
