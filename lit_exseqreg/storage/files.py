"""Writing files safely."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that takes the place of `path` only if the block ends normally."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


def claim_folder(out: Path, names: Iterable[str], overwrite: bool) -> None:
    """Fails now, and not after an hour of work, if files of these names could not go in `out`."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, where a folder is needed")
    for name in () if overwrite else names:
        if (out / name).exists():
            raise InputError(f"{out} already holds a {name}: choose another folder, or --overwrite")
    out.mkdir(parents=True, exist_ok=True)


def fingerprint(settings: object, sentences: Iterable[Sentence]) -> str:
    """Stands for some work's input, so that what is kept of it is used for no other."""
    digest = hashlib.sha256(repr(settings).encode())
    for sentence in sentences:
        digest.update(json.dumps(sentence.to_json()).encode())
    return digest.hexdigest()[:16]
