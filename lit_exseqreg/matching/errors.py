"""The ways in which predicted regions differ from the gold ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from lit_exseqreg.core.sentence import Region, overlapping
from lit_exseqreg.core.spans import OUTSIDE

MISSED, SPURIOUS, TYPE, BOUNDARY = KINDS = ("missed", "spurious", "type", "boundary")


class Error(NamedTuple):
    """One mistake of a model.

    Attributes:
        row: The number of the sentence in its corpus.
        kind: `type` is the right words with the wrong label. `boundary` is an overlap, with any
            label. All of a classifier's errors are `type`.
        gold: `None` for a spurious entity.
        predicted: `None` for a missed entity.
        pieces: Any further predictions on the gold region, when the model splits it.
    """

    row: int
    kind: str
    gold: Region | None
    predicted: Region | None
    pieces: tuple[Region, ...] = ()

    @property
    def region(self) -> Region:
        """The gold region or, if there is none, the predicted one."""
        return cast(Region, self.gold or self.predicted)

    @property
    def predictions(self) -> tuple[Region, ...]:
        """The predicted region and its further pieces. A missed entity has none."""
        return (self.predicted, *self.pieces) if self.predicted else ()

    @property
    def region_to_explain(self) -> Region:
        """The predicted region or, if there is none, the gold one."""
        return self.predicted or self.region

    @property
    def labels(self) -> tuple[str, str]:
        """The model's label for exactly `region_to_explain`, and the right one."""
        said = self.predicted.label if self.predicted else OUTSIDE
        right = self.region.label if self.kind in (MISSED, TYPE) else OUTSIDE
        return str(said), str(right)


def find_errors(
    gold: Sequence[Region],
    predicted: Sequence[Region],
    row: int = 0,
    is_judged: Callable[[str | None], bool] = lambda _: True,
) -> list[Error]:
    """Pairs one sentence's wrong predictions with the gold regions that were not found.

    Those on the same words are paired first, and then those that overlap. A further prediction on
    a paired gold region is a piece of that error: a name that is split in two is one mistake.

    Args:
        is_judged: Whether a type counts. A region of any other type is no error by itself, but
            shows what the other side says on the same words.

    Returns:
        The errors, from left to right.
    """
    right = {*gold} & {*predicted}
    unfound = [one for one in gold if one not in right]
    wrong = [one for one in predicted if one not in right]
    pairs = [
        (truth, guess)
        for guess in wrong
        for truth in overlapping(unfound, guess)
        if is_judged(guess.label) or (is_judged(truth.label) and truth.positions == guess.positions)
    ]
    # The second sort decides first: two types that count are paired before any others.
    pairs.sort(key=lambda pair: pair[0].positions != pair[1].positions)
    pairs.sort(key=lambda pair: not all(is_judged(one.label) for one in pair))
    errors: dict[Region, Error] = {}
    paired: set[Region] = set()
    for truth, guess in pairs:
        if truth not in errors and guess not in paired:
            kind = TYPE if truth.positions == guess.positions else BOUNDARY
            errors[truth] = Error(row, kind, truth, guess)
            paired.add(guess)
    for truth, guess in pairs:
        if guess not in paired and is_judged(guess.label) and errors[truth].kind == BOUNDARY:
            errors[truth] = errors[truth]._replace(pieces=(*errors[truth].pieces, guess))
            paired.add(guess)
    missed = (Error(row, MISSED, one, None) for one in unfound if one not in errors)
    spurious = (Error(row, SPURIOUS, None, one) for one in wrong if one not in paired)
    alone = [error for error in (*missed, *spurious) if is_judged(error.region.label)]
    return sorted([*errors.values(), *alone], key=lambda error: error.region.positions)
