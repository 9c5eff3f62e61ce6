"""Reading corpora from files and from the catalogue, and cutting typed text into words."""

from lit_exseqreg.corpora.alignment import align
from lit_exseqreg.corpora.entity_types import map_types
from lit_exseqreg.corpora.labelled import load_labelled
from lit_exseqreg.corpora.loading import (
    FORMATS,
    CorpusReader,
    as_sentences,
    iter_corpus,
    load_corpus,
    source_files,
)
from lit_exseqreg.text.tokenizer import tokenize

__all__ = [
    "FORMATS",
    "CorpusReader",
    "align",
    "as_sentences",
    "iter_corpus",
    "load_corpus",
    "load_labelled",
    "map_types",
    "source_files",
    "tokenize",
]
