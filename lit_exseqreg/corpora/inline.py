"""A sentence on each line, whose words are written `word|TAG`, `word|POS|TAG` or `word/TAG`."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import Tag
from lit_exseqreg.corpora.documents import word_sentences
from lit_exseqreg.corpora.format import Format, without_inner_spaces
from lit_exseqreg.corpora.lines import Line, checked_word, sentence_blocks, shown, split_fields
from lit_exseqreg.corpora.tags import holds_tags, is_number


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


class Inline(Format):
    """WikiNER, spaCy's IOB and the output of Stanford NER."""

    def read(self) -> Iterator[Sentence]:
        self._notation = find_notation(self.source.head) or Notation()
        self.tags.expect(self._notation.tags)
        lines = self.source.lines()
        if all(len(split_fields(text)) < 2 for _, text in self.source.head):
            # Each word has a line, and blank lines stand between the sentences.
            blocks = sentence_blocks(lines, self._items)
        else:
            spaced = (line for number, text in lines for line in ((number, text), (number, "")))
            blocks = sentence_blocks(spaced, self._items, lambda text: text.startswith("# "))
        for start, rows, _ in blocks:
            with self.source.at(start):
                words, tags = zip(*itertools.chain(*rows), strict=True)
                sentences = word_sentences(words, self.tags.entities(tags), self.source)
            yield from sentences

    def _items(self, text: str) -> list[tuple[str, Tag]] | None:
        separator, items = self._notation.separator, []
        for item in split_fields(text):
            parts = item.rsplit(separator, self._notation.repeats)
            if len(parts) < 2 or not parts[-1]:
                raise InputError(f"expected word{separator}TAG, not {shown(item)}")
            if not item.startswith("-DOCSTART-"):
                items.append((checked_word(parts[0]), self.tags.read(parts[-1])))
        return items or None

    def render(self, sentences: Sequence[Sentence], out: Path) -> dict[Path, bytes]:
        between, lines = "_".join(self._notation.separator * self._notation.repeats), []
        for sentence in map(without_inner_spaces, sentences):
            pairs = zip(sentence.words, self.tags.write(sentence), strict=True)
            lines.append(" ".join(f"{word}{between}{tag}" for word, tag in pairs))
        return {out: self.source.encode_lines(lines)}
