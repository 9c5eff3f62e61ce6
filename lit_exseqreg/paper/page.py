"""What the report's page shows of the ranking."""

import re
from typing import Any

import pandas as pd

from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.display import pages
from lit_exseqreg.paper.figures import importance_figure
from lit_exseqreg.paper.ranking import TOP

MOST_SHORTCUTS = 50

# Room for every morphological tag. Of a vocabulary, the page has the ends of each ranking.
_ALL_FEATURES, _ENDS = 250, 25
# A ranking from fewer regions describes those sentences, and not the label.
_FEWEST_REGIONS = 10
# A smaller mean prints as zero.
_LEAST_IMPORTANCE = 5e-5
_FIGURES = 12
_FEATURE = ["feature", "kind"]


def shown_ranks(ranks: pd.DataFrame, statistics: pd.DataFrame, as_published: bool) -> pd.DataFrame:
    """The rows of the ranking that say something, as far as the page has room for them."""
    is_high = ranks[["rank", "effect_rank"]].min(axis=1) <= _ENDS
    is_low = ranks["rank"] > ranks.groupby("label")["rank"].transform("max") - TOP
    is_end = is_high | is_low | (ranks["information_rank"] <= TOP)
    shown = ranks[is_end | (ranks["rank"].max() <= _ALL_FEATURES)]
    if as_published:
        return shown
    labels = statistics.loc[statistics["regions"] >= _FEWEST_REGIONS, "label"]
    matters = (shown["importance"].abs() >= _LEAST_IMPORTANCE) & (shown["regions"] > 1)
    return shown[shown["label"].isin(labels) & matters]


def page_values(report: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """For a `Report` with a ranking: the values of its templates, and the figures by file name."""
    about = report.about
    ranks = shown_ranks(report.ranks, report.statistics, about["as_published"])
    labels = list(ranks["label"].unique())
    measure = "effect" if about["by_effect"] else "weight"
    figures = {}
    for number, label in enumerate(labels[:_FIGURES], 1):
        figure = importance_figure(
            label,
            report.histograms[report.histograms["label"] == label],
            "standardised importance" if about["as_published"] else measure,
        )
        figures[f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', label)[:40]}.svg"] = pages.to_svg(figure)
    features = report.features.merge(ranks[_FEATURE].drop_duplicates())
    cells = report.ranks.merge(features[_FEATURE]).set_index(["label", *_FEATURE])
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
