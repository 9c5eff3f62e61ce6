"""The importance of every feature in every region of a label, with its means, intervals and bins.

A region's vector has a place for every feature in the corpus, and all its absent features share one
value. That is held once per region, and a present feature as its distance from it, so that memory
does not grow with regions × features.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lit_exseqreg.core.statistics import BOUNDS, RESAMPLES

_STEPS = 10 ** (np.arange(-25, 14) / 10)
BIN_EDGES = np.r_[-_STEPS[::-1], _STEPS]
_BOOTSTRAP_CELLS = 1_000_000


class Importance(NamedTuple):
    """The regions of one label. Build it from a sparse array [regions, features]."""

    absent: np.ndarray  # [regions]
    offsets: sparse.csc_array  # [regions, features]

    @classmethod
    def measured(cls, values: sparse.csr_array) -> "Importance":
        """The values as they are, with 0 for an absent feature."""
        return cls(np.zeros(values.shape[0]), values.tocsc())

    @classmethod
    def standardised(cls, values: sparse.csr_array) -> "Importance":
        """The paper's Equation 6, as its authors computed it. It drops regions of no variance."""
        # Scaled first, as the squares of a saturated model's effects would underflow.
        largest = abs(values).max(axis=1).toarray().ravel()
        values = sparse.diags_array(1 / np.where(largest > 1e-300, largest, np.inf)) @ values
        means = values.sum(axis=1) / values.shape[1]
        variances = (values**2).sum(axis=1) / values.shape[1] - means**2
        varied = np.flatnonzero(variances > 1e-12)
        scales = variances[varied] ** -0.5
        offsets = sparse.diags_array(scales, shape=(len(varied),) * 2) @ values[varied]
        return cls(-means[varied] * scales, offsets.tocsc())

    def means(self) -> np.ndarray:
        return (self.absent.sum() + self.offsets.sum(axis=0)) / max(len(self.absent), 1)

    def intervals(self, seed: int) -> np.ndarray:
        """[2, features]: the 95% bootstrap interval of each mean, over resampled regions.

        SciPy's bootstrap would need the dense array.
        """
        count, features = self.offsets.shape
        if not count:
            return np.zeros((2, features))
        rng = np.random.default_rng(seed)
        shares = np.empty((count, RESAMPLES), np.float32)
        for column in shares.T:
            column[:] = np.bincount(rng.integers(count, size=count), minlength=count) / count
        shared = self.absent.astype(np.float32) @ shares
        bounds = np.repeat(np.quantile(shared, BOUNDS)[:, None], features, axis=1)
        present = np.flatnonzero(np.diff(self.offsets.indptr))
        for part in np.array_split(present, len(present) * RESAMPLES // _BOOTSTRAP_CELLS + 1):
            means = shared + self.offsets[:, part].T.astype(np.float32) @ shares
            bounds[:, part] = np.quantile(means, BOUNDS, axis=1)
        return bounds

    def histogram(self, feature: int) -> dict[str, np.ndarray]:
        """Regions per bin. The outer bins also take what lies beyond them."""
        values = self.absent + self.offsets[:, [feature]].toarray().ravel()
        regions, _ = np.histogram(np.clip(values, BIN_EDGES[0], BIN_EDGES[-1]), BIN_EDGES)
        return {"from": BIN_EDGES[:-1], "to": BIN_EDGES[1:], "regions": regions}
