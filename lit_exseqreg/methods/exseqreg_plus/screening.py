"""The first step: removing each feature alone or, under a small budget, groups of features."""

import numpy as np

from lit_exseqreg.methods.base import Target
from lit_exseqreg.methods.exseqreg_plus.query_log import QueryLog, Search

# Of a budget too small for all the single removals, this share is kept for the later steps.
_KEPT_SHARE = 0.25


def screen(log: QueryLog) -> Search[list[list[int]]]:
    """Measures the removal of each feature or group of features, and returns those groups."""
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
