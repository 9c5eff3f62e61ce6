"""Counting what a method asks of a model."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from lit_exseqreg.core.wrapper import Wrapper
from lit_exseqreg.scoring.model import Differentiable, GradientQuery, Gradients, Model, Query


class Counting(Wrapper):
    """A query is one perturbed input, or one point at which a gradient is taken."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.queries = 0

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        self.queries += sum(len(query.removed) for query in queries)
        return self.model.probabilities(queries)

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        self.queries += sum(len(query.scales) for query in queries)
        return cast(Differentiable, self.model).gradients(queries)
