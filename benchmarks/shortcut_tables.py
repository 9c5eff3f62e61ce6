"""Writes the tables and the plot of docs/shortcut-results.md from results/shortcut_grid.csv.

    python benchmarks/shortcut_tables.py [GRID ...]

Given folders that `shortcut_grid.py` filled, it first puts their verified cells into the CSV file.
"""

import json
import re
import sys
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from shortcut_grid import MATCHED, cells

from lit_exseqreg.display.pages import to_svg
from lit_exseqreg.shortcuts import Results

DATA = Path(__file__).parent / "results" / "shortcut_grid.csv"
PAGE = Path(__file__).parent.parent / "docs" / "shortcut-results.md"
PLOT = PAGE.with_name("shortcut-queries.svg")
ALL, DECISIVE = "precision_at_k", "decisive_precision_at_k"
BLACK_BOX = {
    "exseqreg-plus": "EXSEQREG+",
    "exseqreg": "EXSEQREG",
    "lime-matched": "LIME matched",
    "lime-100": "LIME 100",
    "lime-1000": "LIME 1,000",
    "kernel-shap-matched": "SHAP matched",
    "kernel-shap-logit": "SHAP",
}
METHODS = BLACK_BOX | {
    "integrated-gradients": "IG zero",
    "integrated-gradients-mask": "IG mask",
    "grad-x-input": "Grad × input",
    "grad-l2": "Grad L2",
}
# Each curve's methods, colour and marker.
CURVES = {
    "EXSEQREG+": (["exseqreg-plus"], "#1b6b78", "D"),
    "EXSEQREG": (["exseqreg"], "#1b6b78", "o"),
    "LIME": (["lime-matched", "lime-100", "lime-1000"], "#d9730d", "s"),
    "KernelSHAP": (["kernel-shap-matched", "kernel-shap-logit"], "#8a4fbf", "^"),
    "IG, zero baseline": (["integrated-gradients"], "#59626b", "x"),
    "IG, mask baseline": (["integrated-gradients-mask"], "#59626b", "+"),
    "Grad × input": (["grad-x-input"], "#59626b", "v"),
    "Grad L2": (["grad-l2"], "#59626b", "*"),
}


def rows_of(folder):
    run = Results.load(folder)
    cell = {
        "cell": folder.name,
        "task": run.shortcut.task,
        "rule": run.shortcut.kind,
        "labels_only": run.run["labels_only"],
        "mixed_synthetic": run.mixed.synthetic,
        "twin_synthetic": run.twin.synthetic,
        "mixed_ordinary": run.mixed.ordinary,
        "twin_ordinary": run.twin.ordinary,
        "examples": len(run.explained),
        "decisive_examples": run.run["decisive_examples"],
        "chance": run.chance[ALL],
    }
    found = {re.sub(r"(?<=\d)-\w+", "", name): asdict(one) for name, one in run.methods.items()}
    found |= json.loads((folder / MATCHED).read_text())
    for method in BLACK_BOX if cell["labels_only"] else METHODS:
        scores = {name: found[method][name] for name in (ALL, DECISIVE, "mean_rank", "queries")}
        yield cell | {"method": method, **scores}


def markdown(header, rows):
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def mean_table(scored):
    groups = {
        "All": scored,
        "Taggers": scored[scored.task == "tagging"],
        "Classifiers": scored[scored.task != "tagging"],
        "`either`": scored[scored.rule == "either"],
        "Other rules": scored[scored.rule != "either"],
    }
    header = [f"{title} ({group.cell.nunique()})" for title, group in groups.items()]
    means = [group.groupby("method")[ALL].mean() for group in groups.values()]
    queries = scored.groupby("method").queries.mean()
    rows = [
        [title, f"{queries[method]:.0f}", *(f"{mean[method]:.3f}" for mean in means)]
        for method, title in METHODS.items()
    ]
    rows.append(["Chance", "0", *(f"{group.chance.mean():.3f}" for group in groups.values())])
    return markdown(["Method", "Queries", *header], rows)


def cell_table(scored):
    rows = []
    for name, of_cell in scored.groupby("cell", sort=False):
        first, scores = of_cell.iloc[0], of_cell.set_index("method")[ALL]
        twins = f"{first.mixed_ordinary:.2f} / {first.twin_ordinary:.2f}"
        rows.append([name, twins, *(f"{scores[method]:.2f}" for method in METHODS)])
    return markdown(["Cell", "Ordinary", *METHODS.values()], rows)


def labels_table(labelled):
    def row(title, decisive, chosen, score, form):
        means = chosen.groupby("method")[score].mean()
        return [title, decisive, *(format(means[method], form) for method in BLACK_BOX)]

    rows = [
        row(name.removesuffix("-labels"), str(one.decisive_examples.iloc[0]), one, DECISIVE, ".2f")
        for name, one in labelled.groupby("cell", sort=False)
    ]
    decisive = f"{labelled.decisive_examples.mean():.0f}"
    rows += [
        row("**Mean, decisive examples**", decisive, labelled, DECISIVE, ".3f"),
        row("Mean, all examples", "100", labelled, ALL, ".3f"),
        row("Queries, all examples", "100", labelled, "queries", ".0f"),
    ]
    return markdown(["Cell", "Examples", *BLACK_BOX.values()], rows)


def plot(scored, labelled):
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    panels = [("With scores", scored, ALL), ("Labels only, decisive examples", labelled, DECISIVE)]
    for axes, (title, table, score) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
        means = table.groupby("method")[["queries", score]].mean()
        for name, (methods, colour, marker) in CURVES.items():
            if methods[0] in means.index:
                line = "-" if len(methods) > 1 else ""
                points = means.loc[methods].to_numpy().T
                axes.plot(*points, color=colour, marker=marker, linestyle=line, label=name)
        axes.set(xscale="log", xlim=(0.7, 1_200), xlabel="Queries for one example")
        axes.set_title(f"{title} ({table.cell.nunique()} cells)", size="medium")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.grid(color="#e3e6e9")
    first = figure.axes[0]
    first.set_ylabel("Mean precision@k")
    figure.legend(*first.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def main(*grids):
    finished = {
        path.parent.name: path.parent for g in grids for path in Path(g).glob(f"*/{MATCHED}")
    }
    earlier, rows = pd.read_csv(DATA), []
    for name, _ in cells():
        is_new = name in finished and Results.load(finished[name]).verified
        rows += (
            rows_of(finished[name]) if is_new else earlier[earlier.cell == name].to_dict("records")
        )
    pd.DataFrame(rows).to_csv(DATA, index=False, float_format="%.6g")
    table, page = pd.read_csv(DATA), PAGE.read_text(encoding="utf-8")
    scored, labelled = table[~table.labels_only], table[table.labels_only]
    tables = {
        "means": mean_table(scored),
        "cells": cell_table(scored),
        "labels": labels_table(labelled),
    }
    for name, text in tables.items():
        page = re.sub(rf"(<!-- table: {name} -->\n)(\n(\|.*\n)+)?", rf"\1\n{text}", page)
    PAGE.write_text(page, encoding="utf-8")
    PLOT.write_text(to_svg(plot(scored, labelled)), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
