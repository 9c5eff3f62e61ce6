"""By how much a wrong prediction beat the gold answer, and which features made it win."""

from collections.abc import Iterator, Sequence

import numpy as np

from lit_exseqreg.core.sentence import Region
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.features import Tags
from lit_exseqreg.matching.errors import Error
from lit_exseqreg.scoring.model import Feature, Query

_LEAST_PROBABILITY = 1e-6
# A model without scores answers 0 or 1, which is no sign of certainty. That counts as 1 to 100.
_HARD_ZERO, _FOR_A_HARD_ZERO = 1e-25, 0.01
_CONTEXT_WORDS = 3
_MOST_WORDS = 60
# In log-odds. A smaller effect changes the odds by less than two thirds.
_LEAST_EFFECT = 0.5
_SHOWN = 3


def margins(tagged: TaggedCorpus, errors: Sequence[Error]) -> dict[Error, float]:
    """The log of how many times likelier the model finds its prediction than the gold answer.

    It takes one run of each error's sentence, or of its window in a longer record. If the budget
    does not allow them all, the first errors are measured.
    """
    rows = list(dict.fromkeys(error.row for error in errors))
    words = tagged.words_for(tagged.thresholds.margin_budget)
    lengths = np.cumsum([len(tagged.sentences[row].words) for row in rows])
    kept = set(tagged.affordable(rows[: np.searchsorted(lengths, words) + 1], int, int, 2 * words))
    errors = [error for error in errors if error.row in kept]
    found = _margins(tagged, errors, [()] * len(errors), "margins")
    return {error: float(rows[0]) for error, rows in zip(errors, found, strict=True)}


def favouring_features(
    tagged: TaggedCorpus, errors: Sequence[Error]
) -> dict[Error, list[tuple[Feature, float]]]:
    """Asks of each error why the prediction beat the gold answer.

    Each word in or near the error is removed in turn, and each of its morphological tags.

    Returns:
        For as many of the errors as the budget allows, up to three features whose removal lowers
        the margin most, and by how much.
    """
    words = tagged.words_for(tagged.thresholds.favouring_budget)
    runs = 2 * _CONTEXT_WORDS + 2
    errors = tagged.affordable(errors, lambda error: error.row, lambda length: runs * length, words)
    groups = [[_words(tagged, error) for error in errors]]
    if tagged.reads_morphology:
        # Apart from the words, since our tagger has a fast path for tags alone.
        groups.append([Tags().at(tagged.sentences[e.row], e.region.positions) for e in errors])
    effects: dict[Error, list[tuple[Feature, float]]] = {error: [] for error in errors}
    for features in groups:
        found = _margins(tagged, errors, features, "errors")
        for error, own, rows in zip(errors, features, found, strict=True):
            effects[error] += zip(own, (rows[0] - rows[1:]).tolist(), strict=True)
    return {
        error: sorted((one for one in own if one[1] >= _LEAST_EFFECT), key=lambda f: -f[1])[:_SHOWN]
        for error, own in effects.items()
    }


def _words(tagged: TaggedCorpus, error: Error) -> list[Feature]:
    sentence = tagged.sentences[error.row]
    inside = [at for one in (error.gold, error.predicted) if one for at in one.positions]
    near = range(min(inside) - _CONTEXT_WORDS, max(inside) + _CONTEXT_WORDS + 1)
    positions = [at for at in tagged.model.reach(sentence, error.region) if at in near]
    return [Feature.word(sentence, at) for at in positions[:_MOST_WORDS]]


def _margins(
    tagged: TaggedCorpus, errors: Sequence[Error], features: Sequence[Sequence[Feature]], task: str
) -> Iterator[np.ndarray]:
    """Each error's margin with all its features, and then without each."""
    queries = [
        Query(tagged.sentences[error.row], region, tuple(own), _none_then_each(len(own)))
        for error, own in zip(errors, features, strict=True)
        for region in _regions(error)
    ]
    answers = iter(tagged.probabilities(queries, task))
    for error, own in zip(errors, features, strict=True):
        by_place = {region.positions: next(answers) for region in _regions(error)}
        nothing = np.zeros(len(own) + 1)
        if not all(by_place.values()):  # The model failed, so neither side is favoured.
            yield nothing
            continue
        probabilities = {
            side: by_place[side.positions].get(str(side.label), nothing)
            for side in (error.gold, error.predicted)
            if side
        }
        # With one side empty, that side is everything but the other.
        rest = 1 - next(iter(probabilities.values()))
        said, right = (
            probabilities[side] if side else rest for side in (error.predicted, error.gold)
        )
        is_hard = right[0] < _HARD_ZERO and said[0] == 1
        least = _FOR_A_HARD_ZERO if is_hard else _LEAST_PROBABILITY
        yield np.log(np.maximum(said, least) / np.maximum(right, least))


def _regions(error: Error) -> list[Region]:
    """The one or two runs of words that the gold answer and the prediction cover."""
    return list({one.positions: one for one in (error.gold, error.predicted) if one}.values())


def _none_then_each(count: int) -> np.ndarray:
    return np.eye(count + 1, count, -1, dtype=bool)
