"""EXSEQREG+: removals weighed in log-odds."""

from collections.abc import Sequence
from dataclasses import dataclass

from lit_exseqreg.methods.base import Attribution, Effects, Method, Target, single_removals
from lit_exseqreg.scoring.model import Model


@dataclass(frozen=True)
class ExseqregPlus(Method):
    name = "exseqreg-plus"
    title = "EXSEQREG+"
    summary = "Removes words and tags, and weighs them in log-odds."
    default_features = "both"

    def attribute(self, model: Model, targets: Sequence[Target]) -> list[Attribution]:
        queries = [target.query(single_removals(len(target.features))) for target in targets]
        found = []
        for target, rows in zip(targets, model.answer(queries), strict=True):
            odds, chances = target.question.log_odds(rows), target.question.probability(rows)
            measured = Effects(float(chances[0]), chances[0] - chances[1:])
            found.append(Attribution(odds[0] - odds[1:], measured))
        return found
