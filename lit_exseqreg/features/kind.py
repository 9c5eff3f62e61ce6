"""The base of every kind of feature."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.model import Feature, Model

MASK, UNKNOWN, ERASE = STAND_INS = ("mask", "unknown", "erase")

_BY_NAME: dict[str, type["FeatureKind"]] = {}


class FeatureKind(ABC):
    """Finds the features of a region, each with the edits that remove it.

    Defining a subclass with a `name` is all that a new kind needs. That name then works as
    `features=` with every method that removes features, in reports and in LIT.

    Attributes:
        name: What `features=` calls this kind.
    """

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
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
    """Every kind that fits a model, by name. The model's default comes first."""
    kinds = {name: _BY_NAME[name]() for name in (*model.feature_kinds, *_BY_NAME)}
    return {name: kind for name, kind in kinds.items() if kind.fits(model)}
