"""How often the cause found for an error is the fault that was planted in the model.

Usage: python benchmarks/causes.py [CORPUS]

Four CRFs have a planted fault, and are scored on the errors at the planted places that a sound CRF
does not make. Three models can read only one thing, and are scored on the errors that must be due
to it. "No cause found" counts as wrong.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from zlib import crc32

from crfs import iob2_tags, train_crf

import lit_exseqreg as lx
from lit_exseqreg.diagnosis.causes import CASING, CONTEXT, NAME, find_causes
from lit_exseqreg.diagnosis.tagged import tag_corpus

CUES = ("in", "from")


def relabelled(corpus, is_planted, label_of):
    """The corpus with other labels at the planted places, and without those given `None`."""

    def entities(s):
        changed = (e._replace(label=label_of(e)) if is_planted(s, e) else e for e in s.entities)
        return tuple(entity for entity in changed if entity.label)

    return [replace(sentence, entities=entities(sentence)) for sentence in corpus]


def is_chosen(sentence, entity):
    """A fifth of the names, wherever they occur."""
    return crc32(sentence.text_at(entity.positions).lower().encode()) % 5 == 0


def follows_cue(sentence, entity):
    return entity.positions[0] > 0 and sentence.words[entity.positions[0] - 1] in CUES


def with_chosen_in_lower_case(sentence):
    low = {at for e in sentence.entities if is_chosen(sentence, e) for at in e.positions}
    words = tuple(word.lower() if at in low else word for at, word in enumerate(sentence.words))
    return lx.Sentence(words, entities=sentence.entities)


def is_capitalised(sentence, entity):
    return all(sentence.words[at].istitle() for at in entity.positions)


def neighbours(words, at):
    """The words around, with nothing of a capitalised word but its capital."""
    hidden = ["^", *("Xx" if word[:1].isupper() else word for word in words), "$"]
    is_capital = words[at][:1].isupper()
    return {"capital": is_capital, "before": hidden[at], "after": hidden[at + 2]}


def capitals(words):
    tags = [
        "O" if not word[:1].isupper() else "I-NAME" if before[:1].isupper() else "B-NAME"
        for before, word in zip(["", *words], words, strict=False)
    ]
    return [{tag: 1.0} for tag in tags]


def lookup_tagger(corpus):
    """Gives each word the tag that it most often has in the corpus."""
    counts = defaultdict(Counter)
    for sentence in corpus:
        for word, tag in zip(sentence.words, iob2_tags(sentence), strict=True):
            counts[word.lower()][tag] += 1
    best = {word: max(tags, key=tags.get) for word, tags in counts.items()}
    return lx.FunctionTagger(
        lambda words: [{best.get(word.lower(), "O"): 1.0} for word in words],
        sorted({*best.values()}),
    )


def overruled_after_cues(model):
    """The model, but for a rule that makes ORG of every entity after a cue."""

    def tag(words):
        sentence = lx.Sentence(tuple(words))
        found = [replace(sentence, entities=model.predict([sentence])[0])]
        return [{tag: 1.0} for tag in iob2_tags(relabelled(found, follows_cue, lambda _: "ORG")[0])]

    return lx.FunctionTagger(tag, model.tagset.names)


def cases(corpus):
    """Yields each case's title, cause, model and corpus, and which errors it is scored on."""
    sound = train_crf(corpus)
    right = {s.words: found for s, found in zip(corpus, sound.predict(corpus), strict=True)}
    right |= {with_chosen_in_lower_case(s).words: right[s.words] for s in corpus}

    def at_gold(is_planted):
        return lambda s, error: error.gold in right[s.words] and is_planted(s, error.gold)

    wrong = {"PER": None, "LOC": "ORG", "ORG": None}
    model = train_crf(relabelled(corpus, is_chosen, lambda entity: wrong.get(entity.label)))
    yield "learned wrong labels for a fifth of the names", NAME, model, corpus, at_gold(is_chosen)

    model = overruled_after_cues(sound)
    yield "says ORG after “in” or “from”", CONTEXT, model, corpus, at_gold(follows_cue)

    model = train_crf(relabelled(corpus, follows_cue, lambda _: "ORG"))
    yield "learned ORG after “in” or “from”", CONTEXT, model, corpus, at_gold(follows_cue)

    lowered = [*map(with_chosen_in_lower_case, corpus)]
    yield "gets a fifth of the names in lower case", CASING, sound, lowered, at_gold(is_chosen)

    yield "reads only the word itself", NAME, lookup_tagger(corpus[::2]), corpus, lambda *_: True

    def is_one_capitalised_word(sentence, error):
        return len(error.region.positions) == 1 and is_capitalised(sentence, error.region)

    model = train_crf(corpus[::2], neighbours)
    yield "reads only the neighbours", CONTEXT, model, corpus, is_one_capitalised_word

    model = lx.FunctionTagger(capitals, ["O", "B-NAME", "I-NAME"])
    untyped = lx.map_types(corpus, {"*": "NAME"})
    yield "reads only capitals", CASING, model, untyped, lambda _, e: e.kind != "boundary"


def main(source="en-uner-ewt:test"):
    print("| Model | Planted cause | Errors | Right | Others |\n|---|---|--:|--:|---|")
    right = total = 0
    for title, cause, model, corpus, is_scored in cases(lx.load_corpus(source)):
        tagged = tag_corpus(model, corpus)
        errors = [e for e in tagged.errors if is_scored(tagged.sentences[e.row], e)]
        errors = tagged.sample(errors, lambda _: 1, 300)
        found = Counter(one.name for one in find_causes(tagged, errors).values())
        share = found.pop(cause, 0) / len(errors)
        right, total = right + share * len(errors), total + len(errors)
        others = ", ".join(f"{name} {count}" for name, count in found.most_common())
        print(f"| {title} | {cause} | {len(errors)} | {share:.0%} | {others} |", flush=True)
    print(f"| all | | {total:,} | {right / total:.0%} | |")


if __name__ == "__main__":
    main(*sys.argv[1:])
