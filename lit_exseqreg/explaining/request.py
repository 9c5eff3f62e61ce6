"""What to explain, and how."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import MASK, STAND_INS
from lit_exseqreg.scoring.model import BASELINES, OUTPUTS, PROBABILITY, ZERO

PREDICTED, GOLD = "predicted", "gold"
ENTITIES, DISAMBIGUATION = "entities", "disambiguation"
ALL_LABELS = "all"
BOTH = "both"
ENTITY, TYPE = "entity", "type"

_LEAST = {"seed": 0, "samples": 1, "steps": 1, "max_features": 1, "context": 0, "budget": 12}


@dataclass(frozen=True)
class Request:
    """The options of `lit_exseqreg.explain`, which the panel and the command line share.

    Attributes:
        method: `exseqreg`, `occlusion`, `lime`, `grad-l2`, `grad-x-input` or
            `integrated-gradients`.
        features: `tags` or `words`. By default tags, if the model reads any.
        regions: `predicted` or `gold`.
        label: The label to explain, or `all`. By default the region's own.
        span: Words to explain as a region, wherever they occur, in place of `regions`.
        positions: Word positions to explain as a region, in place of `regions`. They count from
            0 and may have gaps.
        task: `disambiguation` explains the tagger's choice of analyses, and not its entities.
        context: Only words this near the region are features; 0 keeps to its own.
        max_features: A region with more features is explained by a uniform sample of this many.
        samples: LIME's number of perturbations.
        steps: Integrated Gradients' number of points.
        baseline: Where Integrated Gradients starts: `zero`, `unknown` or `mask`.
        output: What gradients are taken of: the `probability` or the `logit`.
        stand_in: What takes a removed feature's place: `mask`, `unknown` or, with `erase`,
            nothing. By default words are masked and tags erased.
        contrast: What the label stands against; by default all others. `type` is the other entity
            types. EXSEQREG+ also takes a label, or `entity` to ask why this is one at all.
        budget: The most queries of EXSEQREG+ and KernelSHAP for one region. By default one for
            each feature and up to 120 more.
        seed: Fixes LIME's perturbations and the sample of features.
    """

    method: str = "exseqreg"
    features: str | None = None
    regions: str = PREDICTED
    label: str | None = None
    span: str | None = None
    positions: Sequence[int] | None = None
    task: str = ENTITIES
    context: int | None = None
    max_features: int = 500
    samples: int = 256
    steps: int = 32
    seed: int = 0
    baseline: str = ZERO
    output: str = PROBABILITY
    stand_in: str | None = None
    contrast: str | None = None
    budget: int | None = None

    def __post_init__(self) -> None:
        check_choice("regions", self.regions, (PREDICTED, GOLD))
        check_choice("task", self.task, (ENTITIES, DISAMBIGUATION))
        check_choice("baseline", self.baseline, BASELINES)
        check_choice("output", self.output, OUTPUTS)
        check_choice("stand_in", self.stand_in or MASK, STAND_INS)
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} must be at least {least}")
        limits.check_limit(self.samples, limits.SAMPLES, "samples")
        limits.check_limit(self.steps, limits.STEPS, "steps")
        limits.check_limit(self.budget or 0, limits.BUDGET, "queries in a budget")
        if self.span is not None and self.positions is not None:
            raise InputError("give a span or positions, not both")
        if self.span is not None and not self.span.strip():
            raise InputError("the span is empty")
        if self.positions is not None and min(self.positions, default=-1) < 0:
            raise InputError("positions must be one or more numbers, counted from 0")


def default_budget(features: int, in_full: bool = False) -> int:
    """Few features need few queries."""
    return 1 + features + (120 if in_full else min(6 * features, 120))


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
