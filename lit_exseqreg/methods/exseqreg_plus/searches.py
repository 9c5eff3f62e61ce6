"""Choosing removals to measure: the first round, and the search for a smallest set."""

from collections.abc import Callable, Sequence

import numpy as np

from lit_exseqreg.methods.base import Target
from lit_exseqreg.methods.exseqreg_plus.query_log import QueryLog, Removal, Search

# Of a budget too small for all the single removals, this share is kept for the later steps.
_KEPT_SHARE = 0.25


def screen(log: QueryLog) -> Search[list[list[int]]]:
    """Removes each feature by itself, and returns the groups that were removed: one for each.

    If the budget is too small for that, features far from the region are removed in groups, and the
    group with the largest loss is halved for as long as the budget lasts.
    """
    nearest = nearest_first(log.target)
    if len(nearest) < log.remaining:
        groups = [[index] for index in range(len(nearest))]
        yield from log.measure([(), *groups])
        return groups

    kept = int(_KEPT_SHARE * log.remaining)
    count = (log.remaining - kept) // 3
    # The region's own features and its neighbours are the likeliest to matter alone.
    region, sentence = log.target.region, log.target.sentence
    own = len(region.positions) + 2 if len(region.positions) < len(sentence.words) else 0
    single = min(max(count // 2, own), 2 * count - 1)
    others = sorted(nearest[single:])
    groups = [[index] for index in nearest[:single]]
    groups += [part.tolist() for part in np.array_split(others, count - count // 2)]
    yield from log.measure([(), *groups])
    while log.remaining >= kept + 2:
        larger = (group for group in groups if len(group) > 1)
        if not (group := max(larger, key=lambda one: abs(log.loss(one)), default=None)):
            break
        halves = [group[: len(group) // 2], group[len(group) // 2 :]]
        yield from log.measure(halves)
        groups = [one for one in groups if one is not group] + halves
    return groups


def nearest_first(target: Target) -> list[int]:
    """The features' indices, by their distance from the region."""
    first, last = target.region.positions[0], target.region.positions[-1]
    distances = [max(first - f.positions[-1], f.positions[0] - last, 0) for f in target.features]
    return sorted(range(len(distances)), key=distances.__getitem__)


def shrink(
    log: QueryLog,
    features: Sequence[int],
    passes: Callable[[Removal], bool],
    *,
    keep: bool = False,
    ranked: bool = True,
) -> Search[None]:
    """Shrinks a set of features that passes a test. The subsets tried are left in the log.

    Bisection finds the shortest prefix that passes. Its last feature must be needed, so that one is
    kept and the search repeats on the rest. Finding k of n features takes about k log n queries.

    Args:
        passes: Tests a measured removal.
        keep: Whether a subset stands for the features that are kept, and not those removed.
        ranked: Whether the likeliest features come first, so that short prefixes are tried first.
    """

    def test(subset: Sequence[int]) -> Search[bool]:
        removed = log.everything.difference(subset) if keep else frozenset(subset)
        yield from log.measure([removed])
        return passes(removed)

    needed: list[int] = []
    while features and not (yield from test(needed)):
        failing, passing = 0, len(features)
        while passing - failing > 1:
            length = (failing + passing) // 2
            length = min(length, max(2 * failing, 1)) if ranked else length
            if (yield from test([*needed, *features[:length]])):
                passing = length
            else:
                failing = length
        needed.append(features[passing - 1])
        features = features[: passing - 1]


def prefixes(ranking: Sequence[int]) -> list[Sequence[int]]:
    """The top 1, 2, 4, 8 and 16 features, and all of them."""
    return [ranking[:size] for size in (1, 2, 4, 8, 16) if size < len(ranking)] + [ranking]


def by_weight(weights: np.ndarray, features: Sequence[int]) -> list[int]:
    """The features from the highest weight down. Ties keep their order."""
    return sorted(features, key=(-weights).tolist().__getitem__)
