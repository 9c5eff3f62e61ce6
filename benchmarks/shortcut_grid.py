"""Runs the grid of docs/shortcut-results.md, whose tables `shortcut_tables.py` then writes.

    python benchmarks/shortcut_grid.py OUT --imdb FOLDER [--only PATTERN] [flags of `shortcuts`]

FOLDER holds train.csv and test.csv. A repeated command resumes, and `--methods` adds methods.
"""

import argparse
import re
from itertools import product
from pathlib import Path

from lit_exseqreg.cli.main import main
from lit_exseqreg.shortcuts.injection import EITHER, KINDS

TINY_BERT = "--learner hf:google/bert_uncased_L-2_H-128_A-2"
TAGGED = {
    "turkish": "--data tr-gungor:dev --test tr-gungor:test",
    "finnish": "--data fi-turku-ner:dev fi-turku-ner:train --test fi-turku-ner:test "
    "--morph fi-ud-tdt:dev fi-ud-ftb:dev",
}
CLASSIFIERS = {"bilstm": "--learner bilstm", "tinybert": f"{TINY_BERT} --max-words 32"}
BERT_TAGGER = "tinybert-ewt"
WITH_EITHER = ("turkish-words", "turkish-tags", "bilstm-sst2", "tinybert-sst2", BERT_TAGGER)
WITHOUT_SCORES = ("turkish-words", "bilstm-sst2", BERT_TAGGER)
# These do not reach 99% with the usual amount of training.
MORE_TEXTS = {
    "bilstm-imdb-context": 80_000,
    "tinybert-imdb-context": 48_000,
    "tinybert-.*-pair": 120_000,
    "tinybert-ewt-context": 120_000,
}
METHODS = "exseqreg-plus,occlusion,lime-1000-{},kernel-shap,kernel-shap-logit"


def settings(imdb):
    """The name and flags of each model with its corpus."""
    labelled = {
        "sst2": "--data sst2:train --test sst2:test",
        "imdb": f"--data {imdb}/train.csv --test {imdb}/test.csv",
        "toxicity": "--data toxicity-jigsaw-a:train toxicity-jigsaw-b:train "
        "--test toxicity-jigsaw-b:dev",
    }
    for (language, data), features in product(TAGGED.items(), ("words", "tags")):
        yield f"{language}-{features}", f"{data} --features {features}"
    for (model, learner), (corpus, data) in product(CLASSIFIERS.items(), labelled.items()):
        yield f"{model}-{corpus}", f"--task classification {learner} {data}"
    yield BERT_TAGGER, f"{TINY_BERT} --data en-uner-ewt:dev --test en-uner-ewt:test"


def cells(imdb):
    """Each cell's name and flags."""
    for (setting, flags), kind in product(settings(imdb), KINDS):
        if kind == EITHER and setting not in WITH_EITHER:
            continue
        name, flags = f"{setting}-{kind}", f"{flags} --shortcut {kind}"
        flags += "".join(f" --texts {n}" for cell, n in MORE_TEXTS.items() if re.match(cell, name))
        yield name, flags
        if setting in WITHOUT_SCORES:
            yield f"{name}-labels", f"{flags} --labels-only"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("out", type=Path)
    parser.add_argument("--imdb", required=True)
    parser.add_argument("--only", default="", help="runs the cells whose names match")
    parser.add_argument("--methods", default=METHODS, help="{} stands for the model's own removal")
    options, passed_on = parser.parse_known_args()
    for name, flags in cells(options.imdb):
        if re.search(options.only, name):
            print(f"\n== {name}", flush=True)
            methods = ["--methods", options.methods.format("erase" if "tags" in name else "mask")]
            folders = ["--out", str(options.out / name), "--models", str(options.out / "models")]
            main(["shortcuts", *flags.split(), *methods, *folders, *passed_on])
