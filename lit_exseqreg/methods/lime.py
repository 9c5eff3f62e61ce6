"""LIME (Ribeiro, Singh and Guestrin, 2016), with the sampling, kernel and ridge fit of LIT's.

LIT's own takes one text and one class at a time. Here the samples depend only on the seed and the
number of features, so the regions of a sentence share their perturbations, and the fit is one
matrix product.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lit_exseqreg.core import limits
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import check_at_least
from lit_exseqreg.methods.base import Attribution, Method, Target
from lit_exseqreg.scoring.model import Model

_KERNEL_WIDTH = 0.25
_PENALTY = 1.0
# Bounds memory, in samples times features.
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Lime(Method):
    """Fits a linear model to the answers for random removals.

    Attributes:
        samples: How many removals are drawn.
    """

    name = "lime"
    title = "LIME"
    summary = "Removes random sets of features and fits a weighted linear model."
    samples: int = 256
    seed: int = 0

    def __post_init__(self) -> None:
        check_at_least("samples", self.samples, 1)
        limits.check_limit(self.samples, limits.SAMPLES, "samples")

    def extra_queries(self, features: int) -> int:
        return min(self.samples, 2**features)

    def attribute(self, model: Model, targets: Sequence[Target]) -> list[Attribution]:
        found = []
        for batch in batches(targets, lambda t: len(t.features) * self.samples, _BATCH_CELLS):
            designs = [_design(len(t.features), self.samples, self.seed) for t in batch]
            queries = [t.query(removed) for t, (removed, _) in zip(batch, designs, strict=True)]
            for target, (_, fit), rows in zip(batch, designs, model.answer(queries), strict=True):
                answers = target.question.probability(rows)
                # The fit ignores a constant; taking one off keeps a flat answer at exactly zero.
                found.append(Attribution(fit @ (answers - answers[0])))
        return found


@lru_cache(maxsize=64)
def _design(features: int, samples: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct removals, the empty one first, and the matrix from their outputs to weights."""
    rng = np.random.RandomState(seed % 2**32)
    orders = np.array([rng.permutation(features) for _ in range(samples + 1)])
    drawn = orders < rng.randint(1, features + 1, (samples + 1, 1))
    drawn[0] = False
    removed, repeats = np.unique(drawn, axis=0, return_counts=True)

    kept = 1.0 - removed
    cosine_distances = 1 - np.sqrt(kept.mean(axis=1))
    closeness = repeats * np.exp(-0.5 * (cosine_distances / _KERNEL_WIDTH) ** 2)
    centred = kept - np.average(kept, axis=0, weights=closeness)
    weighted = centred.T * closeness
    return removed, np.linalg.solve(weighted @ centred + _PENALTY * np.eye(features), weighted)
