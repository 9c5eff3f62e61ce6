"""CoNLL columns: a word and its entity tag on each line, and a blank line between sentences."""

import functools
import itertools
from collections.abc import Iterable, Iterator

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import entities_from_tags
from lit_exseqreg.corpora.annotations import checked_word, is_tag, parse_tag
from lit_exseqreg.corpora.layout import SEPARATORS, Layout, find_layout, is_marker, split_row
from lit_exseqreg.corpora.lines import (
    Line,
    LineError,
    at_line,
    peek,
    sentence_blocks,
    shown,
    split_fields,
)


def read_columns(lines: Iterable[Line]) -> Iterator[Sentence]:
    head, lines = peek(lines)
    layout = find_layout(head) or _word_list_layout(head)
    lines = itertools.dropwhile(lambda line: line[0] <= layout.header, lines)
    lines = (line for line in lines if not _is_comment(line[1], layout))
    if layout.sentence is not None:
        lines = _parted_by_column(lines, layout.sentence, layout.separator)
    for _, rows in sentence_blocks(lines, functools.partial(_row, layout)):
        words, tags = zip(*rows, strict=True)
        yield Sentence(words, entities=None if layout.tag is None else entities_from_tags(tags))


def _word_list_layout(head: list[Line]) -> Layout:
    """Without entity tags, only a lone column is surely the words."""
    for number, text in head:
        fields = split_fields(text)
        if len(fields) > 1 and not (text.startswith("#") or is_marker(fields)):
            raise LineError(
                number, f"no column holds entity tags such as O, B-PER or I-PER: {shown(text)}"
            )
    return Layout(" ", width=1, word=0, tag=None)


def _is_comment(text: str, layout: Layout) -> bool:
    """A line that starts with `#` is a word if it has the shape of the other rows."""
    if not text.startswith("#"):
        return False
    if layout.word:
        return True
    fields = split_row(text, layout.separator)
    if layout.separator != " " and len(fields) == layout.width:
        return False
    if layout.tag is not None and len(fields) == layout.width and is_tag(fields[layout.tag]):
        return False
    # `#hashtag` without its tag is a broken row, not a comment.
    return text.lstrip("#").startswith(" ") or (layout.tag is not None and not text.strip("#"))


def _parted_by_column(lines: Iterable[Line], column: int, separator: str) -> Iterator[Line]:
    """Adds a blank line wherever a table's sentence number changes."""
    current = ""
    for number, text in lines:
        with at_line(number):
            name = "".join(split_row(text, separator)[column : column + 1])
        if name and name != current:
            current = name
            yield number, ""
        yield number, text


def _row(layout: Layout, text: str) -> tuple[str, str] | None:
    fields = split_row(text, layout.separator)
    if not any(fields) or text.isspace() or is_marker(fields):
        return None
    if layout.separator == "\t" and "\t" not in text:
        fields = split_fields(text)
    if len(fields) != layout.width and (
        any(fields[layout.width :]) or len(fields) <= max(layout.word, layout.tag or 0)
    ):
        raise InputError(_width_mismatch(layout, len(fields), text))
    tag = "" if layout.tag is None else parse_tag(fields[layout.tag])
    return checked_word(fields[layout.word]), tag


def _width_mismatch(layout: Layout, found: int, text: str) -> str:
    message = (
        f"expected {layout.width} columns split by {SEPARATORS[layout.separator]}, "
        f"found {found} in {shown(text)}"
    )
    if found > layout.width and layout.separator == " ":
        message += "; if a word holds a space, split the columns by tabs"
    return message
