"""Writes the tables of docs/shortcut-results.md from results/shortcut_grid.csv.

    python benchmarks/shortcut_tables.py [GRID]

Given a folder that `shortcut_grid.py` filled, it first enters that folder's runs in the CSV file.
A row that is not `current` was measured by release 0.2.0, on its own training of a classifier.
"""

import re
import sys
from pathlib import Path

import pandas as pd
from shortcut_grid import BERT_TAGGER, cells

from lit_exseqreg.shortcuts import Results

DATA = Path(__file__).parent / "results" / "shortcut_grid.csv"
PAGE = Path(__file__).parent.parent / "docs" / "shortcut-results.md"
NAMES = [name for name, _ in cells("")]
SCORES = ["precision_at_k", "decisive_precision_at_k", "mean_rank", "queries"]
BLACK_BOX = {
    "exseqreg-plus": "EXSEQREG+",
    "occlusion": "EXSEQREG",
    "lime-1000": "LIME 1,000",
    "kernel-shap-logit": "KernelSHAP",
}
GRADIENTS = {
    "integrated-gradients-mask": "IG mask",
    "grad-l2": "Grad L2",
    "grad-x-input": "Grad × input",
}
GROUPS = {
    "Basic cells": f"^(?!{BERT_TAGGER}).*(single|context|pair)$",
    "Harder cells": f"either|labels|{BERT_TAGGER}",
    "… `either`, with scores": "either$",
    "… the BERT tagger, with scores": f"{BERT_TAGGER}-[a-z]+$",
    "… labels only": "labels",
}


def rows_of(name, run):
    cell = {
        "cell": name,
        "current": True,
        "mixed_synthetic": run.mixed.synthetic,
        "twin_synthetic": run.twin.synthetic,
        "mixed_ordinary": run.mixed.ordinary,
        "twin_ordinary": run.twin.ordinary,
        "examples": len(run.explained),
        "decisive_examples": run.run["decisive_examples"],
    }
    yield cell | {"method": "chance", **run.chance}
    own_removal = "lime-1000-erase" if run.shortcut.features == "tags" else "lime-1000-mask"
    for method, scores in run.methods.items():
        found = {score: getattr(scores, score) for score in SCORES}
        yield cell | {"method": "lime-1000" if method == own_removal else method, **found}


def enter(grid):
    finished = (name for name in NAMES if (Path(grid) / name / "results.json").exists())
    new = [row for name in finished for row in rows_of(name, Results.load(Path(grid) / name))]
    table = pd.concat([pd.DataFrame(new), pd.read_csv(DATA)]).drop_duplicates(["cell", "method"])
    table = table.sort_values("cell", key=lambda names: names.map(NAMES.index), kind="stable")
    table.to_csv(DATA, index=False, float_format="%.6g")


def markdown(header, rows):
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def cell_table(table, pattern, methods):
    rows = []
    for name, of_cell in table[table.cell.map(re.compile(pattern).search).notna()].groupby(
        "cell", sort=False
    ):
        scores = {
            row.method: f"{row.precision_at_k:.2f}{'' if row.current else '†'}"
            for row in of_cell.dropna(subset="precision_at_k").itertuples()
        }
        gate = of_cell.iloc[0]
        rows.append(
            [
                name,
                f"{gate.mixed_synthetic:.3f} / {gate.twin_synthetic:.2f}",
                f"{gate.mixed_ordinary:.2f} / {gate.twin_ordinary:.2f}",
                *(scores.get(method, "") for method in methods),
                scores.get("chance", "unverified"),
            ]
        )
    return markdown(["Cell", "Synthetic", "Ordinary", *methods.values(), "Chance"], rows)


def mean_table(table):
    """A mean is given only for a method that has a figure in each of a group's verified cells."""
    rows = []
    groups = [(title, pattern, "precision_at_k") for title, pattern in GROUPS.items()]
    groups.append(("… labels only, decisive examples", "labels", "decisive_precision_at_k"))
    groups.append(("Queries, harder cells", GROUPS["Harder cells"], "queries"))
    for title, pattern, score in groups:
        chosen = table[table.cell.map(re.compile(pattern).search).notna()]
        values = chosen.pivot_table(score, "cell", "method").reindex(columns=list(BLACK_BOX))
        means = values.mean(skipna=False).map(("{:.0f}" if score == "queries" else "{:.3f}").format)
        rows.append([title, str(len(values)), *means.str.replace("nan", "")])
    return markdown(["Mean precision", "Cells", *BLACK_BOX.values()], rows)


def main(grid=None):
    if grid:
        enter(grid)
    table, page = pd.read_csv(DATA), PAGE.read_text(encoding="utf-8")
    table = table[table.groupby("cell").current.transform("any")]
    tables = {
        "means": mean_table(table),
        "basic": cell_table(table, GROUPS["Basic cells"], BLACK_BOX | GRADIENTS),
        "harder": cell_table(table, GROUPS["Harder cells"], BLACK_BOX),
    }
    for name, text in tables.items():
        page = re.sub(rf"(<!-- table: {name} -->\n\n)(\|.*\n)*", rf"\g<1>{text}", page)
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
