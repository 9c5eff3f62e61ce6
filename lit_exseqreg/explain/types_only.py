"""The question "why this type?", for the methods that explain a probability."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from lit_exseqreg.core.wrapper import Wrapper
from lit_exseqreg.scoring.model import Differentiable, GradientQuery, Gradients, Query

_TINY = 1e-300


class TypesOnly(Wrapper):
    """A tagger's probabilities given that the region is an entity. `O`, its last label, gets 0."""

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        answers = [answer + _TINY for answer in self.model.probabilities(queries)]
        for answer in answers:
            answer[:, -1] = 0
            answer /= answer.sum(axis=1, keepdims=True)
        return answers

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        among_types = [query._replace(competing=slice(-1)) for query in queries]
        return cast(Differentiable, self.model).gradients(among_types)
