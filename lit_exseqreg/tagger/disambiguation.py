"""The tagger's other task, as a model to explain: why this analysis of a word?"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import TAGS, Feature, remove
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.scoring.black_box import BlackBox, Perturbation
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.tagger.encoding import candidates_of

if TYPE_CHECKING:
    from lit_exseqreg.tagger.model import Tagger

Matches = list[np.ndarray]
"""Per word, a logit for each of its candidates."""


class Disambiguation(BlackBox[Matches]):
    """Each ambiguous word is a region, and its candidate analyses are the labels."""

    labels = ()

    def __init__(self, tagger: "Tagger") -> None:
        if TAGS not in tagger.feature_kinds:
            raise InputError("this tagger was trained without morphology, and selects no analyses")
        self._tagger = tagger
        self.feature_kinds = tagger.feature_kinds

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self._tagger.prepare(sentences)

    def labels_of(self, sentence: Sentence, region: Region) -> tuple[str, ...]:
        if len(region.positions) != 1:
            raise InputError("an analysis belongs to one word: choose a span of one word")
        return tuple(map(str, candidates_of(sentence)[region.positions[0]]))

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        taggings = zip(sentences, self._tagger.tag(sentences), strict=True)
        return [_ambiguous(sentence, tagging.analyses or ()) for sentence, tagging in taggings]

    def gold_regions(self, sentence: Sentence) -> tuple[Region, ...] | None:
        gold = sentence.gold_analyses
        return None if gold is None else _ambiguous(sentence, gold)

    def run(self, perturbations: Sequence[Perturbation]) -> list[Matches]:
        sentences = [_perturbed(*perturbation) for perturbation in perturbations]
        _, decisions = self._tagger.forward(sentences)
        sizes = [len(of_word) for sentence in sentences for of_word in candidates_of(sentence)]
        matches = iter(np.split(decisions.matches.numpy(), np.cumsum(sizes)))
        return [[next(matches) for _ in sentence.words] for sentence in sentences]

    def scorers(self, queries: Sequence[Query]) -> list[Callable[[Matches], np.ndarray]]:
        return [itemgetter(query.region.positions[0]) for query in queries]


def _perturbed(sentence: Sentence, removed: Sequence[Feature]) -> Sentence:
    """A removed word keeps its candidates here, because they are the labels."""
    untagged = remove(sentence, [feature for feature in removed if feature.kind == TAGS])
    return replace(untagged, words=remove(sentence, removed).words)


def _ambiguous(sentence: Sentence, analyses: Sequence[Analysis | None]) -> tuple[Region, ...]:
    words = enumerate(zip(candidates_of(sentence), analyses, strict=False))
    return tuple(
        Region((position,), str(analysis))
        for position, (candidates, analysis) in words
        if len(candidates) > 1 and analysis in candidates
    )
