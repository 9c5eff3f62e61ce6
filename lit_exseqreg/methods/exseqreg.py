"""EXSEQREG (Güngör, Güngör and Üsküdarlı, 2020), exactly as published.

For a region with n features, Algorithm 1 of the paper removes each in turn (`target.measure`) and
solves the ridge problem

    minimise |ΔP − C·w|² + |w|²

where C has a row per removal, −1 for the removed feature and 1 for the others, and a last row of
ones; and ΔP holds each removal's change in probability, which is minus its effect, and a last 0.

CᵀC + I is 5·I + (n − 3)·11ᵀ, so the Sherman–Morrison formula solves it with no matrix at all.
"""

from collections.abc import Sequence

import numpy as np

from lit_exseqreg.explain.target import Target
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import Model


def ridge_weights(effects: np.ndarray) -> np.ndarray:
    """The paper's explanation vectors, from effects [..., features].

    They rank features as the effects do, but the shift can give a weight the opposite sign.
    """
    n = effects.shape[-1]
    shift = effects.sum(axis=-1, keepdims=True) * (2 * n - 1) / (5 * (n * n - 3 * n + 5))
    return 0.4 * effects - shift


def exseqreg(model: Model, targets: Sequence[Target], request: Request) -> list[np.ndarray]:
    return [ridge_weights(target.effects) for target in targets]


def occlusion(model: Model, targets: Sequence[Target], request: Request) -> list[np.ndarray]:
    """EXSEQREG's measurements, before the ridge fit."""
    return [target.effects for target in targets]
