"""Explanations as JSON Lines, CSV or an HTML page, written as they come."""

import json
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.display import html as display
from lit_exseqreg.explaining.explanation import COLUMNS, FORMAT_VERSION, Explanation
from lit_exseqreg.storage.files import replacing, write_text
from lit_exseqreg.storage.spreadsheets import BYTE_ORDER_MARK, csv_text

Batches = Iterable[tuple[int, Iterable[Explanation]]]
"""Explanations in batches, each after the number of sentences that are done with it."""


class _Format(NamedTuple):
    opening: str
    entry: Callable[[Explanation], str]
    closing: str = ""


def json_line(explanation: Explanation) -> str:
    return json.dumps(explanation.to_dict(), ensure_ascii=False) + "\n"


def _csv_rows(explanation: Explanation) -> str:
    return csv_text((*row, FORMAT_VERSION) for row in explanation.records())


_FORMATS = {
    ".jsonl": _Format("", json_line),
    ".csv": _Format(BYTE_ORDER_MARK + csv_text([[*COLUMNS, "version"]]), _csv_rows),
    ".html": _Format(display.PAGE_OPENING, display.to_html, display.PAGE_CLOSING),
}


def check_writable(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS or path.is_dir():
        raise InputError(f"{path} must name a file that ends in {', '.join(_FORMATS)}")


def save(explanations: Iterable[Explanation], path: str | Path) -> None:
    """Writes a `.jsonl`, `.csv` or `.html` file. An earlier one stays until this is complete."""
    path = Path(path)
    check_writable(path)
    opening, entry, closing = _FORMATS[path.suffix.lower()]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        stream.write(opening)
        stream.writelines(map(entry, explanations))
        stream.write(closing)


def save_resumably(batches_after: Callable[[int], Batches], path: Path, key: str) -> None:
    """As `save`, but a call with the same `key` goes on from where a stopped one was.

    `batches_after` is given the number of sentences to skip.
    """
    from filelock import FileLock, Timeout

    folder = path.with_name(f".{path.name}.partial")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            _write_rest(batches_after, _FORMATS[path.suffix.lower()], folder, key).replace(path)
    except Timeout:
        raise InputError(f"another run is writing {path}") from None
    except InputError:
        # The input has to change, and then none of this is of use.
        shutil.rmtree(folder)
        raise
    shutil.rmtree(folder)


def _write_rest(
    batches_after: Callable[[int], Batches], format: _Format, folder: Path, key: str
) -> Path:
    body, mark = folder / "body", folder / "mark.json"
    marked, done, size = json.loads(mark.read_bytes()) if mark.exists() else (None, 0, 0)
    if marked != key or not body.exists() or body.stat().st_size < size:
        mark.unlink(missing_ok=True)
        done = size = 0
    with body.open("ab") as stream:
        stream.truncate(size)
        stream.write(b"" if size else format.opening.encode())
        for sentences, explanations in batches_after(done):
            stream.writelines(format.entry(one).encode() for one in explanations)
            stream.flush()
            os.fsync(stream.fileno())
            write_text(mark, json.dumps([key, sentences, body.stat().st_size]))
        stream.write(format.closing.encode())
    return body
