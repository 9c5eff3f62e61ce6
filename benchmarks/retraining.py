"""Does retraining on `augment`'s data remove a fault, and more than random augmentation does?

python benchmarks/retraining.py
"""

import numpy as np
from planted_cues import Rule, train_crf
from retraining_field import random_swaps
from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.fixing import augment

ENGLISH, CROATIAN = ("en-uner-ewt:dev", "en-uner-ewt:test"), ("hr-uner:train", "hr-uner:test")
CASES = [
    (ENGLISH, Rule("before", "in", "ORG")),
    (ENGLISH, Rule("after", "again", "ORG", 0.02)),
    (ENGLISH, Rule("ending", "ix", "LOC", 0.02)),
    (CROATIAN, Rule("after", "danas", "PER", 0.02)),
]
TRAINING_SENTENCES = 2_000


def harm(model, rule, corpus):
    """The share of the entities of other types that the cue turns into the rule's label."""
    places = [
        (s, at) for s in corpus for at, one in enumerate(s.entities) if one.label != rule.label
    ]

    def share(sentences):
        found = zip(sentences, places, model.predict(sentences), strict=True)
        return np.mean(
            [
                any(label == rule.label and {*at} & {*s.entities[n].positions} for at, label in of)
                for s, (_, n), of in found
            ]
        )

    planted = [rule.plant(sentence, at, relabel=False) for sentence, at in places]
    return share(planted) - share([sentence for sentence, _ in places])


def shortcut_rows():
    for (training, test), rule in CASES:
        train = rule.apply(lx.load_corpus(training)[:TRAINING_SENTENCES], 10)
        old, held_out = train_crf(train), lx.load_corpus(test)
        added = augment(old, train, progress=False).added
        at_random = list(random_swaps(train, len(added), 0))
        models = old, train_crf(train + added), train_crf(train + at_random)
        harms = (harm(model, rule, held_out) for model in models)
        scores = (lx.evaluate(model, held_out).entities.f1 for model in models)
        yield [f"{test[:2]}, {rule}", f"{len(added):,}", cell(harms), cell(scores)]


def casing_rows():
    """The model learns from well-cased text, and meets text of which a third is in another case."""
    train, held_out = map(lx.load_corpus, ENGLISH)
    old = train_crf(train)
    for change in (str.lower, str.upper):
        mixed = [
            one if row % 3 else lx.Sentence(tuple(map(change, one.words)), entities=one.entities)
            for row, one in enumerate(held_out)
        ]
        dev, test = mixed[::4], [one for row, one in enumerate(mixed) if row % 4]
        added = (augment(old, train, dev=one, progress=False).added for one in (None, dev))
        models = old, *(train_crf(train + one) for one in added)
        yield [change.__name__, cell(lx.evaluate(model, test).entities.f1 for model in models)]


def cell(values):
    return " / ".join(f"{value:.3f}" for value in values)


if __name__ == "__main__":
    print("Each cell is: before / with augment's sentences / with as many random swaps.")
    print_table(["Shortcut", "Added", "Harm", "F1"], list(shortcut_rows()))
    print_table(["Case", "F1 before / with augment / with dev= too"], list(casing_rows()))
