"""The gradient methods. A feature's weight covers all the input vectors that it owns."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import check_at_least, check_choice
from lit_exseqreg.methods.base import Attribution, Method, Target
from lit_exseqreg.scoring.gradients import (
    BASELINES,
    OUTPUTS,
    PROBABILITY,
    ZERO,
    Differentiable,
    GradientQuery,
    Gradients,
)
from lit_exseqreg.scoring.model import Model


@dataclass(frozen=True)
class GradientMethod(Method):
    """Reduces the gradient at a feature's vectors to one number.

    Attributes:
        output: What the gradient is taken of: the `probability` or the `logit`.
    """

    needs_gradients = True
    output: str = PROBABILITY

    def __post_init__(self) -> None:
        check_choice("output", self.output, OUTPUTS)

    def attribute(self, model: Model, targets: Sequence[Target]) -> list[Attribution]:
        found = cast(Differentiable, model).gradients(list(map(self._query, targets)))
        return [
            Attribution(self._weights(gradients, len(target.features)))
            for target, gradients in zip(targets, found, strict=True)
        ]

    def _query(self, target: Target) -> GradientQuery:
        sentence, region, features, question = target
        return GradientQuery(sentence, region, features, question, np.ones(1), output=self.output)

    @abstractmethod
    def _weights(self, found: Gradients, features: int) -> np.ndarray: ...


def _sum_by_feature(found: Gradients, terms: np.ndarray, features: int) -> np.ndarray:
    return np.bincount(found.owners, terms.sum(axis=1), minlength=features).astype(float)


class GradientL2(GradientMethod):
    name = "grad-l2"
    title = "Grad L2 Norm"
    summary = "The length of the probability's gradient at the feature's vectors. It has no sign."
    is_signed = False

    def _weights(self, found: Gradients, features: int) -> np.ndarray:
        return np.sqrt(_sum_by_feature(found, found.gradients**2, features))


class GradientL1(GradientMethod):
    name = "grad-l1"
    title = "Grad L1 Norm"
    summary = "The sum of the gradient's absolute values. It has no sign."
    is_signed = False
    in_panel = False

    def _weights(self, found: Gradients, features: int) -> np.ndarray:
        return _sum_by_feature(found, np.abs(found.gradients), features)


class GradientMean(GradientMethod):
    name = "grad-mean"
    title = "Grad Mean"
    summary = "The mean of the gradient's values."
    in_panel = False

    def _weights(self, found: Gradients, features: int) -> np.ndarray:
        return _sum_by_feature(found, found.gradients, features) / found.gradients.shape[1]


class GradientTimesInput(GradientMethod):
    name = "grad-x-input"
    title = "Grad x Input"
    summary = "The probability's gradient times the feature's vectors."

    def _weights(self, found: Gradients, features: int) -> np.ndarray:
        return _sum_by_feature(found, found.gradients * found.inputs, features)


@dataclass(frozen=True)
class IntegratedGradients(GradientTimesInput):
    """Integrates over the whole path by the midpoint rule, where LIT's stops a step short.

    Attributes:
        steps: How many points of the path are taken.
        baseline: Where the path starts: `zero` vectors, or those of an `unknown` or `mask` symbol.
    """

    name = "integrated-gradients"
    title = "Integrated Gradients"
    summary = "Grad x Input, averaged along the line from all-zero vectors to the input."
    steps: int = 32
    baseline: str = ZERO

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("baseline", self.baseline, BASELINES)
        check_at_least("steps", self.steps, 1)
        limits.check_limit(self.steps, limits.STEPS, "steps")

    def _query(self, target: Target) -> GradientQuery:
        midpoints = (np.arange(self.steps) + 0.5) / self.steps
        return super()._query(target)._replace(scales=midpoints, baseline=self.baseline)
