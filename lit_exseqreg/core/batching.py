"""Cutting a stream of work into pieces of bounded size."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")

_LENGTH_JITTER = 4.0
_slicing: ContextVar[tuple[int, Callable[[], None]]] = ContextVar(
    "slicing", default=(sys.maxsize, lambda: None)
)


@contextmanager
def in_slices(most: int, pause: Callable[[], None]) -> Iterator[None]:
    """Within this block no batch is larger than `most`, and `pause` is called between batches.

    A server uses it to share a model among requests, and to end work by raising from `pause`.
    """
    token = _slicing.set((most, pause))
    try:
        yield
    finally:
        _slicing.reset(token)


def batches(items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Runs of consecutive items whose sizes add up to `most` or less. A larger item goes alone."""
    cap, pause = _slicing.get()
    most = min(most, cap)
    batch: list[Item] = []
    total = 0
    for item in items:
        item_size = size(item)
        if batch and total + item_size > most:
            yield batch
            pause()
            batch, total = [], 0
        batch.append(item)
        total += item_size
    if batch:
        yield batch


def by_length(lengths: Sequence[int], size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Shuffled batches of rows. Each holds similar lengths, as the longest sets its cost."""
    order = np.argsort(lengths + rng.normal(0, _LENGTH_JITTER, len(lengths)))
    groups = np.array_split(order, -(-len(order) // size))
    return [groups[index] for index in rng.permutation(len(groups))]


def rows_by_depth(lengths: np.ndarray, *, from_end: bool = False) -> list[np.ndarray]:
    """For non-empty sequences that lie end to end: the rows of all first items, all second…

    The longest sequence comes first, so those that reach a depth are the first few of the depth
    before. That lets a recurrence step through all the sequences at once, without padding.
    """
    order, ends = np.argsort(-lengths, kind="stable"), np.cumsum(lengths)
    starts, step = ((ends - 1)[order], -1) if from_end else ((ends - lengths)[order], 1)
    widths = np.searchsorted(-lengths[order], -np.arange(lengths.max()))
    return [starts[:width] + step * depth for depth, width in enumerate(widths.tolist())]
