"""How high a ranking puts the planted features. Ties count as their mean over every order."""

from typing import NamedTuple

import numpy as np


class Found(NamedTuple):
    """One ranking's scores.

    Attributes:
        precision: The share of the k planted features that are among the top k.
        rank: The depth, counted from 1, at which all of them have appeared.
    """

    precision: float
    rank: float


def find_planted(weights: np.ndarray, planted: np.ndarray) -> Found:
    """`planted` is a mask over `weights`, which rank from the highest down."""
    own = weights[planted, None]
    above, tied = (weights > own).sum(axis=1), (weights == own).sum(axis=1)
    in_top = np.clip((len(own) - above) / tied, 0, 1)
    last = above.argmax()
    # The expected place of the last of m marked items among t shuffled ones is m(t + 1) / (m + 1).
    marked = (above == above[last]).sum()
    return Found(
        float(in_top.mean()), float(above[last] + marked * (tied[last] + 1) / (marked + 1))
    )
