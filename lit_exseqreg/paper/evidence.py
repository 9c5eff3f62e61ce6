"""A corpus's explanations as two flat tables, which grow with the features that are present."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.diagnosis.findings import describe_regions
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.pipeline import explain_prepared, target_finder
from lit_exseqreg.explaining.request import GOLD, Request

_REGION_COLUMNS = ["sentence", "positions", "text", "label", "probability", "other", "flat"]
_ENTRY_TYPES = {
    "region": np.int32,
    "id": np.int32,
    "inside": bool,
    "weight": float,
    "effect": float,
}


class Evidence(NamedTuple):
    """All that the rankings are computed from.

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


def rows_with_regions(tagged: TaggedCorpus, request: Request) -> list[int]:
    """The numbers of the sentences in which the request has something to explain."""
    regions = tagged.references if request.selection.regions == GOLD else tagged.predictions
    return [row for row, found in enumerate(regions) if found]


def gather(tagged: TaggedCorpus, rows: Sequence[int], requests: Sequence[Request]) -> Evidence:
    """Explains the regions of some sentences.

    Args:
        rows: The sentences' numbers.
        requests: They may differ only in their features, since their entries share the regions.
    """
    is_gold = requests[0].selection.regions == GOLD
    finders = [target_finder(tagged.model, request) for request in requests]

    def explain(batch: Sequence[int]) -> list[list[list[Any]]]:
        sentences = [tagged.sentences[row] for row in batch]
        if is_gold:
            sentences = [_with_models_types(tagged, row) for row in batch]
        records: list[list[list[Any]]] = [[] for _ in batch]
        for request, finder in zip(requests, finders, strict=True):
            for one in explain_prepared(finder, request, sentences, 0):
                if not tagged.has_gold or tagged.is_judged(tagged.types.corpus_label(one.label)):
                    records[one.index].append(_record(tagged, batch[one.index], one, is_gold))
        return records

    numbers: dict[tuple[Any, ...], int] = {}
    regions: list[tuple[Any, ...]] = []
    features: dict[tuple[str, str], int] = {}
    columns: dict[str, list[Any]] = {name: [] for name in _ENTRY_TYPES}
    # A fast model batches by itself. Another reads a sentence about once for each word.
    of_rows = tagged.runner.each(
        rows,
        explain,
        sentence=tagged.sentences.__getitem__,
        runs=lambda row: 1 if tagged.model.is_fast else len(tagged.sentences[row].words),
        task="ranking",
    )
    records = chain.from_iterable(filter(None, of_rows))
    for (row, positions, *facts), names, inside, weights, effects in records:
        region = (row, tuple(positions), *facts)
        number = numbers.setdefault(region[:4], len(numbers))
        if number == len(regions):
            regions.append(region)
        columns["region"] += [number] * len(names)
        columns["id"] += [features.setdefault((kind, name), len(features)) for kind, name in names]
        columns["inside"] += inside
        columns["weight"] += weights
        columns["effect"] += effects
    return Evidence(
        pd.DataFrame(regions, columns=_REGION_COLUMNS),
        pd.DataFrame(list(features), columns=["kind", "feature"]),
        pd.DataFrame(columns).astype(_ENTRY_TYPES).fillna({"effect": 0}),
    )


def _with_models_types(tagged: TaggedCorpus, row: int) -> Sentence:
    gold = (tagged.types.model_region(one, tagged.answered[row]) for one in tagged.references[row])
    return replace(tagged.sentences[row], entities=tuple(gold))


def _record(tagged: TaggedCorpus, row: int, one: Explanation, is_gold: bool) -> list[Any]:
    """An explanation in plain values, under the corpus's name for its label."""
    others, positions = (tagged.predictions if is_gold else tagged.gold)[row], one.region.positions
    differs = others is not None and tagged.types.rename(one.region) not in others
    label = tagged.types.corpus_label(one.label)
    other = describe_regions(one.sentence, others or (), one.region, "{} [{}]") if differs else ""
    return [
        [row, positions, one.text, label, float(one.probability), other, one.is_flat],
        [(feature.kind, feature.name) for feature in one.features],
        [feature.positions[0] in positions for feature in one.features],
        one.weights.tolist(),
        one.effects.tolist(),
    ]
