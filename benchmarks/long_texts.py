"""What an entity costs to explain by words in a text of 2,000 words, beside one of 200.

Usage: python benchmarks/long_texts.py [tagger]
"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.corpora import as_sentences

SHORT, LONG = 200, 2_000
SHORT_TEXTS = 10

Meter = Callable[[], float]


def capitalised(text: str) -> list[tuple[int, int, str]]:
    return [(*one.span(), "PER") for one in re.finditer(r"(?<=[a-z,] )[A-Z][a-z]+", text)]


def setups() -> Iterator[tuple[str, lx.Model, lx.Model, Meter, str]]:
    """A title, the model, what finds its entities, what measures its cost, and a corpus."""
    turkish = lx.load_model("turkish")
    yield (
        "Our Turkish tagger, ms",
        turkish,
        turkish,
        lambda: 1e3 * time.process_time(),
        "tr-gungor:test",
    )
    if "tagger" in sys.argv:
        return
    import transformers
    from pipeline_agreement import TRAINED, random_network

    from lit_exseqreg.adapters.hf import HuggingFaceTagger

    rules, english = lx.SpanFunction(capitalised), "en-uner-ewt:test"
    yield "A span function, queries", rules, rules, lambda: rules.queries, english

    # BERT's time goes by the pieces that it reads, which a tiny network counts as well.
    tokenizer = transformers.AutoTokenizer.from_pretrained(TRAINED)
    network, pieces = random_network(tokenizer), []
    network.classifier.register_forward_hook(lambda _, __, out: pieces.append(out[..., 0].numel()))
    yield "BERT, pieces", HuggingFaceTagger(network, tokenizer), rules, lambda: sum(pieces), english


def cost(model: lx.Model, named: list[lx.Sentence], meter: Meter) -> float:
    before = meter()
    found = lx.explain(model, named, regions="gold", features="words")
    return (meter() - before) / len(found)


def main() -> None:
    rows = []
    for title, model, finder, meter, corpus in setups():
        # Some corpora leave out the full stops.
        ended = (s.words + (".",) * s.words[-1][-1].isalnum() for s in lx.load_corpus(corpus))
        words = tuple(chain.from_iterable(ended))
        lx.explain(model, lx.Sentence(words[:20]), features="words")
        cuts = [*pairwise(range(0, SHORT * SHORT_TEXTS + 1, SHORT)), (0, LONG)]
        texts = finder.prepare(as_sentences([" ".join(words[a:b]) for a, b in cuts]))
        entities = finder.predict(texts)
        middle = [found[len(found) // 2 :][:1] for found in entities]
        for which, chosen in (("one", middle), ("all", entities)):
            named = [replace(t, entities=e) for t, e in zip(texts, chosen, strict=True)]
            short, long = cost(model, named[:-1], meter), cost(model, named[-1:], meter)
            rows.append([title, which, f"{short:,.2f}", f"{long:,.2f}", f"{long / short:.2f}"])
    print_table(["Model", "Entities", f"{SHORT} words", f"{LONG:,} words", "Ratio"], rows)


if __name__ == "__main__":
    main()
