"""Pretrained word vectors, in the text format of word2vec, GloVe and fastText."""

import unicodedata
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import record_input

# Such files list the commonest words first. Beyond these, only the corpus's words are kept.
_COMMON_WORDS = 100_000
_SPREAD = 0.4


def read_vectors(
    path: Path, key_of: Callable[[str], str], corpus_keys: Collection[str], size: int
) -> dict[str, np.ndarray]:
    """A vector of `size` numbers for each word key; the first word with a key gives it."""
    record_input(path, "word vectors")
    try:
        vectors = _read(path, key_of, corpus_keys)
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; binary vector files are not read") from None
    if len(vectors) < 2:
        raise InputError(f"{path} holds fewer than two word vectors")
    return dict(zip(vectors, _resized(np.stack(list(vectors.values())), size), strict=True))


def _read(
    path: Path, key_of: Callable[[str], str], corpus_keys: Collection[str]
) -> dict[str, np.ndarray]:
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
            key = key_of(unicodedata.normalize("NFC", word))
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


def _resized(matrix: np.ndarray, size: int) -> np.ndarray:
    """The leading principal components, padded with zeros, at the scale of the other inputs."""
    centred = matrix - matrix.mean(axis=0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    reduced = centred @ axes[:, ::-1][:, :size]
    reduced *= _SPREAD / (reduced.std() or 1)
    return np.pad(reduced, [(0, 0), (0, size - reduced.shape[1])])
