"""An explanation in the form that pages, plots and the terminal show, and its colours."""

from collections.abc import Sequence
from typing import NamedTuple

SUPPORTING, OPPOSING = "#2f8c9b", "#e0457b"
NEGLIGIBLE = 1e-3
"""A change in probability below this is not worth a colour."""


class WeightsView(NamedTuple):
    """Plain text and numbers, with nothing left to work out.

    Attributes:
        text, marked: The sentence, and where the region starts and ends in it.
        rows: Each feature's name, weight and effect.
        is_flat: Whether the numbers are too small to be scaled up into colours.
        statement: The label and its `probability`, as a sentence.
        tints: Where each feature that is a stretch of the text starts and ends, and its weight.
    """

    title: str
    method: str
    remark: str
    text: str
    marked: Sequence[tuple[int, int]]
    rows: Sequence[tuple[str, float, float]]
    is_flat: bool
    notes: Sequence[str]
    statement: str
    probability: float
    tints: Sequence[tuple[int, int, float]]
    is_signed: bool

    @property
    def strongest(self) -> float:
        """The weight that gets the full colour."""
        return 1 if self.is_flat else max(abs(weight) for _, weight, _ in self.rows)


def shade(weight: float, strongest: float) -> str:
    """A CSS colour. Its opacity stops short of full so that the text on it stays legible."""
    opacity = round(170 * abs(weight) / (strongest or 1))
    return f"{SUPPORTING if weight > 0 else OPPOSING}{opacity:02x}"
