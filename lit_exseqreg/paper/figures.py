"""One figure for each label: the paper's heat map, and the histograms of its first two rows."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from lit_exseqreg.display.weights import SUPPORTING
from lit_exseqreg.paper.importance import BIN_EDGES

_TICKS = (-10, -1, -0.1, -0.01, 0.01, 0.1, 1, 10)
_LONGEST_NAME = 22


def importance_figure(label: str, histograms: pd.DataFrame, measure: str) -> Figure:
    """`histograms` are the label's rows of the report's table, and `measure` names the bins."""
    bins = len(BIN_EDGES) - 1
    counts = histograms["regions"].to_numpy().reshape(-1, bins)
    names = [name[:_LONGEST_NAME] for name in histograms["feature"][::bins]]
    # Fixed margins, since an automatic layout would draw everything twice.
    figure = Figure(figsize=(11, 4.4))
    grid = figure.add_gridspec(
        2, 2, width_ratios=(3, 2), left=0.15, right=0.98, top=0.92, bottom=0.12, hspace=0.5
    )
    heat = figure.add_subplot(grid[:, 0])
    image = heat.imshow(
        counts,
        cmap="Greys",
        norm=PowerNorm(0.4, 0, max(counts.max(), 1)),
        aspect="auto",
        extent=(0, bins, len(names) - 0.5, -0.5),
        interpolation="none",
    )
    figure.colorbar(image, label="regions", pad=0.02)
    heat.set_yticks(range(len(names)), names, parse_math=False, fontsize=8)
    _label(heat, f"{label}: features by mutual information", measure)
    for row, name in enumerate(names[:2]):
        axes = figure.add_subplot(grid[row, 1])
        axes.stairs(counts[row], fill=True, color=SUPPORTING)
        axes.set(xlim=(0, bins), ylabel="regions")
        _label(axes, f"{label}: {name}", measure if row == 1 else None)
    return figure


def _label(axes: Axes, title: str, measure: str | None) -> None:
    places = np.interp(_TICKS, BIN_EDGES, np.arange(len(BIN_EDGES)))
    axes.set_xticks(places, [f"{tick:g}".replace("-", "−") for tick in _TICKS], fontsize=8)
    axes.set_title(title, parse_math=False, fontsize=10, y=1)
    if measure:
        axes.set_xlabel(f"{measure}, in logarithmic bins")
