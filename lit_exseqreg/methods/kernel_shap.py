"""KernelSHAP (Lundberg and Lee, 2017), with paired samples, on the budget of EXSEQREG+."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import scipy

from lit_exseqreg.explain.plus.contrast import Contrast
from lit_exseqreg.explain.plus.weights import subsets
from lit_exseqreg.explain.target import Target
from lit_exseqreg.explaining.request import Request, default_budget
from lit_exseqreg.scoring.model import LOGIT, Model, Query


def kernel_shap(model: Model, targets: Sequence[Target], request: Request) -> list[np.ndarray]:
    """Of the probability or, with `output="logit"`, of the log-odds."""
    counts = [len(target.features) for target in targets]
    designs = [_design(n, request.budget or default_budget(n), request.seed) for n in counts]
    queries = [Query(*t[:3], removed) for t, (removed, _) in zip(targets, designs, strict=True)]
    weights = []
    for target, (_, fit), answer in zip(
        targets, designs, model.probabilities(queries), strict=True
    ):
        outputs = answer[:, target.labels]
        if request.output == LOGIT:
            names = model.labels_of(target.sentence, target.region)
            outputs = np.array(
                [Contrast.of(names, one).log_odds(answer) for one in target.labels]
            ).T
        weights.append((fit @ (outputs - outputs[1])).T)
    return weights


@lru_cache(maxsize=64)
def _design(features: int, budget: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The removals, nothing and everything first, and the matrix from outputs to weights."""
    removed, importance = _coalitions(features, budget - 2, np.random.default_rng(seed))
    kept = 1.0 - removed
    # The weights must add up to the whole change: an even share each, plus terms that sum to 0.
    shares = kept.mean(axis=1)
    scale = np.sqrt(importance)
    solve = np.linalg.pinv((kept - shares[:, None]) * scale[:, None], rcond=1e-10) * scale
    fit = np.column_stack([1 / features - solve @ shares, np.zeros(features), solve])
    return np.vstack([np.zeros(features, bool), np.ones(features, bool), removed]), fit


def _coalitions(
    features: int, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """All the proper subsets with the Shapley kernel's weights, or a sample drawn by them."""
    if 2**features - 2 <= count:
        removed = subsets(features)[1:-1]
        sizes = removed.sum(axis=1)
        return removed, 1 / (scipy.special.comb(features, sizes) * sizes * (features - sizes))
    sizes = np.arange(1, features)
    chances = 1 / (sizes * (features - sizes))
    drawn: Counter[tuple[bool, ...]] = Counter()
    while len(drawn) < count - 1:
        mask = rng.permutation(features) < rng.choice(sizes, p=chances / chances.sum())
        drawn.update([tuple(mask), tuple(~mask)])
    return np.array(list(drawn)), np.array(list(drawn.values()), float)
