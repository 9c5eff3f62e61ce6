"""Why a model gives one region one label."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from lit_exseqreg.core import notes
from lit_exseqreg.core.features import TAGS, Feature
from lit_exseqreg.core.findings import Findings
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
_FAINT = 0.03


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
        effects: The probability that is lost when each feature alone is removed. NaN where a
            budget left it unmeasured.
        feature_count: How many features the region has; more than `features` if those are a sample.
        findings: From EXSEQREG+: its fit, interactions and counterfactual.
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
    findings: Findings | None = None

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
    def sides(self) -> list[str]:
        """For each feature, `inside` the region, or to its `left` or `right`."""
        own = self.region.positions if self.region_is_input else ()
        firsts = (feature.positions[0] for feature in self.features)
        return ["inside" if at in own else "left" if own[:1] > (at,) else "right" for at in firsts]

    @property
    def names(self) -> list[str]:
        """The features' names, with its side before a tag of the context."""
        return [
            f"{side}:{name}" if kind == TAGS and side != "inside" else name
            for (kind, name, _), side in zip(self.features, self.sides, strict=True)
        ]

    @property
    def worth_showing(self) -> np.ndarray:
        """A mask of all the features but the context's tags that hardly matter, which are many."""
        usual = [name == one.name for name, one in zip(self.names, self.features, strict=True)]
        sizes = np.abs(self.weights)
        return np.array(usual, bool) | (sizes > _FAINT * sizes.max(initial=0))

    @property
    def split(self) -> dict[str, float]:
        """The shares of the absolute weights that are the region's words, other words, and tags."""
        sums = dict.fromkeys(("name", "context", "morphology"), 0.0)
        for (feature, weight, _), side in zip(self.rows(), self.sides, strict=True):
            of_words = "name" if side == "inside" else "context"
            sums["morphology" if feature.kind == TAGS else of_words] += abs(weight)
        total = sum(sums.values()) or 1
        return {part: size / total for part, size in sums.items()}

    @property
    def notes(self) -> list[str]:
        """The findings, in words."""
        return list(notes.in_words(self, self.findings)) if self.findings else []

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
            return f"nothing matters{'' if self.findings else ' alone'}: all below {NEGLIGIBLE}"
        if self.feature_count > len(self.features):
            return f"a sample of {len(self.features)} of its {self.feature_count} features"
        return ""

    def rows(self) -> list[tuple[Feature, float, float]]:
        """Each feature with its weight and its effect."""
        return list(zip(self.features, self.weights.tolist(), self.effects.tolist(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        """One line of `explain`'s output."""
        features = [
            {"name": name, "positions": list(positions), "weight": weight, "effect": effect}
            for (_, name, positions), weight, effect in self.rows()
        ]
        if self.findings or len({feature.kind for feature in self.features}) > 1:
            for entry, feature, side in zip(features, self.features, self.sides, strict=True):
                effect = None if np.isnan(entry["effect"]) else entry["effect"]  # type: ignore[call-overload]
                entry |= {"effect": effect, "kind": feature.kind, "side": side}
        return {
            **self._heading(list(self.region.positions)),
            "features": features,
            "feature_count": self.feature_count,
            **(notes.as_json(self, self.findings) if self.findings else {}),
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
        from lit_exseqreg.display.plots import plot_weights

        return plot_weights(self, axes, top)

    def _heading(self, positions: object) -> dict[str, Any]:
        values = (self.index, positions, self.text, self.label, self.probability, self.method)
        return dict(zip(COLUMNS, values, strict=False))

    def _repr_html_(self) -> str:
        from lit_exseqreg.display.html import to_html

        return to_html(self)

    def __repr__(self) -> str:
        shown = compress(zip(self.names, self.weights, strict=True), self.worth_showing)
        ranked = sorted(shown, key=lambda pair: -pair[1])
        weights = ", ".join(f"{name} {weight:+.3f}" for name, weight in ranked)
        heading = f"{self.method} {self.title}: {'; '.join(filter(None, [self.remark, weights]))}"
        return "<" + "\n  ".join([heading, *self.notes]) + ">"


class Explanations(list[Explanation]):
    """A list of explanations that displays, converts and plots as a whole."""

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with one row per region and feature."""
        from pandas import DataFrame

        return DataFrame([row for one in self for row in one.records()], columns=list(COLUMNS))

    def plot(self, *, top: int = 20) -> "list[Axes]":
        """Draws one chart per explanation, in one figure."""
        from lit_exseqreg.display.plots import plot_each

        return plot_each(self, top)

    def _repr_html_(self) -> str:
        shown = "".join(one._repr_html_() for one in self[:_MOST_DISPLAYED])
        more = len(self) - _MOST_DISPLAYED
        return shown + f"<p>and {more:,} more</p>" if more > 0 else shown or "<p>No regions.</p>"
