"""Keeps a model's answers, so that Compare's methods do not ask about one removal twice.

EXSEQREG+ starts with the removals that EXSEQREG has just made. An answer holds every label's
probability, so after a change of label or contrast LIME has nothing new to ask either.
"""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lit_exseqreg.scoring.model import Model, Query


class CachedAnswers:
    """Stands in for a model, and passes on only the removals that it has not yet answered.

    Args:
        model: It must list all its labels, so that the columns of its answers never change.
        key: Tells this model, and its task, from any other.
    """

    def __init__(self, model: Model, key: Hashable) -> None:
        self._model, self._key = model, key

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def answer(self, queries: Sequence[Query]) -> list[np.ndarray]:
        return list(map(self._answer, queries))

    def _answer(self, query: Query) -> np.ndarray:
        known = _rows_by_removal(self._key, query.sentence, query.region, query.features)
        removals = [mask.tobytes() for mask in query.removed]
        if new := [at for at, removal in enumerate(removals) if removal not in known]:
            [rows] = self._model.answer([query._replace(removed=query.removed[new])])
            known.update(zip((removals[at] for at in new), rows, strict=True))
        return np.array([known[removal] for removal in removals])


@lru_cache(maxsize=128)
def _rows_by_removal(*key: Hashable) -> dict[bytes, np.ndarray]:
    return {}
