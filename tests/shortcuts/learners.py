"""A learner that takes no time, as a user might write one."""

import json

import numpy as np

from lit_exseqreg import FunctionClassifier, Region, Sentence
from lit_exseqreg.shortcuts import Learner


def reviews(count=300):
    rng = np.random.default_rng(0)
    texts = []
    for row in range(count):
        words = [f"w{number}" for number in rng.integers(40, size=rng.integers(4, 9))]
        words.insert(rng.integers(len(words)), ["dull", "fine"][row % 2])
        region = Region.span(0, len(words), ["bad", "good"][row % 2])
        texts.append(Sentence(tuple(words), entities=(region,)))
    return texts


class Counts(Learner):
    """Naive Bayes over words, which can learn a single token and no order."""

    name = "word counts <i>"
    trainings = 0

    def train(self, sentences, seed):
        Counts.trainings += 1
        counts = {}
        for sentence in sentences:
            for word in sentence.words:
                counts.setdefault(word, [1, 1])[sentence.entities[0].label == "good"] += 1
        return self._model(counts)

    def save(self, model, folder):
        (folder / "counts.json").write_text(json.dumps(model.counts))

    def load(self, folder):
        return self._model(json.loads((folder / "counts.json").read_text()))

    def _model(self, counts):
        def logits(texts):
            rows = ([[1, 1], *(counts.get(w, [1, 1]) for w in text.split())] for text in texts)
            return [np.log(row).sum(axis=0) for row in rows]

        model = FunctionClassifier(logits, ["bad", "good"], logits=True)
        model.counts = counts
        return model


def oracle(model, target):
    return [feature.name in ("zeroa", "onea", "contexta") for feature in target.features]


def constant(model, target):
    return [0.3] * len(target.features)
