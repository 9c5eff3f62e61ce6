"""LIT's cache of predictions, made fit for a long-running, threaded server."""

from typing import Any

from lit_nlp.lib.caching import PredsCache

_NEW_SENTENCES = 200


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

    # LIT reads and changes its table of locks from every thread, with no lock.
    def pred_lock_key(self, keys: Any) -> Any:
        with self.lock:
            return super().pred_lock_key(keys)

    def get_pred_lock(self, keys: Any) -> Any:
        with self.lock:
            return super().get_pred_lock(keys)

    def delete_pred_lock(self, keys: Any) -> Any:
        with self.lock:
            return super().delete_pred_lock(keys)
