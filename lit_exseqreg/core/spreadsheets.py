"""CSV that a spreadsheet opens as it was meant, and runs nothing from."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from lit_exseqreg.core.files import replacing

if TYPE_CHECKING:
    from pandas import DataFrame

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    # Without the byte order mark, Excel misreads every letter outside ASCII.
    stream.write("\ufeff")
    writer = csv.writer(stream)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def save_frame(frame: "DataFrame", path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        write_csv(stream, list(frame.columns), frame.itertuples(index=False))


def _cell(value: Any) -> Any:
    if isinstance(value, tuple):
        value = " ".join(map(str, value))
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return value if value == value else ""  # NaN is not equal to itself.
