"""WebAnno TSV 3, which WebAnno and INCEpTION export."""

import re
from collections.abc import Iterator

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.format import LONGEST_BLOCK, Block, Format
from lit_exseqreg.corpora.lines import Line, checked_word, expected, on_one_line
from lit_exseqreg.corpora.offsets import Span, annotated_text, set_aside_parts

_LAYER = re.compile(r"#T_(SP|CH|RL)=(?:[\w.]*\.)?(\w+)(.*)")
_ROW_START = re.compile(r"\d+-\d+(\.\d+)?\t\d{1,12}-\d{1,12}\t")
_MARK = re.compile(r"(?P<label>(?:\\.|[^\\|\[])+)(?:\[(?P<id>\d+)\])?")
_FIRST_FEATURE = 3
_WIDEST_GAP = 100


class WebAnno(Format):
    """A word on each row. The header says which layer and feature each further column holds."""

    suffixes = (".tsv",)

    def read(self) -> Iterator[Document]:
        self._columns: dict[str, str] = {}  # The kind of layer of each `Layer.feature`.
        for number, text in self.source.head:
            if layer := _LAYER.match(text):
                features = layer[3].strip().split("|")[1:]
                self._columns |= {f"{layer[2]}.{name}": layer[1] for name in features or [""]}
            elif text.startswith(("#Text", "#Sentence")):
                self.header_lines = number - 1
                break
        self._tag, self._length, self._last_id = self._find_column(), 0, 0
        self._previous: set[object] = set()  # The entities of the sentence before.
        blocks = self.blocks(self._lines(), self._row, lambda _: True, lambda r: r[0][-2:] == "-1")
        return self.documents(blocks, self._sentence)

    def _lines(self) -> Iterator[Line]:
        """A sentence ends at the next one's comments or first word, and not at a blank row."""
        for number, text in self.source.lines():
            if text.startswith("#"):
                yield number, ""
            if text.strip():
                yield number, text

    def _find_column(self) -> int:
        names = [name for name, kind in self._columns.items() if kind == "SP"]
        given = self.source.options.use("label_column")
        found = [name for name in names if name.lower() == (given or "NamedEntity.value").lower()]
        if not names:
            raise InputError("the file has no layer of spans, and so no entities")
        if not found and (given or len(names) != 1):
            raise InputError(f"name the entities' layer with --label-column, one of {names}")
        return _FIRST_FEATURE + list(self._columns).index((found or names)[0])

    def _row(self, text: str) -> list[str] | None:
        if not text.strip():
            return None
        cells = [cell.strip() for cell in text.split("\t")]
        if not _ROW_START.match(text) or len(cells) <= self._tag:
            raise expected("a word's number, offsets, text and annotations, split by tabs", text)
        return cells

    def _sentence(self, block: Block) -> Sentence:
        """Builds the text from the rows' offsets. A row such as `1-2.1` is part of a word."""
        text, words, shift = "", [], 0
        spans: dict[object, Span] = {}
        for row in block.rows:
            (start, end), word = map(int, row[1].split("-")), _unescaped(row[2])
            if "." not in row[0]:
                text += " " * min(abs(start - self._length), _WIDEST_GAP if text else 0)
                shift, self._length = len(text) - start, end
                text += word
                words.append(checked_word(word))
            for name, label in self._marks(row):
                first = spans[name].start if name in spans else start + shift
                spans[name] = Span(first, start + shift + len(word), label or None)
        for span in (span for span in spans.values() if not span.label):
            set_aside_parts(self.source, text[span.start : span.end], None)
        for _ in self._previous & spans.keys():
            self.source.note("cut {n} span{s} in two at the end of a sentence")
        found, self._previous = list(spans.values()), set(spans)
        return annotated_text(text, found, self.source, words=words, trusted_length=LONGEST_BLOCK)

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
