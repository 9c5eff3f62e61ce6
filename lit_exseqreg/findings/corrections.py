"""What the learned rules add to the findings: a threshold's gain, and the proof of a remedy."""

from collections.abc import Sequence

import numpy as np

from lit_exseqreg.diagnosis.rule_learning import Correction
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings.accounts import Accounts
from lit_exseqreg.findings.entities import TYPE
from lit_exseqreg.findings.finding import Estimate, Finding
from lit_exseqreg.matching import f1_of


def find_threshold(accounts: Accounts, corrections: Sequence[Correction]) -> None:
    """The wrong answers that the best threshold drops, if it surely gained on held-out text."""
    thresholds = (one for one in corrections if one.kind == "threshold")
    sure = (one for one in thresholds if 0 < one.gain.low <= _gain_alone(accounts, one))
    best = max(sure, key=lambda one: one.gain.points, default=None)
    if not (best and best.rule):
        return
    repaired = _repaired(accounts, best)
    if 2 * len(accounts.open_errors(repaired)) <= len(repaired):
        return
    answers, which = accounts.table["predicted"], "answers"
    if label := best.rule.when.get("type"):
        answers, which = answers & (accounts.entities.slices[TYPE] == label), f"{label} answers"
    wrong = sum(change.is_fix for change in best.changes)
    accounts.add(
        "threshold",
        repaired,
        title=f"The model's least sure {which} are mostly wrong: a threshold on its score drops "
        f"{len(best.changes):,} of the {answers.sum():,}, and {wrong:,} of those are errors.",
        detail=f"The other {len(best.changes) - wrong:,} are right, and would be lost. The price "
        "is what the threshold gained on held-out text.",
        advice="Set a threshold in the model, if you can afford the lower recall.",
        price=Estimate(*best.gain),
    )


def with_remedy(accounts: Accounts, finding: Finding, corrections: Sequence[Correction]) -> Finding:
    """Adds to a finding's advice the rules that mostly repair its errors."""
    own, cited = set(finding.errors), []
    for one in corrections:
        repaired = {accounts.errors[number] for number in _repaired(accounts, one)}
        shared = len(repaired & own)
        # The lists of names repair all kinds of error, and a rule must be mostly about these.
        is_about = 2 * shared > len(repaired) if one.rule else finding.kind == "names"
        if is_about and shared >= THRESHOLDS.cited_share * len(own):
            gain = f"{one.gain.points:+.1f}" + " in all" * (not one.rule)
            cited.append(f"{one.description.rstrip('.')} ({gain}).")
    if not cited:
        return finding
    remedy = (
        "Or use `--rules` with rules.json. Each gain is from held-out text, and comes on top of "
        "the file's earlier rules:"
    )
    return finding._replace(advice=" ".join([finding.advice, remedy, *cited]))


def _gain_alone(accounts: Accounts, threshold: Correction) -> float:
    """The F1 points from dropping a threshold's answers, without the rules that come before it.

    Its held-out gain comes on top of those. If they add much recall, it may do harm by itself.
    """
    right, gold, predicted = accounts.table[["right", "gold", "predicted"]].sum()
    lost = sum(not change.is_fix for change in threshold.changes)
    counts = [[right, gold, predicted], [right - lost, gold, predicted - len(threshold.changes)]]
    before, after = f1_of(np.array(counts))
    return float(100 * (after - before))


def _repaired(accounts: Accounts, correction: Correction) -> set[int]:
    """The errors that a correction removes, or makes smaller."""
    fixes = (change for change in correction.changes if change.is_fix)
    regions = ((change.row, one) for change in fixes for one in (*change.before, *change.after))
    return {accounts.entities.numbers[key] for key in regions if key in accounts.entities.numbers}
