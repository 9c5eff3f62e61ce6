"""LIME (Ribeiro, Singh and Guestrin, 2016), with the sampling, kernel and ridge fit of LIT's.

LIT's own takes one text and one class at a time. Here the samples depend only on the seed and the
number of features, so the regions of a sentence share their perturbations, and the fit is one
matrix product.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.explain.target import Target
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import Model, Query

_KERNEL_WIDTH = 0.25
_PENALTY = 1.0
# Bounds memory, in samples times features.
_BATCH_CELLS = 2_000_000


def lime(model: Model, targets: Sequence[Target], request: Request) -> list[np.ndarray]:
    weights = []
    for batch in batches(targets, lambda t: len(t.features) * request.samples, _BATCH_CELLS):
        designs = [_design(len(t.features), request.samples, request.seed) for t in batch]
        queries = [
            Query(target.sentence, target.region, target.features, removed)
            for target, (removed, _) in zip(batch, designs, strict=True)
        ]
        answers = model.probabilities(queries)
        for target, (_, fit), answer in zip(batch, designs, answers, strict=True):
            # The fit ignores a constant; taking one off keeps a flat answer at exactly zero.
            weights.append((fit @ (answer - answer[0])[:, target.labels]).T)
    return weights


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
