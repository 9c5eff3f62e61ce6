"""What every method is given and returns, and the single removals that several of them share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.methods.findings import Findings
from lit_exseqreg.scoring.gradients import LOGIT
from lit_exseqreg.scoring.model import Feature, Model, Query
from lit_exseqreg.scoring.question import Question


class Target(NamedTuple):
    """One question about one region, and the features by which it is to be explained."""

    sentence: Sentence
    region: Region
    features: tuple[Feature, ...]
    question: Question

    @property
    def labels(self) -> list[int]:
        """The index of the one label that is explained, among the region's."""
        return [self.question.label]

    def query(self, removed: np.ndarray) -> Query:
        """Asks about the removals in `removed`: bool [perturbations, features]."""
        return Query(self.sentence, self.region, self.features, removed)


class Effects(NamedTuple):
    """The answer to a target's question, and what it loses when each feature alone is removed."""

    probability: float
    effects: np.ndarray  # [features]; NaN where a budget left one unmeasured


class Attribution(NamedTuple):
    """A method's result for one target. `measured` is set if it made the single removals."""

    weights: np.ndarray  # [features]; positive supports the label
    measured: Effects | None = None
    findings: Findings | None = None


@dataclass(frozen=True)
class Method(ABC):
    """Gives a weight to each feature of a target. A subclass's fields are its options.

    Attributes:
        name: What `method=` calls it.
        title, summary: Its heading and help text in LIT.
        default_features: What it explains by, if not the model's first kind of feature.
        is_signed: False if its weights are sizes, which do not say for or against.
        in_panel: Whether LIT and `compare` offer it unasked.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    default_features: ClassVar[str | None] = None
    needs_gradients: ClassVar[bool] = False
    is_signed: ClassVar[bool] = True
    in_panel: ClassVar[bool] = True

    @property
    def in_log_odds(self) -> bool:
        """Whether its weights are on another scale than probabilities and effects."""
        return getattr(self, "output", None) == LOGIT

    @classmethod
    def option_names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @abstractmethod
    def attribute(self, model: Model, targets: Sequence[Target]) -> list[Attribution]:
        """One result for each target. Every target has at least one feature."""

    def most_queries(self, targets: Sequence[Target]) -> int:
        """A bound on the distinct edited sentences that explaining the targets takes."""
        alone = {(id(one.sentence), feature.edits) for one in targets for feature in one.features}
        return len(alone) + sum(self.extra_queries(len(one.features)) for one in targets)

    def extra_queries(self, features: int) -> int:
        """The most queries for one target with this many features, beyond the single removals."""
        return 0


def measure_effects(model: Model, targets: Sequence[Target]) -> list[Effects]:
    """Removes each feature by itself, as in the inner loop of the paper's Algorithm 1."""
    queries = [target.query(single_removals(len(target.features))) for target in targets]
    answers = zip(targets, model.answer(queries) if queries else (), strict=True)
    columns = (target.question.probability(rows) for target, rows in answers)
    return [Effects(float(column[0]), column[0] - column[1:]) for column in columns]


@lru_cache(maxsize=64)
def single_removals(count: int) -> np.ndarray:
    """[count + 1, count]: the first row removes nothing, and each other row one feature."""
    return np.eye(count + 1, count, k=-1, dtype=bool)
