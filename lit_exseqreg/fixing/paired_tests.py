"""Two models' scores on the same sentences, and whether the new one's is surely worse."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from lit_exseqreg.core.statistics import BOUNDS, RESAMPLES

# One-sided. It is strict because one `diff` makes some twenty checks.
SIGNIFICANCE = 0.001
BETTER, SAME, WORSE, REGRESSED = "better", "same", "worse", "regressed"


@dataclass(frozen=True)
class Check:
    """One measure of both models.

    Attributes:
        kind: `score`, `probe` or `shortcut`. For a shortcut, lower is better.
        change: `new - old`, with its 95% interval from `low` to `high`.
        allowed: By how much the measure may get worse.
        result: `regressed` if it got worse by more than that, and surely so. Otherwise `worse` or
            `better` for any other sure change, or `same`.
    """

    kind: str
    name: str
    old: float
    new: float
    change: float
    low: float
    high: float
    allowed: float
    result: str

    @property
    def has_regressed(self) -> bool:
        return self.result == REGRESSED

    @property
    def description(self) -> str:
        """`result` in words that need no explaining."""
        return {
            BETTER: "better",
            SAME: "no clear change",
            WORSE: f"worse, within {self.allowed:.3g}",
            REGRESSED: f"REGRESSED, over {self.allowed:.3g}",
        }[self.result]


def paired_check(
    kind: str, name: str, old: np.ndarray, new: np.ndarray, *, allowed: float, sign: int = 1
) -> Check:
    """Compares two ratios by resampling units, such as sentences, the same ones for both models.

    Args:
        old, new: [units, 2]: what each unit adds to the numerator and the denominator.
        sign: -1 where lower is better.
    """
    counts = np.hstack([old, new]).astype(float)
    # Units with equal counts are drawn together, so the cost does not grow with the corpus.
    kinds, sizes = np.unique(counts, axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(counts), sizes / len(counts), RESAMPLES)
    totals = np.vstack([sizes, drawn]) @ kinds  # [1 + resamples, 4]
    before, after = (totals[:, ::2] / np.maximum(totals[:, 1::2], 1)).T
    change, resampled = after[0] - before[0], (after - before)[1:]
    low, high = np.quantile(resampled, BOUNDS)
    # A few units that all change alike have no spread, and yet prove little.
    changed = int((old != new).any(axis=1).sum())
    is_sure = (
        abs(change) > stats.norm.isf(SIGNIFICANCE) * resampled.std() and 0.5**changed < SIGNIFICANCE
    )
    gain = sign * change
    result = BETTER if gain > 0 else REGRESSED if -gain > allowed else WORSE
    return Check(
        kind=kind,
        name=name,
        old=float(before[0]),
        new=float(after[0]),
        change=float(change),
        low=float(low),
        high=float(high),
        allowed=allowed,
        result=result if is_sure else SAME,
    )
