"""The queries that one target's search has made, their answers, and the budget that is left."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.methods.base import Target
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.scoring.searches import Search
from lit_exseqreg.text.edits import Edit, Edited

Removal = frozenset[int]
"""The indices of features that are removed together."""


class _BudgetSpent(Exception):
    pass


class QueryLog:
    """Asks about each removal once, and keeps the answers.

    Attributes:
        everything: The removal of all the features.
        count: The queries made so far, predictions included.
    """

    def __init__(self, target: Target, budget: int) -> None:
        self.target = target
        self.everything: Removal = frozenset(range(len(target.features)))
        self.count = 0
        self._limit = budget
        self._places: dict[Removal, int] = {}
        self._rows = np.empty(0)
        self._log_odds: list[float] = []

    @property
    def remaining(self) -> int:
        return self._limit - self.count

    @property
    def removals(self) -> list[Removal]:
        """The removals that have been measured, in the order in which they were asked."""
        return list(self._places)

    def __contains__(self, removed: Iterable[int]) -> bool:
        return frozenset(removed) in self._places

    @contextmanager
    def spending(self, share: float) -> Iterator[None]:
        """Lets a block use a share of the remaining queries. It is left early if it needs more."""
        limit, self._limit = self._limit, self.count + int(share * self.remaining)
        with suppress(_BudgetSpent):
            yield
        self._limit = limit

    def measure(self, removals: Iterable[Iterable[int]]) -> Search[None]:
        """Asks about those of the removals that are new."""
        new = [one for one in dict.fromkeys(map(frozenset, removals)) if one not in self._places]
        if not new:
            return
        self._spend(len(new))
        masks = np.zeros((len(new), len(self.everything)), bool)
        for mask, removed in zip(masks, new, strict=True):
            mask[list(removed)] = True
        rows = yield self.target.query(masks)
        self._rows = np.concatenate([self._rows, rows]) if self._places else rows
        self._places.update(zip(new, range(len(self._places), len(self._rows)), strict=True))
        # Recomputed for all rows, as the log-odds given to a probability of 0 depend on the others.
        self._log_odds = self.target.question.log_odds(self._rows).tolist()

    def measure_edits(self, edits: Sequence[Edit]) -> Search[np.ndarray]:
        """The label probabilities after edits that need not be removals of features."""
        self._spend(1)
        (row,) = yield Query.after(self.target.sentence, self.target.region, edits)
        return row

    def predict(self, edited: Edited) -> Search[Sentence | None]:
        """The edited sentence with the entities that the model finds in it, if it can tell."""
        self._spend(1)
        return (yield edited)

    def row(self, removed: Iterable[int] = ()) -> np.ndarray:
        """The label probabilities after a measured removal."""
        return self._rows[self._places[frozenset(removed)]]

    def log_odds(self, removed: Iterable[int] = ()) -> float:
        return self._log_odds[self._places[frozenset(removed)]]

    def loss(self, removed: Iterable[int]) -> float:
        """The log-odds that a measured removal takes away."""
        return self.log_odds() - self.log_odds(removed)

    def probabilities(self, removals: Iterable[Iterable[int]]) -> np.ndarray:
        """The question's probability after each removal, or NaN if it was not measured."""
        places = [self._places.get(frozenset(removed), -1) for removed in removals]
        return np.append(self.target.question.probability(self._rows), np.nan)[places]

    def effects(self) -> np.ndarray:
        """The probability that each feature's removal alone takes away, or NaN."""
        found = self.probabilities([(), *([index] for index in range(len(self.everything)))])
        return found[0] - found[1:]

    def _spend(self, queries: int) -> None:
        if queries > self.remaining:
            raise _BudgetSpent
        self.count += queries
