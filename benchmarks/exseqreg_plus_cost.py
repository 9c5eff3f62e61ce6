"""The queries and processor time of EXSEQREG+, beside EXSEQREG's, for docs/speed.md.

Usage: python benchmarks/exseqreg_plus_cost.py
"""

import time

import numpy as np
from timing import print_table

import lit_exseqreg as lx

PLUS = "exseqreg-plus"
CORPORA = {"turkish": "tr-gungor:test", "finnish": "fi-turku-ner:test"}


def cost(model, sentences, **options):
    """The processor's seconds, and the explanations."""
    start = time.process_time()
    found = lx.explain(model, sentences, **options)
    return time.process_time() - start, found


def corpus_rows(name, model, sentences):
    for features in ("both", "words", "tags"):
        cost(model, sentences[:10], method=PLUS, features=features)
        plain, _ = cost(model, sentences, features=features)
        plus, found = cost(model, sentences, method=PLUS, features=features)
        extra = np.mean([one.findings.queries - len(one.features) for one in found if one.findings])
        yield [name, features, str(len(found)), f"{extra:.0f}", f"{plus / plain:.1f}"]


def length_rows(model):
    """One passage, repeated, so that only the length changes."""
    passage = [word for one in lx.load_corpus("samples:turkish") for word in one.words][:29]
    for copies in (1, 3, 10):
        seconds, found = cost(model, lx.Sentence(tuple(passage * copies)), method=PLUS)
        each = 1000 * seconds / len(found)
        yield [str(29 * copies), str(len(found)), f"{seconds:.2f}", f"{each / (29 * copies):.2f}"]


if __name__ == "__main__":
    models = {name: lx.load_model(name) for name in CORPORA}
    rows = [
        row
        for name, model in models.items()
        for row in corpus_rows(name, model, lx.load_corpus(CORPORA[name])[:300])
    ]
    print_table(["Tagger", "Features", "Entities", "Extra queries", "Times EXSEQREG"], rows)
    print_table(
        ["Words", "Entities", "Seconds", "ms per entity and word"], length_rows(models["turkish"])
    )
