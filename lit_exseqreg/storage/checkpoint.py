"""Work in progress, kept on disk under a key that stands for everything it depends on."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.storage.atomic import Content, replace_files

_KEY = "key"
_BLOCK_BYTES = 2**20


class Checkpoint:
    """A private folder whose files are seen only by a run with the same key.

    Get one from `Output.checkpoint`, which holds the lock.

    Attributes:
        folder: For files of the caller's own.
        is_resumed: Whether an earlier run with this key saved anything.
        is_foreign: Whether the folder holds another run's work, which the first save discards.
    """

    def __init__(self, folder: Path, settings: object, sentences: Iterable[Sentence]) -> None:
        from importlib.metadata import version  # Late, as it would slow down `--help`.

        sentences = list(sentences)
        written = [sentence.written for sentence in sentences]
        self._key = fingerprint((version("lit-exseqreg"), settings, written), sentences)
        self.folder = folder
        stored = (folder / _KEY).read_text() if (folder / _KEY).exists() else None
        self.is_resumed = self._is_started = stored == self._key
        self.is_foreign = stored not in (None, self._key)

    def path(self, name: str) -> Path:
        """Returns a place in the folder, for a file that the caller appends to or a subfolder."""
        if not self._is_started:
            self.discard()
            replace_files({self.folder / _KEY: self._key})
            self._is_started = True
        return self.folder / name

    def find(self, name: str) -> Path | None:
        """Returns the file of this name, if it was saved under this key."""
        return self.folder / name if self._is_started and (self.folder / name).exists() else None

    def save(self, name: str, content: Content) -> None:
        replace_files({self.path(name): content})

    def save_json(self, name: str, value: Any) -> None:
        self.save(name, json.dumps(value))

    def load_json(self, name: str, default: Any = None) -> Any:
        path = self.find(name)
        return json.loads(path.read_bytes()) if path else default

    def discard(self) -> None:
        # The key goes first, so that a half-deleted folder is never resumed.
        (self.folder / _KEY).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        self._is_started = False


def fingerprint(settings: object, sentences: Iterable[Sentence] = ()) -> str:
    """Returns a short hash of `repr(settings)` and of the sentences' words and annotation."""
    digest = hashlib.sha256(repr(settings).encode())
    for sentence in sentences:
        digest.update(json.dumps(sentence.to_json()).encode())
    return digest.hexdigest()[:16]


def hash_file(path: Path) -> str:
    """Returns a hash of a file's bytes. A pipe cannot be read twice, and gets a random one."""
    if not path.is_file():
        return os.urandom(32).hex()
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()
