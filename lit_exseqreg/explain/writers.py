"""Explanations as JSON Lines, CSV or an HTML page, written as they come."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from lit_exseqreg.core.display import html_page
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.explanation import COLUMNS, FORMAT_VERSION, Explanation
from lit_exseqreg.core.files import replacing
from lit_exseqreg.core.spreadsheets import write_csv


def write_json_lines(explanations: Iterable[Explanation], stream: TextIO) -> None:
    for explanation in explanations:
        stream.write(json.dumps(explanation.to_dict(), ensure_ascii=False) + "\n")


def _write_csv(explanations: Iterable[Explanation], stream: TextIO) -> None:
    rows = ((*row, FORMAT_VERSION) for one in explanations for row in one.records())
    write_csv(stream, [*COLUMNS, "version"], rows)


def _write_html(explanations: Iterable[Explanation], stream: TextIO) -> None:
    stream.writelines(html_page(explanations))


_WRITERS: dict[str, Callable[[Iterable[Explanation], TextIO], None]] = {
    ".jsonl": write_json_lines,
    ".csv": _write_csv,
    ".html": _write_html,
}


def check_writable(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS or path.is_dir():
        raise InputError(f"{path} must name a file that ends in {', '.join(_WRITERS)}")


def save(explanations: Iterable[Explanation], path: str | Path) -> None:
    """Writes a `.jsonl`, `.csv` or `.html` file. An earlier one stays until this is complete."""
    path = Path(path)
    check_writable(path)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        _WRITERS[path.suffix.lower()](explanations, stream)
