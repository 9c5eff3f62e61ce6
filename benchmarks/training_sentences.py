"""Whether the training sentences listed for an error include the wrong labels that caused it.

Usage: python benchmarks/training_sentences.py [TRAIN TEST]

A CRF is trained twice, once with wrong labels planted. An error is caused by them if only that CRF
makes it. The rival lists the five training sentences that share most words, weighted by TF-IDF.
"""

import sys
from dataclasses import replace
from zlib import crc32

import numpy as np
from crfs import train_crf
from sklearn.feature_extraction.text import TfidfVectorizer
from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.diagnosis.training import TEACHERS, TrainingData

PAIRS = [("en-uner-ewt:dev", "en-uner-ewt:test"), ("hr-uner:train", "hr-uner:test")]
WRONG = {"PER": "ORG", "LOC": "PER", "ORG": "LOC"}
PLANTINGS = {
    "one name in 20, everywhere": lambda s, e: crc32(s.text_at(e.positions).encode()) % 20 == 0,
    "every name after “in” or “u”": lambda s, e: ("", *s.words)[e.positions[0]] in ("in", "u"),
    "one mention in 20": lambda s, e: crc32(f"{s.text}{e}".encode()) % 20 == 0,
}


def planted(sentence, is_chosen):
    wrong = (
        one._replace(label=WRONG.get(one.label, "ORG")) if is_chosen(sentence, one) else one
        for one in sentence.entities
    )
    return replace(sentence, entities=tuple(wrong))


def measure(source, test, all_hits):
    clean = list(lx.load_corpus(source)[:3_000])
    sound = tag_corpus(train_crf(clean), test)
    vectorizer = TfidfVectorizer(analyzer=lambda one: [word.lower() for word in one.words])
    vectors = vectorizer.fit_transform(clean)
    for title, is_chosen in PLANTINGS.items():
        train = [planted(one, is_chosen) for one in clean]
        bad = {one.text for one, before in zip(train, clean, strict=True) if one != before}
        tagged = tag_corpus(train_crf(train), test)
        caused = [e for e in tagged.errors if e.gold and e.gold in sound.predictions[e.row]]
        taught, hits = TrainingData(train, tagged.types), []
        for error in caused:
            sentence = tagged.sentences[error.row]
            overlap = (vectors @ vectorizer.transform([sentence]).T).toarray().ravel()
            ours = (one.sentence for one in taught.behind(sentence, error))
            theirs = (train[at] for at in np.argsort(-overlap)[:TEACHERS])
            hits.append([any(one.text in bad for one in listed) for listed in (ours, theirs)])
        all_hits += hits
        shares = (len(bad) / len(train), *np.mean(hits, axis=0))
        yield [source, title, str(len(caused)), *(f"{share:.0%}" for share in shares)]


if __name__ == "__main__":
    pairs, hits = [sys.argv[1:]] if sys.argv[1:] else PAIRS, []
    rows = [row for pair in pairs for row in measure(*pair, hits)]
    print_table(
        ["Training data", "Wrong labels on", "Errors", "Sentences planted", "Ours", "Word overlap"],
        [*rows, ["All", "", str(len(hits)), "", *map("{:.0%}".format, np.mean(hits, axis=0))]],
    )
