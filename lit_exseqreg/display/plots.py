"""Explanations as bar charts."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.display.weights import NEGLIGIBLE, WeightsView, colour_of

_MOST_PANELS = 30


def plot_weights(view: WeightsView, axes: Axes | None, top: int) -> Axes:
    rows = sorted(view.rows, key=lambda row: -abs(row[1]))[:top]
    rows.sort(key=lambda row: row[1])
    if axes is None:
        axes = _new_axes([len(rows)])[0]
    places = np.arange(len(rows))
    weights = [weight for _, weight, _ in rows]
    colours = [colour_of(weight, view.is_signed) for weight in weights]
    axes.barh(places, weights, color=colours)
    if not view.in_log_odds:
        axes.plot([effect for *_, effect in rows], places, "k.", label="measured effect")
        axes.legend(loc="lower right")
    axes.axvline(0, color="grey", linewidth=0.8)
    # Without parse_math, a word with two dollar signs is read as a formula.
    axes.set_yticks(places, [name for name, *_ in rows], parse_math=False)
    axes.set_title("\n".join(filter(None, [view.title, view.remark])), parse_math=False, wrap=True)
    unit = ", in log-odds" * view.in_log_odds + " (sizes only)" * (not view.is_signed)
    axes.set_xlabel(f"{view.method} weight{unit}", parse_math=False)
    left, right = axes.get_xlim()
    axes.set_xlim(min(left, -NEGLIGIBLE), max(right, NEGLIGIBLE))
    return axes


def plot_each(views: Sequence[WeightsView], top: int) -> list[Axes]:
    if not 0 < len(views) <= _MOST_PANELS:
        raise InputError(f"a plot holds 1 to {_MOST_PANELS} explanations, not {len(views)}")
    panels = _new_axes([min(len(one.rows), top) for one in views])
    return [plot_weights(one, axes, top) for one, axes in zip(views, panels, strict=True)]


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
