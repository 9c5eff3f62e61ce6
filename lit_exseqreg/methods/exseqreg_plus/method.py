"""The steps of EXSEQREG+ for one target, and the loop that batches many targets' queries."""

from collections.abc import Sequence
from dataclasses import dataclass

from lit_exseqreg.core import limits
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import check_at_least
from lit_exseqreg.methods.base import Attribution, Effects, Method, Target
from lit_exseqreg.methods.exseqreg_plus.decision import DELETED, Decision
from lit_exseqreg.methods.exseqreg_plus.query_log import QueryLog, Search
from lit_exseqreg.methods.exseqreg_plus.searches import screen
from lit_exseqreg.methods.exseqreg_plus.weights import Weigher, find_interactions
from lit_exseqreg.methods.findings import STAND_IN, Findings
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.searches import run_together

EXTRA_QUERIES = 60
"""The most queries by default, beyond one for each feature. Most searches stop far sooner."""

# Bounds the memory of the searches that are under way together.
_BATCH_FEATURES = 40_000
_MOST_STATED_INTERACTIONS = 2


@dataclass(frozen=True)
class ExseqregPlus(Method):
    """Weighs features in log-odds, and finds what is enough for a label and what changes it.

    Attributes:
        budget: The most queries for a region. By default one for each feature, and up to 60 more.
    """

    name = "exseqreg-plus"
    title = "EXSEQREG+"
    summary = (
        "Weighs words and tags in log-odds, and finds what is enough for the label and what "
        "changes it. Each sentence that it prints was tested on the model."
    )
    default_features = "both"
    in_log_odds = True
    budget: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_at_least("budget", self.budget, 12)
        limits.check_limit(self.budget or 0, limits.BUDGET, "queries in a budget")

    def extra_queries(self, features: int) -> int:
        return self.budget or features + EXTRA_QUERIES

    def attribute(self, model: Model, targets: Sequence[Target]) -> list[Attribution]:
        in_batches = batches(targets, lambda t: len(t.features) + EXTRA_QUERIES, _BATCH_FEATURES)
        return [
            result
            for batch in in_batches
            for result in run_together(model, [self._explain(model, one) for one in batch])
        ]

    def _explain(self, model: Model, target: Target) -> Search[Attribution]:
        log = QueryLog(target, self.extra_queries(len(target.features)))
        weigher = Weigher(log, (yield from screen(log)), self.seed)
        with log.spending(0.7):
            yield from weigher.search()
        weights = weigher.weights()
        decision = Decision(model, log, weights)
        findings = yield from _find(decision, log)
        if findings.counterfactual and not decision.is_given:
            weights = weigher.with_blockers(weights, findings.counterfactual.features)
        measured = Effects(float(log.probabilities([()])[0]), log.effects())
        return Attribution(weights, measured, findings)


def _find(decision: Decision, log: QueryLog) -> Search[Findings]:
    """Spends the rest of the budget on what is enough for the answer, and what changes it."""
    wording, statements = decision.wording, []
    with log.spending(1):
        yield from decision.start()
    sufficient = log.everything if decision.is_given else None
    if decision.is_given:
        with log.spending(0.5):
            sufficient = yield from decision.sufficient()
    if sufficient is not None and (removed := log.everything - sufficient):
        statements.append(wording.sufficient(sufficient, decision.probability(removed)))

    counterfactual = yield from decision.counterfactual()
    rewrite = yield from decision.rewrite(counterfactual)
    # Deleting the counterfactual's words says the same as masking them, and can be typed.
    changes = [counterfactual, rewrite]
    if counterfactual and rewrite and rewrite.change.endswith(DELETED):
        changes = [rewrite] if rewrite.is_gold >= counterfactual.is_gold else changes
    statements += (one.statement for one in changes if one)

    # Among many pairs, some would seem to interact by chance.
    interactions = () if decision.is_noisy else find_interactions(log)
    # It is obvious that a name needs each of its own words, so such pairs are not stated.
    own = decision.name
    stated = [p for p in interactions if p.kind == STAND_IN or not {p.first, p.second} <= own]
    statements += map(wording.interaction, stated[:_MOST_STATED_INTERACTIONS])
    return Findings(
        question=log.target.question.wording,
        log_odds=log.log_odds(),
        sufficient=None if sufficient is None else tuple(sorted(sufficient)),
        counterfactual=counterfactual,
        rewrite=rewrite,
        interactions=interactions,
        queries=log.count,
        statements=tuple(filter(None, statements)),
    )
