"""Runs the grid of docs/shortcuts.md. `shortcut_tables.py` turns its results into the tables.

    python benchmarks/shortcut_grid.py OUT --imdb FOLDER [--only PATTERN] [flags of `shortcuts`]

FOLDER holds train.csv and test.csv. A repeated command resumes.
"""

import argparse
import re
from itertools import product
from pathlib import Path

from lit_exseqreg.cli.main import main
from lit_exseqreg.shortcuts.injection import KINDS

TAGGED = {
    "turkish": "--data tr-gungor:dev --test tr-gungor:test",
    "finnish": "--data fi-turku-ner:dev fi-turku-ner:train --test fi-turku-ner:test "
    "--morph fi-ud-tdt:dev fi-ud-ftb:dev",
}


def cells(options):
    """Each cell's name and flags."""
    labelled = {
        "sst2": "--data sst2:train --test sst2:test --methods all",
        "imdb": f"--data {options.imdb}/train.csv --test {options.imdb}/test.csv",
        "toxicity": "--data toxicity-jigsaw-a:train toxicity-jigsaw-b:train "
        "--test toxicity-jigsaw-b:dev",
    }
    for (language, data), features, kind in product(TAGGED.items(), ("words", "tags"), KINDS):
        yield f"{language}-{features}-{kind}", f"{data} --features {features} --shortcut {kind}"
    learners = {"bilstm": "bilstm", "minilm": f"hf:{options.minilm}", "bert": f"hf:{options.bert}"}
    for (model, learner), (corpus, data), kind in product(
        learners.items(), labelled.items(), KINDS
    ):
        if model != "bert" or (corpus, kind) == ("sst2", "pair"):
            flags = f"--task classification --learner {learner} {data} --shortcut {kind}"
            yield f"{model}-{corpus}-{kind}", flags


if __name__ == "__main__":
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("out", type=Path)
    parser.add_argument("--imdb", required=True)
    parser.add_argument("--only", default="", help="runs the cells whose names match")
    parser.add_argument("--minilm", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--bert", default="google-bert/bert-base-uncased")
    options, passed_on = parser.parse_known_args()
    for name, flags in cells(options):
        if re.search(options.only, name):
            print(f"\n== {name}", flush=True)
            folders = ["--out", str(options.out / name), "--models", str(options.out / "models")]
            main(["shortcuts", *flags.split(), *folders, *passed_on])
