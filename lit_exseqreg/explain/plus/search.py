"""What to ask about one region and label, round by round."""

from collections.abc import Iterator

import numpy as np

from lit_exseqreg.core import limits
from lit_exseqreg.core.findings import Findings
from lit_exseqreg.explain.plus import screening
from lit_exseqreg.explain.plus.contrast import Contrast
from lit_exseqreg.explain.plus.counterfactual import counterfactual, shrink
from lit_exseqreg.explain.plus.ledger import NOISE, Ledger, Steps
from lit_exseqreg.explain.plus.surrogate import Surrogate
from lit_exseqreg.explain.plus.weights import BACKDROPS, Versions, settle_near_ties, subsets
from lit_exseqreg.explaining.request import Request, default_budget

# Shares of the queries that screening leaves.
_EXPLORE = 0.25
_REFINE = (0.19, 0.18, 0.18)
_SHRINK = 0.1
_TEST = 0.1

# How much a far version is worth asking about, beside a close one or the top features.
_FAR_IMPORTANCE = 0.2
_ENUMERABLE = 8


class Search:
    """After `run` has ended, `label`, `weights` and `findings` hold the result."""

    label: int
    weights: np.ndarray
    findings: Findings

    def __init__(
        self, features: int, names: tuple[str, ...], label: int | None, request: Request
    ) -> None:
        limits.check_limit(features, limits.SEARCHED_FEATURES, "features for EXSEQREG+")
        self._count, self._names, self._given_label = features, names, label
        self._wanted = request.contrast
        self._planned = request.budget or default_budget(features)
        # Features that hide behind each other take many queries to find, however few there are.
        most = request.budget or default_budget(features, in_full=True)
        self.ledger = Ledger(features, len(names), most)
        self._rng = np.random.default_rng(request.seed)
        self._draws = self._rng.random((len(BACKDROPS), features))

    def run(self) -> Steps:
        ledger = self.ledger
        yield from self._screen(ledger.budget * 2 // 3)
        spare = self._planned - len(ledger)
        tests = max(round(_TEST * spare), 2)
        last = ledger.budget - tests

        def until(share: float) -> int:
            return min(len(ledger) + round(share * spare), last)

        self._sensitivities = np.abs(np.nan_to_num(ledger.losses(ledger.values)))
        everything = np.ones(self._count, bool)
        yield from ledger.ask([everything, *self._random(spare)], until(_EXPLORE))
        yield from screening.uncover(ledger, last - round(_SHRINK * spare))
        if ledger.acting().any():
            for share in _REFINE:
                yield from self._refine(until(share))
            yield from shrink(ledger, self._surrogate, until(_SHRINK))
        yield from self._finish(tests)

    def _screen(self, until: int) -> Steps:
        ledger = self.ledger
        groups = screening.first_groups(ledger, until)
        yield from ledger.ask([np.zeros(self._count, bool), *groups], until)
        given = self._given_label
        self.label = int(ledger.answers[0].argmax()) if given is None else given
        ledger.contrast = Contrast.of(self._names, self.label, self._wanted)
        yield from screening.split_groups(ledger, groups, until)

    def _random(self, count: int) -> Iterator[np.ndarray]:
        rates = self._rng.uniform(0.1, 0.9, (count, 1))
        yield from self._rng.random((count, self._count)) < rates
        if self._count <= _ENUMERABLE:
            yield from self._rng.permutation(subsets(self._count))

    def _fit(self) -> tuple[Versions, np.ndarray]:
        values, acting = self.ledger.values, self.ledger.acting()
        # A feature that was uncovered has no effect of its own to start from.
        uncovered = acting & (self._sensitivities <= NOISE)
        start = np.where(uncovered, self._sensitivities.max() or 1, self._sensitivities)
        self._surrogate = Surrogate(self.ledger.removed, values, start, acting)
        self._sensitivities = self._surrogate.sensitivities
        versions = Versions.of(self._surrogate, values, acting, self._draws)
        weights = np.where(acting, versions.weights(), 0)
        return versions, settle_near_ties(weights, self._surrogate)

    def _refine(self, until: int) -> Steps:
        """Asks where the fit is least sure, among the removals that the result rests on."""
        versions, weights = self._fit()
        ranks = np.argsort(np.argsort(-weights, kind="stable"))
        tops = ranks < np.arange(1, self._count + 1)[:, None]
        candidates = np.vstack([tops, ~tops, versions.removed])
        importance = np.r_[np.ones(2 * len(tops)), versions.closeness + _FAR_IMPORTANCE]
        # Symmetry leaves many candidates tied, and rounding must not be what chooses among them.
        importance *= self._rng.uniform(0.95, 1.05, len(importance))
        count = max(until - len(self.ledger), 0)
        rows = self._surrogate.most_doubtful(candidates, importance, count)
        yield from self.ledger.ask(candidates[rows], until)

    def _finish(self, tests: int) -> Steps:
        """Tests the fit on random removals, which take no part in it."""
        ledger, fitted = self.ledger, len(self.ledger)
        self.weights, versions = np.zeros(self._count), None
        if ledger.acting().any():
            versions, self.weights = self._fit()
        yield from ledger.ask(self._random(8 * tests), fitted + tests)
        values = ledger.values
        predicted = self._surrogate.predict(ledger.removed) if versions else values[0]
        errors = (predicted - values)[fitted:]
        spread = np.sum((values[fitted:] - values[:fitted].mean()) ** 2)
        self.findings = Findings(
            question=ledger.contrast.question,
            log_odds=float(values[0]),
            fit=float(1 - np.sum(errors**2) / max(spread, NOISE)),
            error=float(np.abs(errors).sum() / max(len(errors), 1)),
            interactions=versions.interactions(self.weights) if versions else (),
            counterfactual=counterfactual(ledger, self._names),
            queries=len(ledger),
        )
