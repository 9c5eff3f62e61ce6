"""The gradient methods. A feature's score covers all the input vectors that it owns."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from lit_exseqreg.explain.target import Target
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import ZERO, Differentiable, GradientQuery, Gradients, Model

_AT_THE_INPUT = np.ones(1)


def grad_l2(model: Model, targets: Sequence[Target], request: Request) -> list[np.ndarray]:
    """The length of the gradient, which has no sign."""
    squares = _sum_by_feature(model, targets, request, lambda found: found.gradients**2)
    return [np.sqrt(of_target) for of_target in squares]


def grad_l1(model: Model, targets: Sequence[Target], request: Request) -> list[np.ndarray]:
    return _sum_by_feature(model, targets, request, lambda found: np.abs(found.gradients))


def grad_mean(model: Model, targets: Sequence[Target], request: Request) -> list[np.ndarray]:
    return _sum_by_feature(
        model, targets, request, lambda found: found.gradients / found.gradients.shape[1]
    )


def grad_x_input(model: Model, targets: Sequence[Target], request: Request) -> list[np.ndarray]:
    return _sum_by_feature(model, targets, request, _times_input)


def integrated_gradients(
    model: Model, targets: Sequence[Target], request: Request
) -> list[np.ndarray]:
    """From the baseline to the input, by the midpoint rule. LIT's stops a step short."""
    midpoints = (np.arange(request.steps) + 0.5) / request.steps
    return _sum_by_feature(model, targets, request, _times_input, midpoints, request.baseline)


def _times_input(found: Gradients) -> np.ndarray:
    return found.gradients * found.inputs


def _sum_by_feature(
    model: Model,
    targets: Sequence[Target],
    request: Request,
    terms: Callable[[Gradients], np.ndarray],
    scales: np.ndarray = _AT_THE_INPUT,
    baseline: str = ZERO,
) -> list[np.ndarray]:
    queries = [
        GradientQuery(*target[:3], label, scales, baseline, request.output)
        for target in targets
        for label in target.labels
    ]
    rows = (
        np.bincount(found.owners, terms(found).sum(axis=1), minlength=len(query.features))
        for query, found in zip(
            queries, cast(Differentiable, model).gradients(queries), strict=True
        )
    )
    return [np.array([next(rows) for _ in target.labels], float) for target in targets]
