"""The question that every method explains: why this label, rather than those?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.spans import OUTSIDE

ENTITY, TYPE = "entity", "type"

_TINY = 1e-300
# Below this a probability is taken for a hard zero, which has no log-odds of its own.
_ZERO = 1e-25
_MOST_FOR_A_ZERO = 0.01


class Question(NamedTuple):
    """A label of a region, and what it is set against. Labels are indices into the region's.

    Attributes:
        contrast: As the user gave it: `None`, `type`, `entity` or a rival label.
        wording: The question in words, such as "LOC rather than ORG".
        favoured: The labels on the label's side: itself or, for `entity`, every type.
    """

    label: int
    contrast: str | None
    wording: str
    favoured: tuple[int, ...]
    against: tuple[int, ...]

    @classmethod
    def of(cls, names: Sequence[str], label: int, contrast: str | None = None) -> "Question":
        """Builds the question for `names[label]`.

        Args:
            contrast: `None`, or the label itself, sets it against all the others. A rival label
                sets it against that one, `type` against the other entity types, and `entity` sets
                all the types against `O`.
        """
        name, everything = names[label], range(len(names))
        if contrast is None or contrast == name:
            others = tuple(index for index in everything if index != label)
            return cls(label, None, f"{name} rather than anything else", (label,), others)
        if contrast in names:
            rival = (names.index(contrast),)
            return cls(label, contrast, f"{name} rather than {contrast}", (label,), rival)
        if contrast not in (ENTITY, TYPE):
            raise InputError(f"the contrast must be {ENTITY}, {TYPE} or one of {', '.join(names)}")
        if OUTSIDE not in names or (contrast == TYPE and len(names) < 3):
            needs = "entities" if contrast == ENTITY else "two or more entity types"
            raise InputError(f"the contrast {contrast!r} needs a tagger of {needs}")
        outside = (names.index(OUTSIDE),)
        types = tuple(index for index in everything if index not in outside)
        if name == OUTSIDE:
            return cls(label, ENTITY, "no entity rather than one", outside, types)
        if contrast == ENTITY:
            return cls(label, ENTITY, "an entity rather than none", types, outside)
        rivals = tuple(index for index in types if index != label)
        return cls(label, TYPE, f"{name} rather than another type", (label,), rivals)

    def probability(self, rows: np.ndarray) -> np.ndarray:
        """The favoured side's share of both sides, for each row of label probabilities."""
        if self.contrast is None:
            return rows[:, self.label]
        favoured, against = self._sides(rows + _TINY)
        return favoured / (favoured + against)

    def is_defined(self, row: np.ndarray) -> bool:
        """False for a contrast with a hard zero on both sides, whose `probability` is arbitrary."""
        return self.contrast is None or bool(row[[*self.favoured, *self.against]].sum() > _ZERO)

    def log_odds(self, rows: np.ndarray) -> np.ndarray:
        """The log-odds of the favoured side, for each row of label probabilities.

        A hard zero counts as a tenth of the least probability among `rows`, and as 0.01 at most,
        so that a model without scores gets weights of an ordinary size. Pass all the rows that
        are to be compared in one call.
        """
        sides = np.array(self._sides(rows))
        floor = min(sides[sides > _ZERO].min(initial=1) / 10, _MOST_FOR_A_ZERO)
        favoured, against = np.log(np.maximum(sides, floor))
        return favoured - against

    def slopes(self, rows: np.ndarray, *, of_log_odds: bool) -> np.ndarray:
        """The derivative of `probability`, or of the log-odds, at each label's logit."""
        rows = rows + _TINY
        favoured, against = self._sides(rows)
        slopes = np.zeros(rows.shape)
        slopes[:, self.favoured] = rows[:, self.favoured] / favoured[:, None]
        slopes[:, self.against] = -rows[:, self.against] / against[:, None]
        if of_log_odds:
            return slopes
        total = favoured + against
        return slopes * (favoured / total * (against / total))[:, None]

    def _sides(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return rows[:, self.favoured].sum(axis=1), rows[:, self.against].sum(axis=1)
