"""Documents, and the corpus that is made of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple, SupportsIndex

from lit_exseqreg.core.sentence import Sentence


@dataclass(frozen=True, eq=False, slots=True)
class Document:
    """One record of a corpus file, or the sentences between two of a file's document markers.

    Attributes:
        id: The record's own id or, if it has none, its number in the file.
        texts: What a model is sent, each in one piece: a record's whole text, or each sentence of
            a file that lists sentences.
        metadata: The record's other fields, such as its source or its date.
        record: What the file's format needs to write the document back unchanged.
    """

    id: str
    texts: tuple[Sentence, ...]
    metadata: Mapping[str, Any] = field(default_factory=dict)
    record: Any = field(default=None, repr=False)

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for text in self.texts for sentence in text.sentences()]


class Corpus(list[Sentence]):
    """A list of sentences that remembers the documents they came from. So does a slice of it."""

    def __init__(self, documents: Iterable[Document] = ()) -> None:
        self._origins = [
            _Origin(text.part(start, stop), document, text, start, stop)
            for document in documents
            for text in document.texts
            for start, stop in text.sentence_bounds
        ]
        super().__init__(origin.sentence for origin in self._origins)

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        if not isinstance(index, slice):
            return super().__getitem__(index)
        sliced = Corpus()
        sliced.extend(super().__getitem__(index))
        sliced._origins = self._origins
        return sliced

    @property
    def documents(self) -> list[Document]:
        """The documents, each with only those of its sentences that the list holds.

        A sentence that was added to the list later is a document of its own.
        """
        # By the sentence's identity, so that it stays true however the list is changed.
        known = {id(origin.sentence): origin for origin in self._origins}
        origins = [
            known.get(id(one)) or _Origin(one, Document(str(at), (one,)), one, 0, 0)
            for at, one in enumerate(self)
        ]
        grouped = groupby(origins, lambda origin: origin.document)
        joined = ((document, tuple(_joined(own))) for document, own in grouped)
        return [one if texts == one.texts else replace(one, texts=texts) for one, texts in joined]


class _Origin(NamedTuple):
    """Where a sentence came from: the words of `text` from `start` up to `stop`."""

    sentence: Sentence
    document: Document
    text: Sentence
    start: int
    stop: int


def _joined(origins: Iterable[_Origin]) -> Iterable[Sentence]:
    """Puts sentences that follow each other in one text together again."""
    runs: list[list[_Origin]] = []
    for origin in origins:
        if runs and origin.text is runs[-1][-1].text and origin.start == runs[-1][-1].stop > 0:
            runs[-1].append(origin)
        else:
            runs.append([origin])
    for first, *rest in runs:
        yield first.text.part(first.start, rest[-1].stop) if rest else first.sentence


def single_documents(sentences: Iterable[Sentence]) -> list[Document]:
    """A document for each sentence, for sentences of which nothing more is known."""
    return [Document(str(number), (one,)) for number, one in enumerate(sentences)]


def texts_of(documents: Iterable[Document]) -> list[Sentence]:
    return [text for document in documents for text in document.texts]
