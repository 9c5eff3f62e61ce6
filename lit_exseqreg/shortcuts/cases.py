"""The synthetic examples that are explained, and which of their features are ranked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lit_exseqreg.explaining.request import Selection
from lit_exseqreg.explaining.targets import TargetFinder
from lit_exseqreg.methods import Target
from lit_exseqreg.scoring.model import WORDS, Model
from lit_exseqreg.shortcuts.injection import SYMBOLS, TAGGING, Planted, Shortcut
from lit_exseqreg.shortcuts.verification import answers, likeliest, prepared


class Case(NamedTuple):
    """One example to explain.

    Attributes:
        row: Its place in the synthetic test set.
        competing: A mask over the target's features: those that are ranked.
        planted: A mask over the competing features.
        decisive: Whether the model's answer changes when the planted features are removed.
    """

    row: int
    target: Target
    competing: np.ndarray
    planted: np.ndarray
    decisive: bool


def choose_cases(
    model: Model, shortcut: Shortcut, synthetic: Sequence[Planted], count: int
) -> list[Case]:
    """The first examples on which the model follows the rule, and that are not all shortcut."""
    cases = []
    for start in range(0, len(synthetic), count):
        examples = synthetic[start : start + count]
        for row, answer in enumerate(answers(model, examples, shortcut), start):
            if answer == synthetic[row].region.label:
                case = _case(model, shortcut, row, synthetic[row])
                if case.planted.sum() == shortcut.k < len(case.planted):
                    cases.append(case)
            if len(cases) == count:
                return cases
    return cases


def _case(model: Model, shortcut: Shortcut, row: int, example: Planted) -> Case:
    ((sentence, region),) = prepared(model, [example])
    finder = TargetFinder(model, Selection(features=shortcut.features))
    features = finder.features(sentence, region)
    target = Target(sentence, region, features, *finder.questions(sentence, region))
    # An entity's own words make it an entity at all, so they would be right answers too.
    own = region.positions if (shortcut.task, shortcut.features) == (TAGGING, WORDS) else ()
    competing = np.array([feature.positions[0] not in own for feature in features], bool)
    planted = np.array([feature.name in SYMBOLS for feature in features], bool)
    (without,) = model.answer([target.query(planted[None])])
    decisive = likeliest(model, without[0], shortcut) != region.label
    return Case(row, target, competing, planted[competing], decisive)
