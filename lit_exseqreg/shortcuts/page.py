"""A run's page: which method to trust, the scores, and the examples on which methods disagree."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.display import pages
from lit_exseqreg.display.weights import shade
from lit_exseqreg.explaining.trial import RANDOM
from lit_exseqreg.methods import METHODS
from lit_exseqreg.shortcuts.results import Results
from lit_exseqreg.shortcuts.scoring import BenchmarkCase, MethodRun

_EXAMPLES = 5
# With fewer examples, a bootstrap interval is too narrow to compare methods by.
_FEWEST_CASES = 20
# A method that misses more than a fifth of the planted features is not called trustworthy.
_TRUSTED_PRECISION = 0.8


def render_page(
    results: Results, cases: Sequence[BenchmarkCase], runs: Mapping[str, MethodRun]
) -> str:
    counted = [case.decisive or not results.ranks_by_decisive for case in cases]
    found = {name: np.compress(counted, one.precisions) for name, one in results.ranked()}
    chance = np.compress(counted, [case.planted.mean() for case in cases])
    # All of our variants would fill a screen, so only the panel's methods and the user's are shown.
    variants = tuple(f"{name}-" for name in METHODS)
    shown = [
        name
        for name in runs
        if (METHODS[name].in_panel if name in METHODS else not name.startswith(variants))
        and name != RANDOM
    ] or list(runs)
    spread = np.var([found[name] for name in shown], axis=0) if shown else np.zeros(0)
    disputed = np.argsort(-spread, kind="stable")[: min(_EXAMPLES, np.count_nonzero(spread))]
    return pages.render(
        "shortcuts.html",
        results=results,
        bars={name: (one.mean(), *mean_interval(one)) for name, one in found.items()},
        chances=chance,
        advice=_advice({name: found[name] for name in found if name != RANDOM}, chance),
        examples={index: cases[index] for index in np.flatnonzero(counted)[disputed]},
        runs={name: runs[name] for name in shown},
        shade=shade,
    )


def _advice(ranked: dict[str, np.ndarray], chance: np.ndarray) -> dict[str, Any] | None:
    """Judges the first method by each example's precision. None if there is too little to go on.

    Another method is `close` if the interval of its difference from the first includes zero.
    """
    if not ranked or len(chance) < _FEWEST_CASES:
        return None
    (best, own), *others = ranked.items()
    return {
        "best": best,
        "is_trusted": own.mean() >= _TRUSTED_PRECISION and mean_interval(own - chance)[0] > 0,
        "close": [name for name, theirs in others if mean_interval(own - theirs)[0] <= 0],
        "others": len(others),
    }
