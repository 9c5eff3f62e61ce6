"""Sharing a model among requests: each works in slices, and stops once nobody waits for it."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

from lit_nlp.api import model as lit_model

from lit_exseqreg.core.batching import batches, in_slices

# Each is a few tenths of a second: of our tagger, and of BERT on a CPU.
FAST_SLICE_WORDS, SLOW_SLICE_WORDS = 8_000, 250
_SLICE_EXAMPLES = 16

client_has_left: ContextVar[Callable[[], bool] | None] = ContextVar("client", default=None)
"""Set by a server that can tell whether the present request's client is still there."""


class Abandoned(BaseException):
    """Ends work whose client has left. It is no `Exception`, so that nothing reports it."""


class Turns:
    """A lock that is handed on in order of arrival, also between the slices of a long task.

    Args:
        around_pause: Entered before others get the model, and left once it is held again.
    """

    def __init__(
        self, slice_words: int, around_pause: Callable[[], AbstractContextManager] = nullcontext
    ) -> None:
        self._slice_words, self._around_pause = slice_words, around_pause
        self._threads: deque[int] = deque()
        self._changed = threading.Condition()

    @contextmanager
    def take(self) -> Iterator[None]:
        """Holds the model, except between batches. A thread that holds it may take it again."""
        if threading.get_ident() in self._threads.copy():
            yield
            return
        try:
            self._wait()
            with in_slices(self._slice_words, self._let_others_go):
                yield
        finally:
            self._leave()

    def _let_others_go(self) -> None:
        with self._around_pause():
            self._leave()
            self._wait()

    def _wait(self) -> None:
        own = threading.get_ident()
        with self._changed:
            self._threads.append(own)
            self._changed.wait_for(lambda: self._threads[0] == own)
        if (has_left := client_has_left.get()) and has_left():
            raise Abandoned

    def _leave(self) -> None:
        with self._changed:
            self._threads.remove(threading.get_ident())
            self._changed.notify_all()


class TakingTurns(lit_model.ModelWrapper):
    """Someone's LIT model on our threaded server, where it gets one short call at a time."""

    def __init__(self, model: lit_model.Model) -> None:
        super().__init__(model)
        self.turns = Turns(SLOW_SLICE_WORDS)

    @property
    def supports_concurrent_predictions(self) -> bool:
        return True

    def predict(self, inputs: Iterable[Any], *unused: Any, **options: Any) -> list[Any]:
        with self.turns.take():
            slices = batches(inputs, lambda _: 1, _SLICE_EXAMPLES)
            return [output for part in slices for output in self.wrapped.predict(part, **options)]
