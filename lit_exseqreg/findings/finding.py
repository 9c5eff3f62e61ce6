"""What a report opens with: statements about a model, each with its price and a remedy."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lit_exseqreg.diagnosis.examples import Example
from lit_exseqreg.matching.errors import Error

_MOST_LISTED, _LONGEST_QUOTE = 3, 40


class Estimate(NamedTuple):
    """A measured value, and its 95% interval."""

    value: float
    low: float
    high: float


class Finding(NamedTuple):
    """One statement about a model on a corpus.

    Attributes:
        kind: Where it comes from, such as `convention` or `slice`. docs/report.md lists them.
        title: The statement, in one plain sentence.
        detail: The counts or the experiment behind it.
        advice: What to do about it.
        share: A share from 0 to 1. `measure` says of what, and continues the phrase "38% …".
        price: The F1 points, from 0 to 100, that putting it right would gain, if that is known.
        errors: The errors that it accounts for. No other finding has any of them.
    """

    kind: str
    title: str
    detail: str
    advice: str
    example: Example
    share: Estimate
    measure: str
    price: Estimate | None = None
    errors: Sequence[Error] = ()

    @property
    def points(self) -> float | None:
        return self.price.value if self.price else None

    @property
    def rows(self) -> list[int]:
        """The numbers of the sentences that have its errors, or else that of its example."""
        return sorted({error.row for error in self.errors}) or [self.example.row]


def quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= _LONGEST_QUOTE else f"“{text[: _LONGEST_QUOTE - 1]}…”"


def listed(items: Iterable[str], word: str = "and", most: int = _MOST_LISTED) -> str:
    """Joins items as in "a, b and c". Any beyond `most` are counted."""
    shown = list(items)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
