"""LIT's cache of predictions, made fit for a long-running, threaded server."""

from contextlib import nullcontext
from typing import Any

from lit_nlp.app import LitApp
from lit_nlp.lib.caching import PredsCache

_NEW_SENTENCES = 200


def bound_caches(app: LitApp) -> None:
    """Replaces the cache of each of the app's models. LIT has no public way to do so."""
    loaded_ids = {row for data in app._datasets.values() for row in data.index}
    for name, cached in app._models.items():
        cached._cache = BoundedCache(name, loaded_ids)


class BoundedCache(PredsCache):
    """Keeps the loaded datasets' predictions, and only the latest of all others."""

    def __init__(self, name: str, loaded_ids: set[str]) -> None:
        super().__init__(name)
        self._loaded_ids = loaded_ids
        self._recent: dict[Any, None] = {}

    def put(self, data: Any, key: Any) -> None:
        super().put(data, key)
        if key is not None and key[1] not in self._loaded_ids:
            self._recent[key] = None
        if len(self._recent) > _NEW_SENTENCES:
            oldest = next(iter(self._recent))
            del self._recent[oldest], self._d[oldest]

    # LIT would make a request for one sentence wait for one for the whole dataset. Our models
    # take turns by themselves, so they need none of its locks.
    def pred_lock_key(self, keys: Any) -> None:
        return None

    def get_pred_lock(self, keys: Any) -> Any:
        return nullcontext()
