"""The first three findings for each set-up of the field benchmark, and whether they hold its fact.

Usage: python benchmarks/field_findings.py FOLDER [SET-UP ...]

FOLDER keeps the models' answers and gets each report. A set-up is named like spacy-wikigold.
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

from field import SET_UPS, SetUp

import lit_exseqreg as lx
from lit_exseqreg.report import build_report

UNLABELLED = "spacy-unlabelled"
# What a careful reading of the errors shows, and a pattern for a title that says it.
FACTS = {
    "spacy-wikigold": ("a leading “the” and a final “'s”", "leading “the” or a final “'s”"),
    "distilbert-btc-a": ("a threshold gains", "a threshold"),
    "crf-fin": ("role words carry the PER score", "PER score rests on “Borrower” and “Lender”"),
    "bert-re3d": ("training labels strings both ways", "both ways"),
    "crf-btc-h-b": ("the corpora differ on “@”", "label “@” differently"),
    "crf-btc-h-a": ("training is mostly handles", "“@” are 69% of the training"),
    UNLABELLED: ("capitals go with ORG, which is not judged", "(capitals|upper case.*) ORG"),
}


def reports(folder, names=(), budget=1):
    set_ups = {str(one): one for one in [*SET_UPS, SetUp("crf", "btc-h-b")]}
    for name in names or [*set_ups, UNLABELLED]:
        set_up = set_ups.get(name) or set_ups["spacy-btc-a"]
        corpus = set_up.second
        if name == UNLABELLED:
            corpus = [replace(one, entities=None) for one in lx.load_corpus("en-btc:h")[:300]]
        report = build_report(
            set_up.runner(folder), corpus, train=set_up.train, budget=budget, title=name
        )
        report.save(Path(folder) / "reports" / name, overwrite=True)
        yield name, report


def show(name, report):
    first = report.main_findings[:3]
    print(f"\n{name}: F1 {report.diagnosis.tagged.scores().f1 or float('nan'):.3f}")
    for number, one in enumerate(first, 1):
        print(f"{number}. [{one.kind}, {one.points or float('nan'):.1f}] {one.title}", flush=True)
    if name in FACTS:
        fact, pattern = FACTS[name]
        places = [n for n, one in enumerate(first, 1) if re.search(pattern, one.title)]
        print(f"Main fact ({fact}): {f'finding {places[0]}' if places else 'MISSING'}")


if __name__ == "__main__":
    for result in reports(sys.argv[1], sys.argv[2:]):
        show(*result)
