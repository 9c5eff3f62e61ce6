"""How much of a long text the model needs, to answer for one sentence as it did in the whole."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lit_exseqreg.core.sentence import Sentence, regions_within
from lit_exseqreg.matching.tagging import Place
from lit_exseqreg.scoring.noise import Scored
from lit_exseqreg.scoring.runner import Runner

# Each attempt gives a sentence this many times the context of the one before.
_WIDENING = 4


class Window(NamedTuple):
    """A stretch of a text, with so many words `before` and `after` the sentence that it is for."""

    text: Sentence
    before: int = 0
    after: int = 0


class Windows:
    """Finds each row's window when it is first needed.

    The sentence is tried alone first. Wherever the model's entities in it are not those that it
    found in the whole text, the window is widened, up to the whole text.
    """

    def __init__(self, runner: Runner, places: Sequence[Place], answered: Sequence[Scored]) -> None:
        self._runner, self._places, self._answered = runner, places, answered
        self._found: dict[int, Window] = {}

    def of(self, rows: Iterable[int]) -> dict[int, Window]:
        wanted = list(dict.fromkeys(rows))
        pending, context = [row for row in wanted if row not in self._found], 0
        while pending:
            tried = {row: _window(self._places[row], context) for row in pending}
            partial = [row for row in pending if tried[row].text is not self._places[row].text]
            answers = self._runner.find_regions([tried[row].text for row in partial], "windows")
            pending = []
            for row, found in zip(partial, answers, strict=True):
                text, before, after = tried[row]
                inside = found and regions_within(found, before, len(text.words) - after)
                if inside is None or {*inside} != {*self._answered[row]}:
                    pending.append(row)
                    del tried[row]
            self._found |= tried
            context = context * _WIDENING or 1
        return {row: self._found[row] for row in wanted}


def _window(place: Place, context: int) -> Window:
    """A row with at least `context` sentences on each side.

    The ends lie on a grid, so that neighbouring rows share a window and its one answer.
    """
    text, start, stop = place
    first, last = start, stop
    if context:
        bounds = (0, *text.sentence_starts, len(text.words))
        low = (bisect_left(bounds, start) // context - 1) * context
        high = ((bisect_left(bounds, stop) - 1) // context + 2) * context
        first, last = bounds[max(low, 0)], bounds[min(high, len(bounds) - 1)]
    return Window(text.part(first, last), start - first, last - stop)
