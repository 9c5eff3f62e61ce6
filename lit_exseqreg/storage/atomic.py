"""Replacing files so that an interruption leaves either the old ones or the new ones."""

import contextlib
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

Content = str | bytes | Iterable[str] | Path
"""A file's text, its bytes, its text in parts, or a finished file that is to be moved."""


def replace_files(
    files: Mapping[Path, Content],
    delete: Iterable[Path] = (),
    last_check: Callable[[], None] = lambda: None,
) -> None:
    """Writes all the files or, after any error, none. Modes and symbolic links are kept.

    Every old file leaves before a new one arrives, so that not even a kill can mix the two sets.
    The last of `files` leaves first and arrives last: it is there only when all the others are.
    The caller must hold a lock, as the temporary names are fixed.

    Args:
        files: The content for each path.
        delete: Files that go at the same time.
        last_check: Called when all is written and nothing is yet replaced. It may raise.
    """
    contents = {Path(os.path.realpath(path)): content for path, content in files.items()}
    leaving = [path for path in [*list(contents)[::-1], *delete] if os.path.lexists(path)]
    if len(contents) == 1 and leaving == list(contents):
        leaving = []  # One rename is atomic by itself.
    try:
        for path, content in contents.items():
            _stage(path, content)
        last_check()
        with contextlib.ExitStack() as undo:
            moves = [(path, _beside(path, "old")) for path in leaving]
            for source, target in moves + [(_beside(path, "new"), path) for path in contents]:
                if leaving or len(contents) > 1:
                    undo.callback(_move_back, source, target)
                os.replace(source, target)
            undo.pop_all()
        for path in {*leaving, *contents}:
            _beside(path, "old").unlink(missing_ok=True)
    finally:
        for path in contents:
            with contextlib.suppress(OSError):
                _beside(path, "new").unlink()


def _stage(path: Path, content: Content) -> None:
    staged = _beside(path, "new")
    path.parent.mkdir(parents=True, exist_ok=True)
    staged.unlink(missing_ok=True)
    if isinstance(content, Path):
        shutil.move(content, staged)
        content = ()
    with staged.open("ab") as stream:
        # Before the text is written, since the file may be private.
        if path.exists():
            staged.chmod(stat.S_IMODE(path.stat().st_mode))
        parts = [content] if isinstance(content, str | bytes) else content
        stream.writelines(part if isinstance(part, bytes) else part.encode() for part in parts)
        stream.flush()
        os.fsync(stream.fileno())


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        os.replace(target, source)


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.lx-{suffix}")
