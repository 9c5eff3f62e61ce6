"""The real sentences behind a label and a feature."""

import pandas as pd

from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.paper.evidence import Evidence

FOR, AGAINST, ERROR = "for", "against", "error"
_EACH = 3
# Smaller effects would print as zero.
_LEAST_EFFECT = 5e-5
_COLUMNS = ["label", "feature", "kind", "side", "effect", "probability", "other", "text"]


def find_examples(
    evidence: Evidence, tagged: TaggedCorpus, features: pd.DataFrame, *, is_distinct: bool
) -> pd.DataFrame:
    """For each label and each of `features`: the largest effects either way, and among errors.

    Args:
        is_distinct: Whether a feature's examples must differ in their sentences and their names.
    """
    wanted = features[["feature", "kind"]].drop_duplicates()
    ids = evidence.features.reset_index().merge(wanted)["index"]
    entries = evidence._replace(entries=evidence.entries[evidence.entries["id"].isin(ids)]).totals()
    entries = entries.join(evidence.regions, on="region").join(evidence.features, on="id")
    entries = entries.sort_values("effect", key=abs, ascending=False, kind="stable")
    if is_distinct:
        texts = {row: tagged.sentences[row].text for row in entries["sentence"].unique()}
        entries = entries.assign(whole=entries["sentence"].map(texts))
        entries = entries.drop_duplicates(["label", "id", "whole"])
        entries = entries.drop_duplicates(["label", "id", "text"])
    sides = {
        FOR: entries["effect"] > _LEAST_EFFECT,
        AGAINST: entries["effect"] < -_LEAST_EFFECT,
        ERROR: entries["other"] != "",
    }
    parts = []
    for side, is_on_side in sides.items():
        parts.append(entries[is_on_side].groupby(["label", "id"]).head(_EACH).assign(side=side))
        if is_distinct:
            sides[ERROR].loc[parts[-1].index] = False
    table = pd.concat(parts)[[*_COLUMNS, "sentence", "positions"]]
    table["words"] = [tagged.sentences[row].words for row in table["sentence"]]
    return table.sort_values(["label", "feature"], kind="stable", ignore_index=True)
