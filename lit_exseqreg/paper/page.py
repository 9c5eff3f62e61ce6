"""What the report's page shows of the ranking: its rows, examples and figures."""

import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.display import pages
from lit_exseqreg.display.weights import SUPPORTING
from lit_exseqreg.paper.evidence import FEATURE, LEAST_EFFECT
from lit_exseqreg.paper.importance import BIN_EDGES
from lit_exseqreg.paper.ranking import TOP

MOST_SHORTCUTS = 50

# Room for every morphological tag. Of a vocabulary, the page has the ends of each ranking.
_ALL_FEATURES, _ENDS = 250, 25
# A ranking from fewer regions describes those sentences, and not the label.
_FEWEST_REGIONS = 10
_FIGURES = 12
_TICKS = (-10, -1, -0.1, -0.01, 0.01, 0.1, 1, 10)
_LONGEST_NAME = 22


def shown_ranks(ranks: pd.DataFrame, statistics: pd.DataFrame, as_published: bool) -> pd.DataFrame:
    """The rows of the ranking that say something, as far as the page has room for them."""
    is_high = ranks[["rank", "effect_rank"]].min(axis=1) <= _ENDS
    is_low = ranks["rank"] > ranks.groupby("label")["rank"].transform("max") - TOP
    is_end = is_high | is_low | (ranks["information_rank"] <= TOP)
    shown = ranks[is_end | (ranks["rank"].max() <= _ALL_FEATURES)]
    if as_published:
        return shown
    labels = statistics.loc[statistics["regions"] >= _FEWEST_REGIONS, "label"]
    matters = (shown["importance"].abs() >= LEAST_EFFECT) & (shown["regions"] > 1)
    return shown[shown["label"].isin(labels) & matters]


def page_values(report: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """For a `Report` with a ranking: the values of its templates, and the figures by file name."""
    about = report.about
    ranks = shown_ranks(report.ranks, report.statistics, about["as_published"])
    labels = list(ranks["label"].unique())
    measure = "effect" if about["by_effect"] else "weight"
    binned, figures = "standardised importance" if about["as_published"] else measure, {}
    for number, label in enumerate(labels[:_FIGURES], 1):
        figure = _figure(label, report.histograms[report.histograms["label"] == label], binned)
        figures[f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', label)[:40]}.svg"] = pages.to_svg(figure)
    features = report.features.merge(ranks[FEATURE].drop_duplicates())
    cells = report.ranks.merge(features[FEATURE]).set_index(["label", *FEATURE])
    values = {
        "measure": measure,
        "labels": labels,
        "unshown_labels": [one for one in report.ranks["label"].unique() if one not in labels],
        "is_complete": len(ranks) == len(report.ranks),
        "ranks": dict(iter(ranks.groupby("label", sort=False))),
        "features": features,
        "cells": cells.to_dict("index"),
        "decisive": report.shortcuts.head(MOST_SHORTCUTS),
        "figures": list(zip(labels, map(pages.image_source, figures.values()), strict=False)),
        "evidence": _evidence(report.examples, report.diagnosis.tagged),
    }
    return values, figures


def _evidence(examples: pd.DataFrame, tagged: TaggedCorpus) -> dict[str, Any]:
    """What the page's script shows when a feature is clicked. Each sentence is there once."""
    columns = ["label", "feature", "kind", "side", "effect", "probability", "other", "sentence"]
    rows = examples.round(4)[[*columns, "positions"]].to_dict("records")
    for row in rows:
        if tagged.can_edit:
            sentence = tagged.sentences[row["sentence"]]
            row["start"], row["end"] = sentence.character_span(row["positions"])
    sentences = zip(examples["sentence"].tolist(), examples["words"], strict=True)
    return {"examples": rows, "sentences": dict(sentences)}


def _figure(label: str, histograms: pd.DataFrame, measure: str) -> Figure:
    """The paper's heat map of a label's `histograms`, and its first two rows drawn in full."""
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
