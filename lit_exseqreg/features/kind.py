"""The base of every kind of feature."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from typing import ClassVar

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.model import Feature, Model

MASK, UNKNOWN, ERASE = STAND_INS = ("mask", "unknown", "erase")

_BY_NAME: dict[str, type["FeatureKind"]] = {}


class FeatureKind(ABC):
    """Finds the features of a region, each with the edits that remove it.

    Defining a subclass with a `name` is all that a new kind needs. That name then works as
    `features=` with every method that removes features, in reports and in LIT. A kind whose
    constructor needs arguments is passed as an instance instead.

    Attributes:
        name: What `features=` calls this kind.
    """

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            return
        # A user's class may be defined again, as in a notebook, but may not hide one of ours.
        taken_by = _BY_NAME.get(cls.name, cls).__module__
        if taken_by != cls.__module__ and taken_by.startswith(f"{__package__}."):
            raise InputError(f"the features {cls.name!r} are built in: choose another name")
        _BY_NAME[cls.name] = cls

    @abstractmethod
    def find(
        self, model: Model, sentence: Sentence, region: Region, nearby: Sequence[int]
    ) -> Iterable[Feature]:
        """The region's features of this kind.

        Args:
            nearby: The positions that may hold features: all that the model reads for this
                region, or those that `context` allows.
        """

    @property
    def uses_context(self) -> bool:
        """Whether `nearby` matters, so that the option `context` has something to act on."""
        return True

    @property
    def has_gradients(self) -> bool:
        """Whether the features are input vectors of a network, for the gradient methods."""
        return False

    def fits(self, model: Model) -> bool:
        """Whether the model reads features of this kind."""
        return True

    def with_stand_in(self, stand_in: str) -> "FeatureKind":
        """The same kind, with one of `STAND_INS` in the place of a removed feature."""
        raise InputError(f"the features {self.name!r} take no stand-in")


def feature_kinds(model: Model) -> dict[str, FeatureKind]:
    """Returns every kind that fits a model and can be chosen by name, its default first."""
    names = (*model.feature_kinds, *_BY_NAME)
    kinds = {name: _BY_NAME[name]() for name in names if _needs_no_arguments(_BY_NAME[name])}
    return {name: kind for name, kind in kinds.items() if kind.fits(model)}


@cache
def _needs_no_arguments(kind: type[FeatureKind]) -> bool:
    try:
        inspect.signature(kind).bind()
    except TypeError:
        return False
    return not inspect.isabstract(kind)
