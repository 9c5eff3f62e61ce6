"""The files that this process has read as input, so that no output can replace one of them.

Readers record what they open. A list of sentences or a report does not know its file, so this is
what protects a corpus that was loaded by one call from a later call that saves.
"""

import os
import re
from pathlib import Path

MODEL = "model"

_roles: dict[Path, str] = {}
# A model's folder may also hold results that were saved beside it.
_RESULT_SUFFIXES = (".csv", ".html", ".jsonl")


def record_input(path: str | Path, role: str, *, subfolders: bool = True) -> None:
    """Notes a file, or the visible files in a folder.

    Args:
        path: What was read. One that does not exist is ignored.
        role: Names it in messages, as in `word vectors`.
        subfolders: Whether a folder's subfolders were read too.
    """
    path = Path(os.path.expanduser(path)).absolute()
    if os.path.isdir(path):
        for child in path.iterdir():
            is_result = role == MODEL and child.suffix in _RESULT_SUFFIXES
            if not child.name.startswith(".") and not is_result and (subfolders or child.is_file()):
                record_input(child, role)
    elif os.path.exists(path):
        _roles[path] = role


def recorded_inputs() -> dict[Path, str]:
    """Returns each recorded file that still exists, with its role."""
    return {path: role for path, role in list(_roles.items()) if os.path.exists(path)}


def forget_inputs(role: str | None = None) -> None:
    """Forgets the files of one role, or all of them, as at the start of a command."""
    for path, recorded in list(_roles.items()):
        if role in (None, recorded):
            del _roles[path]


def source_name(source: object) -> str:
    """What a page calls a model or a corpus. A path loses its folders, which may be private."""
    if isinstance(source, str | Path):
        path = Path(re.sub("^(hf|spacy):", "", str(source))).expanduser()
        return path.resolve().name if path.exists() else str(source)
    return "the given sentences" if isinstance(source, list | tuple) else type(source).__name__
