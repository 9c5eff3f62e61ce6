"""A CRF's true probability that a span is one entity: transitions and both boundaries count."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.core.wrapper import Wrapper
from lit_exseqreg.scoring.black_box import BlackBox, Perturbation
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.token_tagger import TokenTagger

# Below this, one minus a probability is mostly rounding.
_LEAST_REST = 1e-11
_TINY = 1e-300


class Lattice(NamedTuple):
    """The forward and backward sums of one sentence. Column `tags` stands for its two ends."""

    emissions: np.ndarray  # [words, tags], in logarithms, less each word's share of the total
    before: np.ndarray  # [words, tags + 1], of the paths up to the word before, by their last tag
    after: np.ndarray  # [words, tags + 1], of the paths from the word after, by their first tag


def with_true_probabilities(model: Model) -> Model:
    if isinstance(model, TokenTagger) and model.transitions is not None and OUTSIDE in model.labels:
        return SpanMarginals(model)
    return model


class SpanMarginals(Wrapper, BlackBox[Lattice]):
    """`O` gets all that is left: no entity, or one with other boundaries."""

    def __init__(self, tagger: TokenTagger) -> None:
        super().__init__(tagger)
        self._tagger = tagger
        self._moves = np.exp(np.asarray(tagger.transitions, np.float64))
        # Only the moves that start a new entity or leave one.
        self._breaks = self._moves * ~np.pad(tagger.tagset.continuations, (0, 1))

    def run(self, perturbations: Sequence[Perturbation]) -> list[Lattice]:
        outputs = self._tagger.run(perturbations)
        runs = (np.array(list(same), np.float64) for _, same in groupby(outputs, len))
        return [
            Lattice(*parts) for scores in runs for parts in zip(*self._sums(scores), strict=True)
        ]

    def scorers(self, queries: Sequence[Query]) -> list[Callable[[Lattice], np.ndarray]]:
        return [self._scorer(np.array(query.region.positions)) for query in queries]

    def _scorer(self, at: np.ndarray) -> Callable[[Lattice], np.ndarray]:
        tagset = self._tagger.tagset
        if at[-1] - at[0] >= len(at):
            # Words with gaps between them are no span, and keep the sum of their scores.
            return partial(_path_scores, at, tagset.paths(len(at)))
        spellings = tagset.spellings(len(at))
        paths = np.hstack(spellings)
        inner = self._moves[paths[:-1], paths[1:]].prod(axis=0)
        edges = self._breaks[:, paths[0]] * inner, self._breaks[paths[-1]].T
        return partial(_span_logits, at, paths, *edges, len(spellings))

    def _sums(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The forward-backward algorithm, rescaled at each word, on [sentences, words, tags]."""
        count, length, tags = scores.shape
        emissions = scores - scores.max(axis=2, keepdims=True)
        weights = np.exp(emissions)
        before, after = np.zeros((2, count, length + 1, tags + 1))
        divisors = np.empty((count, length, 1))
        before[:, 0, -1] = 1
        for at in range(length):
            reached = before[:, at] @ self._moves[:, :-1] * weights[:, at]
            divisors[:, at] = reached.sum(axis=1, keepdims=True) + _TINY
            before[:, at + 1, :-1] = reached / divisors[:, at]
        weights /= divisors
        after[:, -1, -1] = 1 / (before[:, -1] @ self._moves[:, -1] + _TINY)
        for at in range(length - 1, 0, -1):
            after[:, at, :-1] = after[:, at + 1] @ self._moves[:-1].T * weights[:, at]
        return emissions - np.log(divisors), before[:, :-1], after[:, 1:]


def _path_scores(at: np.ndarray, paths: np.ndarray, lattice: Lattice) -> np.ndarray:
    return lattice.emissions[at[:, None], paths].sum(axis=0)


def _span_logits(
    at: np.ndarray,
    paths: np.ndarray,
    entering: np.ndarray,
    leaving: np.ndarray,
    spellings: int,
    lattice: Lattice,
) -> np.ndarray:
    around = (lattice.before[at[0]] @ entering) * (lattice.after[at[-1]] @ leaving)
    of_paths = around * np.exp(_path_scores(at, paths, lattice))
    probabilities = of_paths.reshape(spellings, -1).sum(axis=0)
    probabilities[-1] = max(1 - probabilities[:-1].sum(), _LEAST_REST)
    return np.log(probabilities + _TINY)
