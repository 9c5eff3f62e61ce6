"""EXSEQREG over tags, three ways: the fast path, batched prediction and the paper's plain loop.

Usage: python benchmarks/fast_path.py [MODEL [CORPUS]]
"""

import sys
from functools import partial

import numpy as np
from timing import print_table, timed

import lit_exseqreg as lx
from lit_exseqreg.core.black_box import BlackBox


def main(name: str = "turkish", corpus: str = "tr-gungor:test") -> None:
    tagger = lx.load_model(name)
    sentences = tagger.prepare(lx.load_corpus(corpus))
    # The same network, known only by its predictions.
    black_box = lx.load_model(name)
    black_box.probabilities = partial(BlackBox.probabilities, black_box)
    plain_loop = lx.load_model(name)
    plain_loop.probabilities = partial(BlackBox.probabilities, plain_loop)
    plain_loop.batch_words = 1

    rows, speeds = [], []
    for title, model, stride, repeats in [
        ("Fast path", tagger, 1, 5),
        ("Batched black-box prediction", black_box, 1, 1),
        ("Plain loop, on every tenth sentence", plain_loop, 10, 1),
    ]:
        work = partial(lx.explain, model, regions="gold")
        work(sentences[:20])
        seconds, found = timed(partial(work, sentences[::stride]), repeats)
        fast = lx.explain(tagger, sentences[::stride], regions="gold")
        gap = max(
            np.abs(one.effects - other.effects).max(initial=0)
            for one, other in zip(found, fast, strict=True)
        )
        speeds.append(len(found) / seconds)
        rows.append([title, f"{speeds[-1]:,.0f}", f"{speeds[0] / speeds[-1]:.0f}", f"{gap:.0e}"])
    print_table(["Way", "Regions a second", "Time per region", "Largest difference"], rows)

    tagging, _ = timed(lambda: tagger.predict(sentences), 3)
    both, _ = timed(lambda: lx.explain(tagger, sentences), 3)
    print(f"Tagging and explaining every predicted entity: {both / tagging:.2f} times tagging")


if __name__ == "__main__":
    main(*sys.argv[1:])
