"""WebAnno TSV 3, which WebAnno and INCEpTION export."""

import re
from collections.abc import Iterator

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.format import LONGEST_BLOCK, Format
from lit_exseqreg.corpora.lines import Block, checked_word, expected, on_one_line, sentence_blocks
from lit_exseqreg.corpora.offsets import annotated_words, numbered_regions

_LAYER = re.compile(r"#T_(SP|CH|RL)=(?:[\w.]*\.)?(\w+)(.*)")
_ROW_START = re.compile(r"\d+-\d+(?P<part>\.\d+)?\t\d+-(?P<end>\d+)\t")
_MARK = re.compile(r"(?P<label>(?:\\.|[^\\|\[])+)(?:\[(?P<id>\d+)\])?")
_FIRST_FEATURE = 3


class WebAnno(Format):
    """A word on each row. The header says which layer and feature each further column holds."""

    suffixes = (".tsv",)

    def read(self) -> Iterator[Document]:
        self._columns: dict[str, str] = {}  # The kind of layer of each `Layer.feature`.
        for number, text in self.source.head:
            if layer := _LAYER.match(text):
                features = layer[3].strip().split("|")[1:]
                self._columns |= {f"{layer[2]}.{name}": layer[1] for name in features or [""]}
                self.header_lines = number + 2
        self._tag, self._length, self._last_id = self._find_column(), 0, 0
        blocks = sentence_blocks(self.source.lines(), self._row, lambda _: True)
        return self.documents(blocks, self._sentence)

    def _find_column(self) -> int:
        names = [name for name, kind in self._columns.items() if kind == "SP"]
        given = self.source.options.use("label_column")
        found = [name for name in names if name.lower() == (given or "NamedEntity.value").lower()]
        if not found and (given or len(names) != 1):
            raise InputError(f"name the entities' layer with --label-column, one of {names}")
        return _FIRST_FEATURE + list(self._columns).index((found or names)[0])

    def _row(self, text: str) -> list[str] | None:
        if not text.strip():
            return None
        cells, start = [cell.strip() for cell in text.split("\t")], _ROW_START.match(text)
        if not start or len(cells) <= self._tag:
            raise expected("a word's number, offsets, text and annotations, split by tabs", text)
        self._length = int(start["end"])
        return cells

    def _sentence(self, block: Block) -> Sentence:
        rows = [row for row in block.rows if "." not in row[0]]
        parts = [row[1:] for row in block.rows if "." in row[0] and row[self._tag] != "_"]
        self.source.set_aside("span{s} on part of a word", *parts)
        marks = [list(self._marks(row)) for row in rows]
        words = [checked_word(_unescaped(row[2])) for row in rows]
        spans, text = (
            numbered_regions(marks, self.source),
            _unescaped(block.settings.get("text", "")),
        )
        return annotated_words(words, spans, self.source, text=text, trusted_length=LONGEST_BLOCK)

    def _marks(self, row: list[str]) -> Iterator[tuple[object, str]]:
        """An entity of one word has no id, and one without a type is written `*`."""
        for mark in _MARK.finditer(row[self._tag].strip()):
            self._last_id = max(self._last_id, int(mark["id"] or 0))
            if (label := mark["label"]) != "_":
                yield mark["id"] or (row[0], label), "" if label == "*" else _unescaped(label)

    def lines_of(self, sentence: Sentence, number: int) -> Iterator[str]:
        yield f"#Text={_escaped(on_one_line(sentence.text))}"
        entities = list(enumerate(sentence.entities or (), self._last_id + 1))
        self._last_id, first = self._last_id + len(entities), self._length + 1
        for position, offsets in enumerate(sentence.offsets):
            # The offsets count UTF-16 units, from the start of the file's text.
            start, self._length = (
                first + len(sentence.text[:at].encode("utf-16-le")) // 2 for at in offsets
            )
            cells = [f"{number}-{position + 1}", f"{start}-{self._length}"]
            cells += [_escaped(sentence.words[position]), *"_" * len(self._columns)]
            marks = [
                f"{_escaped(str(label))}[{n}]" for n, (at, label) in entities if position in at
            ]
            cells[self._tag] = "|".join(marks) or "_"
            yield "\t".join(cells)


def _escaped(text: str) -> str:
    return re.sub(r"[\\\[\]|_;*]|->", r"\\\g<0>", text)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*-])", r"\1", text)
