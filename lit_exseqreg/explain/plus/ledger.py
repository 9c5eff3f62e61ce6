"""Every perturbation asked about one region, and the budget that limits them."""

from collections.abc import Generator, Iterable

import numpy as np

from lit_exseqreg.explain.plus.contrast import Contrast

Steps = Generator[np.ndarray, np.ndarray, None]
"""Yields removals [perturbations, features], and is sent their probabilities."""

NOISE = 1e-4
"""In log-odds. A single-precision model varies by about a tenth of it from batch to batch."""


class Ledger:
    """The first row removes nothing. `contrast` is set once that row has named the label."""

    contrast: Contrast

    def __init__(self, features: int, labels: int, budget: int) -> None:
        self.singles = np.eye(features, dtype=bool)
        self.removed = np.empty((0, features), bool)
        self.answers = np.empty((0, labels))
        self.budget = budget
        self._rows: dict[bytes, int] = {}

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def values(self) -> np.ndarray:
        return self.contrast.log_odds(self.answers)

    def row_of(self, removed: np.ndarray) -> int | None:
        return self._rows.get(removed.tobytes())

    def ask(self, removals: Iterable[np.ndarray], until: int) -> Steps:
        """Asks about the first that are new, as long as the ledger has under `until` rows."""
        new = []
        for removed in removals:
            if len(self) >= min(until, self.budget):
                break
            if self.row_of(removed) is None:
                self._rows[removed.tobytes()] = len(self)
                new.append(removed)
        if new:
            asked = np.array(new)
            self.answers = np.vstack([self.answers, (yield asked)])
            self.removed = np.vstack([self.removed, asked])

    def losses(self, values: np.ndarray) -> np.ndarray:
        """What each feature's removal alone takes from `values`; NaN if that was not asked."""
        rows = map(self.row_of, self.singles)
        return np.array([np.nan if row is None else values[0] - values[row] for row in rows])

    def acting(self) -> np.ndarray:
        """The features that part two rows which differ in nothing else. No other gets a weight."""
        removed, values = self.removed.astype(np.float32), self.values
        one_way = removed @ (1 - removed).T
        first, second = np.nonzero(one_way + one_way.T == 1)
        changed = np.abs(values[first] - values[second]) > NOISE
        return (self.removed[first[changed]] != self.removed[second[changed]]).any(axis=0)
