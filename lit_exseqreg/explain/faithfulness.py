"""Comprehensiveness and sufficiency (DeYoung et al., 2020): methods compared with no retraining."""

from collections.abc import Sequence

import numpy as np

from lit_exseqreg.explain.target import Subject
from lit_exseqreg.scoring.model import Model, Query

SHARES = np.array([0.01, 0.05, 0.1, 0.2, 0.5])


def faithfulness(
    model: Model, subjects: Sequence[Subject], weights: Sequence[np.ndarray], seed: int
) -> np.ndarray:
    """[subjects, 2]: the probability lost without the top features, and with only those.

    Each is a mean over `SHARES` of the features, rounded up. Ties are broken at random.
    """
    queries = []
    for subject, row in zip(subjects, weights, strict=True):
        order = np.lexsort([np.random.default_rng(seed).random(len(row)), -row])
        top = np.argsort(order) < np.ceil(SHARES * len(row) - 1e-9)[:, None]
        queries.append(Query(*subject[:3], np.vstack([np.zeros(len(row), bool), top, ~top])))
    losses = [
        answer[0, subject.labels[0]] - answer[1:, subject.labels[0]]
        for subject, answer in zip(subjects, model.probabilities(queries), strict=True)
    ]
    return np.reshape(losses, (len(subjects), 2, len(SHARES))).mean(axis=2)
