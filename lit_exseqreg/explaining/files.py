"""Explanations as JSON Lines, CSV or an HTML page, written as they come."""

import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.display import html as display
from lit_exseqreg.explaining.explanation import COLUMNS, FORMAT_VERSION, Explanation
from lit_exseqreg.storage import Checkpoint, Output, write_file
from lit_exseqreg.storage.spreadsheets import BYTE_ORDER_MARK, csv_text

Batches = Iterable[tuple[int, Iterable[Explanation]]]
"""Explanations in batches, each after the number of sentences that are done with it."""


class _Format(NamedTuple):
    opening: str
    entry: Callable[[Explanation], str]
    signature: str
    """A pattern for how such a file begins, in any release."""
    closing: str = ""


def json_line(explanation: Explanation) -> str:
    return json.dumps(explanation.to_dict(), ensure_ascii=False) + "\n"


def _csv_rows(explanation: Explanation) -> str:
    return csv_text((*row, FORMAT_VERSION) for row in explanation.records())


_FORMATS = {
    ".jsonl": _Format("", json_line, r'\{"sentence": \d+, .*"positions": \[.*"method": "'),
    ".csv": _Format(
        BYTE_ORDER_MARK + csv_text([[*COLUMNS, "version"]]),
        _csv_rows,
        BYTE_ORDER_MARK + r"sentence,.*,method,.*,weight,effect,(.*,)?version\r\n",
    ),
    ".html": _Format(
        display.PAGE_OPENING,
        Explanation._repr_html_,
        r'<!DOCTYPE html>\n<html lang="en">\n(<meta .*\n)+<title>Explanations</title>\n',
        display.PAGE_CLOSING,
    ),
}
_SIGNATURE_BYTES = 2**20


def check_writable(path: str | Path) -> None:
    if Path(path).suffix.lower() not in _FORMATS:
        raise InputError(f"{path} must name a file that ends in {', '.join(_FORMATS)}")


def save(
    explanations: Explanation | Iterable[Explanation], path: str | Path, *, overwrite: bool = False
) -> None:
    """Writes a `.jsonl`, `.csv` or `.html` file. An earlier one stays until this is complete.

    Args:
        explanations: What `explain` or `iter_explanations` returns, or one of them.
        path: The file. Its ending chooses the format.
        overwrite: Whether a file that does not hold explanations may be replaced. One that was
            read as a corpus never is.
    """
    format = _format_of(path)
    items = explanations if isinstance(explanations, Iterable) else [explanations]
    entries = map(format.entry, map(_checked, items))
    parts = chain([format.opening], entries, [format.closing])
    write_file(path, parts, overwrite=overwrite, may_replace=_holds_explanations)


def open_output(path: str | Path, *, overwrite: bool) -> AbstractContextManager[Output]:
    """Locks the file for `save_resumably`, or refuses to replace it."""
    check_writable(path)
    return Output.file(path, overwrite=overwrite, may_replace=_holds_explanations)


def save_resumably(batches_after: Callable[[int], Batches], output: Output, key: object) -> None:
    """As `save`, but a call with the same `key` goes on from where a stopped one was.

    Args:
        batches_after: Given the number of sentences to skip, returns the rest.
        key: Everything that the explanations depend on.
    """
    body = _write_rest(batches_after, _format_of(output.path), output.checkpoint(key))
    output.write({output.path.name: body})


def _checked(item: object) -> Explanation:
    if not isinstance(item, Explanation):
        raise InputError(f"save writes explanations, and was given {item!r:.60}")
    return item


def _format_of(path: str | Path) -> _Format:
    check_writable(path)
    return _FORMATS[Path(path).suffix.lower()]


def _holds_explanations(path: Path) -> bool:
    """An empty file counts, since that is what a text without regions gives."""
    with path.open("rb") as stream:
        head = stream.read(_SIGNATURE_BYTES).decode(errors="replace")
    return not head or bool(re.match(_format_of(path).signature, head))


def _write_rest(
    batches_after: Callable[[int], Batches], format: _Format, checkpoint: Checkpoint
) -> Path:
    body = checkpoint.path("body")
    done, size = checkpoint.load_json("mark.json", (0, 0))
    if not body.exists() or body.stat().st_size < size:
        done = size = 0
        checkpoint.save_json("mark.json", (0, 0))
    with body.open("ab") as stream:
        stream.truncate(size)
        stream.write(b"" if size else format.opening.encode())
        for sentences, explanations in batches_after(done):
            stream.writelines(format.entry(one).encode() for one in explanations)
            stream.flush()
            os.fsync(stream.fileno())
            checkpoint.save_json("mark.json", (sentences, body.stat().st_size))
        stream.write(format.closing.encode())
    return body
