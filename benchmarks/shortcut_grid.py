"""Runs the grid of docs/shortcut-results.md, whose tables `shortcut_tables.py` then writes.

    python benchmarks/shortcut_grid.py OUT [--only PATTERN] [flags of `shortcuts`]

A repeated command skips the cells that are finished.
"""

import argparse
import json
import re
from dataclasses import asdict
from itertools import count
from pathlib import Path

import numpy as np

from lit_exseqreg.cli.main import main
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.methods.lime import _design as lime_design
from lit_exseqreg.shortcuts import MethodScores, open_run
from lit_exseqreg.shortcuts.injection import KINDS
from lit_exseqreg.shortcuts.labels_only import LabelsOnly
from lit_exseqreg.shortcuts.method_configs import run_method
from lit_exseqreg.shortcuts.scoring import MethodRun, choose_cases

TURKISH = "--data tr-gungor:dev --test tr-gungor:test"
FINNISH = (
    "--data fi-turku-ner:dev fi-turku-ner:train --test fi-turku-ner:test "
    "--morph fi-ud-tdt:dev fi-ud-ftb:dev"
)
SST2 = "--task classification --data sst2:train --test sst2:test"
TINY_BERT = "--learner hf:google/bert_uncased_L-2_H-128_A-2"
SETTINGS = {
    "turkish-words": f"{TURKISH} --features words",
    "turkish-tags": f"{TURKISH} --features tags",
    "finnish-words": f"{FINNISH} --features words",
    "finnish-tags": f"{FINNISH} --features tags",
    "tinybert-ewt": f"{TINY_BERT} --data en-uner-ewt:dev --test en-uner-ewt:test",
    "bilstm-sst2": f"{SST2} --learner bilstm",
    "tinybert-sst2": f"{SST2} {TINY_BERT} --max-words 32",
}
ALSO_WITHOUT_SCORES = ("turkish-words", "tinybert-ewt", "bilstm-sst2")
# These do not reach 99% with the usual amount of training.
MORE_TEXTS = ("tinybert-ewt-context", "tinybert-ewt-pair", "tinybert-sst2-pair")
BLACK_BOX = "exseqreg-plus,exseqreg,lime-100-{0},lime-1000-{0},kernel-shap-logit"
GRADIENTS = "grad-l2,grad-x-input,integrated-gradients,integrated-gradients-mask"
MATCHED = "matched.json"


def cells():
    """Each cell's name and flags."""
    for setting, flags in SETTINGS.items():
        methods = BLACK_BOX.format("erase" if setting.endswith("tags") else "mask")
        for kind in KINDS:
            name = f"{setting}-{kind}"
            training = f"{flags} --shortcut {kind}" + " --texts 120000" * (name in MORE_TEXTS)
            yield name, f"{training} --methods {methods},{GRADIENTS}"
            if setting in ALSO_WITHOUT_SCORES:
                yield f"{name}-labels", f"{training} --labels-only --methods {methods}"


def lime_samples(features, queries):
    """The fewest samples that give LIME this many queries. A repeated sample is no query."""
    wanted = min(queries, 2**features)
    return next(n for n in count(wanted - 1) if len(lime_design(features, n, 0)[0]) >= wanted)


def matched_scores(folder):
    """Scores EXSEQREG+, and LIME and KernelSHAP with the queries that it spent on each example."""
    results, model, _, synthetic, _ = open_run(folder)
    if not results.verified:
        return {}
    rule = results.shortcut
    model = LabelsOnly(model) if results.run["labels_only"] else model
    cases = choose_cases(model, rule, synthetic, len(results.explained))
    assert [case.row for case in cases] == results.explained

    def explain(case, method, **options):
        return run_method(model, rule, [case], Request(method, **options))

    found = {"exseqreg-plus": [], "lime-matched": [], "kernel-shap-matched": []}
    removal = "erase" if rule.features == "tags" else "mask"
    for case in cases:
        found["exseqreg-plus"].append(ours := explain(case, "exseqreg-plus"))
        queries = round(ours.queries)
        samples = lime_samples(len(case.target.features), queries)
        found["lime-matched"].append(explain(case, "lime", samples=samples, stand_in=removal))
        budget = max(queries + queries % 2, 12)  # It samples in pairs, and needs at least 12.
        shap = explain(case, "kernel-shap", budget=budget, output="logit")
        found["kernel-shap-matched"].append(shap)
    scores = {}
    for name, runs in found.items():
        queries, seconds = np.mean([(one.queries, one.seconds) for one in runs], axis=0).tolist()
        whole = MethodRun([one.weights[0] for one in runs], queries, seconds)
        scores[name] = asdict(MethodScores.of(whole, cases))
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", default="", help="runs the cells whose names match")
    options, passed_on = parser.parse_known_args()
    for name, flags in cells():
        folder = options.out / name
        if re.search(options.only, name) and not (folder / MATCHED).exists():
            print(f"\n== {name}", flush=True)
            folders = ["--out", str(folder), "--models", str(options.out / "models")]
            if main(["shortcuts", *flags.split(), *folders, *passed_on]) == 0:
                (folder / MATCHED).write_text(json.dumps(matched_scores(folder)))
