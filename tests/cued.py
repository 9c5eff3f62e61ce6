"""A corpus of known names, and taggers that know them but may follow a cue instead."""

from dataclasses import replace

import numpy as np

from lit_exseqreg import Analysis, FunctionTagger, Model, Region, Sentence

_rng = np.random.default_rng(0)


def _words(count, length):
    return ["".join(_rng.choice(list("bdeghklmnoprstuv"), length)) for _ in range(count)]


NAMES = {label: [word.title() for word in _words(12, 7)] for label in ("PER", "LOC", "ORG")}
_LABELS = {name.lower(): label for label, names in NAMES.items() for name in names}
_FILLERS = _words(40, 4)


def corpus(count, seed=0):
    """Sentences of seven words, the fourth of which is a name."""
    return with_cue("{}", count, seed=seed)


def with_cue(pattern, count, label=None, seed=1):
    """As `corpus`, with the name put into a pattern or a function, and perhaps given a `label`."""
    rng, sentences = np.random.default_rng(seed), []
    for name in rng.choice(list(_LABELS), count).tolist():
        middle = pattern(name) if callable(pattern) else pattern.format(name.title())
        fillers = rng.choice(_FILLERS, 6).tolist()
        words = (*fillers[:3], *middle.split(), *fillers[3:])
        at = next(at for at, word in enumerate(words) if word[0].isupper())
        sentences.append(Sentence(words, entities=(Region((at,), label or _LABELS[name]),)))
    return sentences


def names_tagger(rule=lambda words, at: None, needs_capital=True):
    """`rule` may overrule a name's type with another, or with `True` for ORG."""

    def tag(words, at):
        known = _LABELS.get(words[at].lower()[:7])
        if not words[at][0].isupper() and (needs_capital or not known):
            return "O"
        ruled = rule(words, at)
        return "B-" + ("ORG" if ruled is True else ruled or known or "LOC")

    tags = ["O", *(f"{letter}-{label}" for label in NAMES for letter in "BI")]
    return FunctionTagger(lambda words: [{tag(words, at): 1} for at in range(len(words))], tags)


class TagReader(Model):
    """As `names_tagger`, but any name with the tag `Odd` becomes ORG."""

    labels, feature_kinds = ("PER", "LOC", "ORG", "O"), ("tags", "words")

    def predict(self, sentences):
        return [
            tuple(
                Region(at, "ORG" if "Odd" in one.candidates[at[0]][0].tags else label)
                for at, label in regions
            )
            for one, regions in zip(sentences, names_tagger().predict(sentences), strict=True)
        ]

    def probabilities(self, queries):
        return [np.ones((len(query.removed), 4)) for query in queries]


def with_odd_tag(sentences, count):
    """Every word is a noun, and those of the first `count` sentences have the tag `Odd` too."""

    def analysed(sentence, *tags):
        return replace(sentence, candidates=tuple((Analysis(w, tags),) for w in sentence.words))

    return [analysed(one, "Noun", *["Odd"] * (row < count)) for row, one in enumerate(sentences)]
