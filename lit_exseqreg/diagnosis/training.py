"""What a model was taught: the names and labels of its training corpus."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, outermost
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_kinds import Cue
from lit_exseqreg.diagnosis.influence import Influence
from lit_exseqreg.diagnosis.sites import Site
from lit_exseqreg.matching import Error, TypeMatch, gold_types, same_type
from lit_exseqreg.text.casing import fold_case
from lit_exseqreg.text.names import Mention

TEACHERS = 5
# The most influential words are looked at for this many different sentences.
_WORDS_PER_TEACHER = 20


class TrainingData:
    """A model's training corpus. Only its text and labels are used, so the model can be any.

    Args:
        sentences: The training corpus. Sentences and words that are not annotated are left out.
        types: How the model's types are matched with those of the corpus under study. All the
            labels here take that corpus's names.
    """

    def __init__(self, sentences: Iterable[Sentence], types: TypeMatch) -> None:
        given = [one for one in sentences if one.entities is not None and one.words]
        if not given:
            raise InputError("the training data has no gold labels")
        known = (*types.shared, *types.corpus_only)
        names = {
            name: types.names.get(name) or same_type(name, known) or name
            for name in gold_types(given)
        }
        self.sentences = [
            replace(s, entities=tuple(Region(at, names[str(t)]) for at, t in s.entities or ()))
            for s in given
        ]
        labels = {
            (row, at): label
            for row, sentence in enumerate(self.sentences)
            for at, label in enumerate(word_labels(sentence))
            if at not in sentence.unannotated
        }
        self._places, self._labels = list(labels), list(labels.values())

    def is_seen(self, mention: Mention) -> bool:
        """Whether training labels this name, in any letter case and with any type."""
        return _folded(mention.words) in self._names

    def has_text(self, sentence: Sentence) -> bool:
        """Whether this very sentence is in the training data too."""
        return "".join(sentence.words) in self._texts

    def inside_names(self, word: str) -> tuple[int, int]:
        """How often a word is labelled as part of an entity, and how often it is annotated."""
        places = self._occurrences.get(word, ())
        return sum(self._labels[index] != OUTSIDE for index in places), len(places)

    def behind(self, sentence: Sentence, error: Error) -> list[Mention]:
        """The training sentences that most likely taught an error, with the words that did."""
        said = word_labels(sentence, error.predictions)
        right = word_labels(sentence, [error.gold] if error.gold else [])
        inside = sorted({*error.region.positions, *error.region_to_explain.positions})
        words = self._influence.teachers(sentence, {at: (said[at], right[at]) for at in inside})
        return list(map(self._mention_at, islice(words, TEACHERS)))

    def behind_cue(self, cue: Cue, label: str) -> list[Mention]:
        """Training names that have a cue and its label, the most surprising label first."""
        found = []
        for row, sentence in enumerate(self.sentences):
            folded, entities = _folded(sentence.words), sentence.entities or ()
            plain = (
                Region((at,), OUTSIDE) for at, w in enumerate(sentence.words) if w[0].isupper()
            )
            for positions, _ in plain if label == OUTSIDE else entities:
                start, end = positions[0], positions[-1] + 1
                if start in sentence.unannotated:
                    continue
                index = bisect_left(self._places, (row, start))
                site = Site(row, sentence, start, end, label, label, folded, entities, None)
                if self._labels[index] == label and cue.is_at(site):
                    found.append(index)
        return self._best(np.array(found, int), self._influence.surprise(label)[found])

    def _best(self, words: np.ndarray, scores: np.ndarray) -> list[Mention]:
        """The mentions at the words that score highest, each from another sentence."""
        first: dict[str, Mention] = {}
        for index in words[np.argsort(-scores, kind="stable")[: _WORDS_PER_TEACHER * TEACHERS]]:
            mention = self._mention_at(index)
            first.setdefault(mention.sentence.text, mention)
        return list(first.values())[:TEACHERS]

    def _mention_at(self, index: int) -> Mention:
        row, at = self._places[index]
        sentence = self.sentences[row]
        around = (one for one in sentence.entities or () if at in one.positions)
        return Mention(sentence, next(around, Region((at,), OUTSIDE)))

    @cached_property
    def _influence(self) -> Influence:
        return Influence(self.sentences, self._places, self._labels)

    @cached_property
    def _names(self) -> set[tuple[str, ...]]:
        return {_folded(Mention(s, one).words) for s in self.sentences for one in s.entities or ()}

    @cached_property
    def _texts(self) -> set[str]:
        return {"".join(one.words) for one in self.sentences}

    @cached_property
    def _occurrences(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, (row, at) in enumerate(self._places):
            found[self.sentences[row].words[at]].append(index)
        return found


def word_labels(sentence: Sentence, regions: Sequence[Region] | None = None) -> list[str]:
    """Each word's label according to `regions`, or by default to the gold entities."""
    regions = outermost(sentence.entities or ()) if regions is None else regions
    labels = {at: str(label) for positions, label in regions for at in positions}
    return [labels.get(at, OUTSIDE) for at in range(len(sentence.words))]


def _folded(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(fold_case(word, None) for word in words)
