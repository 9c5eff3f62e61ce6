"""The real sentences behind a label and a feature."""

from collections.abc import Sequence

import pandas as pd

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.report.evidence import Evidence

FOR, AGAINST, ERROR = "for", "against", "error"
_EACH = 3
# Smaller effects would print as zero.
_LEAST_EFFECT = 5e-5
_COLUMNS = ["label", "feature", "kind", "side", "effect", "probability", "other", "text"]


def find_examples(
    evidence: Evidence, sentences: Sequence[Sentence], features: pd.DataFrame
) -> pd.DataFrame:
    """For each label and each of `features`: the largest effects either way, and among errors."""
    ids = evidence.features.reset_index().merge(features[["feature", "kind"]])["index"]
    entries = evidence._replace(entries=evidence.entries[evidence.entries["id"].isin(ids)]).totals()
    entries = entries.join(evidence.regions, on="region").join(evidence.features, on="id")
    entries = entries.sort_values("effect", key=abs, ascending=False, kind="stable")
    sides = {
        FOR: entries["effect"] > _LEAST_EFFECT,
        AGAINST: entries["effect"] < -_LEAST_EFFECT,
        ERROR: entries["other"] != "",
    }
    table = pd.concat(
        entries[chosen].groupby(["label", "id"]).head(_EACH).assign(side=side)
        for side, chosen in sides.items()
    )
    table = table[[*_COLUMNS, "sentence", "positions"]]
    table["words"] = [sentences[row].words for row in table["sentence"]]
    return table.sort_values(["label", "feature"], kind="stable", ignore_index=True)
