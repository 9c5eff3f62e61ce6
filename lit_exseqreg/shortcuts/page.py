"""A run's page: the gate, the table, a chart, and the examples on which methods disagree."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lit_exseqreg.display import pages
from lit_exseqreg.display.weights import SUPPORTING, shade
from lit_exseqreg.explaining.trial import RANDOM, Trial
from lit_exseqreg.methods import METHODS
from lit_exseqreg.shortcuts.cases import Case
from lit_exseqreg.shortcuts.results import Results

_EXAMPLES = 5


def render_page(results: Results, cases: Sequence[Case], trials: Mapping[str, Trial]) -> str:
    return pages.render(
        "shortcuts.html",
        results=results,
        chart=pages.image_source(pages.to_svg(_chart(results))) if trials else None,
        examples=list(_disagreements(results, cases, trials)),
    )


def _chart(results: Results) -> Figure:
    names, scores = zip(*results.ranked()[::-1], strict=True)
    figure = Figure(figsize=(8, 1 + 0.24 * len(names)), layout="constrained")
    axes = figure.subplots()
    places = np.arange(len(names))
    axes.barh(places, [one.precision_at_k for one in scores], color=SUPPORTING)
    axes.hlines(places, *np.transpose([one.precision_interval for one in scores]), color="black")
    axes.axvline(results.chance["precision_at_k"], color="grey", linestyle="--", label="chance")
    axes.set_yticks(places, names, parse_math=False)
    axes.set(xlim=(0, 1), ylim=(-0.7, len(names) - 0.3))
    axes.set_xlabel(f"precision@{results.shortcut.k}, with 95% bootstrap intervals")
    axes.legend(loc="lower right")
    return figure


def _disagreements(
    results: Results, cases: Sequence[Case], trials: Mapping[str, Trial]
) -> Iterator[dict[str, Any]]:
    """Among the panel's methods and the user's own, as all configurations would fill a screen."""
    variants = tuple(f"{name}-" for name in METHODS)
    shown = [
        name
        for name in trials
        if (METHODS[name].in_panel if name in METHODS else not name.startswith(variants))
        and name != RANDOM
    ] or list(trials)
    if not shown:
        return
    spread = np.var([results.methods[name].precisions for name in shown], axis=0)
    for index in np.argsort(-spread, kind="stable")[: min(_EXAMPLES, np.count_nonzero(spread))]:
        case = cases[index]
        rows = {}
        for name in shown:
            weights = trials[name].weights[index]
            colours = [shade(weight, np.abs(weights).max()) for weight in weights]
            features = compress(case.target.features, case.competing)
            chips = zip(features, weights, colours, case.planted, strict=True)
            rows[name] = results.methods[name].precisions[index], list(chips)
        yield {"sentence": case.target.sentence, "region": case.target.region, "rows": rows}
