"""Small models whose workings are known."""

import re
import zlib

import numpy as np

from lit_exseqreg import (
    Feature,
    FeatureKind,
    FunctionTagger,
    Region,
    ReplaceWords,
    Sentence,
    SpanFunction,
)
from lit_exseqreg.core.spans import decode, read_tags

IOB2 = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


def random_scores(words, tags=IOB2):
    """Logits that depend on each word and on both its neighbours."""

    def vector(role, word):
        return np.random.default_rng(zlib.crc32(f"{role}{word}".encode())).normal(size=len(tags))

    padded = ["", *words, ""]
    return np.array(
        [sum(vector(role, padded[at + role]) for role in range(3)) for at in range(len(words))]
    )


def random_tagger():
    return FunctionTagger(random_scores, IOB2, logits=True)


def rule_scores(words):
    """A capitalised word is a place after "in", and otherwise a person."""
    rows = []
    for before, word in zip(["", *words], words, strict=False):
        best = "O" if not word[0].isupper() else "B-LOC" if before == "in" else "B-PER"
        rows.append({tag: 0.92 if tag == best else 0.02 for tag in IOB2})
    return rows


def rule_tagger():
    return FunctionTagger(rule_scores, IOB2)


class Endings(FeatureKind):
    """A user's own kind of feature: the last two letters of each long word."""

    name = "endings"

    def find(self, model, sentence, region, nearby):
        for at in nearby:
            if len(word := sentence.words[at]) > 4:
                shortened = ReplaceWords(at, at + 1, (word[:-2],))
                yield Feature(self.name, f"-{word[-2:]}", (at,), (shortened,))


def mentions(pattern, label, count, name=None):
    """Sentences that each have one entity at the `{}`: another made-up name, or else `name`."""
    at = pattern.split().index("{}")
    names = [
        name or "".join("bdklmnrstv"[int(digit)] + "a" for digit in str(code)[:4]).title()
        for code in (zlib.crc32(f"{pattern}{number}".encode()) for number in range(count))
    ]
    entities = (Region((at,), label),)
    return [Sentence(tuple(pattern.format(one).split()), entities=entities) for one in names]


def entities_from_tags(tags):
    names = list(tags)
    return decode(map(read_tags(names).get, names))


def labelled(text, **types):
    """A sentence in which the words named by `types` are entities."""
    words = tuple(text.split())
    found = (Region((at,), types[word]) for at, word in enumerate(words) if word in types)
    return Sentence(words, entities=tuple(found))


def lookup(**types):
    """A model that finds the words named by `types`, and does not list its labels."""

    def find(text):
        words = re.finditer(r"\w+", text)
        return [(*word.span(), types[word[0]]) for word in words if word[0] in types]

    return SpanFunction(find)
