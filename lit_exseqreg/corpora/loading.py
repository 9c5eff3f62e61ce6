"""The functions that load a corpus, and `CorpusReader`, which also writes in its format."""

import itertools
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lit_exseqreg.core.documents import Corpus, Document, single_documents
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import analysed, columns, inline, record_files, standoff, treebank
from lit_exseqreg.corpora.detection import binary_format, detect_format
from lit_exseqreg.corpora.format import Format, PlainText
from lit_exseqreg.corpora.labelled import LabelledTexts
from lit_exseqreg.corpora.lines import LineError, composed
from lit_exseqreg.corpora.source import ReadOptions, Source
from lit_exseqreg.corpora.tables import column_key, read_table
from lit_exseqreg.corpora.tags import FileTags
from lit_exseqreg.text.tokenizer import typed_sentence

_FORMATS: dict[str, type[Format]] = {
    "conll": columns.Columns,
    "conllu": treebank.Treebank,
    "gungor": analysed.Gungor,
    "trmor": analysed.TrMor,
    "inline": inline.Inline,
    "json": record_files.Json,
    "jsonl": record_files.Json,
    "table": record_files.RecordTable,
    "parquet": record_files.Parquet,
    "brat": standoff.Brat,
    "pubtator": standoff.PubTator,
    "docbin": standoff.DocBin,
    "text": PlainText,
}

FORMATS = tuple(_FORMATS)


class CorpusReader(ReadOptions):
    """Reads several corpora with the same options.

    Each option acts on the corpora that it can apply to. Once all are open,
    `refuse_unused_options` checks that each had an effect.
    """

    def documents(self, source: object) -> Iterator[Document]:
        """Opens what `load_corpus` takes, and streams its documents."""
        return (Document(str(at), (one,)) for at, one in enumerate(self.sentences(source), 1))

    def sentences(self, source: object) -> Iterator[Sentence]:
        """Opens what `load_corpus` takes, and streams its sentences."""
        return _stream(self._format(source))

    def labelled(self, source: object) -> Corpus:
        """Reads what `load_labelled` takes."""
        texts = _stream(LabelledTexts(self._source(source, takes_folder=False)))
        return Corpus(single_documents(texts))

    def excerpt(self, chosen: Iterable[Sentence], like: object, out: Path) -> dict[Path, bytes]:
        """Writes those records of `like` that hold one of the chosen sentences."""
        return self.render(list(chosen), like, out, keep_original=False)

    def render(
        self, added: Sequence[Sentence], like: object, out: Path, *, keep_original: bool = True
    ) -> dict[Path, bytes]:
        """Writes sentences and their gold entities as another corpus is written.

        Args:
            like: What `as_sentences` takes. Its format, layout, tag scheme and encoding are kept.
                A list of sentences has none, and gives JSON Lines.
            out: Where the result is meant to go. Nothing is written there.

        Returns:
            The content of each file by its path: `out`, and for brat the `.txt` beside it.
        """
        own = self.sentences(like) if _is_source(like) else as_sentences(like)
        sentences = [*own, *added] if keep_original else added
        if not _is_source(like):
            source = Source(like, self)
            tags = FileTags(source)
            records = (
                {"text": one.text, "tokens": one.words, "ner_tags": tags.write(one)}
                for one in sentences
            )
            return {out: source.encode_lines(json.dumps(r, ensure_ascii=False) for r in records)}
        reader = self._format(like)
        with reader.source.named_in_errors():
            for _ in reader.read():  # The whole file shows which tags it uses.
                pass
        return reader.render(sentences, out)

    def _source(self, given: object, *, takes_folder: bool) -> Source:
        if not _is_source(given):
            raise _not_a_corpus(given, "a path, a catalogue name or a Hugging Face Dataset")
        source = Source(given, self)
        is_folder = source.is_own and source.path.is_dir()
        if is_folder and not (takes_folder and standoff.brat_annotations(source.path)):
            raise InputError(f"{source.path} is a folder, and not of brat files; name a file in it")
        return source

    def _format(self, given: object) -> Format:
        if self.format is not None and self.format not in FORMATS:
            raise InputError(f"unknown format {self.format!r}; choose from {', '.join(FORMATS)}")
        source = self._source(given, takes_folder=True)
        if source.dataset is not None:
            return record_files.Dataset(source)
        with source.named_in_errors():
            if not (source.is_own and self.format):
                name = detect_format(source)
            else:
                name = self.format
                found = "brat" if source.path.is_dir() else binary_format(source)
                if found not in (None, name):
                    raise InputError(f"its format is {found}, not {name}")
            if name == self.format:
                self.use("format")
            return _FORMATS[name](source)


def _is_source(given: object) -> bool:
    is_path = isinstance(given, str | os.PathLike)
    return is_path or (record_files.is_dataset(given) and not isinstance(given, Mapping))


def _not_a_corpus(given: object, accepted: str, kind: str = "") -> InputError:
    if isinstance(given, Mapping) and given and all(map(record_files.is_dataset, given.values())):
        return InputError(f"this dataset has the splits {list(given)}: pass one of them")
    return InputError(f"a corpus is {accepted}, not {kind or type(given).__name__}")


def _stream(reader: Format) -> Iterator[Sentence]:
    """Reads the first sentence at once, so that a wrong file or option is refused at once."""
    sentences = reader.source.checked(reader.read())
    return itertools.chain([next(sentences)], sentences)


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

    Spans that cannot be kept, such as nested ones, are counted in a warning on the
    `lit_exseqreg` logger.

    Args:
        source: A file, a folder of brat files, a Hugging Face `Dataset`, or a catalogue entry
            such as `tr-gungor:test` or `samples:turkish`.
        format: One of `FORMATS`. By default it is detected from the content.
        encoding: The file's text encoding, if it is not UTF-8.
        tag_names: What numbered tags mean, in order, where the data does not say.
        text_column: The column or field of the words or text, if it is not evident.
        label_column: The column or field of the tags or spans, if it is not evident.

    Returns:
        The sentences, in order.

    Raises:
        InputError: With the file, the line and the cause. A corpus without sentences is refused,
            and so is an option that cannot apply to it.
    """
    reader = CorpusReader(format, encoding, tag_names, text_column, label_column)
    documents = reader.documents(source)
    reader.refuse_unused_options()
    return Corpus(documents)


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
    reader = CorpusReader(
        format=format,
        encoding=encoding,
        tag_names=tag_names,
        text_column=text_column,
        label_column=label_column,
    )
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
    reader = CorpusReader(
        text_column=text_column,
        label_column=label_column,
        max_words=max_words,
        encoding=encoding,
        tag_names=tag_names,
    )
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
    sentences = as_sentences(corpus)
    return sentences.documents if isinstance(sentences, Corpus) else single_documents(sentences)


def source_files(source: object) -> list[Path]:
    """The files that reading `source` may open, as absolute paths; none for data in memory."""
    if not isinstance(source, str | os.PathLike):
        return []
    path = Source(source, ReadOptions()).path
    return [file.resolve() for file in standoff.brat_files(path) or [path]]
