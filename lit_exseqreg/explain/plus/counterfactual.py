"""The smallest removal that changes the answer."""

from collections.abc import Sequence

import numpy as np

from lit_exseqreg.core.findings import Counterfactual
from lit_exseqreg.explain.plus.ledger import Ledger, Steps
from lit_exseqreg.explain.plus.surrogate import Surrogate

_TRIES = 4


def shrink(ledger: Ledger, surrogate: Surrogate, until: int) -> Steps:
    """Puts back the removed features that the fit says matter least, while the change holds."""
    while (row := _smallest_change(ledger)) is not None and ledger.removed[row].sum() > 1:
        removed, asked = ledger.removed[row], len(ledger)
        slopes = surrogate.predict_with_slopes(removed[None])[1][0]
        order = np.argsort(slopes * np.sign(ledger.values[0] - ledger.values[row]), kind="stable")
        each = ledger.singles[order[removed[order]]]
        several = np.logical_or.accumulate(each)[[len(each) // 2 - 1, len(each) // 4]]
        yield from ledger.ask(removed & ~np.vstack([several, each]), min(until, asked + _TRIES))
        if len(ledger) == asked:
            return


def counterfactual(ledger: Ledger, names: Sequence[str]) -> Counterfactual | None:
    if (row := _smallest_change(ledger)) is None:
        return None
    winner = ledger.contrast.winners(ledger.answers)[row]
    features = tuple(np.flatnonzero(ledger.removed[row]).tolist())
    answer, contrast = ledger.answers[row], ledger.contrast
    share = answer[winner] / answer[contrast.favoured + contrast.against].sum()
    return Counterfactual(features, names[winner], float(share))


def _smallest_change(ledger: Ledger) -> int | None:
    """The row with the fewest removals, and then the largest change, whose answer differs."""
    favoured = np.isin(ledger.contrast.winners(ledger.answers), ledger.contrast.favoured)
    rows = np.flatnonzero(favoured != favoured[0])
    changes = np.abs(ledger.values[rows] - ledger.values[0])
    order = np.lexsort([-changes, ledger.removed[rows].sum(axis=1)])
    return int(rows[order[0]]) if len(rows) else None
