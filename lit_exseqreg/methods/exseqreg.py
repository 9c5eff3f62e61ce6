"""EXSEQREG (Güngör, Güngör and Üsküdarlı, 2020), and occlusion, which is its first step.

For a region with n features, Algorithm 1 of the paper removes each in turn and solves the ridge
problem

    minimise |ΔP − C·w|² + |w|²

where C has a row per removal, −1 for the removed feature and 1 for the others, and a last row of
ones; and ΔP holds each removal's change in probability, which is minus its effect, and a last 0.

CᵀC + I is 5·I + (n − 3)·11ᵀ, so the Sherman–Morrison formula solves it with no matrix at all. The
solution is 0.4 times each effect, plus an offset that all the features share.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lit_exseqreg.methods.base import Attribution, Method, Target, measure_effects
from lit_exseqreg.scoring.model import Model


@dataclass(frozen=True)
class Exseqreg(Method):
    """Weights are measured from the offset, so that zero means no effect and signs are true.

    Attributes:
        as_published: Keeps the offset in the weights, as the paper does.
    """

    name = "exseqreg"
    title = "EXSEQREG"
    summary = (
        "Removes each feature by itself and fits a ridge model to the changes in probability. "
        "Zero means that removing the feature changes nothing."
    )
    as_published: bool = False

    def attribute(self, model: Model, targets: Sequence[Target]) -> list[Attribution]:
        return [
            Attribution(ridge_weights(found.effects, with_offset=self.as_published), found)
            for found in measure_effects(model, targets)
        ]


def ridge_weights(effects: np.ndarray, *, with_offset: bool) -> np.ndarray:
    """Solves the ridge problem. The offset is the weight that it gives a feature with no effect."""
    n = len(effects)
    offset = -effects.sum() * (2 * n - 1) / (5 * (n * n - 3 * n + 5)) if with_offset else 0
    return 0.4 * effects + offset


class Occlusion(Method):
    name = "occlusion"
    title = "Occlusion"
    summary = "How much probability the label loses when the feature alone is removed."

    def attribute(self, model: Model, targets: Sequence[Target]) -> list[Attribution]:
        return [Attribution(found.effects, found) for found in measure_effects(model, targets)]
