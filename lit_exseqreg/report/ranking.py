"""Features ranked for each label, and the tables that follow from the ranks."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr

from lit_exseqreg.report.evidence import Evidence
from lit_exseqreg.report.importance import BIN_EDGES, Standardised

TOP = 10
LIFTED, SUNK = "lifted", "sunk"
_HEAT_MAP_ROWS = 20
_FEATURE = ["feature", "kind"]


class Ranking(NamedTuple):
    ranks: pd.DataFrame
    histograms: pd.DataFrame


def rank_features(evidence: Evidence, seed: int, is_ridge: bool) -> Ranking:
    """Labels come commonest first. Features that tie are ranked by name."""
    totals = evidence.totals()
    shape = len(evidence.regions), len(evidence.features)
    weights, effects, present = (
        sparse.csr_array((values, (totals["region"], totals["id"])), shape)
        for values in (totals["weight"], totals["effect"], np.ones(len(totals)))
    )
    alphabetical = np.argsort(evidence.features.sort_values(_FEATURE).index)
    everywhere = present.sum(axis=0)

    def ranks_of(scores: np.ndarray) -> np.ndarray:
        return np.argsort(np.lexsort([alphabetical, -scores])) + 1

    tables, histograms = [], []
    for label in evidence.regions["label"].value_counts().index:
        rows = np.flatnonzero(evidence.regions["label"] == label)
        standardised = Standardised.of(weights[rows])
        importance, (low, high) = standardised.means(), standardised.intervals(seed)
        counts, effect = present[rows].sum(axis=0), effects[rows].sum(axis=0)
        unshifted = Standardised.of(effects[rows]).means()
        information = mutual_information(counts, len(rows), everywhere, shape[0])
        table = pd.DataFrame(
            {
                "label": label,
                "feature": evidence.features["feature"],
                "rank": ranks_of(importance),
                "kind": evidence.features["kind"],
                "importance": importance,
                "low": low,
                "high": high,
                "regions": counts.astype(int),
                "share": counts / len(rows),
                "mean_effect": effect / len(rows),
                "effect_rank": ranks_of(effect),
                "unshifted_rank": ranks_of(unshifted),
                "mutual_information": information,
                "information_rank": ranks_of(information),
            }
        )
        table["shift"] = _shift_flags(table["rank"], pd.Series(unshifted)) if is_ridge else ""
        tables.append(table.sort_values("rank"))
        for feature in table.nsmallest(_HEAT_MAP_ROWS, "information_rank").itertuples():
            names = {"label": label, "feature": feature.feature, "kind": feature.kind}
            bins = {"from": BIN_EDGES[:-1], "to": BIN_EDGES[1:]}
            counted = {"regions": standardised.histogram(feature.Index)}
            histograms.append(pd.DataFrame(names | bins | counted))
    return Ranking(pd.concat(tables, ignore_index=True), pd.concat(histograms, ignore_index=True))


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
    ends = ranks.assign(top=ranks["rank"] <= TOP, bottom=ranks["rank"] > ranks["rank"].max() - TOP)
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
