"""Features ranked for each label, and the tables that follow from the ranks."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr

from lit_exseqreg.explaining.request import Request
from lit_exseqreg.paper.evidence import Evidence
from lit_exseqreg.paper.importance import BIN_EDGES, Importance

TOP = 10
LIFTED, SUNK = "lifted", "sunk"
_HEAT_MAP_ROWS = 20
_FEATURE = ["feature", "kind"]
_RANKS = {
    "importance": "rank",
    "mean_effect": "effect_rank",
    "unshifted": "unshifted_rank",
    "mutual_information": "information_rank",
}
_COLUMNS = [
    *("label", "feature", "rank", "kind", "importance", "low", "high", "regions", "share"),
    *("mean_effect", "effect_rank", "unshifted_rank", "mutual_information", "information_rank"),
    "shift",
]


class Ranking(NamedTuple):
    ranks: pd.DataFrame
    histograms: pd.DataFrame


def rank_features(evidence: Evidence, request: Request) -> Ranking:
    """Ranks the features of each label, the commonest label first. Ties are ranked by name.

    A label's features are those that occur with it, ranked by their mean effect or, for a method
    that does not measure effects one by one, their mean weight. With `as_published`, all the
    corpus's features are ranked for every label, by their mean standardised weight.
    """
    totals = evidence.totals()
    shape = len(evidence.regions), len(evidence.features)
    weights, effects, present = (
        sparse.csr_array((values, (totals["region"], totals["id"])), shape)
        for values in (totals["weight"], totals["effect"], np.ones(len(totals)))
    )
    everywhere = present.sum(axis=0)
    as_published = request.selection.as_published
    by_name = evidence.features.sort_values(_FEATURE)
    tables, histograms = [], []
    for label in evidence.regions["label"].value_counts().index:
        rows = np.flatnonzero(evidence.regions["label"] == label)
        if as_published:
            importance = Importance.standardised(weights[rows])
        else:
            importance = Importance.measured(
                (effects if ranks_by_effect(request) else weights)[rows]
            )
        counts, (low, high) = (
            present[rows].sum(axis=0),
            importance.intervals(request.selection.seed),
        )
        measures = {
            "importance": importance.means(),
            "low": low,
            "high": high,
            "regions": counts.astype(int),
            "share": counts / len(rows),
            "mean_effect": effects[rows].sum(axis=0) / len(rows),
            "mutual_information": mutual_information(counts, len(rows), everywhere, shape[0]),
        }
        if as_published:
            measures["unshifted"] = Importance.standardised(effects[rows]).means()
        table = by_name.join(pd.DataFrame(measures)).assign(label=label)
        if not as_published:
            table = table[table["regions"] > 0]
        table = _with_ranks(table, is_ridge=request.method.name == "exseqreg")
        tables.append(table)
        for feature in table.nsmallest(_HEAT_MAP_ROWS, "information_rank").itertuples():
            names = {"label": label, "feature": feature.feature, "kind": feature.kind}
            bins = {"from": BIN_EDGES[:-1], "to": BIN_EDGES[1:]}
            counted = {"regions": importance.histogram(feature.Index)}
            histograms.append(pd.DataFrame(names | bins | counted))
    return Ranking(pd.concat(tables, ignore_index=True), pd.concat(histograms, ignore_index=True))


def ranks_by_effect(request: Request) -> bool:
    """EXSEQREG's weights are the effects times a constant, and occlusion's are the effects."""
    return request.method.name in ("exseqreg", "occlusion") and not request.selection.as_published


def _with_ranks(table: pd.DataFrame, is_ridge: bool) -> pd.DataFrame:
    """Adds the rank of each measure to one label's rows, which come in the order of their names."""
    table = table.assign(
        **{
            rank: table[measure].rank(ascending=False, method="first").astype(int)
            for measure, rank in _RANKS.items()
            if measure in table
        }
    )
    if "unshifted" in table:
        table["shift"] = _shift_flags(table["rank"], table["unshifted"]) if is_ridge else ""
    return table[[name for name in _COLUMNS if name in table]].sort_values("rank")


def mutual_information(
    both: np.ndarray, labelled: int, having: np.ndarray, total: int
) -> np.ndarray:
    """In nats, between having a label and having each feature, from counts of regions."""
    joint = np.array([[both, labelled - both], [having - both, total - labelled - having + both]])
    independent = joint.sum(axis=0, keepdims=True) * joint.sum(axis=1, keepdims=True) / total
    return np.maximum(rel_entr(joint, independent).sum(axis=(0, 1)) / total, 0)


def _shift_flags(rank: pd.Series, unshifted: pd.Series) -> np.ndarray:
    """Marks the features that are in the top or bottom ten through the ridge shift alone.

    A place that a feature would only tie for without the shift is not its own.
    """
    lifted = (rank <= TOP) & (unshifted.rank(method="max", ascending=False) > TOP)
    sunk = (rank > len(rank) - TOP) & (unshifted.rank(method="max") > TOP)
    return np.select([lifted, sunk], [LIFTED, SUNK], "")


def across_labels(ranks: pd.DataFrame) -> pd.DataFrame:
    """Each feature's median rank and spread, and how often it is in the top or bottom ten."""
    last = ranks.groupby("label")["rank"].transform("max")
    ends = ranks.assign(top=ranks["rank"] <= TOP, bottom=ranks["rank"] > last - TOP)
    groups = ends.groupby(_FEATURE)
    table = groups.agg(
        median=("rank", "median"),
        regions=("regions", "sum"),
        top=("top", "sum"),
        bottom=("bottom", "sum"),
    )
    table.insert(1, "spread", groups["rank"].std(ddof=0))
    table["top_or_bottom"] = table["top"] + table["bottom"]
    return table.reset_index().sort_values("median", kind="stable", ignore_index=True)


def information_agreement(ranks: pd.DataFrame) -> pd.DataFrame:
    """How much of the top ten by mutual information each ranking's top ten has."""
    rows = []
    for label, table in ranks.groupby("label", sort=False):
        informative = table["information_rank"] <= TOP
        size = informative.sum()
        occurring = table["regions"] > 0
        by_size = table["importance"].abs().rank(ascending=False, method="first")
        shared = table[informative & (table["rank"] <= TOP)]
        rows.append(
            {
                "label": label,
                "agreement": len(shared) / size,
                "by_absolute_importance": (informative & (by_size <= TOP)).sum() / size,
                "by_effect": (informative & (table["effect_rank"] <= TOP)).sum() / size,
                "chance": size / len(table),
                "chance_among_occurring": (informative & occurring).sum()
                / max(occurring.sum(), size),
                "shared": tuple(shared["feature"]),
            }
        )
    return pd.DataFrame(rows)
