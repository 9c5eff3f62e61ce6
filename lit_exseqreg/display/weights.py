"""An explanation in the form that pages, plots and the terminal show, and its colours."""

from collections.abc import Sequence
from typing import NamedTuple

SUPPORTING, OPPOSING, UNSIGNED = "#2f8c9b", "#e0457b", "#7a7a8c"
NEGLIGIBLE = 1e-3
"""A change in probability below this is not worth a colour."""
FAINT = 0.03
"""A weight below this share of the strongest is not worth naming."""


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
    in_log_odds: bool

    @property
    def strongest(self) -> float:
        """The weight that gets the full colour."""
        return 1 if self.is_flat else max(abs(weight) for _, weight, _ in self.rows)

    def number(self, weight: float, form: str) -> str:
        """Formats a weight. A size gets no plus sign, which would read as support."""
        return format(weight, f"+{form}" if self.is_signed else form)


def colour_of(weight: float, is_signed: bool) -> str:
    return (SUPPORTING if weight > 0 else OPPOSING) if is_signed else UNSIGNED


def shade(weight: float, strongest: float, is_signed: bool = True) -> str:
    """A CSS colour. Its opacity stops short of full so that the text on it stays legible."""
    opacity = round(170 * abs(weight) / (strongest or 1))
    return f"{colour_of(weight, is_signed)}{opacity:02x}"
