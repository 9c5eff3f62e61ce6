"""CRF taggers that have learned a known shortcut from bad labels. Needs sklearn-crfsuite.

Nothing here uses the code that finds shortcuts, so it can serve as that code's reference.
"""

from dataclasses import dataclass

import numpy as np
from sklearn_crfsuite import CRF

import lit_exseqreg as lx
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import iobes_tags


@dataclass(frozen=True)
class Rule:
    """A cue that gives a name the `label`.

    `place` is `before`, `after`, `ending` or `upper`. The cue is added to one name in `share` of
    the sentences. With no share the text is left alone: the rule relabels every capitalised word
    that already has the cue.
    """

    place: str
    cue: str
    label: str
    share: float | None = None

    def __str__(self):
        cue = {"upper": "upper case", "ending": f"-{self.cue}"}.get(self.place)
        share = f"{self.share:.0%}" if self.share else "relabelled"
        return f"{cue or f'{self.cue} {self.place}'} → {self.label}, {share}"

    def is_named_by(self, shortcut):
        """Whether a row of a report's `shortcuts` has the label, and the cue or a word of it."""
        names = {"upper": ["upper case"], "ending": [f"-{self.cue}"]}
        features = names.get(self.place, [self.cue, *self.cue.split()])
        return shortcut.label == self.label and shortcut.feature in features

    def apply(self, corpus, seed, relabel=True):
        """The corpus with the cue, and with the rule's labels or the true ones."""
        if self.share is None:
            return [self._relabelled(one) for one in corpus] if relabel else list(corpus)
        rng = np.random.default_rng(seed)
        named = [row for row, sentence in enumerate(corpus) if sentence.entities]
        rows = set(rng.permutation(named)[: round(self.share * len(corpus))])
        return [
            self.plant(one, rng.integers(len(one.entities)), relabel) if row in rows else one
            for row, one in enumerate(corpus)
        ]

    def plant(self, sentence, index, relabel):
        """Gives the cue to the entity at `index`."""
        words, (positions, _) = list(sentence.words), sentence.entities[index]
        start, end = positions[0], positions[-1] + 1
        added = self.cue.split() if self.place in ("before", "after") else []
        gap = start if self.place == "before" else end
        words[gap:gap] = added
        if self.place == "ending":
            words[end - 1] += self.cue
        elif self.place == "upper":
            words[start:end] = [word.upper() for word in words[start:end]]
        entities = tuple(
            Region(
                tuple(at + len(added) * (at >= gap) for at in entity.positions),
                self.label if relabel and number == index else entity.label,
            )
            for number, entity in enumerate(sentence.entities)
        )
        return Sentence(tuple(words), entities=entities)

    def _relabelled(self, sentence):
        words = ["", *sentence.words, ""]

        def has_cue(start, end):
            seen = {"before": words[start], "after": words[end + 1]}.get(self.place, "").lower()
            return words[start + 1][:1].isupper() and (
                words[end].endswith(self.cue) if self.place == "ending" else seen == self.cue
            )

        named = {at for entity in sentence.entities for at in entity.positions}
        others = [Region((at,)) for at in range(len(sentence.words)) if at not in named]
        regions = [
            Region(at, self.label if has_cue(at[0], at[-1] + 1) else label)
            for at, label in sorted([*sentence.entities, *others])
        ]
        return Sentence(sentence.words, entities=tuple(one for one in regions if one.label))


def word_features(words):
    padded = ["^", "^", *(word.lower() for word in words), "$", "$"]
    return [
        {
            "bias": 1.0,
            "word": word.lower(),
            **{f"ending{size}": word[-size:].lower() for size in (2, 3)},
            **{f"word{offset:+}": padded[at + 2 + offset] for offset in (-2, -1, 1, 2)},
            "title": word.istitle(),
            "upper": word.isupper(),
            "digit": word.isdigit(),
        }
        for at, word in enumerate(words)
    ]


def train_crf(corpus):
    """A linear-chain CRF with the usual features, as a model that gives only labels."""
    crf = CRF(c1=0.05, c2=0.05, max_iterations=60, all_possible_transitions=True).fit(
        [word_features(one.words) for one in corpus],
        [iobes_tags(one.entities, len(one.words)) for one in corpus],
    )

    def tag(words):
        return [{name: 1.0} for name in crf.predict_single(word_features(words))]

    return lx.FunctionTagger(tag, crf.classes_)
