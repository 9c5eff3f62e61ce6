"""Tables with a header row, separated by tabs, commas or semicolons."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from lit_exseqreg.corpora.lines import LINE_CHARACTERS, Line, LineError

_HEAD_ROWS = 50

Record = tuple[int, dict[str, str]]
"""A row's first line number, and its values by lower-cased column name."""


def read_table(lines: Sequence[Line], usual: Collection[str]) -> list[Record]:
    """The header is the first row with one of the `usual` names, or else with any two.

    What comes before it is a title.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LINE_CHARACTERS))
    head = [line for line in lines if line[1].strip()][:_HEAD_ROWS]
    if not head:
        return []
    delimiter = max("\t,;", key=lambda candidate: _regularity(head, candidate))
    rows = [(at, cells) for at, cells in _rows(lines, delimiter) if "".join(cells).strip()]
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    starts = [index for index, count in enumerate(filled[:_HEAD_ROWS]) if count > 1]
    if not starts:
        raise LineError(head[0][0], "expected a header row with two or more column names")
    named = (i for i in starts if any(cell.strip().lower() in usual for cell in rows[i][1]))
    start = next(named, starts[0])
    names = [cell.strip().lower() for cell in rows[start][1]]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise LineError(rows[start][0], f"two columns are named {repeated[0]!r}")
    records = []
    for number, cells in rows[start + 1 :]:
        if any(cells[len(names) :]):
            raise LineError(
                number,
                f"{len(cells)} fields where the header has {len(names)}; "
                f"put quotes around a text with {delimiter!r} in it",
            )
        records.append((number, dict(zip(names, cells, strict=False))))
    return records


def _regularity(head: Sequence[Line], delimiter: str) -> int:
    """How many rows have the commonest number of fields, where that is two or more."""
    rows = csv.reader((text + "\n" for _, text in head), delimiter=delimiter)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _rows(lines: Sequence[Line], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    if delimiter == "\t" and len({text.count("\t") for _, text in lines if text.strip()}) == 1:
        # Each line is a whole row, and a quotation mark in it may be just that.
        yield from ((at, [*map(_unquoted, text.split("\t"))]) for at, text in lines)
        return
    reader = csv.reader((text + "\n" for _, text in lines), delimiter=delimiter, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise LineError(number, f"the row's quotation marks do not pair up ({error})") from None


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell
