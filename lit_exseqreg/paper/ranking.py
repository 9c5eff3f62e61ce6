"""Features ranked for each label, and the tables that follow from the ranks."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr

from lit_exseqreg.explaining.request import Request
from lit_exseqreg.paper.evidence import FEATURE, Evidence
from lit_exseqreg.paper.importance import Importance

TOP = 10
LIFTED, SUNK = "lifted", "sunk"
_HEAT_MAP_ROWS = 20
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
    totals, selection = evidence.totals(), request.selection
    by_feature = totals.groupby(FEATURE)
    features = by_feature.size().reset_index(name="everywhere")
    cells, shape = (totals["region"], by_feature.ngroup()), (len(evidence.regions), len(features))
    weights, effects, present = (
        sparse.csr_array((values, cells), shape)
        for values in (totals["weight"], totals["effect"], np.ones(len(totals), int))
    )
    ranked = effects if ranks_by_effect(request) else weights
    importance_of = Importance.standardised if selection.as_published else Importance.measured
    tables, histograms = [], []
    for label in evidence.regions["label"].value_counts().index:
        rows = np.flatnonzero(evidence.regions["label"] == label)
        importance, counts = importance_of(ranked[rows]), present[rows].sum(axis=0)
        information = mutual_information(counts, len(rows), features["everywhere"], shape[0])
        table = features.assign(
            label=label,
            importance=importance.means(),
            regions=counts,
            share=counts / len(rows),
            mean_effect=effects[rows].sum(axis=0) / len(rows),
            mutual_information=information,
        )
        table["low"], table["high"] = importance.intervals(selection.seed)
        if selection.as_published:
            table["unshifted"] = importance_of(effects[rows]).means()
        else:
            table = table[counts > 0]
        tables.append(_with_ranks(table, is_ridge=request.method.name == "exseqreg"))
        for row in tables[-1].nsmallest(_HEAT_MAP_ROWS, "information_rank").itertuples():
            names = {"label": label, "feature": row.feature, "kind": row.kind}
            histograms.append(pd.DataFrame(names | importance.histogram(row.Index)))
    return Ranking(pd.concat(tables, ignore_index=True), pd.concat(histograms, ignore_index=True))


def ranks_by_effect(request: Request) -> bool:
    """EXSEQREG's weights are the effects times a constant, and occlusion's are the effects."""
    return request.method.name in ("exseqreg", "occlusion") and not request.selection.as_published


def _with_ranks(table: pd.DataFrame, is_ridge: bool) -> pd.DataFrame:
    """Adds the rank of each measure to one label's rows, which come in the order of their names."""
    ranks = table.filter(_RANKS).rank(ascending=False, method="first").astype(int)
    table = table.join(ranks.rename(columns=_RANKS))
    if "unshifted" in table:
        table["shift"] = _shift_flags(table["rank"], table["unshifted"]) if is_ridge else ""
    return table.filter(_COLUMNS).sort_values("rank")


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
    groups = ends.groupby(FEATURE)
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

    def agreement(label: str, table: pd.DataFrame) -> dict[str, Any]:
        informative = table[table["information_rank"] <= TOP]
        by_size = table["importance"].abs().rank(ascending=False, method="first")
        shared = informative.loc[informative["rank"] <= TOP, "feature"]
        occurring = max((table["regions"] > 0).sum(), len(informative))
        return {
            "label": label,
            "agreement": len(shared) / len(informative),
            "by_absolute_importance": (by_size[informative.index] <= TOP).mean(),
            "by_effect": (informative["effect_rank"] <= TOP).mean(),
            "chance": len(informative) / len(table),
            "chance_among_occurring": (informative["regions"] > 0).sum() / occurring,
            "shared": tuple(shared),
        }

    return pd.DataFrame(agreement(*group) for group in ranks.groupby("label", sort=False))
