"""A corpus's explanations as two flat tables, and the real sentences behind each feature."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.diagnosis.examples import describe_regions
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.pipeline import explain_prepared, target_finder
from lit_exseqreg.explaining.request import GOLD, Request

FEATURE = ["feature", "kind"]
FOR, AGAINST, ERROR = "for", "against", "error"

_REGION_COLUMNS = ["sentence", "positions", "text", "label", "probability", "other", "flat"]
_EXAMPLE_COLUMNS = ["label", *FEATURE, "side", "effect", "probability", "other", "text"]
_EXAMPLES_A_SIDE = 3
# Smaller effects would print as zero.
LEAST_EFFECT = 5e-5

_Record = tuple[tuple[Any, ...], list[tuple[Any, ...]]]
"""One explanation's row of `Evidence.regions`, and its rows of `Evidence.entries`."""


class Evidence(NamedTuple):
    """All that the rankings are computed from.

    Attributes:
        regions: `sentence`, `positions`, `text`, `label`, `probability`, `flat`, and `other`:
            what the model says of a gold region, or the corpus of a predicted one, if it differs.
        entries: `region`, which is a row of those; `feature`, `kind`, `inside`, `weight`, `effect`.
    """

    regions: pd.DataFrame
    entries: pd.DataFrame

    def totals(self) -> pd.DataFrame:
        """A row for each region and feature. A word is one feature wherever it stands."""
        groups = self.entries.groupby(["region", *FEATURE], as_index=False)
        return groups[["weight", "effect"]].sum().join(self.regions, on="region")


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

    def explain(batch: Sequence[int]) -> list[list[_Record]]:
        sentences = [tagged.sentences[row] for row in batch]
        if is_gold:
            sentences = [_with_models_types(tagged, row) for row in batch]
        records: list[list[_Record]] = [[] for _ in batch]
        for request, finder in zip(requests, finders, strict=True):
            for one in explain_prepared(finder, request, sentences, 0):
                if not tagged.has_gold or tagged.is_judged(tagged.types.corpus_label(one.label)):
                    records[one.index].append(_record(tagged, batch[one.index], one, is_gold))
        return records

    # A fast model batches by itself. Another reads a sentence about once for each word.
    of_rows = tagged.runner.each(
        rows,
        explain,
        sentence=tagged.sentences.__getitem__,
        runs=lambda row: 1 if tagged.model.is_fast else len(tagged.sentences[row].words),
        task="ranking",
    )
    regions: dict[tuple[Any, ...], tuple[int, tuple[Any, ...]]] = {}
    entries: list[tuple[Any, ...]] = []
    for region, own in chain.from_iterable(filter(None, of_rows)):
        # Its sentence, positions, text and label are the same for every request.
        number, _ = regions.setdefault(region[:4], (len(regions), region))
        entries += ((number, *entry) for entry in own)
    return Evidence(
        pd.DataFrame([region for _, region in regions.values()], columns=_REGION_COLUMNS),
        pd.DataFrame(entries, columns=["region", *FEATURE, "inside", "weight", "effect"]),
    )


def _with_models_types(tagged: TaggedCorpus, row: int) -> Sentence:
    gold = (tagged.types.model_region(one, tagged.answered[row]) for one in tagged.references[row])
    return replace(tagged.sentences[row], entities=tuple(gold))


def _record(tagged: TaggedCorpus, row: int, one: Explanation, is_gold: bool) -> _Record:
    """An explanation under the corpus's name for its label."""
    others, positions = (tagged.predictions if is_gold else tagged.gold)[row], one.region.positions
    differs = others is not None and tagged.types.rename(one.region) not in others
    label = tagged.types.corpus_label(one.label)
    other = describe_regions(one.sentence, others or (), one.region, "{} [{}]") if differs else ""
    entries = [(f.name, f.kind, f.positions[0] in positions, *sizes) for f, *sizes in one.rows()]
    return (row, positions, one.text, label, float(one.probability), other, one.is_flat), entries


def find_examples(
    evidence: Evidence, tagged: TaggedCorpus, features: pd.DataFrame, *, is_distinct: bool
) -> pd.DataFrame:
    """For each label and each of `features`: the largest effects either way, and among errors.

    Args:
        is_distinct: Whether a feature's examples must differ in their sentences and their names.
    """
    entries = evidence.totals().merge(features[FEATURE].drop_duplicates())
    entries = entries.sort_values("effect", key=abs, ascending=False, kind="stable")
    if is_distinct:
        texts = {row: tagged.sentences[row].text for row in entries["sentence"].unique()}
        entries = entries.assign(whole=entries["sentence"].map(texts))
        entries = entries.drop_duplicates(["label", *FEATURE, "whole"])
        entries = entries.drop_duplicates(["label", *FEATURE, "text"])
    sides = {
        FOR: entries["effect"] > LEAST_EFFECT,
        AGAINST: entries["effect"] < -LEAST_EFFECT,
        ERROR: entries["other"] != "",
    }
    parts = []
    for side, is_on_side in sides.items():
        largest = entries[is_on_side].groupby(["label", *FEATURE]).head(_EXAMPLES_A_SIDE)
        parts.append(largest.assign(side=side))
        if is_distinct:
            sides[ERROR].loc[largest.index] = False
    table = pd.concat(parts)[[*_EXAMPLE_COLUMNS, "sentence", "positions"]]
    table["words"] = [tagged.sentences[row].words for row in table["sentence"]]
    return table.sort_values(["label", "feature"], kind="stable", ignore_index=True)
