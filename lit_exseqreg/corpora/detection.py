"""Telling a file's format from its first lines."""

import re
from collections.abc import Callable, Sequence

from lit_exseqreg.corpora.annotations import is_analysis, is_tag
from lit_exseqreg.corpora.layout import WORD_NUMBER, Layout, find_layout
from lit_exseqreg.corpora.lines import Line, LineError, shown, split_fields
from lit_exseqreg.corpora.treebank import COLUMNS

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*("|$)|\s*\[\s*(["\[]|$)')
_TYPED_TAG = re.compile(r"(^|[\s,;|/])[BIESLU]-[A-Z]{3,}(?![^\s,;])")
_CELL_BREAK = re.compile("[ ,;]+")
_TABLE_SUFFIXES = (".conll", ".conllu", ".iob", ".iob2", ".bio", ".tsv", ".csv")


def detect_format(head: Sequence[Line], suffix: str) -> str:
    """Goes by content. The file's suffix only keeps a broken file from passing for prose."""
    lines = [line for line in head if line[1].strip()]
    if not lines:
        return "text"
    if any(_JSON_START.match(text) and not is_tag(text.split()[-1]) for _, text in lines[:2]):
        return "jsonl"
    rows = [split_fields(text) for _, text in lines if not text.startswith("#")]
    layout = find_layout(head)
    if _most(rows, _is_treebank_row) and (not layout or layout.width == COLUMNS):
        return "conllu"
    if _most(rows, lambda row: len(row) > 1 and is_analysis(row[1])):
        return "gungor" if _most(rows, lambda row: is_tag(row[-1])) else "trmor"
    if (layout and not _is_coincidence(layout, rows)) or lines[0][1].startswith("-DOCSTART-"):
        return "conll"
    if suffix in (".jsonl", ".json"):
        return "jsonl"
    _refuse_tables(lines)
    # A list of words, one on each line, has blank lines between its sentences.
    parted = any(not text.strip() for _, text in head[:-1])
    if suffix in _TABLE_SUFFIXES or (parted and _most(rows, lambda row: len(row) == 1)):
        return "conll"
    return "text"


def _most(rows: Sequence[list[str]], test: Callable[[list[str]], bool]) -> bool:
    return 2 * sum(map(test, rows)) > len(rows)


def _is_treebank_row(row: list[str]) -> bool:
    """Loose enough to catch damaged rows, which the reader then refuses by name."""
    return len(row) >= COLUMNS - 2 and bool(WORD_NUMBER.fullmatch(row[0])) and "_" in row


def _is_coincidence(layout: Layout, rows: Sequence[list[str]]) -> bool:
    """A few lines of prose can line up words that look like tags: `I`, `o`, `e-mail`."""
    if layout.separator == "\t" or layout.header or len(rows) > 4:
        return False
    if layout.width == 2 and len(rows) > 1:
        return False
    texts = [" ".join(row) for row in rows]
    return not all(_TYPED_TAG.search(text) or _CELL_BREAK.split(text)[-1] == "O" for text in texts)


def _refuse_tables(lines: Sequence[Line]) -> None:
    """Plain text accepts anything, so whatever looks like columns must not reach it."""
    suspects = [line for line in lines if _looks_tabular(line[1])]
    pairs = [line for line in lines if len(_CELL_BREAK.split(line[1].strip(" ,;"))) == 2]
    if len(lines) > 3 and len(pairs) > 0.8 * len(lines):
        suspects = pairs
    if 10 * len(suspects) >= len(lines):
        number, text = suspects[0]
        raise LineError(
            number,
            f"{shown(text)} looks like columns, but most lines lack a word with an entity tag "
            "such as O or B-PER; if the file is plain text, pass --format text",
        )


def _looks_tabular(text: str) -> bool:
    cells = _CELL_BREAK.split(text.strip())
    return (
        "\t" in text.strip()
        or bool(_TYPED_TAG.search(text))
        or (1 < len(cells) <= 4 and (cells[-1] == "O" or is_analysis(cells[1])))
    )
