"""Bootstrap intervals."""

import numpy as np
import scipy

RESAMPLES = 1_000
BOUNDS = (0.025, 0.975)


def mean_interval(values: np.ndarray) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean. Equal lengths get equal resamples."""
    if np.ptp(values) == 0:
        return float(values[0]), float(values[0])
    found = scipy.stats.bootstrap(
        [values], np.mean, n_resamples=RESAMPLES, batch=100, method="percentile", random_state=0
    )
    return float(found.confidence_interval.low), float(found.confidence_interval.high)
