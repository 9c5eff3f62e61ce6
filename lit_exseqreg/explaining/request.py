"""What to explain, and with which method."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any, TypedDict

from typing_extensions import Unpack

from lit_exseqreg.core.errors import InputError, check_at_least, check_choice
from lit_exseqreg.features import STAND_INS, FeatureKind
from lit_exseqreg.matching import MatchOption
from lit_exseqreg.methods import METHODS, Method

PREDICTED, GOLD = "predicted", "gold"
ENTITIES, DISAMBIGUATION = "entities", "disambiguation"
ALL_LABELS = "all"
BOTH = "both"

# What one method of a comparison may set for itself. The regions and features are shared.
_OWN_OPTIONS = ("stand_in", "contrast", "as_published", "seed")


class Options(TypedDict, total=False):
    """The keyword arguments of `lit_exseqreg.explain`, for the functions that pass them on."""

    features: str | FeatureKind | None
    regions: str | None
    label: str | None
    span: str | None
    positions: Sequence[int] | None
    task: str | None
    context: int | None
    max_features: int | None
    contrast: str | None
    stand_in: str | None
    as_published: bool | None
    seed: int | None
    samples: int | None
    steps: int | None
    baseline: str | None
    output: str | None
    budget: int | None


class MatchedOptions(Options, total=False):
    """Those, for a function that has no `match` of its own."""

    match: MatchOption


@dataclass(frozen=True)
class Selection:
    """The options that do not depend on the method: which regions, question and features.

    `lit_exseqreg.explain` describes each.
    """

    features: str | FeatureKind | None = None
    regions: str | None = None
    label: str | None = None
    span: str | None = None
    positions: Sequence[int] | None = None
    task: str = ENTITIES
    context: int | None = None
    max_features: int = 500
    contrast: str | None = None
    stand_in: str | None = None
    as_published: bool = False
    seed: int = 0
    match: MatchOption = True

    def __post_init__(self) -> None:
        check_choice("regions", self.regions or PREDICTED, (PREDICTED, GOLD))
        check_choice("task", self.task, (ENTITIES, DISAMBIGUATION))
        check_choice("stand_in", self.stand_in or STAND_INS[0], STAND_INS)
        check_at_least("seed", self.seed, 0)
        check_at_least("context", self.context, 0)
        check_at_least("max_features", self.max_features, 1)
        chosen = [n for n in ("span", "positions", "regions") if getattr(self, n) is not None]
        if len(chosen) > 1:
            raise InputError(f"give {chosen[0]} or {chosen[1]}, not both")
        if self.match is not True and self.regions != GOLD:
            raise InputError("match is about the corpus's types, so it needs gold regions")
        if not isinstance(self.span, str | None):
            raise InputError("span must be a text; give word numbers as positions")
        if self.span is not None and not self.span.strip():
            raise InputError("the span is empty")
        if self.as_published not in (True, False):
            raise InputError(f"as_published must be True or False, not {self.as_published!r}")
        if self.positions is not None and not _are_positions(self.positions):
            raise InputError("positions must be a list of one or more numbers, counted from 0")
        if not isinstance(self.features, str | FeatureKind | None):
            raise InputError(
                'features must be names, as in "words,casing", or an instance of a FeatureKind'
            )

    @property
    def origin(self) -> str:
        """Where the regions come from, for messages: `predicted`, `gold` or `chosen`."""
        is_chosen = self.span is not None or self.positions is not None
        return "chosen" if is_chosen else self.regions or PREDICTED

    def with_own(self, other: "Selection") -> "Selection":
        """A comparison's shared selection, with the options that one of its methods has set."""
        own = {
            name: value
            for name, value in vars(other).items()
            if value not in (getattr(Selection, name), getattr(self, name))
        }
        for name in own.keys() - _OWN_OPTIONS:
            raise InputError(f"all the methods share the option {name}: set it for the whole run")
        return replace(self, **own)


def _are_positions(given: object) -> bool:
    numbers = list(given) if isinstance(given, Collection) else []
    return bool(numbers) and all(isinstance(at, Integral) and int(at) >= 0 for at in numbers)


SELECTION_OPTIONS = tuple(field.name for field in fields(Selection))


@dataclass(frozen=True, init=False)
class Request:
    """A method with its options, as in `Request("lime", samples=1000, features="words")`.

    Args:
        method: A method's name.
        options: As for `lit_exseqreg.explain`. `None` counts as not given.

    Raises:
        InputError: If an option does not apply to the method.
    """

    method: Method
    selection: Selection

    def __init__(self, method: str | None = None, **options: Unpack[MatchedOptions]) -> None:
        check_choice("method", method or "exseqreg", METHODS)
        chosen = METHODS[method or "exseqreg"]
        given = given_options(options)
        for name in given.keys() - {*SELECTION_OPTIONS, *chosen.option_names()}:
            users = ", ".join(one.name for one in METHODS.values() if name in one.option_names())
            raise InputError(f"{chosen.name} has no option {name}: it is for {users}")
        own = {name: given[name] for name in chosen.option_names() if name in given}
        shared = {name: given[name] for name in SELECTION_OPTIONS if name in given}
        object.__setattr__(self, "selection", Selection(**shared))
        object.__setattr__(self, "method", chosen(**own))
        if chosen.needs_gradients and self.selection.stand_in is not None:
            raise InputError("a gradient method removes nothing: give it no stand-in")

    def changed(self, **options: Unpack[Options]) -> "Request":
        """The same request with other values for some options."""
        present: Any = vars(self.method) | vars(self.selection) | dict(options)
        return Request(self.method.name, **present)


def given_options(options: Options) -> dict[str, Any]:
    """Those that are not `None`. A misspelled name is refused."""
    for name in options.keys() - MatchedOptions.__annotations__.keys():
        raise InputError(f"there is no option {name!r}; see help(lit_exseqreg.explain)")
    return {name: value for name, value in options.items() if value is not None}
