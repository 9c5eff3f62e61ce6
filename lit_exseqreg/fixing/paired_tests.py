"""Two models' scores on the same sentences, and whether the new one's is worse."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import scipy

from lit_exseqreg.core.statistics import group_totals, interval, resampled_totals
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS

BETTER, SAME, WORSE, REGRESSED, UNDECIDED = "better", "same", "worse", "regressed", "undecided"

# The rule of three: if none of n entities changed, up to 3/n of all such entities still may.
_UNSEEN_CHANGES = 3


@dataclass(frozen=True)
class Check:
    """One measure of both models.

    Attributes:
        kind: `score`, `probe` or `shortcut`. For a shortcut, lower is better.
        change: `new - old`, with its 95% interval from `low` to `high`.
        allowed: By how much the measure may get worse.
        result: `regressed` if it got worse by more than that, and surely so. Otherwise `undecided`
            if a larger drop cannot be ruled out, `worse` or `better` for any other sure
            change, or `same`.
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
            UNDECIDED: "too little data",
        }[self.result]


def paired_check(
    kind: str,
    name: str,
    counts: np.ndarray,
    groups: Iterable[Hashable],
    *,
    allowed: float,
    to_rule_out: float | None = None,
) -> Check:
    """Compares two ratios by resampling groups, such as documents, the same ones for both models.

    Args:
        counts: [rows, 4]: what each row adds to the numerator and the denominator of the old
            model's ratio, and then of the new one's.
        to_rule_out: The result is `undecided` if the data leaves room for a drop this large.
            By default it is so if the measured drop is past `allowed`, but may be chance.
    """
    counts = group_totals(counts, groups)
    totals = resampled_totals(counts)
    before, after = (totals[:, ::2] / np.maximum(totals[:, 1::2], 1)).T
    changes, differences = after - before, np.abs(counts[:, :2] - counts[:, 2:])
    gain = -changes[0] if kind == "shortcut" else changes[0]
    # Resampling a few groups shows too little spread, so it is at least that of single changes.
    size = max(totals[0, 1::2].mean(), 1)
    spread = max(changes[1:].std(), np.sqrt(differences.max(axis=1).sum()) / size)
    # A few groups that all change alike prove little.
    is_broad = 0.5 ** differences.any(axis=1).sum() < THRESHOLDS.diff_significance
    is_sure = is_broad and scipy.special.ndtr(-abs(gain) / spread) < THRESHOLDS.diff_significance
    result = (BETTER if gain > 0 else REGRESSED if -gain > allowed else WORSE) if is_sure else SAME
    if to_rule_out is not None and result != REGRESSED:
        # F1's denominator counts each entity twice.
        unseen = _UNSEEN_CHANGES / (size / 2)
        doubt = np.hypot(-scipy.special.ndtri(THRESHOLDS.doubt_significance) * spread, unseen)
        # On so few entities, a much worse model sometimes scores higher by luck.
        is_too_few = unseen > to_rule_out and result != BETTER
        result = UNDECIDED if is_too_few or gain - doubt < -to_rule_out else result
    elif result == SAME and -gain > allowed:
        result = UNDECIDED
    old, new, (low, high) = float(before[0]), float(after[0]), interval(changes)
    return Check(kind, name, old, new, new - old, low, high, allowed, result)
