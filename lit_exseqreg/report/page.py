"""The report as one page."""

import re
from typing import TYPE_CHECKING, Any

import pandas as pd

from lit_exseqreg.display import pages
from lit_exseqreg.report.figures import importance_figure
from lit_exseqreg.report.ranking import TOP

if TYPE_CHECKING:
    from lit_exseqreg.report.building import Report

# Room for every morphological tag. Of a vocabulary, the page has the ends of each ranking.
_ALL_FEATURES = 250
_ENDS = 25
_SHORTCUTS = 50
_FIGURES = 12
_FEATURE = ["feature", "kind"]


def shown_features(ranks: pd.DataFrame, shortcuts: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([_shown_ranks(ranks)[_FEATURE], shortcuts.head(_SHORTCUTS)[_FEATURE]])
    return both.drop_duplicates()


def render(report: "Report") -> tuple[str, dict[str, str]]:
    """The page, and the figures in it by file name."""
    labels = list(report.ranks["label"].unique())
    figures = {}
    for number, label in enumerate(labels[:_FIGURES], 1):
        figure = importance_figure(label, report.histograms[report.histograms["label"] == label])
        figures[f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', label)[:40]}.svg"] = pages.to_svg(figure)
    ranks = _shown_ranks(report.ranks)
    features = report.features.merge(ranks[_FEATURE].drop_duplicates())
    cells = report.ranks.merge(features[_FEATURE]).set_index(["label", *_FEATURE])
    html = pages.render(
        "report.html",
        report=report,
        about=report.about,
        labels=labels,
        is_complete=len(ranks) == len(report.ranks),
        ranks=dict(iter(ranks.groupby("label", sort=False))),
        features=features,
        cells=cells[["rank", "shift"]].to_dict("index"),
        shortcuts=report.shortcuts.head(_SHORTCUTS),
        figures=list(zip(labels, map(pages.image_source, figures.values()), strict=False)),
        evidence=_evidence(report.examples),
    )
    return html, figures


def _shown_ranks(ranks: pd.DataFrame) -> pd.DataFrame:
    count = ranks["rank"].max()
    if count <= _ALL_FEATURES:
        return ranks
    at_an_end = (ranks[["rank", "effect_rank"]].min(axis=1) <= _ENDS) | (
        ranks["rank"] > count - TOP
    )
    return ranks[at_an_end | (ranks["information_rank"] <= TOP)]


def _evidence(examples: pd.DataFrame) -> dict[str, Any]:
    """What the page's script shows when a feature is clicked. Each sentence is there once."""
    columns = ["label", "feature", "kind", "side", "effect", "probability", "other", "sentence"]
    rows = examples.round(4)[[*columns, "positions"]].to_numpy(object).tolist()
    sentences = zip(examples["sentence"].tolist(), examples["words"], strict=True)
    return {"examples": rows, "sentences": dict(sentences)}
