"""Times our tagger: by tags and by words on new text, against slower ways, and by each method.

Usage: python benchmarks/fast_path.py [MODEL [CORPUS [OTHER_CORPUS]]]
"""

import sys
from functools import partial

import numpy as np
from timing import print_table, timed

import lit_exseqreg as lx
from lit_exseqreg.methods import METHODS
from lit_exseqreg.scoring.black_box import BlackBox


def as_black_box(name: str, batch_words: int = BlackBox.batch_words) -> lx.Model:
    """The same network, known only by its predictions."""
    model = lx.load_model(name)
    model.probabilities = partial(BlackBox.probabilities, model)
    model.batch_words = batch_words
    return model


def speed(model, sentences, repeats=1, **options):
    """Regions a second, warm, and the explanations."""
    work = partial(lx.explain, model, regions="gold", **options)
    work(sentences[:4])
    seconds, found = timed(partial(work, sentences), repeats)
    return len(found) / seconds, found


def compare(title, tagger, ways, sentences, **options):
    rows = []
    for way, model, stride, repeats in ways:
        rate, found = speed(model, sentences[::stride], repeats, **options)
        fast = lx.explain(tagger, sentences[::stride], regions="gold", **options)
        pairs = zip(found, fast, strict=True)
        gap = max(np.abs(one.weights - other.weights).max(initial=0) for one, other in pairs)
        rows.append([way, rate, gap])
    print_table(
        [title, "Regions a second", "Time per region", "Largest difference"],
        [
            [way, f"{rate:,.0f}", f"{rows[0][1] / rate:.1f}", f"{gap:.0e}"]
            for way, rate, gap in rows
        ],
    )


def on_new_text(name, corpus, other):
    """Each rate is the median over several loads, so that no call meets a sentence twice."""
    first, second = lx.load_corpus(other), lx.load_corpus(corpus)
    jobs = {
        "By tags, first large call": (first, "tags"),
        "By tags, warm": (second, "tags"),
        "By words, warm": (second[::3], "words"),
    }

    def rates(tagger):
        for sentences, features in jobs.values():
            work = partial(lx.explain, tagger, sentences, regions="gold", features=features)
            seconds, found = timed(work)
            yield len(found) / seconds

    runs = np.array([list(rates(lx.load_model(name))) for _ in range(5)])
    # Only the first load of a process is cold.
    shown = [runs[0, 0], *np.median(runs, axis=0)[1:]]
    rows = [[job, f"{rate:,.0f}"] for job, rate in zip(jobs, shown, strict=True)]
    print_table(["Gold entities", "Regions a second"], rows)
    print(f"The first call takes {shown[1] / shown[0]:.2f} times as long as a warm one\n")


def main(name="turkish", corpus="tr-gungor:test", other="tr-gungor:dev"):
    on_new_text(name, corpus, other)
    tagger, black_box = lx.load_model(name), as_black_box(name)
    sentences = tagger.prepare(lx.load_corpus(corpus))
    named = [sentence for sentence in sentences if sentence.entities]
    ways = [
        ("Shortcut for tags", tagger, 1, 7),
        ("Batched black-box prediction", black_box, 3, 1),
        ("Plain loop", as_black_box(name, batch_words=1), 100, 1),
    ]
    compare("EXSEQREG by tags", tagger, ways, sentences)

    # Interleaved, as the machine's speed drifts.
    works = partial(tagger.predict, sentences), partial(lx.explain, tagger, sentences)
    tagging, both = np.median([[timed(work)[0] for work in works] for _ in range(5)], axis=0)
    print(f"Tagging and explaining every predicted entity: {both / tagging:.2f} times tagging\n")

    print_table(
        ["Regions a second", "By tags", "By words"],
        [
            [
                method,
                *(
                    f"{speed(tagger, named[::50], method=method, features=kind)[0]:,.0f}"
                    for kind in ("tags", "words")
                ),
            ]
            for method in METHODS
        ],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
