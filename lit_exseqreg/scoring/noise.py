"""Whether a model gives the same answer when it is asked twice."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lit_exseqreg.core.sentence import Region

Scored = Mapping[Region, float]
"""The regions that a model finds in a text, each with its probability."""

# Arithmetic in 16 bits moves a probability by up to this much from one batch to another.
_ROUNDING = 0.01


class Noise(NamedTuple):
    """How much a model's answers to the same text differ.

    Attributes:
        share: The share of texts whose second answer was not the same as the first.
        size: The largest change of a region's probability. A region that is not found has 0.
    """

    share: float = 0.0
    size: float = 0.0

    @classmethod
    def between(cls, first: Sequence[Scored | None], second: Sequence[Scored | None]) -> "Noise":
        """Compares two answers to each text. `None` is a failure, and that text does not count."""
        pairs = zip(first, second, strict=True)
        changes = [largest_change(a, b) for a, b in pairs if a is not None and b is not None]
        real = [change for change in changes if change > _ROUNDING]
        return cls(len(real) / len(changes), max(real)) if real else cls()

    def __bool__(self) -> bool:
        """Whether any answer differed."""
        return self.share > 0

    def __str__(self) -> str:
        return (
            f"The model's answers vary: asked twice, it changed its answer to {self.share:.0%} of "
            f"the texts, by a probability of up to {self.size:.2f}."
        )


def largest_change(first: Scored, second: Scored) -> float:
    regions = {*first, *second}
    return max((abs(first.get(one, 0) - second.get(one, 0)) for one in regions), default=0.0)


def read_scored(stored: Iterable[Any]) -> Scored:
    """A `Scored` from its items, which JSON has turned into lists."""
    return {Region(tuple(at), label): score for (at, label), score in stored}
