"""Bootstrap intervals."""

import numpy as np

RESAMPLES = 1_000
BOUNDS = (0.025, 0.975)


def mean_interval(values: np.ndarray) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean. Equal lengths get equal resamples."""
    rng = np.random.default_rng(0)
    means = [values[rng.integers(len(values), size=len(values))].mean() for _ in range(RESAMPLES)]
    low, high = np.quantile(means, BOUNDS)
    return float(low), float(high)
