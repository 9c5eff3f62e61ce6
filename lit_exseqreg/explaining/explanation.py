"""Why a model gives one region one label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.display import html
from lit_exseqreg.display.weights import FAINT, NEGLIGIBLE, WeightsView
from lit_exseqreg.methods.base import Findings
from lit_exseqreg.scoring.model import TAGS, WORDS, Feature
from lit_exseqreg.scoring.noise import Noise

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

FORMAT_VERSION = 2

COLUMNS = (
    *("sentence", "positions", "text", "label", "probability", "method"),
    *("feature", "feature_positions", "weight", "effect"),
    *("start", "end", "feature_start", "feature_end", "feature_count", "sampled", "question"),
)
_MOST_DISPLAYED = 50
_LONGEST_QUOTED = 60


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Explanation:
    """A weight for each feature of a region. Positive means "supports the label".

    Attributes:
        index: The sentence's place in the input, counted from 0.
        region: The positions explained, with the label that the model or the corpus gave them.
        text: The region as it was written.
        label: The label explained.
        probability: The model's probability that exactly this region has that label.
        weights: The method's weight for each of `features`.
        effects: The probability that is lost when each feature alone is removed. NaN where a
            budget left it unmeasured.
        feature_count: How many features the region has; more than `features` if those are a sample.
        findings: From EXSEQREG+: what is enough for the label, and what changes it.
        question: With a contrast, the question in words. `probability` and `effects` are then
            shares of its two sides.
        region_is_input: False for a translation, whose regions lie in the output.
        obstacle: Why the probability says nothing about the features, as when the model can never
            label exactly this region.
        is_screened: Whether the features that are not in `features` were removed in blocks, none
            of which changed the probability.
        is_signed: False if the weights are sizes, which do not say for or against.
        in_log_odds: Whether the weights are changes in log-odds, and not in probability.
        noise: How much the model's answers to one text vary, if they do.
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
    question: str | None = None
    region_is_input: bool = True
    obstacle: str | None = None
    is_screened: bool = False
    is_signed: bool = True
    in_log_odds: bool = False
    noise: Noise | None = None

    @property
    def start(self) -> int | None:
        """Where the region starts, in characters of the text or document as it was given."""
        return self.offsets_of(self.region.positions)[0] if self.region_is_input else None

    @property
    def end(self) -> int | None:
        return self.offsets_of(self.region.positions)[1] if self.region_is_input else None

    def offsets_of(self, positions: Sequence[int]) -> tuple[int, int]:
        """The `start` and `end` of some words, such as a feature's."""
        start, end = self.sentence.character_span(positions)
        return self.sentence.document_start + start, self.sentence.document_start + end

    @property
    def title(self) -> str:
        return f"{self.text} [{self.question or self.label} {self.probability:.3f}]"

    @property
    def statement(self) -> str:
        """What is explained, as a sentence."""
        subject = f"“{self.text}”" if len(self.text) <= _LONGEST_QUOTED else "This text"
        label = self.question or (
            "not an entity by itself" if self.label == OUTSIDE else self.label
        )
        if self.probability < 0.5:
            return f"{subject} has a probability of {self.probability:.3f} of being {label}."
        return f"{subject} is {label} ({self.probability:.3f})."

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
            f"{side}:{feature.name}" if feature.is_tag and side != "inside" else feature.name
            for feature, side in zip(self.features, self.sides, strict=True)
        ]

    @property
    def worth_showing(self) -> np.ndarray:
        """A mask of all the features but the context's tags that hardly matter, which are many."""
        usual = [name == one.name for name, one in zip(self.names, self.features, strict=True)]
        sizes = np.abs(self.weights)
        return np.array(usual, bool) | (sizes > FAINT * sizes.max(initial=0))

    @property
    def split(self) -> dict[str, float]:
        """The shares of the absolute weights that are the region's words, other words, and tags."""
        sums = dict.fromkeys(("name", "context", "morphology"), 0.0)
        for (feature, weight, _), side in zip(self.rows(), self.sides, strict=True):
            of_words = "name" if side == "inside" else "context"
            sums["morphology" if feature.is_tag else of_words] += abs(weight)
        total = sum(sums.values()) or 1
        return {part: size / total for part, size in sums.items()}

    @property
    def notes(self) -> list[str]:
        """The findings, as sentences."""
        return list(self.findings.statements) if self.findings else []

    @property
    def is_flat(self) -> bool:
        """Whether the numbers are all so small that scaling them up would only show noise."""
        return not np.any(np.abs([self.weights, self.effects]) >= NEGLIGIBLE)

    @property
    def measured_count(self) -> int:
        """How many features were removed by themselves. Sampling or a budget may leave some out."""
        return int(np.count_nonzero(~np.isnan(self.effects)))

    @property
    def is_sampled(self) -> bool:
        return self.measured_count < self.feature_count

    @property
    def remark(self) -> str:
        """What a reader must know before looking at the weights, if anything."""
        if self.obstacle:
            return self.obstacle
        if self.noise:
            return f"{self.noise} An effect that was not larger in three tries is given as 0."
        if self.is_screened and self.is_sampled and self.measured_count == len(self.features):
            sample = f"{self.measured_count} of its {self.feature_count} features"
            return f"measured on {sample}; removing the others in blocks changed nothing"
        if not self.features:
            return "this region has no such features"
        if self.is_sampled:
            sample = f"a sample of {self.measured_count} of its {self.feature_count} features"
            flat = f", all below {NEGLIGIBLE}; the others may matter" if self.is_flat else ""
            return f"measured on {sample}{flat}"
        if not self.is_flat:
            return ""
        return f"{self._scope}nothing matters alone: all below {NEGLIGIBLE}"

    @property
    def _scope(self) -> str:
        """Limits a remark to the chosen features, unless those include every word."""
        kinds = [feature.kind for feature in self.features]
        if kinds.count(WORDS) == len(self.sentence.words):
            return ""
        noun = kinds[0] if set(kinds) in ({WORDS}, {TAGS}) else "features"
        if len(kinds) == 1:
            return f"with only one {noun.removesuffix('s')} tested, "
        return f"among these {len(kinds)} {noun}, "

    def rows(self) -> list[tuple[Feature, float, float]]:
        """Each feature with its weight and its effect."""
        return list(zip(self.features, self.weights.tolist(), self.effects.tolist(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        """One line of `explain`'s output."""
        features = []
        for feature, weight, effect in self.rows():
            entry: dict[str, Any] = {"name": feature.name, "positions": list(feature.positions)}
            if not feature.is_tag:
                entry["start"], entry["end"] = self.offsets_of(feature.positions)
            # NaN is not equal to itself, and has no place in JSON.
            entry["weight"], entry["effect"] = weight, effect if effect == effect else None
            features.append(entry)
        if self.findings or len({feature.kind for feature in self.features}) > 1:
            for entry, feature, side in zip(features, self.features, self.sides, strict=True):
                entry |= {"kind": feature.kind, "side": side}
        return {
            "sentence": self.index,
            "positions": list(self.region.positions),
            "start": self.start,
            "end": self.end,
            "text": self.text,
            "label": self.label,
            **({"question": self.question} if self.question else {}),
            "probability": self.probability,
            **({"obstacle": self.obstacle} if self.obstacle else {}),
            "method": self.method,
            "features": features,
            "feature_count": self.feature_count,
            **({"sampled": True} if self.is_sampled else {}),
            **({"split": self.split, **self.findings.to_dict()} if self.findings else {}),
            "version": FORMAT_VERSION,
        }

    def records(self) -> Iterator[tuple[Any, ...]]:
        """One row of `COLUMNS` per feature."""
        region = self.index, self.region.positions, self.text, self.label, self.probability
        bounds, counts = (self.start, self.end), (self.feature_count, self.is_sampled)
        for feature, weight, effect in self.rows():
            numbers = feature.name, feature.positions, weight, effect
            offsets = (None, None) if feature.is_tag else self.offsets_of(feature.positions)
            yield *region, self.method, *numbers, *bounds, *offsets, *counts, self.question

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with one row per feature."""
        return Explanations([self]).to_frame()

    def view(self) -> WeightsView:
        """What pages, plots and the terminal show of it."""
        rows = zip(self.names, self.weights.tolist(), self.effects.tolist(), strict=True)
        positions = self.region.positions if self.region_is_input else ()
        runs = [(at,) for at in positions] if self.region.has_gaps else [positions]
        return WeightsView(
            title=self.title,
            method=self.method,
            remark=self.remark,
            text=self.sentence.text,
            marked=[self.sentence.character_span(run) for run in runs if run],
            rows=list(compress(rows, self.worth_showing)),
            is_flat=self.is_flat,
            notes=self.notes,
            statement=self.statement,
            probability=self.probability,
            tints=[
                (*self.sentence.character_span(feature.positions), weight)
                for feature, weight, _ in self.rows()
                if not feature.is_tag and not Region(feature.positions).has_gaps
            ],
            is_signed=self.is_signed,
            in_log_odds=self.in_log_odds,
        )

    def plot(self, axes: "Axes | None" = None, *, top: int = 20) -> "Axes":
        """Draws the `top` largest weights as bars, and their effects as dots."""
        from lit_exseqreg.display.plots import plot_weights

        return plot_weights(self.view(), axes, top)

    def _repr_html_(self) -> str:
        return html.to_html(self.view())

    def __repr__(self) -> str:
        view = self.view()
        ranked = sorted(view.rows, key=lambda row: -row[1])
        weights = ", ".join(f"{name} {view.number(weight, '.3f')}" for name, weight, _ in ranked)
        heading = f"{self.method} {self.title}: {'; '.join(filter(None, [self.remark, weights]))}"
        return "<" + "\n  ".join([heading, *self.notes]) + ">"


class Explanations(list[Explanation]):
    """A list of explanations that displays, converts and plots as a whole."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Explanations(found) if isinstance(index, slice) else found

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with one row per region and feature."""
        from pandas import DataFrame

        return DataFrame([row for one in self for row in one.records()], columns=list(COLUMNS))

    def plot(self, *, top: int = 20) -> "list[Axes]":
        """Draws one chart per explanation, in one figure."""
        from lit_exseqreg.display.plots import plot_each

        return plot_each([one.view() for one in self], top)

    def _repr_html_(self) -> str:
        shown = "".join(one._repr_html_() for one in self[:_MOST_DISPLAYED])
        more = len(self) - _MOST_DISPLAYED
        return shown + f"<p>and {more:,} more</p>" if more > 0 else shown or "<p>No regions.</p>"
