"""Running one method on fixed regions, with its cost, so that methods can be compared."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.explain.asking import as_asked
from lit_exseqreg.explain.counting import Counting
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explain.target import Subject, Target
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import Model

OwnMethod = Callable[[Model, Subject], Any]
"""A user's method: a weight for each of the subject's features, for its one label."""

Entrant = Request | OwnMethod
RANDOM = "random"


class Trial(NamedTuple):
    """One array of weights per region, and the mean cost of a region."""

    weights: list[np.ndarray]
    queries: float
    seconds: float


def run_trial(model: Model, subjects: Sequence[Subject], entrant: Entrant) -> Trial:
    """The single removals that every explanation carries are made only if the method uses them."""
    if not isinstance(entrant, Request):
        counting, start = Counting(model), time.perf_counter()
        weights = [_checked(entrant(counting, subject), subject) for subject in subjects]
    else:
        method = METHODS[entrant.method]
        counting, start = Counting(as_asked(model, entrant)), time.perf_counter()
        if method.search or method.uses_effects:
            weighed = method.run(counting, subjects, entrant)
        else:
            unmeasured = np.empty(0)
            targets = [Target(*subject, unmeasured, unmeasured) for subject in subjects]
            weighed = method.weigh_measured(counting, targets, entrant)
        weights = [one.weights[0] for one in weighed]
    seconds = time.perf_counter() - start
    return Trial(weights, counting.queries / len(subjects), seconds / len(subjects))


def random_method(seed: int) -> OwnMethod:
    rng = np.random.default_rng(seed)
    return lambda model, subject: rng.random(len(subject.features))


def _checked(answer: Any, subject: Subject) -> np.ndarray:
    weights = np.asarray(answer, float)
    if weights.shape != (len(subject.features),) or not np.isfinite(weights).all():
        raise InputError(
            f"a method must return {len(subject.features)} finite weights for as many features, "
            f"and gave {answer!r:.80}"
        )
    return weights
