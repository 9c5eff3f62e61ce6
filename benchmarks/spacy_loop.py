"""Word-level explanation of every entity that spaCy finds, against a plain `nlp.pipe` loop.

Usage: python benchmarks/spacy_loop.py [SENTENCES]
"""

import sys
from collections.abc import Sequence

import numpy as np
import spacy
from timing import timed

import lit_exseqreg as lx

nlp = spacy.load("en_core_web_sm")


def loop(sentences: Sequence[lx.Sentence]) -> list[np.ndarray]:
    """For each entity, whether it is lost without each word. The loop has no scores to give."""
    copies = [
        (sentence.text[:start] + mask + sentence.text[end:], start, len(mask) - (end - start))
        for sentence in sentences
        for (start, end), mask in [((0, 0), ""), *((at, "unk") for at in sentence.offsets)]
    ]
    # With their offsets in the unedited text.
    found = (
        {(e.start_char - shift * (e.start_char > start), len(e), e.label_) for e in doc.ents}
        for doc, (_, start, shift) in zip(nlp.pipe(one[0] for one in copies), copies, strict=True)
    )
    lost = []
    for sentence in sentences:
        entities, after = next(found), [next(found) for _ in sentence.words]
        lost += [np.array([entity not in of for of in after]) for entity in entities]
    return lost


def main(count: str = "400") -> None:
    corpus = lx.load_corpus("en-uner-ewt:test")[::5][: int(count)]
    docs = nlp.pipe(sentence.text for sentence in corpus)
    named = [sentence for sentence, doc in zip(corpus, docs, strict=True) if doc.ents]
    ours, found = timed(lambda: lx.explain(nlp, [sentence.text for sentence in named]), 3)
    theirs, lost = timed(lambda: loop(named), 3)
    print(f"{len(named)} sentences with {len(found)} entities, of which the loop finds {len(lost)}")
    print(f"EXSEQREG {ours:.1f} s, the loop {theirs:.1f} s: {theirs / ours:.2f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
