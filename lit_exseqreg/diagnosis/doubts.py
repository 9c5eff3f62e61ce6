"""Errors in which the gold label, and not the model, is probably what is wrong."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from scipy.special import expit

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.diagnosis.training import word_labels
from lit_exseqreg.matching import Matching
from lit_exseqreg.matching.errors import Error
from lit_exseqreg.text.names import suffix

# A logistic regression on English, Turkish and Finnish dev sets with 3% of wrong labels planted.
_PER_MARGIN, _PER_PHRASE_BALANCE, _PER_WORD_BALANCE, _INTERCEPT = 0.31, 0.82, 0.68, -4.68
# Where the model was not asked, it is taken to prefer its answer by 100 to 1.
_ASSUMED_MARGIN = math.log(100)

_Phrase = tuple[str, ...]
# The entities that touch a phrase: their first and last word, counted from its start, and label.
_Labelling = frozenset[tuple[int, int, str | None]]
# How often each word has each label.
_WordLabels = Counter[tuple[str, str]]


class Votes(NamedTuple):
    """How often an error's words are labelled as the model labels them, and as the gold does."""

    for_model: int
    for_gold: int

    @property
    def side_with_model(self) -> bool:
        is_ahead = self.for_model >= self.for_gold + THRESHOLDS.least_vote_lead
        return is_ahead and self.for_model >= 2 * self.for_gold


class Doubt(NamedTuple):
    """How likely an error is to be a wrong gold label.

    Attributes:
        evidence: The log-odds that follow from how often the corpus labels the phrase, and its
            disputed words, as the model does.
        margin: The log of how many times likelier the model finds its answer than the gold one.
            `nan` if it was not measured.
    """

    error: Error
    votes: Votes
    evidence: float
    margin: float = math.nan

    @property
    def score(self) -> float:
        """From 0 to 1. It grows with the evidence and with the margin."""
        margin = _ASSUMED_MARGIN if math.isnan(self.margin) else self.margin
        return float(expit(self.evidence + _PER_MARGIN * margin / len(_extent(self.error))))

    @property
    def is_probable(self) -> bool:
        """A model can be sure and wrong, so the rest of the corpus must take its side too."""
        return self.votes.side_with_model and self.score > 0.5


def find_doubts(matching: Matching) -> list[Doubt]:
    """Scores every error of a corpus as a possible wrong gold label, the most doubtful first."""
    doubts, counts = [], _count_word_labels(matching)
    for error, (for_model, for_gold) in count_votes(matching, matching.sentences).items():
        votes = Votes(for_model, max(for_gold - 1, 0))  # A label does not vote for itself.
        balance = _balance(*votes)
        # A classifier labels whole texts, so its words have no votes of their own.
        by_word = balance if matching.is_classifier else _word_balance(matching, error, counts)
        evidence = _PER_PHRASE_BALANCE * balance + _PER_WORD_BALANCE * by_word + _INTERCEPT
        doubts.append(Doubt(error, votes, evidence))
    return with_margins(doubts, {})


def with_margins(doubts: Iterable[Doubt], margins: Mapping[Error, float]) -> list[Doubt]:
    """The doubts with the margins that were measured, the most doubtful first."""
    measured = (one._replace(margin=margins.get(one.error, math.nan)) for one in doubts)
    return sorted(measured, key=lambda doubt: -doubt.score)


def count_votes(matching: Matching, sentences: Iterable[Sentence]) -> dict[Error, Votes]:
    """How some labelled sentences treat the words of each error.

    Only the whole phrase votes: that "." or "the" is mostly no entity says nothing about a name.
    """
    phrases = {
        error: tuple(map(_stem, matching.sentences[error.row].words[at.start : at.stop]))
        for error in matching.errors
        for at in [_extent(error)]
    }
    lengths = defaultdict(set)
    for phrase in filter(None, phrases.values()):
        lengths[phrase[0]].add(len(phrase))
    counts: dict[_Phrase, Counter[_Labelling]] = {one: Counter() for one in phrases.values()}
    for sentence in sentences:
        words = tuple(map(_stem, sentence.words))
        for at in _places(sentence, words, lengths, matching.is_classifier):
            if (phrase := words[at.start : at.stop]) in counts:
                counts[phrase][_labelling(sentence.entities or (), at)] += 1
    votes = {}
    for error, phrase in phrases.items():
        sides = error.predictions, matching.gold[error.row] or ()
        said, right = (_labelling(side, _extent(error)) for side in sides)
        votes[error] = Votes(counts[phrase][said], counts[phrase][right])
    return votes


def _count_word_labels(matching: Matching) -> _WordLabels:
    return Counter(
        (_stem(sentence.words[at]), label)
        for sentence in matching.sentences
        if sentence.entities is not None
        for at, label in enumerate(word_labels(sentence))
        if at not in sentence.unannotated
    )


def _word_balance(matching: Matching, error: Error, counts: _WordLabels) -> float:
    """The balance of votes on the disputed word that speaks best for the gold label.

    It helps to rank errors whose phrase is rare, but is never shown as evidence about the phrase.
    """
    sentence = matching.sentences[error.row]
    said = word_labels(sentence, error.predictions)
    right = word_labels(sentence, matching.gold[error.row] or ())
    disputed = ((at, _stem(sentence.words[at])) for at in _extent(error) if said[at] != right[at])
    balances = (
        _balance(counts[word, said[at]], max(counts[word, right[at]] - 1, 0))
        for at, word in disputed
    )
    return min(balances, default=0)


def _balance(for_model: int, for_gold: int) -> float:
    return math.log((for_model + 0.5) / (for_gold + 0.5))


def _places(
    sentence: Sentence, words: _Phrase, lengths: Mapping[str, set[int]], is_whole: bool
) -> Iterable[range]:
    """The annotated runs of words that may be one of the phrases, given by their first words."""
    if sentence.entities is None or is_whole:
        return [range(len(words))] * (sentence.entities is not None)
    runs = (range(at, at + n) for at, word in enumerate(words) for n in lengths.get(word, ()))
    return (at for at in runs if at.stop <= len(words) and sentence.unannotated.isdisjoint(at))


def _labelling(regions: Iterable[Region], at: range) -> _Labelling:
    return frozenset(
        (own[0] - at.start, own[-1] - at.start, label)
        for own, label in regions
        if own[0] < at.stop and own[-1] >= at.start
    )


def _extent(error: Error) -> range:
    """The words of both sides of an error."""
    positions = [at for side in (error.region, *error.predictions) for at in side.positions]
    return range(min(positions), max(positions) + 1)


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return word.removesuffix(suffix(word, None)) or word
