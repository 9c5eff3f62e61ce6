"""Cutting a stream of work into pieces of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Runs of consecutive items whose sizes add up to `most` or less. A larger item goes alone."""
    batch: list[Item] = []
    total = 0
    for item in items:
        item_size = size(item)
        if batch and total + item_size > most:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += item_size
    if batch:
        yield batch
