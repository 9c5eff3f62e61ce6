"""The one bootstrap. It resamples whole groups, such as documents or names."""

from collections.abc import Hashable, Iterable

import numpy as np

RESAMPLES = 1_000
BOUNDS = (0.025, 0.975)


def group_totals(counts: np.ndarray, groups: Iterable[Hashable]) -> np.ndarray:
    """[groups, columns]: the sums of the rows of `counts` that belong to each group."""
    numbers: dict[Hashable, int] = {}
    rows = [numbers.setdefault(group, len(numbers)) for group in groups]
    totals = np.zeros((len(numbers), counts.shape[1]))
    np.add.at(totals, rows, counts)
    return totals


def resampled_totals(counts: np.ndarray, groups: Iterable[Hashable] | None = None) -> np.ndarray:
    """[1 + resamples, columns]: the column sums of the data, and then of each resample of it.

    Args:
        counts: [rows, columns]. To compare two models, put their columns side by side.
        groups: For each row, what it is drawn together with. Mentions of one name, or in one
            document, tend to fare alike, and drawing them singly gives too narrow an interval.
    """
    counts = counts if groups is None else group_totals(counts, groups)
    # Groups with equal counts are one kind, so the cost hardly grows with the corpus.
    # `np.unique` takes six times as long to find them.
    ordered = counts[np.lexsort(counts.T[::-1])].astype(float)
    starts = np.flatnonzero(np.diff(ordered, axis=0, prepend=np.nan).any(axis=1))
    kinds, sizes = ordered[starts], np.diff(starts, append=len(ordered))
    drawn = np.random.default_rng(0).multinomial(sizes.sum(), sizes / sizes.sum(), RESAMPLES)
    return np.vstack([sizes, drawn]) @ kinds


def interval(values: np.ndarray) -> tuple[float, float]:
    """The 95% interval of a statistic that was computed from each row of `resampled_totals`."""
    low, high = np.quantile(values[1:], BOUNDS)
    return float(low), float(high)


def mean_interval(
    values: np.ndarray, groups: Iterable[Hashable] | None = None
) -> tuple[float, float]:
    """The 95% interval of the mean."""
    sums, counts = resampled_totals(np.column_stack([values, np.ones(len(values))]), groups).T
    return interval(sums / counts)
