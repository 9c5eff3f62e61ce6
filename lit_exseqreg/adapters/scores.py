"""Checking the numbers that a user's model returns, and turning them into logits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lit_exseqreg.core.errors import InputError

# A finite stand-in for zero, so that a region that fits no label still has probabilities.
_LEAST_PROBABILITY = 1e-30
_ROUNDING = 0.02


def as_logits(
    rows: Any, count: int, names: Sequence[str], *, logits: bool, complete: bool = True
) -> np.ndarray:
    """[count, names], from rows that are arrays in the order of `names`, or mappings.

    Probabilities that are not `complete`, such as a top five, may add up to less than one.
    """
    absent = -np.inf if logits else 0.0
    try:
        listed = [
            [row.get(name, absent) for name in names] if isinstance(row, Mapping) else row
            for row in rows
        ]
        table = np.array(listed, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the model must return rows of numbers: {error}") from error
    if table.shape != (count, len(names)):
        raise InputError(
            f"the model returned scores of shape {table.shape}, where {count} rows "
            f"of {len(names)} ({', '.join(names)}) were expected"
        )
    if not (table < np.inf).all():
        raise InputError("the model returned NaN or infinity")
    if logits:
        return np.where(np.isneginf(table), np.finfo(np.float32).min, table)
    shortfall = 1 - table.sum(axis=1)
    if (table < 0).any() or ((np.abs(shortfall) if complete else -shortfall) > _ROUNDING).any():
        raise InputError(
            f"the model's scores for {', '.join(names)} are not probabilities that add up to 1: "
            "name every label, or pass logits=True for raw scores"
        )
    return np.log(np.maximum(table, _LEAST_PROBABILITY))


def as_transitions(scores: Any, tags: int) -> np.ndarray:
    """[tags + 1, tags + 1]. If the sentence's ends have no scores, every tag may stand there."""
    table = np.asarray(scores, np.float64)
    if table.shape not in ((tags, tags), (tags + 1, tags + 1)) or not (table < np.inf).all():
        raise InputError(f"the transitions must be {tags} by {tags} numbers, or one more each way")
    return np.pad(table, (0, tags + 1 - len(table)))
