"""The report as one page."""

import re
from collections import Counter
from typing import Any

import pandas as pd

from lit_exseqreg.diagnosis import causes, summary
from lit_exseqreg.diagnosis.glossary import describe_tag
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.display import pages
from lit_exseqreg.matching.errors import KINDS
from lit_exseqreg.report.contents import ReportContents
from lit_exseqreg.report.diagnosis_tables import NOT_EXAMINED, excerpt_parts
from lit_exseqreg.report.figures import importance_figure
from lit_exseqreg.report.ranking import TOP
from lit_exseqreg.scoring.model import TAGS

MOST_SHORTCUTS = 50

# Room for every morphological tag. Of a vocabulary, the page has the ends of each ranking.
_ALL_FEATURES = 250
_ENDS = 25
_MOST_ERRORS = 2_000
_FIGURES = 12
_FEATURE = ["feature", "kind"]


def render(report: ReportContents) -> tuple[str, dict[str, str]]:
    """Returns the page, and the figures in it by file name."""
    labels = list(report.ranks["label"].unique())
    about, tagged = report.about, report.diagnosis.tagged
    measure = "effect" if about["by_effect"] else "weight"
    figures = {}
    for number, label in enumerate(labels[:_FIGURES], 1):
        figure = importance_figure(
            label,
            report.histograms[report.histograms["label"] == label],
            "standardised importance" if about["as_published"] else measure,
        )
        figures[f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', label)[:40]}.svg"] = pages.to_svg(figure)
    ranks = shown_ranks(report.ranks)
    features = report.features.merge(ranks[_FEATURE].drop_duplicates())
    cells = report.ranks.merge(features[_FEATURE]).set_index(["label", *_FEATURE])
    html = pages.render(
        "report.html",
        report=report,
        about=about,
        tagged=tagged,
        scores=tagged.scores(),
        names_or_context=summary.names_or_context(report.diagnosis.probes),
        **_errors(report),
        measure=measure,
        labels=labels,
        is_complete=len(ranks) == len(report.ranks),
        ranks=dict(iter(ranks.groupby("label", sort=False))),
        features=features,
        cells=cells.to_dict("index"),
        decisive=report.shortcuts.head(MOST_SHORTCUTS),
        figures=list(zip(labels, map(pages.image_source, figures.values()), strict=False)),
        evidence=_evidence(report.examples, tagged),
        excerpt_parts=excerpt_parts,
        describe_regions=summary.describe_regions,
        meaning=lambda name, kind: describe_tag(name) if kind in (TAGS, "tag") else None,
    )
    return html, figures


def shown_ranks(ranks: pd.DataFrame) -> pd.DataFrame:
    """The rows of the ranking that the page has room for."""
    if ranks["rank"].max() <= _ALL_FEATURES:
        return ranks
    is_high = ranks[["rank", "effect_rank"]].min(axis=1) <= _ENDS
    is_low = ranks["rank"] > ranks.groupby("label")["rank"].transform("max") - TOP
    return ranks[is_high | is_low | (ranks["information_rank"] <= TOP)]


def _errors(report: ReportContents) -> dict[str, Any]:
    """The errors that the page lists, each sentence's only once, and the counts of all."""
    diagnosis = report.diagnosis
    tagged, found = diagnosis.tagged, diagnosis.causes
    counts = Counter((e.kind, found[e].name if e in found else NOT_EXAMINED) for e in tagged.errors)
    doubts = {doubt.error: doubt for doubt in diagnosis.doubts if doubt.is_probable}
    distinct = {
        (tagged.sentences[error.row].text, error.gold, error.predicted): error
        for error in reversed([*doubts, *sorted(tagged.errors, key=lambda e: e not in found)])
    }
    kept = set(distinct.values())
    listed = sorted(kept, key=lambda one: (one not in found, one.row, one.region.positions))
    return {
        "error_counts": counts,
        "error_kinds": [kind for kind in KINDS if any(own == kind for own, _ in counts)],
        "error_causes": [
            c for c in (*causes.CAUSES, NOT_EXAMINED) if any(o == c for _, o in counts)
        ],
        "errors": [error for error in listed if error not in doubts][:_MOST_ERRORS],
        "doubts": [doubts[error] for error in doubts if error in kept][:_MOST_ERRORS],
    }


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
