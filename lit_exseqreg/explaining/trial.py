"""Running one method on fixed targets and measuring its cost, so that methods can be compared."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.explaining.request import Request, Selection
from lit_exseqreg.explaining.targets import TargetFinder
from lit_exseqreg.methods import Target
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.question import Question
from lit_exseqreg.scoring.runner import Runner

OwnMethod = Callable[[Model, Target], Any]
"""A user's method, which returns a weight for each of the target's features."""

MethodConfig = Request | OwnMethod
RANDOM = "random"


class Trial(NamedTuple):
    """One array of weights for each target, and the mean cost of a target."""

    weights: list[np.ndarray]
    queries: float
    seconds: float


def run_trial(
    model: Model, selection: Selection, targets: Sequence[Target], config: MethodConfig
) -> Trial:
    """Runs a method on targets that `selection` chose. Each must have features."""
    finder = finder_for(model, selection, config)
    if finder.selection != selection:
        targets = [_with_own_options(finder, target) for target in targets]
    counted = Runner.of(finder.model)
    earlier = counted.ledger.queries
    start = time.perf_counter()
    if isinstance(config, Request):
        weights = [result.weights for result in config.method.attribute(counted, targets)]
    else:
        weights = [_checked(config(counted, target), target) for target in targets]
    seconds = time.perf_counter() - start
    return Trial(weights, (counted.ledger.queries - earlier) / len(targets), seconds / len(targets))


def finder_for(model: Model, selection: Selection, config: MethodConfig) -> TargetFinder:
    """The shared selection with a method's own options. Refuses a method that cannot run."""
    if not isinstance(config, Request):
        return TargetFinder(model, selection)
    return TargetFinder(model, selection.with_own(config.selection)).checked_for(config.method)


def random_method(seed: int) -> OwnMethod:
    rng = np.random.default_rng(seed)
    return lambda model, target: rng.random(len(target.features))


def _with_own_options(finder: TargetFinder, target: Target) -> Target:
    """Returns the same features and label, with the finder's stand-in and contrast."""
    sentence, region, features, question = target
    anew = {tuple(feature): feature for feature in finder.features(sentence, region)}
    names = finder.model.labels_of(sentence, region)
    return target._replace(
        features=tuple(anew[tuple(feature)] for feature in features),
        question=Question.of(names, question.label, finder.selection.contrast),
    )


def _checked(answer: Any, target: Target) -> np.ndarray:
    weights = np.asarray(answer, float)
    if weights.shape != (len(target.features),) or not np.isfinite(weights).all():
        raise InputError(
            f"a method must return {len(target.features)} finite weights for as many features, "
            f"and gave {answer!r:.80}"
        )
    return weights
