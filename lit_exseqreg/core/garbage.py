"""Keeping Python's garbage collector from slowing work that makes many lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 200_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Lets many more objects be made between collections, until the block ends.

    By default a few hundred thousand new objects set off several walks over all objects, each of
    which takes 0.4 s once TensorFlow is loaded. Garbage in cycles is still collected, only later.
    """
    usual = gc.get_threshold()
    is_outermost = 0 < usual[0] < _NEW_OBJECTS
    if is_outermost:
        gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        if is_outermost:
            gc.set_threshold(*usual)
