"""Explanations as JSON Lines, CSV or an HTML page, written as they come."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import overlapping
from lit_exseqreg.display import html
from lit_exseqreg.explaining.explanation import COLUMNS, FORMAT_VERSION, Explanation
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.storage import Output, write_file
from lit_exseqreg.storage.spreadsheets import BYTE_ORDER_MARK, csv_text

Batches = Iterable[tuple[int, Iterable[Explanation]]]
"""Explanations in batches, each after the number of sentences that are done with it."""


class _Format(NamedTuple):
    opening: str
    entry: Callable[[Explanation], str]
    closing: Callable[[bool], str] = lambda is_empty: ""


def json_line(explanation: Explanation) -> str:
    return json.dumps(explanation.to_dict(), ensure_ascii=False) + "\n"


def _csv_rows(explanation: Explanation) -> str:
    return csv_text((*row, FORMAT_VERSION) for row in explanation.records())


def _html_entry(model: Model | None, one: Explanation) -> str:
    """A label that was asked about, or is unlikely, need not be the one that the model gives."""
    if model is None or (one.probability > _SURE and not one.question) or not one.region_is_input:
        return html.to_html(one.view())
    found = overlapping(model.predict([one.sentence])[0], one.region)
    named = " and ".join(f"“{one.sentence.text_at(at)}” as {label}" for at, label in found)
    return html.to_html(one.view(), f"The model finds {named or 'no entity there'}.")


# How each kind of file begins, in any release.
_SIGNATURES = {
    ".jsonl": r'\{"sentence": \d+, .*"positions": \[.*"method": "',
    ".csv": BYTE_ORDER_MARK + r"sentence,.*,method,.*,weight,effect,(.*,)?version\r\n",
    ".html": r'<!DOCTYPE html>\n<html lang="en">\n(<meta .*\n)+<title>Explanations</title>\n',
}
_SURE = 0.99
_SIGNATURE_BYTES = 2**20


def check_writable(path: str | Path) -> None:
    if Path(path).suffix.lower() not in _SIGNATURES:
        raise InputError(f"{path} must name a file that ends in {', '.join(_SIGNATURES)}")


def save(
    explanations: Explanation | Iterable[Explanation],
    path: str | Path,
    *,
    overwrite: bool = False,
    source: str = "",
) -> None:
    """Writes a `.jsonl`, `.csv` or `.html` file. An earlier one stays until this is complete.

    Args:
        explanations: What `explain` or `iter_explanations` returns, or one of them.
        path: The file. Its ending chooses the format.
        overwrite: Whether a file that does not hold explanations may be replaced. One that was
            read as a corpus never is.
        source: Names the model and the data in the heading of an `.html` page.
    """
    format = _format_of(path, source)
    items = explanations if isinstance(explanations, Iterable) else [explanations]

    def parts() -> Iterator[str]:
        yield format.opening
        is_empty = True
        for item in items:
            if not isinstance(item, Explanation):
                raise InputError(f"save writes explanations, and was given {item!r:.60}")
            yield format.entry(item)
            is_empty = False
        yield format.closing(is_empty)

    write_file(path, parts(), overwrite=overwrite, may_replace=_holds_explanations)


def open_output(path: str | Path, *, overwrite: bool) -> AbstractContextManager[Output]:
    """Locks the file for `save_resumably`, or refuses to replace it."""
    check_writable(path)
    return Output.file(path, overwrite=overwrite, may_replace=_holds_explanations)


def save_resumably(
    batches_after: Callable[[int], Batches],
    output: Output,
    key: object,
    *,
    source: str = "",
    model: Model | None = None,
) -> None:
    """As `save`, but a call with the same `key` goes on from where a stopped one was.

    Args:
        batches_after: Given the number of sentences to skip, returns the rest.
        key: Everything that the explanations depend on.
        model: Lets a page say which entities the model finds where it explains a label.
    """
    format, checkpoint = _format_of(output.path, source, model), output.checkpoint(key)
    body, opening = checkpoint.path("body"), format.opening.encode()
    done, size = checkpoint.load_json("mark.json", (0, 0))
    if not body.exists() or body.stat().st_size < size:
        done = size = 0
        checkpoint.save_json("mark.json", (0, 0))
    with body.open("ab") as stream:
        stream.truncate(size)
        stream.write(b"" if size else opening)
        for sentences, explanations in batches_after(done):
            stream.writelines(format.entry(one).encode() for one in explanations)
            stream.flush()
            os.fsync(stream.fileno())
            checkpoint.save_json("mark.json", (sentences, body.stat().st_size))
        stream.flush()
        stream.write(format.closing(body.stat().st_size == len(opening)).encode())
    output.write({output.path.name: body})


def _format_of(path: str | Path, source: str, model: Model | None = None) -> _Format:
    check_writable(path)
    suffix = Path(path).suffix.lower()
    if suffix == ".html":
        opening, closing = html.page_part("opening", source), partial(html.page_part, "closing")
        return _Format(opening, partial(_html_entry, model), closing)
    if suffix == ".csv":
        return _Format(BYTE_ORDER_MARK + csv_text([[*COLUMNS, "version"]]), _csv_rows)
    return _Format("", json_line)


def _holds_explanations(path: Path) -> bool:
    """An empty file counts, since that is what a text without regions gives."""
    with path.open("rb") as stream:
        head = stream.read(_SIGNATURE_BYTES).decode(errors="replace")
    return not head or bool(re.match(_SIGNATURES[path.suffix.lower()], head))
