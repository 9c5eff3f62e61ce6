"""What an entity costs to explain by words in a text of 2,000 words, beside one of 200.

Usage: python benchmarks/long_texts.py
"""

import re
from functools import partial

from timing import print_table, timed

import lit_exseqreg as lx

SHORT, LONG = 200, 2_000


def capitalised(text: str) -> list[tuple[int, int, str]]:
    return [(*one.span(), "NAME") for one in re.finditer(r"(?<=[a-z,] )[A-Z][a-z]+", text)]


def costs(model: lx.Model, words: list[str], only_one: bool) -> list[float]:
    """Per entity, over the same words cut into short texts and left whole."""
    found = []
    for length in (SHORT, LONG):
        texts = model.prepare(
            [lx.Sentence(tuple(words[at : at + length])) for at in range(0, LONG, length)][:3]
        )
        named = [
            lx.Sentence(text.words, entities=all_[len(all_) // 2 :][:1] if only_one else all_)
            for text, all_ in zip(texts, model.predict(texts), strict=True)
        ]
        before = getattr(model, "queries", None)
        seconds, done = timed(partial(lx.explain, model, named, regions="gold", features="words"))
        found.append((seconds if before is None else model.queries - before) / len(done))
    return found


def main() -> None:
    rows = []
    for title, model, corpus in [
        ("A span function, queries", lx.SpanFunction(capitalised), "en-uner-ewt:test"),
        ("Our Turkish tagger, seconds", lx.load_model("turkish"), "tr-gungor:test"),
        ("BERT, seconds", lx.load_model("hf:dslim/bert-base-NER"), "en-uner-ewt:test"),
    ]:
        words = [word for sentence in lx.load_corpus(corpus) for word in sentence.words][:LONG]
        lx.explain(model, lx.Sentence(tuple(words[:20])), features="words")
        for only_one in (True, False):
            short, long = costs(model, words, only_one)
            entities = "one" if only_one else "all"
            rows.append([title, entities, f"{short:.3g}", f"{long:.3g}", f"{long / short:.2f}"])
    print_table(["Model", "Entities", f"{SHORT} words", f"{LONG:,} words", "Ratio"], rows)


if __name__ == "__main__":
    main()
