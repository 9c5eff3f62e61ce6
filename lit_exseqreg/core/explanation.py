"""Why a model gives one region one label."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lit_exseqreg.core.features import Feature
from lit_exseqreg.core.sentence import Region, Sentence

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

FORMAT_VERSION = 1
NEGLIGIBLE = 1e-3
"""A change in probability below this is not worth a colour."""

COLUMNS = (
    *("sentence", "positions", "text", "label", "probability", "method"),
    *("feature", "feature_positions", "weight", "effect"),
)
_MOST_DISPLAYED = 50


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Explanation:
    """A weight for each feature of a region. Positive means "supports the label".

    Attributes:
        index: The sentence's place in the input, counted from 0.
        region: The positions explained, with the label that the model or the corpus gave them.
        text: The region's words.
        label: The label explained.
        probability: The model's probability of that label for the region.
        weights: The method's weight for each of `features`.
        effects: The probability that is lost when each feature alone is removed.
        feature_count: How many features the region has; more than `features` if those are a sample.
    """

    index: int
    sentence: Sentence
    region: Region
    text: str
    label: str
    probability: float
    method: str
    features: tuple[Feature, ...]
    weights: np.ndarray
    effects: np.ndarray
    feature_count: int

    @property
    def title(self) -> str:
        return f"{self.text} [{self.label} {self.probability:.3f}]"

    @property
    def region_is_input(self) -> bool:
        """False for a translation, whose regions lie in the output."""
        positions = self.region.positions
        inside = positions[-1] < len(self.sentence.words)
        return inside and self.sentence.text_at(positions) == self.text

    @property
    def is_flat(self) -> bool:
        """Whether the numbers are all so small that scaling them up would only show noise."""
        return not np.any(np.abs([self.weights, self.effects]) >= NEGLIGIBLE)

    @property
    def remark(self) -> str:
        """What a reader must know before looking at the weights, if anything."""
        if not self.features:
            return "this region has no such features"
        if self.is_flat:
            return f"nothing matters alone: all below {NEGLIGIBLE}"
        if self.feature_count > len(self.features):
            return f"a sample of {len(self.features)} of its {self.feature_count} features"
        return ""

    def rows(self) -> list[tuple[Feature, float, float]]:
        """Each feature with its weight and its effect."""
        return list(zip(self.features, self.weights.tolist(), self.effects.tolist(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        """One line of `explain`'s output."""
        return {
            **self._heading(list(self.region.positions)),
            "features": [
                {"name": name, "positions": list(positions), "weight": weight, "effect": effect}
                for (_, name, positions), weight, effect in self.rows()
            ],
            "feature_count": self.feature_count,
            "version": FORMAT_VERSION,
        }

    def records(self) -> Iterator[tuple[Any, ...]]:
        """One row of `COLUMNS` per feature."""
        heading = self._heading(self.region.positions).values()
        for feature, weight, effect in self.rows():
            yield (*heading, feature.name, feature.positions, weight, effect)

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with one row per feature."""
        return Explanations([self]).to_frame()

    def plot(self, axes: "Axes | None" = None, *, top: int = 20) -> "Axes":
        """Draws the `top` largest weights as bars, and their effects as dots."""
        from lit_exseqreg.core.plots import plot_weights

        return plot_weights(self, axes, top)

    def _heading(self, positions: object) -> dict[str, Any]:
        values = (self.index, positions, self.text, self.label, self.probability, self.method)
        return dict(zip(COLUMNS, values, strict=False))

    def _repr_html_(self) -> str:
        from lit_exseqreg.core.display import to_html

        return to_html(self)

    def __repr__(self) -> str:
        ranked = sorted(self.rows(), key=lambda row: -row[1])
        weights = ", ".join(f"{feature.name} {weight:+.3f}" for feature, weight, _ in ranked)
        return f"<{self.method} {self.title}: {'; '.join(filter(None, [self.remark, weights]))}>"


class Explanations(list[Explanation]):
    """A list of explanations that displays, converts and plots as a whole."""

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with one row per region and feature."""
        from pandas import DataFrame

        return DataFrame([row for one in self for row in one.records()], columns=list(COLUMNS))

    def plot(self, *, top: int = 20) -> "list[Axes]":
        """Draws one chart per explanation, in one figure."""
        from lit_exseqreg.core.plots import plot_each

        return plot_each(self, top)

    def _repr_html_(self) -> str:
        shown = "".join(one._repr_html_() for one in self[:_MOST_DISPLAYED])
        more = len(self) - _MOST_DISPLAYED
        return shown + f"<p>and {more:,} more</p>" if more > 0 else shown or "<p>No regions.</p>"
