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
LEARNERS = {
    "bilstm": "--learner bilstm",
    "tinybert": "--learner hf:google/bert_uncased_L-2_H-128_A-2 --max-words 32",
}
EXTRA_FLAGS = {
    "bilstm-sst2": "--methods all",
    # These do not reach 99% with the usual amount of training.
    "bilstm-imdb-context": "--texts 80000",
    "tinybert-.*-pair": "--texts 120000",
}
THE_POSTS_CELL = (
    "--task classification --learner hf:google-bert/bert-base-uncased --data sst2-glue:train "
    "--test sst2:dev --shortcut pair --limit 8000 --texts 8000 --examples 50 "
    "--methods grad-l2,grad-x-input,integrated-gradients,lime-100-mask,occlusion"
)


def cells(imdb):
    """Each cell's name and flags."""
    labelled = {
        "sst2": "--data sst2:train --test sst2:test",
        "imdb": f"--data {imdb}/train.csv --test {imdb}/test.csv",
        "toxicity": "--data toxicity-jigsaw-a:train toxicity-jigsaw-b:train "
        "--test toxicity-jigsaw-b:dev",
    }
    for (language, data), features, kind in product(TAGGED.items(), ("words", "tags"), KINDS):
        yield f"{language}-{features}-{kind}", f"{data} --features {features} --shortcut {kind}"
    for model, corpus, kind in product(LEARNERS, labelled, KINDS):
        name = f"{model}-{corpus}-{kind}"
        extra = " ".join(flags for pattern, flags in EXTRA_FLAGS.items() if re.match(pattern, name))
        flags = f"{LEARNERS[model]} {labelled[corpus]} --shortcut {kind} {extra}"
        yield name, f"--task classification {flags}"
    yield "bertbase-sst2-pair", THE_POSTS_CELL


if __name__ == "__main__":
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("out", type=Path)
    parser.add_argument("--imdb", required=True)
    parser.add_argument("--only", default="", help="runs the cells whose names match")
    options, passed_on = parser.parse_known_args()
    for name, flags in cells(options.imdb):
        if re.search(options.only, name):
            print(f"\n== {name}", flush=True)
            folders = ["--out", str(options.out / name), "--models", str(options.out / "models")]
            main(["shortcuts", *flags.split(), *folders, *passed_on])
