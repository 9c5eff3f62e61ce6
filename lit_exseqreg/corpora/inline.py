"""Entities that are marked within running text: `word|TAG`, `word/TAG`, or ENAMEX elements."""

import html
import re
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.format import LONGEST_BLOCK, Block, Format, without_inner_spaces
from lit_exseqreg.corpora.lines import (
    Line,
    checked_word,
    composed,
    expected,
    on_one_line,
    split_fields,
)
from lit_exseqreg.corpora.offsets import Span, annotated_text, annotated_words, spans_of
from lit_exseqreg.corpora.tags import holds_tags, is_number
from lit_exseqreg.text.sentences import LONG_SENTENCE

ENAMEX_START = re.compile(r"""(?i)<(?:b_)?(?:ENAM|TIM|NUM)EX\b[^<>]*?\bTYPE=["']?([^"'<>]+)""")
_ENAMEX_END = re.compile(r"(?i)<(/|e_)(ENAM|TIM|NUM)EX>")
_ELEMENT = re.compile(r"(<[/?]?[A-Za-z][^<>@]*>)")
_ESCAPE = re.compile(r"&(amp|lt|gt|quot|apos|#\w+);", re.IGNORECASE)


class Notation(NamedTuple):
    """The separator, how often it stands in each item, and the tags of the first lines."""

    separator: str = "|"
    repeats: int = 1
    tags: Sequence[str] = ()


def find_notation(head: Sequence[Line]) -> Notation | None:
    """The notation under which nearly every item ends in an entity tag, if there is one."""
    items = [item for _, text in head if not text.startswith("# ") for item in split_fields(text)]
    for separator in "|/":
        counts = [item.count(separator) for item in items]
        tags = [item.rpartition(separator)[2] for item in items if separator in item]
        is_usual = tags and 10 * counts.count(0) <= len(items) and statistics.mode(counts)
        if is_usual and holds_tags(tags) and not all(map(is_number, tags)):
            return Notation(separator, statistics.mode(counts), tags)
    return None


def _spaced(lines: Iterator[Line]) -> Iterator[Line]:
    """Puts a blank line after each line, so that each is a block."""
    return (line for number, text in lines for line in ((number, text), (number, "")))


class Inline(Format):
    """WikiNER, spaCy's IOB and the output of Stanford NER."""

    suffixes = (".txt", ".iob", ".iob2", ".bio")

    def read(self) -> Iterator[Document]:
        self._notation = find_notation(self.source.head) or Notation()
        self.tags.expect(self._notation.tags)
        # Either each word has a line and blank lines end the sentences, or each sentence has one.
        self.has_gaps = all(len(split_fields(text)) < 2 for _, text in self.source.head)
        lines = self.source.lines() if self.has_gaps else _spaced(self.source.lines())
        blocks = self.blocks(lines, self._items, lambda text: text.startswith("# "))
        return self.documents(blocks, self._sentence)

    def _items(self, text: str) -> list[tuple[str, str]] | None:
        separator, items = self._notation.separator, []
        for item in split_fields(text):
            parts = item.rsplit(separator, self._notation.repeats)
            if item.startswith("-DOCSTART-"):
                continue
            if len(parts) < 2 or not parts[-1]:
                raise expected(f"word{separator}TAG", item)
            items.append((checked_word(parts[0]), parts[-1]))
        return items or None

    def _sentence(self, block: Block) -> Sentence:
        words, tags = zip(*(item for row in block.rows for item in row), strict=True)
        spans = self.tags.read(tags, block.lines if self.has_gaps else ())
        return annotated_words(words, spans, self.source, trusted_length=LONGEST_BLOCK)

    def lines_of(self, sentence: Sentence, number: int) -> list[str]:
        between = "_".join(self._notation.separator * self._notation.repeats)
        sentence = without_inner_spaces(sentence)
        items = list(map(between.join, zip(sentence.words, self.tags.write(sentence), strict=True)))
        return items if self.has_gaps else [" ".join(items)]


class Enamex(Format):
    """MUC's markup, with a text on each line. Other elements, such as `<p>`, are left out."""

    has_gaps = False

    def read(self) -> Iterator[Document]:
        return self.documents(self.blocks(self._paragraphs(), self._row), self._text)

    def _paragraphs(self) -> Iterator[Line]:
        """Ends a block after each line, unless an entity goes on in the next."""
        depth = 0
        for number, line in self.source.lines():
            depth += len(ENAMEX_START.findall(line)) - len(_ENAMEX_END.findall(line))
            yield from [(number, line), (number, "")][: 1 if depth > 0 else 2]

    def _row(self, line: str) -> str | None:
        return line if _ELEMENT.sub("", line).strip() or ENAMEX_START.search(line) else None

    def _text(self, block: Block) -> Sentence:
        text, spans = "", []
        opened: list[tuple[int, str]] = []
        for at, piece in enumerate(_ELEMENT.split("\n".join(block.rows))):
            if at % 2 == 0:
                text += _ESCAPE.sub(lambda escape: html.unescape(escape[0]), piece)
            elif start := ENAMEX_START.match(piece):
                opened.append((len(text), composed(start[1].strip())))
            elif _ENAMEX_END.match(piece):
                if not opened:
                    raise InputError(f"{piece} closes no entity")
                first, label = opened.pop()
                spans.append(Span(first, len(text), label))
        if opened:
            raise InputError(f"the {opened[0][1]} entity is never closed")
        return annotated_text(text, spans, self.source, trusted_length=LONG_SENTENCE)

    def lines_of(self, sentence: Sentence, number: int) -> list[str]:
        pieces = [html.escape(character, quote=False) for character in on_one_line(sentence.text)]
        for start, end, label, _ in sorted(spans_of(sentence), key=lambda s: s.end - s.start):
            pieces[start] = f'<ENAMEX TYPE="{label}">{pieces[start]}'
            pieces[end - 1] += "</ENAMEX>"
        return ["".join(pieces)]
