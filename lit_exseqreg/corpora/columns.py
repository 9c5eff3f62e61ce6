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
    lines = _without_comments(lines, layout)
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
                number,
                f"no column holds entity tags such as O or B-PER: {shown(text)}; "
                "if the file is plain text, pass --format text",
            )
    return Layout(" ", width=1, word=0, tag=None)


def _without_comments(lines: Iterable[Line], layout: Layout) -> Iterator[Line]:
    for number, text in lines:
        if text.startswith("#"):
            with at_line(number):
                if _is_comment(text, layout):
                    continue
        yield number, text


def _is_comment(text: str, layout: Layout) -> bool:
    """A line that starts with `#` is a word if it has the shape of the other rows."""
    if layout.word:
        return True
    fields = _fields(text, layout)
    if layout.separator != " " and layout.separator in text and len(fields) == layout.width:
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


def _fields(text: str, layout: Layout) -> list[str]:
    """A row edited by hand may have spaces where the others have tabs."""
    retyped = layout.separator == "\t" and "\t" not in text
    return split_row(text, " " if retyped else layout.separator)


def _row(layout: Layout, text: str) -> tuple[str, str] | None:
    fields = _fields(text, layout)
    if not any(fields) or text.isspace() or is_marker(fields):
        return None
    # Editors trim empty columns off the end, but only a visible separator shows which are left.
    needed = layout.width if layout.separator == " " else max(layout.word, layout.tag or 0) + 1
    if len(fields) < needed or any(fields[layout.width :]):
        raise InputError(_width_mismatch(layout, len(fields), text))
    if layout.tag is None:
        return checked_word(fields[layout.word]), ""
    if not fields[layout.tag]:
        raise InputError(f"{shown(text)} has no entity tag; tag it, or remove it if it is a title")
    return checked_word(fields[layout.word]), parse_tag(fields[layout.tag])


def _width_mismatch(layout: Layout, found: int, text: str) -> str:
    message = (
        f"expected {layout.width} columns split by {SEPARATORS[layout.separator]}, "
        f"found {found} in {shown(text)}"
    )
    if found > layout.width and layout.separator == " ":
        message += "; if a word holds a space, split the columns by tabs"
    return message
