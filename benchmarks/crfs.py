"""Small CRF taggers, which train in seconds and whose features are known."""

from sklearn_crfsuite import CRF

import lit_exseqreg as lx
from lit_exseqreg.core.spans import iobes_tags


def usual_features(words, at):
    word, padded = words[at], ["^", *words, "$"]
    return {
        "word": word.lower(),
        "ending": word[-3:],
        "shape": "upper" if word.isupper() else "title" if word[:1].isupper() else "other",
        "before": padded[at].lower(),
        "after": padded[at + 2].lower(),
    }


def train_crf(sentences, features=usual_features, penalty=0.05):
    """Returns a model that reads words. `features(words, at)` describes one of them."""

    def describe(words):
        return [features(words, at) for at in range(len(words))]

    crf = CRF(c2=penalty, max_iterations=60).fit(
        [describe(one.words) for one in sentences], [iob2_tags(one) for one in sentences]
    )
    return lx.FunctionTagger(
        lambda words: crf.predict_marginals_single(describe(words)), crf.classes_
    )


def iob2_tags(sentence):
    letters = {"S": "B", "E": "I"}
    tags = iobes_tags(sentence.entities, len(sentence.words))
    return [letters.get(tag[0], tag[0]) + tag[1:] for tag in tags]
