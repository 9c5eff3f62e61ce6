"""A Gaussian process over sets of removed features, which can learn interactions of any order.

Two removals are alike by exp(−Σ relevance), summed over the features in which they differ. The
relevances are set from the slopes of the previous fit, so that the features which matter get the
fit's freedom and the others stay all but additive.
"""

import numpy as np
import scipy

_POWER = 1.5
# The least relevance, as a share of the mean, of a feature that was seen to act and of any other.
_FLOORS = (0.02, 0.001)
_REFITS = 2
_JITTER = 1e-8


class Surrogate:
    """`sensitivities` say, in any unit, how much each feature is thought to matter."""

    def __init__(
        self, removed: np.ndarray, values: np.ndarray, sensitivities: np.ndarray, acting: np.ndarray
    ) -> None:
        self._floors = np.where(acting, *_FLOORS)
        self._removed = removed.astype(float)
        self._mean = values.mean()
        self.sensitivities = sensitivities
        self._fit(values)
        for _ in range(_REFITS):
            slopes = self.slopes(removed, self._likeness)
            self.sensitivities = np.sqrt(np.mean(slopes**2, axis=0))
            self._fit(values)

    def predict(self, removed: np.ndarray) -> np.ndarray:
        return self._mean + self.likeness(removed) @ self._coefficients

    def predict_with_slopes(self, removed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        likeness = self.likeness(removed)
        return self._mean + likeness @ self._coefficients, self.slopes(removed, likeness)

    def slopes(self, removed: np.ndarray, likeness: np.ndarray) -> np.ndarray:
        """[removals, features]: the value with each feature, less the value without it."""
        pulls = likeness * self._coefficients
        from_removed = pulls @ self._removed
        from_kept = pulls.sum(axis=1, keepdims=True) - from_removed
        undo = np.exp(self._relevances)
        gaps = np.where(removed, undo * from_kept - from_removed, from_kept - undo * from_removed)
        return (1 - 1 / undo) * gaps

    def likeness(self, removed: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
        """[removals, others]; by default the others are those that were fitted."""
        theirs = self._removed if others is None else others
        own = removed * self._relevances
        shared = own @ theirs.T
        return np.exp(2 * shared - own.sum(axis=1)[:, None] - theirs @ self._relevances)

    def most_doubtful(self, removed: np.ndarray, importance: np.ndarray, count: int) -> list[int]:
        """Rows of `removed`, each with the largest variance once those before it are known."""
        known = scipy.linalg.solve_triangular(self._factor[0], self.likeness(removed).T, lower=True)
        variances = 1 - np.sum(known**2, axis=0)
        known = np.vstack([known, np.zeros((count, len(removed)))])
        candidates = removed.astype(float)
        chosen: list[int] = []
        for row in range(len(known) - count, len(known)):
            best = int(np.argmax(variances * importance))
            if variances[best] <= 10 * _JITTER:
                break
            covariances = self.likeness(candidates[[best]], candidates)[0] - known[:, best] @ known
            known[row] = covariances / np.sqrt(variances[best])
            variances -= known[row] ** 2
            chosen.append(best)
        return chosen

    def _fit(self, values: np.ndarray) -> None:
        shares = self.sensitivities**_POWER
        shares = shares + self._floors * (shares.mean() or 1)
        self._relevances = shares / shares.sum()
        self._likeness = self.likeness(self._removed)
        self._factor = scipy.linalg.cho_factor(
            self._likeness + _JITTER * np.eye(len(values)), lower=True
        )
        self._coefficients = scipy.linalg.cho_solve(self._factor, values - self._mean)
