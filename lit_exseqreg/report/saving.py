"""Putting a report's files in a folder, in the place of an earlier report's."""

import base64
from collections.abc import Iterator, Mapping
from pathlib import Path

from lit_exseqreg.storage import Output
from lit_exseqreg.storage.spreadsheets import BYTE_ORDER_MARK

PAGE = "index.html"

# Release 0.2.0 kept no list of its files. Its tables are known by how they begin.
_UNLISTED_TABLES = {
    "statistics": "label,regions,per_sentence,",
    "ranks": "label,feature,rank,kind,importance,low,high,",
    "features": "feature,kind,median,spread,",
    "histograms": "label,feature,kind,from,to,",
    "agreement": "label,agreement,by_absolute_importance,",
    "expected": "label,true_positives,true_negatives,",
    "shortcuts": "label,feature,kind,place,decided,",
    "examples": "label,feature,kind,side,effect,",
}


def write_report(output: Output, files: Mapping[str, str]) -> None:
    """Replaces a whole report at once. `files` has each file's text, and the page last."""
    is_listed = output.wrote(output.path / PAGE)
    output.replace_all(files, () if is_listed else list(_unlisted_files(output.path)))


def _unlisted_files(folder: Path) -> Iterator[Path]:
    if not (folder / PAGE).is_file():
        return
    for name, header in _UNLISTED_TABLES.items():
        path = folder / f"{name}.csv"
        if path.is_file() and path.read_bytes().startswith((BYTE_ORDER_MARK + header).encode()):
            yield path
    page = (folder / PAGE).read_bytes()
    for path in folder.glob("figures/[0-9]*-*.svg"):
        if b"svg+xml;base64," + base64.b64encode(path.read_bytes()) + b'"' in page:
            yield path
