"""Running one method on fixed targets and measuring its cost, so that methods can be compared."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining.request import SELECTION_OPTIONS, Request, Selection
from lit_exseqreg.explaining.targets import TargetFinder
from lit_exseqreg.methods import Target
from lit_exseqreg.scoring.gradients import Differentiable, GradientQuery, Gradients, gives_gradients
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.question import Question
from lit_exseqreg.text.edits import Edited

OwnMethod = Callable[[Model, Target], Any]
"""A user's method, which returns a weight for each of the target's features."""

MethodConfig = Request | OwnMethod
RANDOM = "random"

# What one method of a comparison may set for itself. The regions and features are shared.
_OWN_OPTIONS = ("stand_in", "contrast", "as_published", "seed")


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
    counts: list[int] = []
    counted = cast(Model, _CountedModel(finder.model, counts))
    start = time.perf_counter()
    if isinstance(config, Request):
        weights = [result.weights for result in config.method.attribute(counted, targets)]
    else:
        weights = [_checked(config(counted, target), target) for target in targets]
    seconds = time.perf_counter() - start
    return Trial(weights, sum(counts) / len(targets), seconds / len(targets))


def finder_for(model: Model, selection: Selection, config: MethodConfig) -> TargetFinder:
    """The shared selection with a method's own options. Refuses a method that cannot run."""
    if not isinstance(config, Request):
        return TargetFinder(model, selection)
    own = {
        name: value
        for name in SELECTION_OPTIONS
        if (value := getattr(config.selection, name))
        not in (getattr(Selection, name), getattr(selection, name))
    }
    for name in own.keys() - _OWN_OPTIONS:
        raise InputError(f"all the methods share the option {name}: set it for the whole run")
    finder = TargetFinder(model, replace(selection, **own))
    if refusal := finder.refusal(config.method):
        raise InputError(refusal)
    return finder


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


@Model.register
class _CountedModel:
    """Forwards everything to a model, and counts the queries that it is asked.

    A query is one perturbed input, or one point of a gradient's path. The class is registered as
    a `Model`, so that a user's method can pass it to `explain`. As a subclass it would inherit
    defaults that hide the real model's attributes.

    Args:
        counts: The list to which each call's number of queries is appended.
    """

    def __init__(self, model: Model, counts: list[int]) -> None:
        self._model, self._counts = model, counts
        self.has_gradients = gives_gradients(model)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def as_published(self) -> "_CountedModel":
        return _CountedModel(self._model.as_published(), self._counts)

    def answer(self, queries: Sequence[Query]) -> list[np.ndarray]:
        self._counts.append(sum(len(query.removed) for query in queries))
        return self._model.answer(queries)

    probabilities = answer

    def predict_edited(self, sentences: Sequence[Edited]) -> list[Sentence | None]:
        self._counts.append(len(sentences))
        return self._model.predict_edited(sentences)

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        self._counts.append(sum(len(query.scales) for query in queries))
        return cast(Differentiable, self._model).gradients(queries)


def _checked(answer: Any, target: Target) -> np.ndarray:
    weights = np.asarray(answer, float)
    if weights.shape != (len(target.features),) or not np.isfinite(weights).all():
        raise InputError(
            f"a method must return {len(target.features)} finite weights for as many features, "
            f"and gave {answer!r:.80}"
        )
    return weights
