"""CSV that a spreadsheet opens as it was meant, and runs nothing from."""

import csv
import io
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel misreads every letter outside ASCII."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    stream = io.StringIO()
    csv.writer(stream).writerows(map(_cell, row) for row in rows)
    return stream.getvalue()


def frame_csv(frame: "DataFrame") -> str:
    """Returns the text of a CSV file with the frame's columns, and without its index."""
    rows = chain([frame.columns], frame.itertuples(index=False, name=None))
    return BYTE_ORDER_MARK + csv_text(rows)


def _cell(value: Any) -> Any:
    if isinstance(value, tuple):
        value = " ".join(map(str, value))
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return value if value == value else ""  # NaN is not equal to itself.
