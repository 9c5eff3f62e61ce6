"""Keeping Python's garbage collector out of work that makes many objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Many new objects set off a walk over all objects, which is slow once TensorFlow is loaded."""
    was_collecting = gc.isenabled()
    if was_collecting:  # Otherwise another thread may be about to start it again.
        gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
