"""Comprehensiveness and sufficiency on unmodified models and data, for docs/shortcut-results.md.

    python benchmarks/faithfulness.py GRID [PATTERN]

The models are the shipped taggers and the SST-2 twins of a finished `shortcut_grid.py`. Results
are kept in GRID/faithfulness, and printed as one table.
"""

import re
import sys
from pathlib import Path

import pandas as pd
from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.shortcuts import open_run

METHODS = ["exseqreg-plus", "lime", "occlusion"]
TAGGERS = {"turkish": "tr-gungor:test", "finnish": "fi-turku-ner:test"}


def settings(grid):
    """Each one's name, its kind of feature, and what loads its model and corpus."""
    for name, corpus in TAGGERS.items():
        for kind in ("words", "tags"):
            yield f"{name}-{kind}", kind, lambda n=name, c=corpus: (lx.load_model(n), c)
    for name in ("bilstm-sst2", "tinybert-sst2"):
        yield name, "words", lambda folder=grid / f"{name}-pair": twin_of(folder)


def twin_of(folder):
    run = open_run(folder)
    return run.twin, run.ordinary


def main(grid, pattern=""):
    kept = Path(grid) / "faithfulness"
    kept.mkdir(exist_ok=True)
    for name, kind, load in settings(Path(grid)):
        if re.search(pattern, name) and not (kept / f"{name}.csv").exists():
            model, corpus = load()
            table = lx.compare(model, corpus, METHODS, features=kind, samples=1_000)
            table.to_csv(kept / f"{name}.csv")
    tables = {path.stem: pd.read_csv(path, index_col=0) for path in sorted(kept.glob("*.csv"))}
    tables["mean"] = sum(tables.values()) / len(tables)
    cell = "{0.comprehensiveness:.3f} / {0.sufficiency:.3f}".format
    rows = [[name, *(cell(table.loc[m]) for m in METHODS)] for name, table in tables.items()]
    queries = ["queries", *(f"{tables['mean'].queries[m]:.0f}" for m in METHODS)]
    print_table(["Model", *METHODS], [*rows, queries])


if __name__ == "__main__":
    main(*sys.argv[1:])
