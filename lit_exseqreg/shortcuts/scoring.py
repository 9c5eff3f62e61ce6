"""The synthetic examples that are explained, and how high a ranking puts their planted features."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from lit_exseqreg.explaining.request import Selection
from lit_exseqreg.explaining.targets import TargetFinder
from lit_exseqreg.methods import Target
from lit_exseqreg.scoring.model import WORDS, Model
from lit_exseqreg.shortcuts.injection import SYMBOLS, TAGGING, Planted, Shortcut
from lit_exseqreg.shortcuts.verification import likeliest, prepared


class BenchmarkCase(NamedTuple):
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


class MethodRun(NamedTuple):
    """One method's weights for each case's competing features, and its mean cost for a case.

    Attributes:
        is_signed: False if the weights are sizes, which do not say for or against.
        request: The method with its options. A user's function has none.
    """

    weights: list[list[float]]
    queries: float
    seconds: float
    is_signed: bool = True
    request: str | None = None


def choose_cases(
    model: Model, shortcut: Shortcut, synthetic: Sequence[Planted], count: int
) -> list[BenchmarkCase]:
    """Returns the first examples that the model gets right and that have other features to rank."""
    cases = (_case(model, shortcut, row, example) for row, example in enumerate(synthetic))
    return list(islice(filter(None, cases), count))


def _case(model: Model, shortcut: Shortcut, row: int, example: Planted) -> BenchmarkCase | None:
    ((sentence, region),) = prepared(model, [example])
    finder = TargetFinder(model, Selection(features=shortcut.features))
    features = finder.features(sentence, region)
    target = Target(sentence, region, features, *finder.questions(sentence, region))
    # An entity's own words make it an entity at all, so they would be right answers too.
    own = region.positions if (shortcut.task, shortcut.features) == (TAGGING, WORDS) else ()
    competing = np.array([feature.positions[0] not in own for feature in features], bool)
    planted = np.array([feature.name in SYMBOLS for feature in features], bool)
    [rows] = model.answer([target.query(np.stack([np.zeros_like(planted), planted]))])
    is_right, stays_right = (likeliest(model, one, shortcut) == region.label for one in rows)
    case = BenchmarkCase(row, target, competing, planted[competing], not stays_right)
    return case if is_right and case.planted.sum() == shortcut.k < len(case.planted) else None


def find_planted(weights: np.ndarray, planted: np.ndarray) -> tuple[float, float]:
    """Returns a ranking's precision@k, and the depth at which all k planted features have appeared.

    `planted` is a mask over `weights`, which rank from the highest down. Ties count as their mean
    over every order.
    """
    own = weights[planted, None]
    above, tied = (weights > own).sum(axis=1), (weights == own).sum(axis=1)
    in_top = np.clip((len(own) - above) / tied, 0, 1)
    last = above.argmax()
    # The expected place of the last of m marked items among t shuffled ones is m(t + 1) / (m + 1).
    marked = (above == above[last]).sum()
    return float(in_top.mean()), float(above[last] + marked * (tied[last] + 1) / (marked + 1))


def chance_scores(cases: Sequence[BenchmarkCase]) -> dict[str, float]:
    """Returns the mean scores of a ranking that gives every feature the same weight."""
    found = [find_planted(np.zeros(len(case.planted)), case.planted) for case in cases]
    means = np.mean(found, axis=0).tolist() if cases else []
    return dict(zip(("precision_at_k", "mean_rank"), means, strict=False))
