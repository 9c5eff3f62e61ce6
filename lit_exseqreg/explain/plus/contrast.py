"""The question that is explained: the log-odds of some labels against others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.explaining.request import ENTITY, TYPE

# A model that answers with a hard 0 still gets finite log-odds.
_LEAST_PROBABILITY = 1e-30


class Contrast(NamedTuple):
    question: str
    favoured: list[int]
    against: list[int]

    @classmethod
    def of(cls, names: Sequence[str], label: int, wanted: str | None = None) -> "Contrast":
        """By default, and against itself, a label stands against all the others."""
        name = names[label]
        others = [index for index in range(len(names)) if index != label]
        if wanted is None or wanted == name:
            return cls(f"{name} rather than anything else", [label], others)
        if wanted in names:
            return cls(f"{name} rather than {wanted}", [label], [names.index(wanted)])
        if wanted not in (ENTITY, TYPE):
            raise InputError(f"the contrast must be {ENTITY}, {TYPE} or one of {', '.join(names)}")
        if OUTSIDE not in names or (wanted == TYPE and len(names) < 3):
            needs = "entities" if wanted == ENTITY else "two or more entity types"
            raise InputError(f"the contrast {wanted!r} needs a tagger of {needs}")
        outside = names.index(OUTSIDE)
        types = [index for index in range(len(names)) if index != outside]
        if label == outside:
            return cls("no entity rather than one", [outside], types)
        if wanted == ENTITY:
            return cls("an entity rather than none", types, [outside])
        return cls(f"{name} rather than another type", [label], [t for t in types if t != label])

    def log_odds(self, probabilities: np.ndarray) -> np.ndarray:
        """[perturbations], from [perturbations, labels]."""
        favoured, against = (
            np.maximum(probabilities[:, side].sum(axis=1), _LEAST_PROBABILITY)
            for side in (self.favoured, self.against)
        )
        return np.log(favoured) - np.log(against)

    def winners(self, probabilities: np.ndarray) -> np.ndarray:
        """The likeliest label of each row, among those of the contrast."""
        labels = np.array(self.favoured + self.against)
        return labels[probabilities[:, labels].argmax(axis=1)]
