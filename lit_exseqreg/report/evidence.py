"""A corpus's explanations as two flat tables, which grow with the features that are present."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.pipeline import BATCH_WORDS, explain_sentences
from lit_exseqreg.explaining.request import GOLD, Request
from lit_exseqreg.scoring.model import Model

INSIDE, CONTEXT = "inside", "context"
_REGION_COLUMNS = ["sentence", "positions", "text", "label", "probability", "other", "flat"]


class Evidence(NamedTuple):
    """All that a report is computed from.

    Attributes:
        regions: `sentence`, `positions`, `text`, `label`, `probability`, `flat`, and `other`:
            what the model says of a gold region, or the corpus of a predicted one, if it differs.
        features: `kind` and `feature`, its name. A word is one feature wherever it stands.
        entries: `region` and `id`, which are rows of those two; `inside`, `weight` and `effect`.
    """

    regions: pd.DataFrame
    features: pd.DataFrame
    entries: pd.DataFrame

    def totals(self) -> pd.DataFrame:
        """`weight` and `effect` by `region` and `id`, summed over a feature's places."""
        return self.entries.groupby(["region", "id"], as_index=False)[["weight", "effect"]].sum()

    def per_region(self, column: str, entries: pd.DataFrame) -> np.ndarray:
        return self.regions[column].to_numpy()[entries["region"]]


def gather(
    model: Model, sentences: Sequence[Sentence], requests: Iterable[Request], progress: bool
) -> Evidence:
    """The requests must differ only in their features: their entries share the regions."""
    requests = list(requests)
    numbers: dict[tuple[int, Region], int] = {}
    regions: list[tuple] = []
    features: dict[tuple[str, str], int] = {}
    chunks = []
    first = 0
    bar = progress_bar(None, "sentences", progress, total=len(sentences))
    for batch in batches(sentences, lambda s: len(s.words), BATCH_WORDS[model.is_fast]):
        batch = model.prepare(batch)
        is_gold = requests[0].regions == GOLD
        others = model.predict(batch) if is_gold else list(map(model.gold_regions, batch))
        found = [one for request in requests for one in explain_sentences(model, batch, request)]
        for one in found:
            key = first + one.index, one.region
            if key not in numbers:
                numbers[key] = len(regions)
                regions.append(_region_row(one, first, others[one.index]))
        if found:
            chunks.append(
                _entries(found, [numbers[first + e.index, e.region] for e in found], features)
            )
        first += len(batch)
        bar.update(len(batch))
    bar.close()
    return Evidence(
        pd.DataFrame(regions, columns=_REGION_COLUMNS),
        pd.DataFrame(list(features), columns=["kind", "feature"]),
        pd.concat(chunks, ignore_index=True) if chunks else pd.DataFrame(),
    )


def _region_row(one: Explanation, first: int, others: Sequence[Region] | None) -> tuple:
    other = ""
    if others is not None and one.region not in others:
        overlapping = [r for r in others if not set(r.positions).isdisjoint(one.region.positions)]
        named = (
            str(label) if at == one.region.positions else f"{one.sentence.text_at(at)} [{label}]"
            for at, label in overlapping
        )
        other = ", ".join(named) or "no entity"
    place = first + one.index, one.region.positions
    return *place, one.text, one.label, one.probability, other, one.is_flat


def _entries(
    found: Sequence[Explanation], rows: Sequence[int], features: dict[tuple[str, str], int]
) -> pd.DataFrame:
    """Numbers new features as it meets them."""
    ids = (features.setdefault(f[:2], len(features)) for one in found for f in one.features)
    inside = (f.positions[0] in one.region.positions for one in found for f in one.features)
    return pd.DataFrame(
        {
            "region": np.repeat(np.array(rows, np.int32), [len(one.features) for one in found]),
            "id": np.fromiter(ids, np.int32),
            "inside": np.fromiter(inside, bool),
            "weight": np.concatenate([one.weights for one in found]),
            "effect": np.nan_to_num(np.concatenate([one.effects for one in found])),
        }
    )
