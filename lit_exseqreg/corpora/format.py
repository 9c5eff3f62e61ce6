"""What every format provides, with the reading and writing that formats of lines share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lit_exseqreg.core import limits
from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.lines import Line, LineError, on_one_line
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
_LAST_DIGITS = re.compile(r"[0-9]{1,15}$")
_MARK_SEARCH_CHARACTERS = 2_000_000
_DOCUMENT_MARK = re.compile(
    r"#\s*(newdoc|(\w+:)?doc(ument)?_id)\b|###MEDLINE:|<DOC>|([^\t,;]*[\t,;])?-DOCSTART-"
)
_MARK_WORDS = ("DOC", "newdoc", "doc_id", "document_id", "MEDLINE")  # Far quicker to search for.
_SENTENCE_ID = re.compile(r"#\s*sent_id\b")
_SETTING = re.compile(r"[#\t]\s*(?:\w+:+)?(\w[\w. -]{0,40}?)\s*= ?([^\t]*)")
_NOT_METADATA = re.compile(r"text|sent_id|document_id|newpar|global\.")


class Block(NamedTuple):
    """The parsed rows of one text, and what stood before them.

    Attributes:
        lines: The line number of each row.
        settings: Its comments of the form `# name = value`.
        opens_document: Whether it follows a mark such as `-DOCSTART-`.
    """

    rows: list[Any]
    lines: list[int]
    settings: dict[str, str]
    opens_document: bool


class Copy(NamedTuple):
    """What to write to `out`: the `kept` records, or all for `None`, then the added sentences."""

    kept: Sequence[Extent] | None
    added: Sequence[Sentence]
    out: Path

    def selected(self, records: Iterable[tuple[int, Any]]) -> list[Any]:
        """Those of some numbered records that are kept."""
        numbers = set(chain.from_iterable(self.kept or ()))
        return [record for number, record in records if self.kept is None or number in numbers]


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
    _document_mark = ""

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

    def write(self, copy: Copy) -> dict[Path, bytes]:
        """The content of each file of a copy."""
        (kept, added, out), text = copy, self.source.text()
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
        if name and (digits := _LAST_DIGITS.search(str(name)[-19:])):
            self.last_number = max(self.last_number, int(digits[0]))

    def blocks(
        self,
        lines: Iterable[Line],
        parse: Callable[[str], Any],
        is_comment: Callable[[str], bool] = lambda text: False,
        starts_text: Callable[[Any], bool] | None = None,
    ) -> Iterator[Block]:
        """Groups lines into texts.

        Args:
            parse: Reads a row, or gives `None` for a line between texts.
            is_comment: Whether a line that starts with `#` is a comment.
            starts_text: Whether a parsed row starts a text, even with no such line before it.
        """
        rows, numbers, settings, opens_document = Block([], [], {}, opens_document=False)
        for number, text in lines:
            self.source.place = number
            is_remark = text[:1] == "#" and is_comment(text)
            if (row := None if is_remark else parse(text)) is None:
                is_mark = bool(text and _DOCUMENT_MARK.match(text))
                is_break = is_mark or not is_remark or bool(_SENTENCE_ID.match(text))
            else:
                is_break = starts_text is not None and starts_text(row)
            if is_break and rows:
                yield Block(rows, numbers, settings, opens_document)
                rows, numbers, settings, opens_document = [], [], {}, False
            if row is not None:
                rows.append(row)
                numbers.append(number)
                if len(rows) > limits.SENTENCE_WORDS:
                    cause = f"the rows from here on are past the limit of {limits.SENTENCE_WORDS:,}"
                    raise LineError(numbers[0], f"{cause}; put a blank line between sentences")
                continue
            opens_document |= is_mark
            for name, value in _SETTING.findall(text) if is_remark and not rows else ():
                if is_mark and name.endswith("id"):
                    name, value = "document_id", value.strip()
                settings[name.lower()] = value
        if rows:
            yield Block(rows, numbers, settings, opens_document)

    def documents(
        self, blocks: Iterable[Block], read: Callable[[Block], Sentence]
    ) -> Iterator[Document]:
        """Groups sentences by the file's document marks or ids. Otherwise each is a document."""
        self._document_mark = self._first_document_mark()
        for (number, name), group in groupby(self._texts(blocks, read), lambda one: one[0]):
            _, texts, extents, settings = zip(*group, strict=True)
            metadata = {k: v.strip() for k, v in settings[0].items() if not _NOT_METADATA.match(k)}
            yield Document(name or str(number), texts, metadata, extents)

    def _texts(
        self, blocks: Iterable[Block], read: Callable[[Block], Sentence]
    ) -> Iterator[tuple[tuple[int, str], Sentence, Extent, dict[str, str]]]:
        """Each text, after the number and the id of its document."""
        number, name, last_line = 0, "", self.header_lines
        for block in blocks:
            self.source.place = block.lines[0]
            whole, settings = read(block), block.settings
            self.last_number += 1
            own, sentence_id = settings.get("document_id", ""), settings.get("sent_id", "")
            self.note_id(sentence_id)
            opens = own != name if own else block.opens_document or not number
            is_alone = not (own or self._document_mark)
            extent, last_line = range(last_line + 1, block.lines[-1] + 1), block.lines[-1]
            texts = [whole] if whole.words else []
            if len(whole.words) > LONGEST_BLOCK and not whole.written:
                texts = whole.sentences()
                for _ in range(count_cut_entities(whole)):
                    self.source.note("cut {n} span{s} in two, as no sentence's end is marked")
            for text in texts:
                if opens or is_alone:
                    number, name, opens = number + 1, sentence_id if is_alone else own, False
                yield (number, name), text, extent, settings

    def _first_document_mark(self) -> str:
        with self.source.open_text() as stream:
            start = stream.read(_MARK_SEARCH_CHARACTERS).lstrip("\ufeff")
        lines = start.splitlines() if any(word in start for word in _MARK_WORDS) else []
        marks = list(islice(filter(_DOCUMENT_MARK.match, lines), 2))
        # Label Studio starts every export with one -DOCSTART-, whatever it holds.
        return "" if not marks or (len(marks) == 1 and start.startswith("-DOCSTART-")) else marks[0]


class PlainText(Format):
    """One text on each line."""

    has_gaps = False

    def read(self) -> Iterator[Document]:
        for number, line in self.source.lines():
            self.source.place = number
            yield Document(str(number), (typed_sentence(line),), record=([number],))


def without_inner_spaces(sentence: Sentence) -> Sentence:
    """Cuts words such as `5 000` in two, for a format whose columns are split by spaces."""
    return sentence.split_at(at for at, character in enumerate(sentence.text) if character in " \t")


def spaces_after(sentence: Sentence) -> list[bool]:
    """For each word, whether there is a gap between it and the next."""
    return [*(following[0] > word[1] for word, following in pairwise(sentence.offsets)), False]


def text_comments(sentence: Sentence, number: int) -> list[str]:
    """The two lines that Universal Dependencies puts before a sentence."""
    return [f"# sent_id = added-{number}", f"# text = {on_one_line(sentence.text)}"]
