"""Errors in which the gold label, and not the model, is probably what is wrong."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.diagnosis.errors import Error
from lit_exseqreg.diagnosis.margins import margins
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.text.names import suffix

_PER_MARGIN, _PER_VOTE, _INTERCEPT = 0.5, 1.0, -3.0


class Doubt(NamedTuple):
    """How likely an error is to be a wrong gold label.

    Attributes:
        score: From 0 to 1. It grows with the margin and the votes for the model.
        margin: The log of how many times likelier the model finds its answer than the gold one.
        votes_for_model: How often the corpus's other labels treat these words as the model does.
        votes_for_gold: How often they treat them as this gold label does.
    """

    error: Error
    score: float
    margin: float
    votes_for_model: int
    votes_for_gold: int

    @property
    def is_probable(self) -> bool:
        """A model can be sure and wrong, so the rest of the corpus must take its side too."""
        return self.score > 0.5 and self.votes_for_model > self.votes_for_gold


def find_doubts(tagged: TaggedCorpus) -> list[Doubt]:
    """Scores every error of a corpus as a possible wrong gold label.

    Returns:
        The errors, the most doubtful first.
    """
    errors = tagged.errors
    votes = _count_labels(tagged, errors)
    doubts = []
    for error, margin in zip(errors, margins(tagged, errors), strict=True):
        sentence = tagged.sentences[error.row]
        said = error.predicted or Region(error.region.positions)
        gold = error.gold or Region(error.region.positions)
        for_model = votes[_stems(sentence, said.positions), said.label]
        for_gold = max(votes[_stems(sentence, gold.positions), gold.label] - 1, 0)
        balance = np.log((for_model + 0.5) / (for_gold + 0.5))
        score = scipy.special.expit(_PER_MARGIN * margin + _PER_VOTE * balance + _INTERCEPT)
        doubts.append(Doubt(error, float(score), margin, for_model, for_gold))
    return sorted(doubts, key=lambda doubt: -doubt.score)


def _count_labels(
    tagged: TaggedCorpus, errors: Sequence[Error]
) -> Counter[tuple[tuple[str, ...], str | None]]:
    """How often the gold gives each phrase each label. With `None`, it is in no entity."""
    phrases = {_stems(tagged.sentences[error.row], error.region.positions) for error in errors}
    lengths: dict[str, set[int]] = {}
    for phrase in phrases:
        lengths.setdefault(phrase[0], set()).add(len(phrase))
    counts: Counter[tuple[tuple[str, ...], str | None]] = Counter()
    for sentence, gold in zip(tagged.sentences, tagged.gold, strict=True):
        if gold is None:
            continue
        counts.update((_stems(sentence, one.positions), one.label) for one in gold)
        stems = _stems(sentence, range(len(sentence.words)))
        taken = {at for one in gold for at in one.positions}
        for start, stem in enumerate(stems):
            for stop in (start + length for length in lengths.get(stem, ())):
                if stop <= len(stems) and taken.isdisjoint(range(start, stop)):
                    counts[stems[start:stop], None] += 1
    return counts


def _stems(sentence: Sentence, positions: Sequence[int]) -> tuple[str, ...]:
    words = (sentence.words[at] for at in positions)
    return tuple(word.removesuffix(suffix(word, None)) for word in words)
