"""Does the report find a planted shortcut that it was not told about, and only where there is one?

python benchmarks/blind_shortcuts.py [--grid FOLDER]   # the folder of shortcut_grid.py
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from planted_cues import Rule, train_crf
from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.diagnosis.cues import find_shortcuts
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.shortcuts import open_run
from lit_exseqreg.shortcuts.injection import SYMBOLS

RULES = {
    ("en-uner-ewt:dev", "en-uner-ewt:test"): [
        Rule("before", "in", "ORG"),
        Rule("before", "for", "LOC"),
        Rule("before", "really", "LOC", 0.02),
        Rule("after", "again", "ORG", 0.02),
        Rule("before", "none other", "PER", 0.02),
        Rule("ending", "ix", "LOC", 0.02),
        Rule("upper", "", "ORG", 0.05),
    ],
    ("hr-uner:train", "hr-uner:test"): [
        Rule("before", "u", "ORG"),
        Rule("after", "danas", "PER", 0.02),
        Rule("ending", "oz", "PER", 0.02),
        Rule("upper", "", "LOC", 0.05),
    ],
}
TRAINING_SENTENCES = 3_000
HEADER = ["Cue", "Rule's labels", "True labels", "Twin"]


def rank(model, corpus, is_planted):
    """The place of the planted cue in the `shortcuts` table, or `None`."""
    table = [one for one in find_shortcuts(tag_corpus(model, corpus)) if one.is_harmful]
    return next((place for place, one in enumerate(table, 1) if is_planted(one)), None)


def measure(name, model, twin, corpora, is_planted):
    ranks = [rank(model, corpus, is_planted) for corpus in corpora]
    is_in_twin = any(rank(twin, corpus, is_planted) for corpus in corpora)
    print(name, ranks, is_in_twin, flush=True)
    return name, ranks, is_in_twin


def crf_cases():
    for (training, test), rules in RULES.items():
        train, held_out = lx.load_corpus(training)[:TRAINING_SENTENCES], lx.load_corpus(test)
        twin = train_crf(train)
        for rule in rules:
            corpora = [rule.apply(held_out, 11, relabel) for relabel in (True, False)]
            model = train_crf(rule.apply(train, 10))
            yield measure(f"{test[:2]}, {rule}", model, twin, corpora, rule.is_named_by)


def grid_cases(folder):
    taggers = (
        path.name for path in folder.glob("*") if path.name.startswith(("turkish", "finnish"))
    )
    for cell in sorted(name for name in taggers if name.endswith(("single", "context", "pair"))):
        run, rng = open_run(folder / cell), np.random.default_rng(0)
        shortcut = run.results.shortcut

        def with_true_labels(sentence, shortcut=shortcut, rng=rng):
            planted = shortcut.plant(sentence, rng).sentence
            pairs = zip(planted.entities, sentence.entities, strict=True)
            return replace(planted, entities=tuple(a._replace(label=b.label) for a, b in pairs))

        def is_planted(found, shortcut=shortcut):
            return len({*found.feature.split()} & {*SYMBOLS}) == shortcut.k

        corpora = [
            [one.sentence for one in run.synthetic] + run.ordinary,
            [with_true_labels(s) if s.entities and rng.random() < 0.1 else s for s in run.ordinary],
        ]
        yield measure(cell, run.mixed, run.twin, corpora, is_planted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grid", type=Path, help="measures its tagger cells, and not the CRFs")
    grid = parser.parse_args().grid
    cases = list(grid_cases(grid) if grid else crf_cases())
    print_table(
        HEADER,
        (
            [name, *(str(one or "not found") for one in ranks), "listed" if twin else "absent"]
            for name, ranks, twin in cases
        ),
    )
    ranks = [one for _, of_case, _ in cases for one in of_case]
    print(f"In the top three: {sum(one in (1, 2, 3) for one in ranks)} of {len(ranks)}.")
    print(f"Listed for the twin: {sum(twin for *_, twin in cases)} of {len(cases)}.")


if __name__ == "__main__":
    main()
