"""Delimited rows and their header, for column corpora and for tables of texts."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora.lines import LINE_CHARACTERS, Line, LineError, composed, split_fields

# Spaces come last, or `Ali, B-PER` would give the word `Ali,`.
SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}

_HEAD_ROWS = 50
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_SPEECH = re.compile(r'"[^\W\d]+,"')
# Between tabs, one spreadsheet or another quotes a cell that has any of these.
QUOTING_CAUSES = ' ,;"'


class Table(NamedTuple):
    """The column names as written, and each row's first line number and cells by those names."""

    separator: str
    names: list[str]
    rows: Iterator[tuple[int, dict[str, str]]]
    header_line: int = 0


def column_key(name: str) -> str:
    """What column and field names are compared by."""
    return composed(name).strip().lower()


def quoting_causes(lines: Iterable[Line], separator: str) -> str:
    """The characters for which a file with tabs or bars may have put a cell in quotation marks.

    In most such files a quotation mark is just that. A program that quotes a cell for a character
    does so every time, so one unquoted cell with that character rules it out.
    """
    cells = [cell for _, text in lines if separator in text for cell in text.split(separator)]
    quoted = list(filter(_QUOTED.fullmatch, cells))
    unquoted = set().union(*(cell.strip() for cell in cells if not _QUOTED.fullmatch(cell)))
    if '"' in unquoted or (len(quoted) == 1 and _SPEECH.fullmatch(quoted[0])):
        return ""
    return "".join(cause for cause in QUOTING_CAUSES if cause not in unquoted)


def split_row(text: str, separator: str, causes: str = QUOTING_CAUSES) -> list[str]:
    """The cells of one line, with a spreadsheet's quoting undone. See `quoting_causes`."""
    if separator == " ":
        return split_fields(text)
    if '"' not in text:
        return text.split(separator)
    if separator in "\t|":
        cells = text.split(separator)
        quotes_all = all(_QUOTED.fullmatch(cell) for cell in (cells[0], cells[-1]))
        return [_unquoted(cell, quotes_all, causes) for cell in cells]
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"the line is not valid CSV: {error}") from None


def _unquoted(cell: str, quotes_all: bool, causes: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    is_quoted = quoted and (quotes_all or any(cause in quoted[1] for cause in causes))
    return quoted[1].replace('""', '"') if quoted and is_quoted else cell


def join_row(cells: Iterable[object], separator: str) -> str:
    """The reverse of `split_row`."""
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerow(cells)
    return stream.getvalue().removesuffix("\r\n")


def read_table(lines: Sequence[Line], usual: Collection[str]) -> Table:
    """A table whose cells may run over several lines.

    The header is the first row with one of the `usual` names, or else with any two. What comes
    before it is a title.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LINE_CHARACTERS))
    head = list(itertools.islice((line for line in lines if line[1].strip()), _HEAD_ROWS))
    if not head:
        return Table(",", [], iter(()))
    separator = max("\t,;|", key=lambda candidate: _count_regular_rows(head, candidate))
    rows = (row for row in _rows(lines, separator) if "".join(row[1]).strip())
    seen: list[tuple[int, list[str]]] = []
    for number, cells in itertools.islice(rows, _HEAD_ROWS):
        keys = [key for key in map(column_key, cells) if key]
        if len(keys) > 1 and any(key in usual for key in keys):
            seen = [(number, cells)]
            break
        if seen or len(keys) > 1:
            seen.append((number, cells))
    if not seen:
        raise LineError(head[0][0], "expected a header row with two or more column names")
    names = [cell.strip() for cell in seen[0][1]]
    if repeated := [key for key, n in Counter(map(column_key, names)).items() if key and n > 1]:
        raise LineError(seen[0][0], f"two columns are named {repeated[0]!r}")
    named = _named_cells(itertools.chain(seen[1:], rows), names, separator)
    return Table(separator, names, named, seen[0][0])


def _named_cells(
    rows: Iterable[tuple[int, list[str]]], names: list[str], separator: str
) -> Iterator[tuple[int, dict[str, str]]]:
    for number, cells in rows:
        if any(cell.strip() for cell in cells[len(names) :]):
            raise LineError(
                number,
                f"{len(cells)} fields where the header has {len(names)}; "
                f"put quotes around a text with {separator!r} in it",
            )
        yield number, dict(itertools.zip_longest(names, cells[: len(names)], fillvalue=""))


def _count_regular_rows(head: Sequence[Line], separator: str) -> int:
    """How many rows have the commonest number of fields, where that is two or more."""
    rows = csv.reader((text + "\n" for _, text in head), delimiter=separator)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _rows(lines: Sequence[Line], separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == "\t" and len({text.count("\t") for _, text in lines if text.strip()}) == 1:
        # Each line is a whole row, so a quotation mark opens no cell that runs on.
        causes = quoting_causes(lines, separator)
        yield from ((number, split_row(text, separator, causes)) for number, text in lines)
        return
    texts = (text + "\n" for _, text in lines)
    # After `a, ` a quotation mark opens a cell only if the space is skipped.
    is_padded = all(f"{separator} " in text for _, text in lines[:2])
    reader = csv.reader(texts, delimiter=separator, strict=True, skipinitialspace=is_padded)
    number = first = lines[0][0]
    try:
        for cells in reader:
            yield number, cells
            number = first + reader.line_num
    except csv.Error as error:
        raise LineError(number, f"the row's quotation marks do not pair up ({error})") from None
