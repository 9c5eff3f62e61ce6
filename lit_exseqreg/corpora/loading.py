"""The functions that load a corpus, and `CorpusReader`, which also writes in its format."""

import itertools
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lit_exseqreg.core.documents import Corpus, Document, single_documents
from lit_exseqreg.core.errors import InputError, check_choice
from lit_exseqreg.core.garbage import rare_collections
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import converting, record_files, standoff
from lit_exseqreg.corpora.detection import READERS, binary_format, detect_format
from lit_exseqreg.corpora.format import Copy, Format
from lit_exseqreg.corpora.labelled import LabelledTexts
from lit_exseqreg.corpora.lines import LineError, composed
from lit_exseqreg.corpora.offsets import count_cut_entities
from lit_exseqreg.corpora.source import LOGGER, ReadOptions, SetAside, Source
from lit_exseqreg.corpora.tables import column_key, read_table
from lit_exseqreg.text.tokenizer import typed_sentence

FORMATS = tuple(READERS)


@dataclass
class CorpusReader(ReadOptions):
    """Reads several corpora with the same options, and writes copies of them.

    Each option acts on the corpora that it can apply to. Once all are open,
    `refuse_unused_options` checks that each had an effect.

    Attributes:
        set_aside: Every annotation that could not be read, in the corpora read to their end.
    """

    set_aside: list[SetAside] = field(default_factory=list, init=False, repr=False, compare=False)
    _converted: set[Path] = field(default_factory=set, init=False, repr=False, compare=False)

    def documents(self, source: object) -> Iterator[Document]:
        """Streams what `load_corpus` takes. A wrong file or option is refused at once."""
        documents = self._checked(self._format(source))
        return itertools.chain([next(documents)], documents)

    def sentences(self, source: object) -> Iterator[Sentence]:
        """The sentences of `documents`."""
        documents = _warning_of_cuts(self.documents(source))
        return (sentence for document in documents for sentence in document.sentences)

    def labelled(self, source: object) -> Corpus:
        """Reads what `load_labelled` takes."""
        return Corpus(self._checked(LabelledTexts(self._source(source))))

    def render(
        self, added: Sequence[Sentence], like: object, out: Path, *, keep_original: bool = False
    ) -> dict[Path, bytes]:
        """Writes sentences in the layout, tag scheme and encoding of a corpus.

        Args:
            added: Annotated sentences, whose types are named as in `like`.
            like: What `as_sentences` takes.
            out: Where the result is meant to go; nothing is written. Its extension chooses the
                format. In another format than `like`'s, the texts and entities are converted.
            keep_original: Whether the corpus's own records come first, unchanged.

        Returns:
            The content of each file by its path: `out`, or brat's files beside it or in it.
        """
        converting.refuse_unannotated(added)
        return self._written(like, Path(out), None if keep_original else set(), added)

    def excerpt(self, chosen: Iterable[Sentence], like: object, out: Path) -> dict[Path, bytes]:
        """As `render`, for just those records of `like` that hold one of the chosen sentences."""
        return self._written(like, Path(out), set(map(_spelling, chosen)), [])

    def _written(
        self, like: object, out: Path, chosen: set[str] | None, added: Sequence[Sentence]
    ) -> dict[Path, bytes]:
        """Copies or converts the records that hold a `chosen` text (all for `None`), and adds.

        Texts are compared by their `_spelling`, so that it does not matter how words are cut.
        """

        def is_chosen(text: Sentence) -> bool:
            return chosen is None or any(_spelling(t) in chosen for t in (text, *text.sentences()))

        suffixes: Sequence[str] = converting.SUFFIXES
        if reader := _is_source(like) and self._format(like):
            with reader.source.named_in_errors():
                documents = list(reader.read())
            if reader.can_write(out):
                pairs = (zip(one.texts, one.record, strict=True) for one in documents)
                kept = (tuple(at) for text, at in itertools.chain(*pairs) if is_chosen(text))
                extents = None if chosen is None else list(dict.fromkeys(kept))
                return reader.write(Copy(extents, added, out))
            suffixes = (*reader.suffixes, *suffixes)
        else:
            documents = as_documents(like)
        if out.suffix.lower() not in ("", *suffixes):
            accepted = ", ".join(dict.fromkeys(suffixes))
            raise InputError(f"cannot write {out}: name a file that ends in one of {accepted}")
        own = [replace(one, texts=tuple(filter(is_chosen, one.texts))) for one in documents]
        own = [one for one in own if any(text.words for text in one.texts)]
        new = [Document(f"added-{at}", (one,)) for at, one in enumerate(added, len(documents) + 1)]
        content = converting.converted([*own, *new], out)
        has_more = reader or any(text.gold_analyses for one in own for text in one.texts)
        if own and has_more and out not in self._converted:
            self._converted.add(out)
            lost = "any other annotation, such as analyses or relations, is left out"
            LOGGER.warning("%s gets the texts and entities in a new format; %s", out, lost)
        return {out: content}

    def _source(self, given: object) -> Source:
        if not _is_source(given):
            raise _not_a_corpus(given, "a path, a catalogue name or a Hugging Face Dataset")
        source = Source(given, self)
        if source.is_own and source.path.is_dir() and not standoff.brat_annotations(source.path):
            raise InputError(f"{source.path} is a folder, and not of brat files; name a file in it")
        return source

    def _format(self, given: object) -> Format:
        if self.format is not None:
            check_choice("--format", self.format, FORMATS)
        source = self._source(given)
        if source.dataset is not None:
            return record_files.Dataset(source)
        with source.named_in_errors():
            name = (source.is_own and self.format) or detect_format(source)
        if name == self.format:
            self.use("format")
        return READERS[name](source)

    def _checked(self, reader: Format) -> Iterator[Document]:
        """Passes a reader's documents on, naming the file in errors, and then logs its notes."""
        source, has_words, has_entities = reader.source, False, False
        self.use("list_set_aside")
        try:
            with source.named_in_errors():
                for document in reader.read():
                    if document.texts[0].words:
                        has_words = True
                        has_entities = has_entities or any(one.entities for one in document.texts)
                        yield document
                reader.tags.refuse_many_strays()
        finally:
            self.set_aside += source.annotations_set_aside
            source.log_notes()
        if not has_words:
            raise InputError(f"{source.name} holds no sentences")
        if source.first_lost and not has_entities:
            raise InputError(f"{source.first_lost}. None of the file's entities could be read")


def _warning_of_cuts(documents: Iterable[Document]) -> Iterator[Document]:
    """Passes on documents that are to be cut into sentences, and counts the entities so cut."""
    count = 0
    for document in documents:
        count += sum(map(count_cut_entities, document.texts))
        yield document
    if count:
        cause = "entities that cross the start of a sentence"
        LOGGER.warning("%s: %d; they are in parts here, and whole in the documents", cause, count)


def _spelling(sentence: Sentence) -> str:
    return "".join("".join(sentence.words).split())


def _is_source(given: object) -> bool:
    is_path = isinstance(given, str | os.PathLike)
    return is_path or (record_files.is_dataset(given) and not isinstance(given, Mapping))


def _not_a_corpus(given: object, accepted: str, kind: str = "") -> InputError:
    if isinstance(given, Mapping) and given and all(map(record_files.is_dataset, given.values())):
        return InputError(f"this dataset has the splits {list(given)}: pass one of them")
    return InputError(f"a corpus is {accepted}, not {kind or type(given).__name__}")


@rare_collections()
def load_corpus(
    source: object,
    *,
    format: str | None = None,
    encoding: str | None = None,
    tag_names: Sequence[str] | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
) -> Corpus:
    """Reads all the sentences of a corpus.

    Annotations that cannot be read are counted in a warning on the `lit_exseqreg` logger.

    Args:
        source: A file, a folder of brat files, a Hugging Face `Dataset`, or a catalogue entry
            such as `tr-gungor:test` or `samples:turkish`.
        format: One of `FORMATS`. By default it is detected from the content.
        encoding: The file's text encoding, if it is not UTF-8.
        tag_names: What numbered tags mean, in order, where the data does not say.
        text_column: The column or field of the words or text, if it is not evident.
        label_column: The column or field of the tags or spans, if it is not evident.

    Returns:
        The sentences in order, as a list that also has their `documents`.

    Raises:
        InputError: With the file, the line and the cause. A corpus without sentences is refused,
            and so is an option that cannot apply to it.
    """
    reader = CorpusReader(format, encoding, tag_names, text_column, label_column)
    documents = reader.documents(source)
    reader.refuse_unused_options()
    return Corpus(_warning_of_cuts(documents))


def iter_corpus(
    source: object,
    *,
    format: str | None = None,
    encoding: str | None = None,
    tag_names: Sequence[str] | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
) -> Iterator[Sentence]:
    """Streams what `load_corpus` returns. A fault in a line is raised when it is reached."""
    reader = CorpusReader(format, encoding, tag_names, text_column, label_column)
    sentences = reader.sentences(source)
    reader.refuse_unused_options()
    return sentences


def load_labelled(
    source: object,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    max_words: int | None = None,
    encoding: str | None = None,
    tag_names: Sequence[str] | None = None,
) -> Corpus:
    """Reads texts for classification.

    Args:
        source: A table with a header row, JSON, Parquet, a Hugging Face `Dataset`, lines that
            start with a numeric or `__label__` label, or a catalogue entry such as `sst2:train`.
        text_column: Needed unless it has a usual name or is the only column of running text.
        label_column: Needed unless it has a usual name or is the only column with few values.
        max_words: Longer texts are cut to this many words.
        encoding: The file's text encoding, if it is not UTF-8.
        tag_names: Names for numbered labels, in order.

    Returns:
        For each text a sentence with one region, which spans it and has its label.
    """
    reader = CorpusReader(None, encoding, tag_names, text_column, label_column, max_words)
    sentences = reader.labelled(source)
    reader.refuse_unused_options()
    return sentences


def load_table(
    path: str | Path, names: Collection[str], *, encoding: str | None = None
) -> list[dict[str, str]]:
    """Reads a CSV or TSV file with a header, each of whose rows must fill the columns `names`."""
    source = Source(path, ReadOptions(encoding=encoding))
    rows = []
    with source.named_in_errors():
        if found := binary_format(source):
            raise InputError(f"expected CSV or TSV, not {found}")
        for number, row in read_table(list(source.lines()), names).rows:
            cells = {column_key(name): cell.strip() for name, cell in row.items()}
            if not all(map(cells.get, names)):
                raise LineError(number, f"expected values in columns named {' and '.join(names)}")
            rows.append({name: composed(cells[name]) for name in names})
    if not rows:
        raise InputError(f"{source.name} has no rows")
    return rows


def as_sentences(corpus: object) -> list[Sentence]:
    """The sentences of whatever may stand for a corpus.

    Args:
        corpus: What `load_corpus` takes, or any iterable of `Sentence`s and of texts, each of
            which is one sentence.

    Raises:
        InputError: For anything else, saying what is accepted.
    """
    if _is_source(corpus):
        return load_corpus(corpus)
    if isinstance(corpus, Corpus):
        return corpus
    accepted = "a path, a catalogue name, a Hugging Face Dataset, or a list of Sentences or texts"
    # A DataFrame would give its column names.
    is_table = hasattr(corpus, "columns") or isinstance(corpus, bytes | Mapping)
    if not isinstance(corpus, Iterable) or is_table:
        raise _not_a_corpus(corpus, accepted)
    items = list(corpus)
    if items and all(isinstance(item, Document) for item in items):
        return Corpus(items)
    for item in items:
        if not isinstance(item, str | Sentence):
            raise _not_a_corpus(corpus, accepted, f"a list of {type(item).__name__}")
    return [typed_sentence(item) if isinstance(item, str) else item for item in items]


def as_documents(corpus: object) -> list[Document]:
    """The documents of what `as_sentences` takes. A loose sentence or text is a document."""
    if _is_source(corpus):
        return list(CorpusReader().documents(corpus))
    if isinstance(corpus, Iterator):
        corpus = list(corpus)
    if isinstance(corpus, list | tuple) and all(isinstance(one, Document) for one in corpus):
        return list(corpus)
    sentences = as_sentences(corpus)
    return sentences.documents if isinstance(sentences, Corpus) else single_documents(sentences)
