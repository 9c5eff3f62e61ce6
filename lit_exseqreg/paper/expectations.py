"""Agreement with a list of the features that each label should depend on."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora import load_table
from lit_exseqreg.matching import same_type
from lit_exseqreg.paper.ranking import TOP

Expected = Mapping[str, Iterable[str]]
_COUNTS = ["true_positives", "true_negatives", "false_positives", "false_negatives"]


def load_expected(path: str | Path, encoding: str = "utf-8") -> Expected:
    """Reads a table with the columns `label` and `feature`."""
    expected: dict[str, list[str]] = {}
    for row in load_table(path, ["label", "feature"], encoding=encoding):
        expected.setdefault(row["label"], []).append(row["feature"])
    return expected


def by_label(expected: Expected, labels: Iterable[str]) -> dict[str, set[str]]:
    """The expected features, in folded case, for each of `labels` that has any."""
    labels = list(dict.fromkeys(labels))
    wanted: dict[str, set[str]] = {}
    for name, features in expected.items():
        if label := same_type(name, labels):
            wanted[label] = {*wanted.get(label, ()), *map(str.casefold, features)}
    if not wanted:
        theirs, ours = ", ".join(expected), ", ".join(one for one in labels if one != OUTSIDE)
        raise InputError(f"the expected features are for {theirs}, and not for {ours}")
    return wanted


def expected_agreement(ranks: pd.DataFrame, expected: Expected) -> pd.DataFrame:
    """As in the paper, only features that are in some compared label's top ten are counted.

    Letter case is ignored. The last row is the total.
    """
    wanted = by_label(expected, ranks["label"].unique())
    ranks = ranks[ranks["label"].isin(wanted)]
    counted = ranks[ranks["feature"].isin(ranks.loc[ranks["rank"] <= TOP, "feature"])]
    rows = []
    for label, table in counted.groupby("label", sort=False):
        top = table["rank"] <= TOP
        listed = table["feature"].str.casefold().isin(wanted[label])
        cells = (top & listed, ~top & ~listed, top & ~listed, ~top & listed)
        names = [tuple(table.loc[cell, "feature"]) for cell in (cells[0], cells[3])]
        rows.append([label, *(cell.sum() for cell in cells), top.sum() * listed.mean(), *names])
    table = pd.DataFrame(rows, columns=["label", *_COUNTS, "chance", "found", "missed"])
    table.loc[len(table)] = ["total", *table[_COUNTS].sum(), table["chance"].sum(), (), ()]
    right, _, wrong, missed = (table[name] for name in _COUNTS)
    table.insert(5, "precision", right / (right + wrong))
    table.insert(6, "recall", right / (right + missed))
    table.insert(7, "f1", 2 * right / (2 * right + wrong + missed))
    table["chance"] /= right + wrong
    tops = ranks[ranks["effect_rank"] <= TOP]
    pairs = zip(tops["label"], tops["feature"], strict=True)
    hits = pd.Series([f.casefold() in wanted[label] for label, f in pairs], tops["label"])
    table.insert(9, "precision_by_effect", [*hits.groupby(level=0, sort=False).mean(), hits.mean()])
    return table.rename(columns={"chance": "chance_precision"})
