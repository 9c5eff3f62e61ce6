"""Telling a file's format from its first lines."""

import re
from collections.abc import Callable, Sequence

from lit_exseqreg.corpora.annotations import is_analysis, is_tag
from lit_exseqreg.corpora.layout import find_layout
from lit_exseqreg.corpora.lines import Line, LineError, shown, split_fields
from lit_exseqreg.corpora.treebank import COLUMNS

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*("|$)|\s*\[\s*(["\[]|$)')
_WORD_NUMBER = re.compile(r"\d+([-.]\d+)?")
_TYPED_TAG = re.compile(r"[\s,;|/][BIESLU]-[A-Z]{3,}(?![^\s,;])")
_TABLE_SUFFIXES = (".conll", ".conllu", ".iob", ".iob2", ".bio", ".tsv", ".csv")


def detect_format(head: Sequence[Line], suffix: str) -> str:
    """Goes by content. The file's suffix only keeps a broken table from passing for prose."""
    lines = [line for line in head if line[1].strip()]
    if not lines:
        return "text"
    if _JSON_START.match(lines[0][1]) or suffix in (".jsonl", ".json"):
        return "jsonl"
    rows = [split_fields(text) for _, text in lines if not text.startswith("#")]
    layout = find_layout(head)
    if _most(rows, _is_treebank_row) and not (layout and layout.separator == "\t"):
        return "conllu"
    if _most(rows, lambda row: len(row) > 1 and is_analysis(row[1])):
        return "gungor" if _most(rows, lambda row: is_tag(row[-1])) else "trmor"
    if layout or _is_word_list(head, rows):
        return "conll"
    _refuse_tables(lines, suffix)
    return "text"


def _most(rows: Sequence[list[str]], test: Callable[[list[str]], bool]) -> bool:
    return 2 * sum(map(test, rows)) > len(rows)


def _is_treebank_row(row: list[str]) -> bool:
    """Loose enough to catch damaged rows, which the reader then refuses by name."""
    return (
        len(row) >= COLUMNS - 2
        and bool(_WORD_NUMBER.fullmatch(row[0]))
        and ("_" in row or row[6].isdecimal())
    )


def _is_word_list(head: Sequence[Line], rows: Sequence[list[str]]) -> bool:
    """One word on each line, with blank lines between sentences."""
    breaks = any(not text.strip() for _, text in head[:-1])
    return breaks and bool(rows) and all(len(row) == 1 for row in rows)


def _refuse_tables(lines: Sequence[Line], suffix: str) -> None:
    """Plain text accepts anything, so whatever looks like columns must not reach it."""
    suspects = [line for line in lines if _looks_tabular(line[1])]
    pairs = sum(len(re.split("[ ,;]+", text.strip())) == 2 for _, text in lines)
    if 5 * len(suspects) >= len(lines) or suffix in _TABLE_SUFFIXES or pairs > 0.8 * len(lines) > 3:
        number, text = next((line for line in suspects if line), lines[0])
        raise LineError(
            number,
            f"{shown(text)} looks like columns, but no column has an entity tag such as O or "
            "B-PER on most lines; if the file is plain text, pass --format text",
        )


def _looks_tabular(text: str) -> bool:
    fields = re.split("[ ,;]+", text.strip())
    return (
        "\t" in text.strip()
        or bool(_TYPED_TAG.search(text))
        or (1 < len(fields) <= 4 and (fields[-1] == "O" or is_analysis(fields[1])))
    )
