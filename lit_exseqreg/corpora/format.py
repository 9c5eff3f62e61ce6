"""What every format provides, with the reading and writing that formats of lines share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, pairwise
from pathlib import Path

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.lines import DOCUMENT_MARK, Block, on_one_line
from lit_exseqreg.corpora.offsets import count_cut_entities
from lit_exseqreg.corpora.source import Source
from lit_exseqreg.corpora.tags import FileTags
from lit_exseqreg.text.tokenizer import typed_sentence

Extent = Sequence[int]
"""The numbers of the lines, or of the records, that a text was read from.

A document's `record` has one for each of its texts.
"""

COLUMN_SUFFIXES = (".conll", ".iob", ".iob2", ".bio")
LONGEST_BLOCK = 5_000
"""A run of more words than this has lost the breaks between its sentences."""

_LINE = re.compile(r"[^\r\n]*(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")
_MARK_SEARCH_LINES = 200_000
_DOCUMENT_IDS = ("newdoc id", "newdoc_id", "document_id", "doc_id")
_NOT_METADATA = re.compile(r"text.*|sent_id|newpar.*|global\..*|" + "|".join(_DOCUMENT_IDS))


class Format(ABC):
    """Reads one source. After `read`, it can write the source again, with more sentences.

    Attributes:
        suffixes: The extensions that a copy may have, besides the source's own.
        header_lines: How many lines stand before the first record.
        has_gaps: Whether a blank line stands between records.
        last_number: The highest number that an id has. Added records are numbered from there.
    """

    suffixes: Sequence[str] = (".txt",)
    header_lines = 0
    has_gaps = True
    last_number = 0

    def __init__(self, source: Source) -> None:
        self.source = source
        self.tags = FileTags(source)

    @abstractmethod
    def read(self) -> Iterator[Document]: ...

    def lines_of(self, sentence: Sentence, number: int) -> Iterable[str]:
        """The lines of an added sentence, whose id is made from `number`."""
        raise InputError(f"{self.source.name} has no place for entities; name a .jsonl file")

    def can_write(self, out: Path) -> bool:
        return out.suffix.lower() in ("", self.source.path.suffix.lower(), *self.suffixes)

    def write(
        self, kept: Sequence[Extent] | None, added: Sequence[Sentence], out: Path
    ) -> dict[Path, bytes]:
        """The files with the `kept` records, or all for `None`, and then the added sentences."""
        text = self.source.text()
        lines = _LINE.findall(text)
        newline = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"

        def closed(part: str) -> str:
            """Ends a part of the file so that another record can follow."""
            part += newline * (part != "" and part[-1] not in "\r\n")
            return part + newline * (self.has_gaps and bool(_LINE.findall(part)[-1].strip()))

        if kept is not None:
            records = ("".join(lines[at - 1] for at in extent) for extent in kept)
            text = "".join(lines[: self.header_lines])
            text += "".join(closed(record.lstrip("\r\n")) for record in records)
        elif added:
            text = "".join(lines[:-1]) + closed(lines[-1])
        new: list[str] = []
        # Without a mark of their own, the added sentences would join the last document.
        if added and (mark := self._document_mark):
            new.append(re.sub(r"(= ?|MEDLINE:).*", rf"\g<1>added-{self.last_number + 1}", mark))
            new += [""] * (self.has_gaps and "DOCSTART" in mark)
        for number, sentence in enumerate(added, self.last_number + 1):
            new += [*self.lines_of(sentence, number), *[""] * self.has_gaps]
        return {out: self.source.encode(text + "".join(line + newline for line in new))}

    def note_id(self, name: object) -> None:
        if digits := re.search(r"[0-9]{1,18}$", str(name)[-19:]):
            self.last_number = max(self.last_number, int(digits[0]))

    _document_mark = ""

    def documents(
        self, blocks: Iterable[Block], read: Callable[[Block], Sentence]
    ) -> Iterator[Document]:
        """Groups sentences by the file's document marks or ids. Otherwise each is a document."""
        self._document_mark = self._first_document_mark
        name, metadata, texts, extents = "", {}, [], []  # type: ignore[var-annotated]
        count, last_line = 0, self.header_lines
        for block in blocks:
            with self.source.at(block.lines[0]):
                whole = read(block)
            settings = block.settings
            self.note_id(settings.get("sent_id", self.last_number + 1))
            own = next((settings[key].strip() for key in _DOCUMENT_IDS if key in settings), "")
            opens = own != name if own else block.opens_document
            extent, last_line = range(last_line + 1, block.lines[-1] + 1), block.lines[-1]
            for text in self._unbroken(whole):
                is_alone = not (own or self._document_mark)
                if texts and (opens or is_alone):
                    yield Document(name, tuple(texts), metadata, tuple(extents))
                    texts, extents, opens = [], [], False
                if not texts:
                    count, opens = count + 1, False
                    name = own or (is_alone and settings.get("sent_id", "").strip()) or str(count)
                    metadata = {
                        key: value.strip()
                        for key, value in settings.items()
                        if not _NOT_METADATA.fullmatch(key)
                    }
                texts.append(text)
                extents.append(extent)
        if texts:
            yield Document(name, tuple(texts), metadata, tuple(extents))

    def _unbroken(self, whole: Sentence) -> list[Sentence]:
        if len(whole.words) <= LONGEST_BLOCK or whole.written:
            return [whole] if whole.words else []
        for _ in range(count_cut_entities(whole)):
            self.source.note("cut {n} span{s} in two, as the file does not say where sentences end")
        return whole.sentences()

    @cached_property
    def _first_document_mark(self) -> str:
        with self.source.open_text() as stream:
            lines = enumerate(islice(stream, _MARK_SEARCH_LINES))
            marks = list(islice((line for line in lines if DOCUMENT_MARK.match(line[1])), 2))
        # Label Studio starts every export with one -DOCSTART-, whatever it holds.
        is_preamble = len(marks) == 1 and marks[0][0] == 0 and "DOCSTART" in marks[0][1]
        return "" if is_preamble or not marks else marks[0][1].strip("\ufeff\r\n")


class PlainText(Format):
    """One text on each line."""

    has_gaps = False

    def read(self) -> Iterator[Document]:
        for number, line in self.source.lines():
            with self.source.at(number):
                text = typed_sentence(line)
            yield Document(str(number), (text,), record=([number],))


def without_inner_spaces(sentence: Sentence) -> Sentence:
    """Cuts words such as `5 000` in two, for a format whose columns are split by spaces."""
    return sentence.split_at(at for at, character in enumerate(sentence.text) if character in " \t")


def spaces_after(sentence: Sentence) -> list[bool]:
    """For each word, whether there is a gap between it and the next."""
    return [*(following[0] > word[1] for word, following in pairwise(sentence.offsets)), False]


def text_comments(sentence: Sentence, number: int) -> list[str]:
    """The two lines that Universal Dependencies puts before a sentence."""
    return [f"# sent_id = added-{number}", f"# text = {on_one_line(sentence.text)}"]


def is_kept(kept: Sequence[Extent] | None) -> Callable[[int], bool]:
    """Tells by a record's number whether it is among those to be written."""
    numbers = set(chain.from_iterable(kept or ()))
    return lambda number: kept is None or number in numbers
