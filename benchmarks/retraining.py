"""Does retraining on `augment`'s data remove a fault, and more than random augmentation does?

python benchmarks/retraining.py
"""

import numpy as np
from planted_cues import Rule, train_crf
from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.fixing import augment
from lit_exseqreg.text.edits import ReplaceWords, apply_edits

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


def random_copies(corpus, count, rng):
    """Mention replacement, with one word outside the entities replaced by a random one."""
    named = [sentence for sentence in corpus if sentence.entities]
    names, words = {}, []
    for sentence in named:
        words += outside_words(sentence).values()
        for positions, label in sentence.entities:
            names.setdefault(label, []).append(sentence.words[positions[0] : positions[-1] + 1])
    for sentence in (named[at] for at in rng.integers(len(named), size=count)):
        edits = [
            ReplaceWords(at[0], at[-1] + 1, names[label][rng.integers(len(names[label]))])
            for at, label in sentence.entities
        ]
        for at in rng.permutation(list(outside_words(sentence)))[:1]:
            edits.append(ReplaceWords(at, at + 1, (words[rng.integers(len(words))],)))
        yield apply_edits(sentence, edits).with_gold(sentence)


def outside_words(sentence):
    inside = {at for entity in sentence.entities for at in entity.positions}
    return {at: word for at, word in enumerate(sentence.words) if at not in inside}


def scores(model, rule, corpus):
    lowered = [Sentence(tuple(map(str.lower, s.words)), entities=s.entities) for s in corpus]
    f1, lower_f1 = (lx.evaluate(model, one).entities.f1 for one in (corpus, lowered))
    return harm(model, rule, corpus), f1 - lower_f1, f1


def rows():
    for (training, test), rule in CASES:
        train = rule.apply(lx.load_corpus(training)[:TRAINING_SENTENCES], 10)
        old, held_out = train_crf(train), lx.load_corpus(test)
        added = augment(old, train).added
        at_random = list(random_copies(train, len(added), np.random.default_rng(0)))
        models = old, train_crf(train + added), train_crf(train + at_random)
        columns = zip(*(scores(model, rule, held_out) for model in models), strict=True)
        cells = (" / ".join(f"{value:.3f}" for value in column) for column in columns)
        yield [f"{test[:2]}, {rule}", f"{len(added):,}", *cells]


if __name__ == "__main__":
    print("Each cell is: before / with augment's sentences / with as many random ones.")
    table = []
    for row in rows():
        print(*row, flush=True)
        table.append(row)
    print_table(["Shortcut", "Added", "Harm", "F1 lost in lower case", "F1"], table)
