"""A region that is ready to be explained: its features, and what removing each one does."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.features import Feature
from lit_exseqreg.core.findings import Findings
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.model import Model, Query


class Target(NamedTuple):
    """What every method starts from. `labels` index the region's labels: those to explain."""

    sentence: Sentence
    region: Region
    features: tuple[Feature, ...]
    labels: list[int]
    probabilities: np.ndarray  # [labels], with nothing removed
    effects: np.ndarray  # [labels, features]: that probability, less the one without the feature


class Subject(NamedTuple):
    """A `Target` before it is measured. No labels means the most probable one."""

    sentence: Sentence
    region: Region
    features: tuple[Feature, ...]
    labels: list[int]


class Weighed(NamedTuple):
    """A method's result for one region."""

    target: Target
    weights: np.ndarray  # [labels, features]
    findings: Sequence[Findings] = ()  # one for each label, from EXSEQREG+


def measure(model: Model, subjects: Sequence[Subject]) -> list[Target]:
    """Removes each feature by itself, as in the inner loop of the paper's Algorithm 1."""
    queries = [
        Query(sentence, region, features, _single_removals(len(features)))
        for sentence, region, features, _ in subjects
    ]
    targets = []
    for subject, answer in zip(subjects, model.probabilities(queries), strict=True):
        labels = subject.labels or [int(answer[0].argmax())]
        by_label = answer.T[labels]
        original, perturbed = by_label[:, 0], by_label[:, 1:]
        targets.append(Target(*subject[:3], labels, original, original[:, None] - perturbed))
    return targets


@lru_cache(maxsize=64)
def _single_removals(count: int) -> np.ndarray:
    """The first row removes nothing, and each other row one feature."""
    return np.eye(count + 1, count, k=-1, dtype=bool)
