"""Saving and loading taggers. The format is described in docs/tagger.md."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.morphology import EXTRAS, Analyzer, LexiconAnalyzer, load_analyzer
from lit_exseqreg.tagger.archive import archive_bytes, read_archive
from lit_exseqreg.tagger.model import Tagger
from lit_exseqreg.tagger.network import Network
from lit_exseqreg.tagger.vocabulary import Vocabulary

FILE_NAME = "tagger.npz"
_KIND, _VERSION = "lit-exseqreg tagger", 2


def as_stored(weight: np.ndarray) -> np.ndarray:
    """Returns floats at half precision, and the piece table's integers as they are."""
    return weight.astype(np.float16) if weight.dtype.kind == "f" else weight


def tagger_bytes(tagger: Tagger) -> bytes:
    """Returns the content of `tagger.npz`."""
    manifest = {
        "format": _KIND,
        "version": _VERSION,
        "size": tagger.network.size,
        "vocabulary": asdict(tagger.vocabulary),
        "lexicon": tagger.lexicon and tagger.lexicon.to_json(),
        "analyzer": tagger.analyzer_name,
    }
    weights = tagger.network.named_weights()
    arrays = {name: as_stored(weight.numpy()) for name, weight in weights.items()}
    return archive_bytes(manifest, arrays, compress=True)


def load_tagger(path: Path, analyzer: Analyzer | str | None = None) -> Tagger:
    """`path` is the folder that `train` wrote, or the file in it."""
    file = path / FILE_NAME if path.is_dir() else path
    if not file.exists():
        raise InputError(
            f"{path} holds no {FILE_NAME}; if its training was cut short, run it again"
        )
    manifest, arrays = read_archive(file, _KIND, _VERSION)
    try:
        vocabulary = Vocabulary(**manifest["vocabulary"])
        if arrays["words"].shape != (vocabulary.sizes[0], manifest["size"]):
            raise ValueError("the weights do not fit the vocabulary")
        piece_count = sum(map(len, vocabulary.pieces))
        if piece_count and arrays["pieces"].shape != (piece_count, manifest["size"]):
            raise ValueError("the weights do not fit the word pieces")
        network = Network(vocabulary, manifest["size"], seed=None)
        for name, weight in network.named_weights().items():
            weight.assign(arrays[name].astype(weight.dtype))
        lexicon = manifest["lexicon"] and LexiconAnalyzer.from_json(manifest["lexicon"])
        trained_with = manifest["analyzer"]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file} is damaged: {error!r}") from error

    if analyzer is None and trained_with is not None:
        # A name from the file is never imported, unless it is one of our own extras.
        if trained_with not in EXTRAS:
            raise InputError(
                f"{path} was trained with the analyzer {trained_with!r}: "
                "pass it with --analyzer, or as analyzer= in Python"
            )
        analyzer = trained_with
    if isinstance(analyzer, str):
        analyzer = load_analyzer(analyzer, fallback=lexicon)
    tagger = Tagger(vocabulary, network, lexicon, analyzer, trained_with)
    # Compiles the graphs, so that the first answer is quick too.
    tagger.predict([Sentence(("a",))])
    return tagger
