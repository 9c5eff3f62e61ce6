"""The tagger's other task, as a model to explain: why this analysis of a word?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import scipy

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.scoring.black_box import BlackBox, Reading
from lit_exseqreg.scoring.model import TAGS, Model, Query
from lit_exseqreg.tagger.encoding import candidates_of
from lit_exseqreg.tagger.passes import Pass
from lit_exseqreg.tagger.records import narrowed
from lit_exseqreg.text.edits import BLANK, Edited

Matches = list[np.ndarray]
"""Per word, a logit for each of its candidates."""


class Disambiguation(BlackBox[Matches]):
    """Each ambiguous word is a region, and its candidate analyses are the labels."""

    labels = ()

    def __init__(self, tagger: Model, start: Callable[[Sequence[Sentence]], Pass]) -> None:
        if TAGS not in tagger.feature_kinds:
            raise InputError("this tagger was trained without morphology, and selects no analyses")
        self._tagger, self._start = tagger, start
        self.language = tagger.language
        self.feature_kinds = tagger.feature_kinds

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self._tagger.prepare(sentences)

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        return self._tagger.reach(sentence, region)

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        return super().probabilities([query for query, _ in narrowed(queries)])

    def labels_of(self, sentence: Sentence, region: Region) -> tuple[str, ...]:
        if len(region.positions) != 1:
            raise InputError("an analysis belongs to one word: choose a span of one word")
        return tuple(map(str, candidates_of(sentence)[region.positions[0]]))

    def decode(self, sentence: Sentence, output: Matches) -> tuple[Region, ...]:
        words = zip(candidates_of(sentence), output, strict=True)
        return _ambiguous(sentence, [candidates[logits.argmax()] for candidates, logits in words])

    def gold_regions(self, sentence: Sentence) -> tuple[Region, ...] | None:
        gold = sentence.gold_analyses
        return None if gold is None else _ambiguous(sentence, gold)

    def run(self, sentences: Sequence[Edited]) -> list[Matches]:
        blanked = list(map(_blanked, sentences))
        sizes = [len(of_word) for sentence in blanked for of_word in candidates_of(sentence)]
        logits = self._start(blanked).decisions.result().matches.numpy()
        matches = iter(np.split(logits.astype(np.float64), np.cumsum(sizes)))
        return [[next(matches) for _ in sentence.words] for sentence in blanked]

    def read(self, outputs: Sequence[Matches], readings: Sequence[Reading]) -> Iterator[np.ndarray]:
        for output, _, region, query in readings:
            logits = outputs[output][region.positions[0]]
            if len(logits) != len(candidates_of(query.sentence)[query.region.positions[0]]):
                raise InputError("this edit replaces the word's analyses, which are the labels")
            yield scipy.special.softmax(logits)


def _blanked(edited: Edited) -> Sentence:
    """A masked word keeps its candidates here, because they are the labels."""
    words = (BLANK if at in edited.masked else w for at, w in enumerate(edited.sentence.words))
    return replace(edited.sentence, words=tuple(words), written=None)


def _ambiguous(sentence: Sentence, analyses: Sequence[Analysis | None]) -> tuple[Region, ...]:
    words = enumerate(zip(candidates_of(sentence), analyses, strict=False))
    return tuple(
        Region((position,), str(analysis))
        for position, (candidates, analysis) in words
        if len(candidates) > 1 and analysis in candidates
    )
