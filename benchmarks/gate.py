"""How often `diff` fails a model that is as good as the old one, and passes one that is worse.

Usage: python benchmarks/gate.py [SAMPLES]

CRFs are trained on Croatian. Two seeds of one recipe differ in the order of stochastic gradient
descent. The worse models learn from the share of the data that costs about 2, 5 and 20 points of
F1. Each pair is compared on random samples of held-out sentences, by the scores alone. The probes
and shortcuts can only add failures, so the whole `diff` runs on the first samples of equal models.
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
from crfs import iob2_tags, usual_features
from sklearn_crfsuite import CRF
from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.diagnosis.tagged import tag_together
from lit_exseqreg.fixing import Diff, diff
from lit_exseqreg.fixing.changes import changes
from lit_exseqreg.fixing.checks import score_checks

SIZES = {20: 100, 100: 40, 1_000: 8}
"""Sentences in a sample, and how many samples get the whole `diff`."""
SHARES = (0.8, 0.7, 0.6, 0.5, 0.4, 0.04, 0.03, 0.02, 0.015)


def train(sentences, seed):
    def describe(words):
        return [usual_features(words, at) for at in range(len(words))]

    shuffled = [sentences[at] for at in np.random.default_rng(seed).permutation(len(sentences))]
    crf = CRF(algorithm="pa", max_iterations=8)
    crf.fit([describe(one.words) for one in shuffled], list(map(iob2_tags, shuffled)))
    return lx.FunctionTagger(
        lambda words: [{tag: 1.0} for tag in crf.predict_single(describe(words))], crf.classes_
    )


def status(result):
    return "pass" if result.passed else "undecided" if result.is_undecided else "fail"


def by_scores(pair, rows):
    old, new = (
        replace(
            tagged,
            sentences=[tagged.sentences[row] for row in rows],
            answered=[tagged.answered[row] for row in rows],
            documents=(),
        )
        for tagged in pair
    )
    changed = list(changes(old, new))
    return Diff(list(score_checks(old, new, changed, (), 0.02)), changed, len(rows), False)


def main(samples=300):
    data = list(lx.load_corpus("hr-uner:train"))
    test, data = data[4_000:] + lx.load_corpus("hr-uner:dev"), data[:4_000]
    models = [train(data, 0), train(data, 1)]
    models += [train(data[: round(share * len(data))], 2) for share in SHARES]
    old, seed, *worse = tag_together(models, test, [True] * len(models))

    def drop(new):
        return 100 * (old.scores().f1 - new.scores().f1)

    nearest = [min(worse, key=lambda new: abs(drop(new) - points)) for points in (2, 5, 20)]
    rng, rows = np.random.default_rng(0), []
    for new in (seed, *nearest):
        for size, wholes in SIZES.items():
            drawn = [rng.choice(len(test), size, replace=False) for _ in range(int(samples))]
            runs = {"scores": [by_scores((old, new), one) for one in drawn]}
            if new is seed:
                corpora = ([test[row] for row in one] for one in drawn[:wholes])
                runs["whole"] = [diff(old.model, new.model, one, progress=False) for one in corpora]
            for checks, results in runs.items():
                counts = Counter(map(status, results))
                cells = (counts[name] for name in ("pass", "undecided", "fail"))
                rows.append([f"{drop(new):.1f}", f"{size:,}", checks, *map(str, cells)])
                print(*rows[-1], file=sys.stderr)
    print_table(["True drop", "Sentences", "Checks", "Pass", "Too little data", "Fail"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
