"""What EXSEQREG+ finds beyond a weight for each feature."""

from dataclasses import dataclass
from typing import NamedTuple

TOGETHER, STAND_IN = "together", "stand-in"


class Interaction(NamedTuple):
    """Two features, by their indices, whose joint effect is not the sum of their own.

    `strength` is in log-odds: how much more the one is worth when the other is present.
    """

    first: int
    second: int
    kind: str
    strength: float


class Counterfactual(NamedTuple):
    """Features, by their indices, without which the model gave `label` the highest probability.

    `probability` is among the labels of the contrast.
    """

    features: tuple[int, ...]
    label: str
    probability: float


@dataclass(frozen=True)
class Findings:
    """What one search found.

    Attributes:
        question: The contrast that the weights explain, such as "LOC rather than ORG".
        log_odds: Its value with nothing removed.
        fit: R² on perturbations that the fit had not seen; 1 is exact, and 0 no better than their
            mean. With so few features that every removal was measured, it is 1.
        error: The mean absolute error on those, in log-odds.
        counterfactual: The smallest removal found that changes the answer, if any was.
        queries: How many perturbations the model was asked about.
    """

    question: str
    log_odds: float
    fit: float
    error: float
    interactions: tuple[Interaction, ...]
    counterfactual: Counterfactual | None
    queries: int
