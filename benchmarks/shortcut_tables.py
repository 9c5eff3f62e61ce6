"""The tables of docs/shortcuts.md, from a folder that `shortcut_grid.py` filled.

Usage: python benchmarks/shortcut_tables.py GRID
"""

import sys
from pathlib import Path

import pandas as pd
from shortcut_grid import cells
from timing import print_table

from lit_exseqreg.shortcuts import Results

THE_POSTS = "bertbase-sst2-pair"
COLUMNS = {
    "EXSEQREG+": "exseqreg-plus",
    "EXSEQREG": "exseqreg",
    "LIME 1,000": "lime-1000",
    "SHAP": "kernel-shap-logit",
    "IG mask": "integrated-gradients-mask",
    "Grad L2": "grad-l2",
    "Grad × input": "grad-x-input",
}


def scores_of(results):
    """With `lime-1000` for the stand-in that every cell has: the model's own."""
    own = "lime-1000-erase" if results.shortcut.features == "tags" else "lime-1000-mask"
    return results.to_frame().rename(index={own: "lime-1000"})


def main(grid):
    folders = {name: Path(grid) / name for name, _ in cells("")}
    runs = {n: Results.load(f) for n, f in folders.items() if (f / "results.json").exists()}
    scores = {n: scores_of(run) for n, run in runs.items() if run.verified and n != THE_POSTS}

    rows = []
    for name, run in runs.items():
        gate = [f"{run.mixed.synthetic:.3f} / {run.twin.synthetic:.2f}"]
        gate.append(f"{run.mixed.ordinary:.2f} / {run.twin.ordinary:.2f}")
        if name in scores:
            found = scores[name]["precision_at_k"].reindex(COLUMNS.values())
            values = [*found, run.chance["precision_at_k"]]
            rows.append([name, *gate, *(f"{value:.2f}" for value in values)])
        elif name != THE_POSTS:
            rows.append([name, *gate, "unverified", *[""] * len(COLUMNS)])
    print_table(["Cell", "Synthetic", "Ordinary", *COLUMNS, "Chance"], rows)

    table = pd.concat(scores, names=["cell", "method"]).reset_index()
    table["family"] = table["cell"].str.replace(r"(turkish|finnish)-", "", regex=True)
    table["family"] = table["family"].str.partition("-")[0]
    families = table.pivot_table("precision_at_k", "method", "family", sort=False)
    kinds = ["precision_at_k", "unsigned_precision_at_k", "decisive_precision_at_k", "mean_rank"]
    means = table.groupby("method")[[*kinds, "queries"]].mean()
    counts = table["method"].value_counts()
    print_table(
        ["Method", "Cells", "All", *families, "Unsigned", "Decisive", "Mean rank", "Queries"],
        [
            [f"`{method}`", str(counts[method]), f"{row.precision_at_k:.3f}"]
            + [f"{value:.2f}".replace("nan", "") for value in families.loc[method]]
            + [
                f"{row.iloc[1]:.3f}",
                f"{row.iloc[2]:.3f}",
                f"{row.mean_rank:.1f}",
                f"{row.queries:,.0f}",
            ]
            for method, row in means.sort_values(kinds[0], ascending=False).iterrows()
        ],
    )
    if THE_POSTS in runs:
        print(runs[THE_POSTS].mixed, runs[THE_POSTS].twin, runs[THE_POSTS].to_frame().to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
