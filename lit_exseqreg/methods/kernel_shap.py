"""KernelSHAP (Lundberg and Lee, 2017), with paired samples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import check_at_least, check_choice
from lit_exseqreg.methods.base import Attribution, Method, Target
from lit_exseqreg.scoring.gradients import LOGIT, OUTPUTS, PROBABILITY
from lit_exseqreg.scoring.model import Model


@dataclass(frozen=True)
class KernelShap(Method):
    """Estimates each feature's Shapley value. With few features the values are exact.

    Attributes:
        budget: The most queries for a region. By default one for each feature, and up to 120 more.
        output: What is shared out among the features: the `probability`, or with `logit` the
            log-odds.
    """

    name = "kernel-shap"
    title = "KernelSHAP"
    summary = "Estimates Shapley values from random removals."
    in_panel = False
    budget: int | None = None
    output: str = PROBABILITY
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("output", self.output, OUTPUTS)
        check_at_least("budget", self.budget, 12)
        limits.check_limit(self.budget or 0, limits.BUDGET, "queries in a budget")

    def extra_queries(self, features: int) -> int:
        return self.budget or 1 + features + min(6 * features, 120)

    def attribute(self, model: Model, targets: Sequence[Target]) -> list[Attribution]:
        counts = [len(target.features) for target in targets]
        designs = [_design(n, self.extra_queries(n), self.seed) for n in counts]
        queries = [t.query(removed) for t, (removed, _) in zip(targets, designs, strict=True)]
        found = []
        for target, (_, fit), rows in zip(targets, designs, model.answer(queries), strict=True):
            question = target.question
            answers = (question.log_odds if self.output == LOGIT else question.probability)(rows)
            found.append(Attribution(fit @ (answers - answers[1])))
        return found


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
        removed = (np.arange(1, 2**features - 1)[:, None] >> np.arange(features) & 1).astype(bool)
        sizes = removed.sum(axis=1)
        return removed, 1 / (scipy.special.comb(features, sizes) * sizes * (features - sizes))
    sizes = np.arange(1, features)
    chances = 1 / (sizes * (features - sizes))
    drawn: Counter[tuple[bool, ...]] = Counter()
    while len(drawn) < count - 1:
        mask = rng.permutation(features) < rng.choice(sizes, p=chances / chances.sum())
        drawn.update([tuple(mask), tuple(~mask)])
    return np.array(list(drawn)), np.array(list(drawn.values()), float)
