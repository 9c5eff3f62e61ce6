"""A model's answers, kept by their input so that none is paid for twice."""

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

# SQLite takes 999 parameters in one statement.
_KEYS_AT_ONCE = 900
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
        self.path, self._lock = path, threading.Lock()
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

    def find(self, keys: Iterable[bytes]) -> dict[bytes, Any]:
        """The stored answers to those of `keys` that have one."""
        wanted = list(set(keys))
        found: dict[bytes, Any] = {}
        for start in range(0, len(wanted), _KEYS_AT_ONCE):
            some = wanted[start : start + _KEYS_AT_ONCE]
            select = f"SELECT key, value FROM answers WHERE key IN ({','.join('?' * len(some))})"
            with self._lock:
                rows = self._database.execute(select, some).fetchall()
            found.update((key, json.loads(value)) for key, value in rows)
        return found

    def save(self, answers: Iterable[tuple[bytes, Any]]) -> None:
        rows = [(key, json.dumps(value)) for key, value in answers]
        with self._lock, self._database:
            self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)

    def answers(
        self,
        items: Sequence[Item],
        key: Callable[[Item], bytes],
        ask: Callable[[list[Item]], Iterable[Any]],
    ) -> list[Any]:
        """An answer for each item. `ask` gets the distinct items that have no stored one.

        If `ask` yields some answers and then fails, those are kept. Stored tuples return as lists.
        """
        keys = list(map(key, items))
        known = self.find(keys)
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in known}
        new: dict[bytes, Any] = {}
        try:
            if missing:
                new.update(zip(missing, ask(list(missing.values())), strict=True))
        finally:
            self.save(new.items())
        known |= new
        return [known[key] for key in keys]

    def clear(self) -> None:
        with self._lock, self._database:
            self._database.execute("DELETE FROM answers")

    def close(self, *, keep: bool) -> None:
        """Closes the file, and deletes it unless it is to be kept and holds something."""
        is_empty = not self._database.execute("SELECT 1 FROM answers LIMIT 1").fetchone()
        self._database.close()
        if self.path and (is_empty or not keep):
            self.path.unlink(missing_ok=True)
