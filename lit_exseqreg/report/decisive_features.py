"""Likely shortcuts: the features on which a label most often hangs."""

import numpy as np
import pandas as pd

from lit_exseqreg.report.evidence import CONTEXT, INSIDE, Evidence

_MAJORITY = 0.5


def likely_shortcuts(evidence: Evidence) -> pd.DataFrame:
    """A feature decides a region if the label has over half the probability only with it."""
    entries = evidence.entries
    probability = evidence.per_region("probability", entries)
    entries = entries.assign(
        label=evidence.per_region("label", entries),
        decided=(probability > _MAJORITY) & (probability - entries["effect"] < _MAJORITY),
    )
    by_region = entries.groupby(["label", "id", "inside", "region"]).agg(
        decided=("decided", "any"), effect=("effect", "sum")
    )
    table = by_region.groupby(["label", "id", "inside"]).agg(
        decided=("decided", "sum"), regions=("decided", "size"), mean_effect=("effect", "mean")
    )
    table = table[table["decided"] > 0].reset_index().join(evidence.features, on="id")
    table["place"] = np.where(table["inside"], INSIDE, CONTEXT)
    table["rate"] = table["decided"] / table["regions"]
    columns = ["label", "feature", "kind", "place", "decided", "regions", "rate", "mean_effect"]
    order = ["decided", "mean_effect"]
    return table[columns].sort_values(order, ascending=False, ignore_index=True)
