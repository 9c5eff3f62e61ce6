"""The `shortcuts` table under `as_published`: the features on which a label most often hangs."""

import numpy as np
import pandas as pd

from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.explaining.request import BOTH, Request
from lit_exseqreg.paper.evidence import Evidence, gather
from lit_exseqreg.scoring.model import TAGS

_MAJORITY = 0.5
_SENTENCES = 1_000


def effects_of_all_kinds(tagged: TaggedCorpus, request: Request, ranked: Evidence) -> Evidence:
    """The effects of words and of tags. If only one kind was ranked, both come from a sample."""
    selection, kinds = request.selection, tagged.model.feature_kinds
    if len(kinds) == 1 or (selection.features or request.method.default_features) == BOTH:
        return ranked
    rows = np.random.default_rng(selection.seed).permutation(ranked.regions["sentence"].unique())
    occlusion = Request("occlusion", **vars(selection)).changed(contrast=None)
    requests = [
        occlusion.changed(features=kind, context=None if kind == TAGS else selection.context)
        for kind in kinds
    ]
    return gather(tagged, sorted(rows[:_SENTENCES].tolist()), requests)


def decisive_features(evidence: Evidence) -> pd.DataFrame:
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
    table["place"] = np.where(table["inside"], "inside", "context")
    table["rate"] = table["decided"] / table["regions"]
    columns = ["label", "feature", "kind", "place", "decided", "regions", "rate", "mean_effect"]
    order = ["decided", "mean_effect"]
    return table[columns].sort_values(order, ascending=False, ignore_index=True)
