"""Errors in which the gold label, and not the model, is probably what is wrong."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import scipy

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.diagnosis.margins import margins
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.matching.errors import Error
from lit_exseqreg.text.names import suffix

# A logistic regression on English, Turkish and Finnish dev sets with 3% of wrong labels planted.
_PER_MARGIN, _PER_BALANCE, _INTERCEPT = 0.17, 0.55, -2.35
_LEAST_LEAD = 3


class Doubt(NamedTuple):
    """How likely an error is to be a wrong gold label.

    Attributes:
        score: From 0 to 1. It grows with the margin and the votes for the model.
        margin: The log of how many times likelier the model finds its answer than the gold one.
        votes_for_model: How often the corpus's other labels treat a word as the model does.
            Of the words in dispute, it is the one that speaks best for the gold label.
        votes_for_gold: How often they treat it as this gold label does.
    """

    error: Error
    score: float
    margin: float
    votes_for_model: int
    votes_for_gold: int

    @property
    def is_probable(self) -> bool:
        """A model can be sure and wrong, so the rest of the corpus must take its side too."""
        return self.score > 0.5 and self.votes_for_model >= self.votes_for_gold + _LEAST_LEAD


def find_doubts(tagged: TaggedCorpus) -> list[Doubt]:
    """Scores every error of a corpus as a possible wrong gold label.

    Returns:
        The errors, the most doubtful first.
    """
    votes: Counter[tuple[str, str | None]] = Counter()
    for sentence, gold in zip(tagged.sentences, tagged.gold, strict=True):
        if gold is not None:
            labels = _word_labels(gold)
            votes.update((unit, labels.get(at)) for at, unit in enumerate(_units(tagged, sentence)))
    doubts = []
    for error, margin in margins(tagged).items():
        units = _units(tagged, tagged.sentences[error.row])
        gold_labels = _word_labels(tagged.gold[error.row] or ())
        said = _word_labels([error.predicted] if error.predicted else [])
        positions = [at for at in sorted({*said, *error.region.positions}) if at < len(units)]
        disputes = [
            (votes[units[at], said.get(at)], votes[units[at], gold_labels.get(at)] - 1)
            for at in positions
            if said.get(at) != gold_labels.get(at)
        ]
        for_model, for_gold = min(disputes, key=_balance, default=(0, 0))
        log_odds = (
            _PER_MARGIN * margin / len(positions)
            + _PER_BALANCE * _balance((for_model, for_gold))
            + _INTERCEPT
        )
        score = float(scipy.special.expit(log_odds))
        doubts.append(Doubt(error, score, margin, for_model, for_gold))
    return sorted(doubts, key=lambda doubt: -doubt.score)


def _balance(votes: tuple[int, int]) -> float:
    return math.log((votes[0] + 0.5) / (votes[1] + 0.5))


def _units(tagged: TaggedCorpus, sentence: Sentence) -> list[str]:
    """What the corpus votes on: each word without its suffix, or a classifier's whole text."""
    if tagged.is_classifier:
        return [sentence.text]
    return [word.removesuffix(suffix(word, None)) for word in sentence.words]


def _word_labels(regions: Sequence[Region]) -> dict[int, str | None]:
    return {at: region.label for region in regions for at in region.positions}
