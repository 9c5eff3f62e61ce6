"""A model's answers, kept by their input so that none is paid for twice."""

import copy
import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from lit_exseqreg.core.errors import InputError

Item = TypeVar("Item")

_active: ContextVar["AnswerStore | None"] = ContextVar("store", default=None)


def key_of(*parts: Any) -> bytes:
    """A hash of values that JSON can hold. The store keeps this, and not the user's text."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).digest()


class AnswerStore:
    """One model's answers, as JSON in an SQLite file. Threads and processes may share it.

    Args:
        path: The file. Without it, the answers last only as long as this object.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path, self._lock, self._prefix = path, threading.Lock(), b""
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._database = sqlite3.connect(path or "", timeout=60, check_same_thread=False)
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, value) WITHOUT ROWID"
            )
        except sqlite3.DatabaseError as error:
            raise InputError(f"cannot use the stored answers in {path}: {error}") from None

    @staticmethod
    def active() -> "AnswerStore":
        """The store of the runner that is calling the model, or else an empty one."""
        return _active.get() or AnswerStore()

    @contextmanager
    def activated(self) -> Iterator[None]:
        """Lets a model that pays for each text keep its answers here as they arrive."""
        token = _active.set(self)
        try:
            yield
        finally:
            _active.reset(token)

    def apart(self, repeat: int) -> "AnswerStore":
        """The part of this store for asking the same things again. Part 0 has the first answers."""
        part = copy.copy(self)
        part._prefix += bytes(repeat)
        return part

    def find(self, keys: Iterable[bytes]) -> dict[bytes, Any]:
        """The stored answers to those of `keys` that have one."""
        run, select = self._database.execute, "SELECT value FROM answers WHERE key = ?"
        with self._lock, self._database:
            run("BEGIN")  # One lock on the file for all the keys.
            rows = {key: run(select, [self._prefix + key]).fetchone() for key in keys}
        return {key: json.loads(row[0]) for key, row in rows.items() if row}

    def save(self, answers: Iterable[tuple[bytes, Any]]) -> None:
        rows = [(self._prefix + key, json.dumps(value)) for key, value in answers]
        with self._lock, self._database:
            self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)

    def answers(
        self,
        items: Sequence[Item],
        key: Callable[[Item], bytes],
        ask: Callable[[list[Item]], Iterable[Any]],
    ) -> list[Any]:
        """An answer for each item. `ask` gets the distinct items that have no stored one.

        If `ask` yields its answers one by one, each is saved at once, so that not even a kill
        loses it. Stored tuples return as lists.
        """
        keys = list(map(key, items))
        known = self.find(keys)
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in known}
        given = ask(list(missing.values())) if missing else []
        pairs = zip(missing, given, strict=True)
        for new in [list(pairs)] if isinstance(given, list) else ([pair] for pair in pairs):
            self.save(new)
            known.update(new)
        return [known[key] for key in keys]

    @property
    def is_empty(self) -> bool:
        return not self._database.execute("SELECT 1 FROM answers LIMIT 1").fetchone()

    def clear(self) -> None:
        with self._lock, self._database:
            self._database.execute("DELETE FROM answers")

    def close(self, *, keep: bool) -> None:
        """Closes the file, and deletes it unless it is to be kept and holds something."""
        keep = keep and not self.is_empty
        self._database.close()
        if self.path and not keep:
            self.path.unlink(missing_ok=True)
