"""Explanations as rows of LIT's salience panel."""

from collections.abc import Iterable, Iterator

import numpy as np
from lit_nlp.api import dtypes

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.explaining.explanation import Explanation

Rows = dict[str, dtypes.TokenSalience]

NO_TOKENS = dtypes.TokenSalience([], [])
"""Makes a row that shows only its title."""


def titled_rows(explanations: Iterable[Explanation], relative: bool) -> Rows:
    """A row's title is its key, so one that repeats another gets an invisible ending."""
    rows: Rows = {}
    for explanation in explanations:
        for title, row in _rows(explanation, relative):
            while title in rows:
                title += "\u200b"
            rows[title] = row
    return rows


def _rows(explanation: Explanation, relative: bool) -> Iterator[tuple[str, dtypes.TokenSalience]]:
    """LIT's colours run from -1 to 1, so a relative row shows shares, as LIT's own do."""
    weights = explanation.weights
    total = np.abs(weights).sum()
    if not np.isfinite(total):
        raise InputError("the model gave numbers that are not finite")
    first, *others = explanation.region.positions
    parts = [explanation.title, f"words {first}–{others[-1]}" if others else f"word {first}"]
    if relative and total and not explanation.is_flat:
        weights = weights / total
        parts.append(f"shares of {total:.3g}")
    shown = explanation.worth_showing
    names = [name for name, is_shown in zip(explanation.names, shown, strict=True) if is_shown]
    title = " · ".join(filter(None, [*parts, explanation.remark]))
    yield title, dtypes.TokenSalience(names, weights[shown].tolist())
    yield from ((f"↳ {note}", NO_TOKENS) for note in explanation.notes)
