"""Reading weights and interactions from the fit."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from lit_exseqreg.core.findings import STAND_IN, TOGETHER, Interaction
from lit_exseqreg.explain.plus.surrogate import Surrogate

BACKDROPS = (0, 0.25, 0.5, 0.5, 0.75, 1)
"""The shares of the other features that are removed behind the leaders."""

_LEADERS = 6
# Closeness falls to 1/e at this share of the largest change that was measured.
_TOLERANCE = 0.05
# How much the whole input, the close versions, and all versions count in a weight.
_BLEND = (0.5, 0.4, 0.1)
# Weights nearly tie within this share of the larger, or this share of the largest of all.
_NEAR_TIE = (0.25, 0.1)
_KEEPING = 0.4
_SETTLED = 32
_RIVALS = 8
_LEAST_STRENGTH = 0.5
_LEAST_SHARE = 0.5


class Versions(NamedTuple):
    """Versions of the input: every subset of the leading features, against a few backdrops."""

    leaders: np.ndarray
    removed: np.ndarray  # [versions, features]
    slopes: np.ndarray  # [versions, features]
    closeness: np.ndarray  # [versions]: 1 where the log-odds are those of the whole input

    @classmethod
    def of(
        cls, surrogate: Surrogate, values: np.ndarray, acting: np.ndarray, draws: np.ndarray
    ) -> "Versions":
        """`values` are the measured log-odds, and `draws` [backdrops, features] are uniform."""
        order = np.argsort(-surrogate.sensitivities * acting, kind="stable")
        leaders = order[: min(_LEADERS, acting.sum())]
        backdrops = draws < np.array(BACKDROPS)[:, None]
        removed = np.repeat(backdrops, 2 ** len(leaders), axis=0)
        removed[:, leaders] = np.tile(subsets(len(leaders)), (len(backdrops), 1))
        predicted, slopes = surrogate.predict_with_slopes(removed)
        scale = _TOLERANCE * (np.abs(values - values[0]).max() or 1)
        return cls(leaders, removed, slopes, np.exp(-np.abs(predicted - values[0]) / scale))

    def weights(self) -> np.ndarray:
        """The whole input keeps the order of what acts now, and the far versions order the rest."""
        kept = ~self.removed
        close = np.average(self.slopes, axis=0, weights=self.closeness[:, None] * kept)
        return np.dot(_BLEND, [self.slopes[0], close, np.average(self.slopes, 0, kept)])

    def interactions(self, weights: np.ndarray) -> tuple[Interaction, ...]:
        """Among the leaders, those that are large beside both of their features' weights."""
        found = []
        rows = np.arange(len(self.removed))
        for (_, first), (bit, second) in combinations(enumerate(self.leaders), 2):
            both = ~self.removed[:, first] & ~self.removed[:, second]
            gains = self.slopes[both, first] - self.slopes[rows[both] + 2**bit, first]
            strength = float(np.average(gains, weights=self.closeness[both]))
            pair = weights[[first, second]]
            if abs(strength) >= max(_LEAST_STRENGTH, _LEAST_SHARE * np.abs(pair).max()):
                # Opposing features that act only together have a negative strength.
                leading = pair[np.abs(pair).argmax()]
                if pair.prod() > 0:
                    kind = TOGETHER if strength * leading > 0 else STAND_IN
                    low, high = sorted([int(first), int(second)])
                    found.append(Interaction(low, high, kind, strength))
        return tuple(sorted(found, key=lambda interaction: -abs(interaction.strength)))


def settle_near_ties(weights: np.ndarray, surrogate: Surrogate) -> np.ndarray:
    """Among nearly equal weights, the largest goes to the feature that adds most to those above it.

    That is the one whose removal with them costs the most probability, and whose presence with
    them alone keeps the most. No weight changes its sign, and none leaves or becomes zero.
    """
    order = np.argsort(-weights, kind="stable")[:_SETTLED].tolist()
    settled, above = weights.copy(), np.zeros(len(weights), bool)
    largest = np.abs(weights).max()
    for weight in weights[order]:
        best = weights[order[0]]
        least = best - max(_NEAR_TIE[0] * abs(best), _NEAR_TIE[1] * largest)
        rivals = [
            one for one in order[:_RIVALS] if weights[one] >= least and weights[one] * best > 0
        ]
        chosen = order[0]
        if len(rivals) > 1:
            tops = np.tile(above, (len(rivals), 1))
            tops[range(len(rivals)), rivals] = True
            alone, without = scipy.special.expit(
                surrogate.predict(np.vstack([~tops, tops]))
            ).reshape(2, -1)
            chosen = rivals[np.argmax(_KEEPING * alone - without)]
        order.remove(chosen)
        settled[chosen], above[chosen] = weight, True
    return settled


def subsets(count: int) -> np.ndarray:
    """[2 ** count, count], in which row r has the bits of r."""
    return (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
