"""Writing documents in a format that the output's extension names, and not in their own."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lit_exseqreg.core.documents import Document, texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence, outermost
from lit_exseqreg.corpora.format import COLUMN_SUFFIXES
from lit_exseqreg.corpora.lines import on_one_line, shown
from lit_exseqreg.corpora.offsets import count_cut_entities, spans_of
from lit_exseqreg.corpora.record_files import RECORD_SUFFIXES, encode_records
from lit_exseqreg.corpora.source import ReadOptions, Source
from lit_exseqreg.corpora.standoff import spacy_documents
from lit_exseqreg.corpora.tags import FileTags

SUFFIXES = (*RECORD_SUFFIXES, *COLUMN_SUFFIXES, ".tsv", ".spacy")


def converted(documents: Sequence[Document], out: Path) -> bytes:
    """The texts and their entities. What `out`'s format cannot show of them is refused."""
    suffix, tags = out.suffix.lower() or ".jsonl", FileTags(Source(documents, ReadOptions()))
    texts = texts_of(documents)
    overlap = any(len(outermost(one.entities or ())) < len(one.entities or ()) for one in texts)
    if suffix in RECORD_SUFFIXES:
        return encode_records(list(_records(documents, None if overlap else tags)), suffix)
    if suffix == ".spacy":
        return spacy_documents([], texts, "sc" if overlap else None)
    refuse_unannotated(texts)
    lines, has_documents = [], any(len(document.sentences) > 1 for document in documents)
    for document in documents:
        lines += ["-DOCSTART-\tO", ""] * has_documents
        for text in document.texts:
            for one in [text] if count_cut_entities(text) else text.sentences():
                rows = zip(map(on_one_line, one.words), tags.write(one), strict=True)
                lines += [*map("\t".join, rows), ""]
    return "".join(f"{line}\n" for line in lines).encode()


def refuse_unannotated(texts: Sequence[Sentence]) -> None:
    for text in texts:
        if text.entities is None or text.unannotated:
            raise InputError(
                f"{shown(text.text)} is not fully annotated, and would be written as if it were"
            )


def _records(documents: Sequence[Document], tags: FileTags | None) -> Iterator[dict[str, Any]]:
    """A record for each text, with a tag for each word or, without `tags`, with spans."""
    for document in documents:
        for text in document.texts:
            record: dict[str, Any] = {"id": document.id, "text": text.text, "tokens": text.words}
            if text.entities is not None and tags:
                named = enumerate(tags.write(text))
                record["ner_tags"] = [None if at in text.unannotated else tag for at, tag in named]
            elif text.entities is not None:
                refuse_unannotated([text])
                keys = ("start", "end", "label", "text")
                record["spans"] = [dict(zip(keys, span, strict=True)) for span in spans_of(text)]
            yield record | ({"meta": dict(document.metadata)} if document.metadata else {})
