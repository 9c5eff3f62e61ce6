"""Reading corpora from files and from the catalogue, combining them, and writing more alike."""

from lit_exseqreg.corpora.combining import align, map_document_types, map_types
from lit_exseqreg.corpora.loading import (
    FORMATS,
    CorpusReader,
    as_documents,
    as_sentences,
    iter_corpus,
    load_corpus,
    load_labelled,
    load_table,
)
from lit_exseqreg.text.tokenizer import tokenize

__all__ = [
    "FORMATS",
    "CorpusReader",
    "align",
    "as_documents",
    "as_sentences",
    "iter_corpus",
    "load_corpus",
    "load_labelled",
    "load_table",
    "map_document_types",
    "map_types",
    "tokenize",
]
