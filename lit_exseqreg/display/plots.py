"""Explanations as bar charts."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.display.html import OPPOSING, SUPPORTING
from lit_exseqreg.explaining.explanation import NEGLIGIBLE, Explanation

_MOST_PANELS = 30


def plot_weights(explanation: Explanation, axes: Axes | None, top: int) -> Axes:
    named = zip(explanation.names, explanation.weights, explanation.effects, strict=True)
    rows = sorted(named, key=lambda row: -abs(row[1]))[:top]
    rows.sort(key=lambda row: row[1])
    if axes is None:
        axes = _new_axes([len(rows)])[0]
    places = np.arange(len(rows))
    weights = [weight for _, weight, _ in rows]
    colours = [SUPPORTING if weight > 0 else OPPOSING for weight in weights]
    axes.barh(places, weights, color=colours)
    if explanation.findings is None:
        axes.plot([effect for *_, effect in rows], places, "k.", label="measured effect")
        axes.legend(loc="lower right")
    axes.axvline(0, color="grey", linewidth=0.8)
    # Without parse_math, a word with two dollar signs is read as a formula.
    axes.set_yticks(places, [name for name, *_ in rows], parse_math=False)
    axes.set_title(explanation.title, parse_math=False, wrap=True)
    unit = f": log-odds of {explanation.findings.question}" if explanation.findings else ""
    axes.set_xlabel(f"{explanation.method} weight{unit}", parse_math=False)
    left, right = axes.get_xlim()
    axes.set_xlim(min(left, -NEGLIGIBLE), max(right, NEGLIGIBLE))
    return axes


def plot_each(explanations: Sequence[Explanation], top: int) -> list[Axes]:
    if not 0 < len(explanations) <= _MOST_PANELS:
        raise InputError(f"a plot holds 1 to {_MOST_PANELS} explanations, not {len(explanations)}")
    panels = _new_axes([min(len(one.features), top) for one in explanations])
    return [plot_weights(one, axes, top) for one, axes in zip(explanations, panels, strict=True)]


def _new_axes(bar_counts: list[int]) -> list[Axes]:
    heights = [1.1 + 0.25 * count for count in bar_counts]
    _, panels = plt.subplots(
        len(heights),
        figsize=(6.5, sum(heights)),
        height_ratios=heights,
        layout="constrained",
        squeeze=False,
    )
    return list(panels[:, 0])
