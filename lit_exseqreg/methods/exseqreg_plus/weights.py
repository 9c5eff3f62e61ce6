"""Weights: the log-odds that each feature's removal costs, corrected for redundant features.

If either of two features is enough for the label, each is a "stand-in" for the other, and removing
one alone costs nothing. So features are measured again with the strongest ones removed. A model
that gives only labels has no strongest features, so there stand-ins are found by bisection.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from lit_exseqreg.methods.exseqreg_plus.query_log import QueryLog, Removal, Search
from lit_exseqreg.methods.exseqreg_plus.screening import nearest_first
from lit_exseqreg.methods.exseqreg_plus.smallest_sets import by_weight, prefixes, shrink

LEAST_INTERACTION = 1.0
"""The log-odds by which a joint removal must differ from the sum of its parts to count."""
LEAST_PROBABILITY = 0.1
"""The probability that it must also cost: near 0 or 1, log-odds move while the answer does not."""

# Features are measured again after the smallest removal that costs this share of the largest loss.
_LOST_SHARE = 0.9
# The second measurement's share of a weight. A larger one ranks overruled evidence first.
_SECOND_SHARE = 0.4
_MOST_REMEASURED = 24
_MOST_PAIRED = 4
# No second measurement is made if a joint removal exceeds the sum of its single effects by less
# than this share of the largest loss. The bar is lower when a whole text is classified; an entity
# has little left to measure once its name is removed.
_ADDITIVE_TOLERANCE = 0.05
_TEXT_TOLERANCE = -0.3
# A model whose single removals give at most this many distinct answers is taken to have no scores.
_MOST_STEPS = 3
_RANDOM_ROUNDS, _RANDOM_DRAWS, _RANDOM_SHARE = 4, 4, 0.8
# A removal that changes the probability this much alone keeps its sign, whatever else is measured.
_CLEAR_EFFECT = 0.01
_CONTRADICTED_SHARE = 0.1


class Weigher:
    """Makes the queries behind one target's weights, and then reads the weights from them.

    Args:
        groups: The partition of the features that screening measured.
    """

    def __init__(self, log: QueryLog, groups: Sequence[Sequence[int]], seed: int) -> None:
        self._log, self._groups, self._seed = log, groups, seed
        self._second_effects: dict[int, list[Removal]] = {}
        self._stand_ins: list[Removal] = []

    def single_effects(self) -> np.ndarray:
        """In log-odds. Features that were only removed as a group share its loss."""
        effects = np.zeros(len(self._log.everything))
        for group in self._groups:
            effects[group] = self._log.loss(group) / len(group)
        return effects

    def weights(self) -> np.ndarray:
        log, singles = self._log, self.single_effects()
        weights = singles.copy()
        for index, contexts in self._second_effects.items():
            second = max(log.loss(one | {index}) - log.loss(one) for one in contexts)
            weights[index] += _SECOND_SHARE * (second - singles[index])
        for group in self._stand_ins:
            members = list(group)
            shared = singles[members] + self._excess(group, singles) / len(group)
            weights[members] = np.maximum(weights[members], shared)
        is_contradicted = (np.abs(log.effects()) >= _CLEAR_EFFECT) & (weights * singles <= 0)
        return np.where(is_contradicted, _CONTRADICTED_SHARE * singles, weights)

    def with_blockers(self, weights: np.ndarray, blockers: Sequence[int]) -> np.ndarray:
        """Gives negative weights to features that must all be removed for the label to appear.

        Args:
            blockers: A measured removal after which the model gives the label.
        """
        members, credited = list(blockers), weights.copy()
        if not self.single_effects()[members].any():
            credited[members] = np.minimum(weights[members], self._log.loss(members) / len(members))
        return credited

    def search(self) -> Search[None]:
        log, singles = self._log, self.single_effects()
        ranking = by_weight(singles, nearest_first(log.target))
        effects = log.effects()
        decisive = [index for index in ranking if effects[index] >= LEAST_PROBABILITY]
        if len(set(singles.tolist())) <= min(_MOST_STEPS, len(singles) - 1):
            yield from self._measure_pairs(decisive, singles)
            yield from self._find_stand_ins([i for i in ranking if not singles[i]])
            return
        yield from log.measure(ladder := prefixes(ranking))
        if (removed := self._unexplained(ladder, singles)) is None:
            yield from self._measure_pairs(decisive, singles)
        else:
            pairs = yield from self._measure_pairs([i for i in ranking if singles[i] > 0], singles)
            yield from self._remeasure(removed, pairs, singles)

    def _unexplained(self, ladder: Sequence[Sequence[int]], singles: np.ndarray) -> Removal | None:
        """The smallest removal with 90% of the largest loss; `None` if single losses explain it."""
        log = self._log
        largest = max(map(log.loss, log.removals))
        if all(abs(self._excess(one, singles)) <= _ADDITIVE_TOLERANCE * largest for one in ladder):
            return None
        removed = next((one for one in ladder if log.loss(one) >= _LOST_SHARE * largest), None)
        is_text = len(log.target.region.positions) == len(log.target.sentence.words)
        tolerance = _TEXT_TOLERANCE if is_text else _ADDITIVE_TOLERANCE
        if removed is None or self._excess(removed, singles) < tolerance * largest:
            return None
        return frozenset(removed)

    def _excess(self, removed: Iterable[int], singles: np.ndarray) -> float:
        """What a removal loses beyond the sum of its features' single effects."""
        return self._log.loss(removed) - singles[list(removed)].sum()

    def _measure_pairs(self, ranking: Sequence[int], singles: np.ndarray) -> Search[list[Removal]]:
        """Returns the pairs of strong features where removing one costs about as much as both."""
        pairs = list(map(frozenset, combinations(ranking[:_MOST_PAIRED], 2)))
        yield from self._log.measure(pairs)
        return [p for p in pairs if self._excess(p, singles) <= -singles[list(p)].min() / 2]

    def _remeasure(
        self, removed: Removal, pairs: Sequence[Removal], singles: np.ndarray
    ) -> Search[None]:
        """Measures each feature with `removed` gone; one of a pair also with its partner kept."""
        log = self._log
        contexts = [(index, removed - pair) for pair in pairs for index in pair]
        room = min(_MOST_REMEASURED, max(log.remaining - 3 * len(pairs), 0))
        chosen = by_weight(np.abs(singles), range(len(singles)))[:room]
        contexts += [(index, removed - {index}) for index in chosen]
        yield from log.measure(one for i, rest in contexts for one in (rest, rest | {i}))
        for index, rest in contexts:
            self._second_effects.setdefault(index, []).append(rest)

    def _find_stand_ins(self, idle: list[int]) -> Search[None]:
        """Finds smallest groups of `idle` features, which do nothing alone, that matter jointly."""
        log, rng = self._log, np.random.default_rng(self._seed)

        def matters(removed: Iterable[int]) -> bool:
            return log.loss(removed) >= LEAST_INTERACTION

        while len(idle) > 1:
            tried = [idle]
            yield from log.measure(tried)
            # On an empty text a model may default to this very label, so also try keeping a few.
            for _ in range(0 if self._stand_ins else _RANDOM_ROUNDS):
                if not any(map(matters, tried)):
                    draws = rng.random((_RANDOM_DRAWS, len(idle))) < _RANDOM_SHARE
                    tried = [np.compress(draw, idle).tolist() for draw in draws]
                    yield from log.measure(tried)
            if (start := min(filter(matters, tried), key=len, default=None)) is None:
                return
            with log.spending(1):
                yield from shrink(log, start, matters, ranked=False)
            group = min((one for one in log.removals if one <= {*idle} and matters(one)), key=len)
            self._stand_ins.append(group)
            idle = [index for index in idle if index not in group]
