"""Searching for a smallest set of features that passes a test."""

from collections.abc import Callable, Sequence

import numpy as np

from lit_exseqreg.methods.exseqreg_plus.query_log import QueryLog, Removal, Search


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
