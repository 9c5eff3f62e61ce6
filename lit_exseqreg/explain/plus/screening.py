"""Finding which features act at all."""

import numpy as np

from lit_exseqreg.explain.plus.ledger import NOISE, Ledger, Steps
from lit_exseqreg.explain.plus.weights import subsets

_WORTH_CHASING = 0.1
_MOST_PROBED = 5


def first_groups(ledger: Ledger, until: int) -> list[np.ndarray]:
    """Each feature by itself or, if those would not fit, runs of neighbours: [groups, features]."""
    count = len(ledger.singles)
    if count < until:
        return list(ledger.singles)
    return [run.any(axis=0) for run in np.array_split(ledger.singles, until // 3)]


def split_groups(ledger: Ledger, groups: list[np.ndarray], until: int) -> Steps:
    """Halves the groups whose removal changes the most, down to single features."""
    while (groups := [group for group in groups if group.sum() > 1]) and len(ledger) < until - 1:
        changes = np.abs(ledger.values - ledger.values[0])
        sizes = [changes[ledger.row_of(group)] / group.sum() ** 0.5 for group in groups]
        groups = [groups[index] for index in np.argsort(sizes)[::-1]]
        split = max((until - len(ledger)) // 12, 1)
        halves = [
            half.any(axis=0)
            for group in groups[:split]
            for half in np.array_split(ledger.singles[group], 2)
        ]
        yield from ledger.ask(halves, until)
        groups = halves + groups[split:]


def uncover(ledger: Ledger, until: int) -> Steps:
    """Finds features that do nothing alone, as when another stands in for them.

    If two rows agree in all the known features and not in their answers, an unknown one lies
    between them, and bisection finds it.
    """
    while len(ledger) < until and not (acting := ledger.acting()).all():
        pair = _unexplained_pair(ledger, acting)
        if pair is None and acting.sum() <= _MOST_PROBED:
            # Every subset of the known features, with all the others and with none of them.
            probes = np.zeros((2 ** acting.sum(), 2, len(acting)), bool)
            probes[:, 1] = True
            probes[:, :, acting] = subsets(acting.sum())[:, None]
            yield from ledger.ask(probes.reshape(-1, len(acting)), until)
            pair = _unexplained_pair(ledger, acting)
        if pair is None:
            return
        yield from _bisect(ledger, pair, until)
        if (ledger.acting() == acting).all():
            return


def _unexplained_pair(ledger: Ledger, acting: np.ndarray) -> list[int] | None:
    values, signs = ledger.values, 2.0 * ledger.removed[:, acting] - 1
    gaps = np.abs(values - values[:, None]) * (signs @ signs.T == acting.sum())
    if gaps.max() <= max(_WORTH_CHASING * np.ptp(values), NOISE * len(acting)):
        return None
    return list(map(int, np.unravel_index(gaps.argmax(), gaps.shape)))


def _bisect(ledger: Ledger, pair: list[int], until: int) -> Steps:
    while len(differing := np.flatnonzero(np.not_equal(*ledger.removed[pair]))) > 1:
        middle = ledger.removed[pair[0]].copy()
        middle[differing[::2]] ^= True
        yield from ledger.ask([middle], until)
        if (row := ledger.row_of(middle)) is None:
            return
        values = ledger.values
        pair[np.abs(values[pair] - values[row]).argmin()] = row
