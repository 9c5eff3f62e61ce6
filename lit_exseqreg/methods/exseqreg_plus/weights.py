"""Weights: the log-odds that each feature's removal costs, corrected for redundant features.

If either of two features is enough for the label, each is a "stand-in" for the other, and removing
one alone costs nothing. So features are measured again with the strongest ones removed. A model
that gives only labels has no strongest features, so there stand-ins are found by bisection.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from lit_exseqreg.methods.exseqreg_plus.query_log import QueryLog, Removal, Search
from lit_exseqreg.methods.exseqreg_plus.searches import by_weight, nearest_first, prefixes, shrink
from lit_exseqreg.methods.findings import STAND_IN, TOGETHER, Interaction

# The log-odds by which a joint removal must differ from the sum of its parts to count.
_LEAST_INTERACTION = 1.0
# The probability that it must also cost: near 0 or 1, log-odds move while the answer does not.
_LEAST_PROBABILITY = 0.1
# Features are measured again after the smallest removal that costs this share of the largest loss.
_LOST_SHARE = 0.9
# The second measurement's share of a weight. A larger share would favour features that matter only
# once stronger ones are gone.
_SECOND_SHARE = 0.4
# How many of the strongest features are measured again, and how many are removed in pairs.
_MOST_REMEASURED, _MOST_PAIRED = 24, 4
# Features are measured again only if a joint removal loses more than the sum of its single losses,
# by this share of the largest loss. For a whole text it may even lose somewhat less: much of a text
# is left to measure without its top words, and little of an entity without its name.
_ADDITIVE_TOLERANCE, _TEXT_TOLERANCE = 0.05, -0.3
# A model whose single removals give at most this many distinct answers is taken to have no scores.
_MOST_STEPS = 3
# In the search for stand-ins: rounds of random removals, removals in a round, and share removed.
_RANDOM_ROUNDS, _RANDOM_DRAWS, _RANDOM_SHARE = 4, 4, 0.8
# A feature whose removal alone changes the probability by the first of these keeps that sign. If
# later measurements would reverse it, its weight is the second of these times its single loss.
_CLEAR_EFFECT, _CONTRADICTED_SHARE = 0.01, 0.1


class Weigher:
    """Finds one target's weights: `search` makes the queries, and `weights` reads the answers.

    Args:
        groups: What `screen` returned. Each group, usually of one feature, has been removed.
    """

    def __init__(self, log: QueryLog, groups: Sequence[Sequence[int]], seed: int) -> None:
        self._log, self._groups, self._seed = log, groups, seed
        self._second_effects: dict[int, list[Removal]] = {}
        self._stand_ins: list[Removal] = []

    def single_effects(self) -> np.ndarray:
        """Each feature's loss when removed alone. Those only removed as a group share its loss."""
        effects = np.zeros(len(self._log.everything))
        for group in self._groups:
            effects[group] = self._log.loss(group) / len(group)
        return effects

    def weights(self) -> np.ndarray:
        """The single losses, adjusted by the second measurements and the groups of stand-ins."""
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
        """Checks whether the single losses add up to the joint ones, and measures more if not."""
        log, singles = self._log, self.single_effects()
        ranking = by_weight(singles, nearest_first(log.target))
        effects = log.effects()
        decisive = [index for index in ranking if effects[index] >= _LEAST_PROBABILITY]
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
        """Returns the smallest removal in `ladder` that causes 90% of the largest loss.

        It is `None` if the single removals already account for that loss.
        """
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
        """Measures each strong feature's loss again, in the sentence that lacks `removed`.

        A member of one of the `pairs` needs its partner, so it is also measured with that kept.
        """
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
            return log.loss(removed) >= _LEAST_INTERACTION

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


def find_interactions(log: QueryLog) -> tuple[Interaction, ...]:
    """Pairs whose joint removal costs more or less than their single ones, the strongest first.

    It makes no queries, and only checks the pairs that were already removed singly and jointly.
    """
    found = []
    for first, second in (sorted(removed) for removed in log.removals if len(removed) == 2):
        if [first] not in log or [second] not in log:
            continue
        removals = (), [first], [second], [first, second]
        losses = log.loss([first]), log.loss([second])
        strength = sum(losses) - log.loss([first, second])
        if abs(strength) < _LEAST_INTERACTION:
            continue
        if not all(log.target.question.is_defined(log.row(one)) for one in removals):
            continue
        probabilities = log.probabilities(removals)
        *alone, joint = probabilities[0] - probabilities[1:]
        if strength < 0 and joint >= max(_LEAST_PROBABILITY, 3 * max(map(abs, alone))):
            kind = STAND_IN
        elif strength >= min(losses) / 2 > 0 and min(*alone, joint) >= _LEAST_PROBABILITY:
            # Once one removal gives a probability of 0, any helpful feature would seem a partner.
            if min(probabilities[1:3]) == 0 < max(probabilities[1:3]):
                continue
            kind = TOGETHER
        else:
            continue
        found.append(Interaction(first, second, kind, strength, tuple(probabilities.tolist())))
    return tuple(sorted(found, key=lambda one: -abs(one.strength)))
