"""The ways in which predicted regions differ from the gold ones."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, cast

from lit_exseqreg.core.sentence import Region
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
    """

    row: int
    kind: str
    gold: Region | None
    predicted: Region | None

    @property
    def region(self) -> Region:
        """The gold region or, if there is none, the predicted one."""
        return cast(Region, self.gold or self.predicted)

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

    def has_shared_type(self, gold: Sequence[Region], unshared: Collection[str]) -> bool:
        """Whether both sides have the type of the gold entity here or, if none, the model's.

        Args:
            gold: The sentence's gold regions.
            unshared: The types that only the model or only the corpus has.
        """
        golds = [self.gold] if self.gold else overlapping(gold, self.region)
        return any(one.label not in unshared for one in golds or [self.region])


def find_errors(gold: Sequence[Region], predicted: Sequence[Region], row: int = 0) -> list[Error]:
    """Pairs one sentence's predicted and gold regions one to one, as nervaluate does.

    Each wrong prediction takes the first unpaired gold region that it overlaps. So an entity that
    is split in two is one boundary error and one spurious entity.

    Returns:
        The errors, from left to right.
    """
    right = {*gold} & {*predicted}
    unpaired = [region for region in gold if region not in right]
    errors = []
    for region in predicted:
        if region in right:
            continue
        partner = next(iter(overlapping(unpaired, region)), None)
        if partner is None:
            errors.append(Error(row, SPURIOUS, None, region))
            continue
        unpaired.remove(partner)
        kind = TYPE if partner.positions == region.positions else BOUNDARY
        errors.append(Error(row, kind, partner, region))
    errors += [Error(row, MISSED, region, None) for region in unpaired]
    return sorted(errors, key=lambda error: error.region.positions)


def overlapping(regions: Sequence[Region], region: Region) -> list[Region]:
    """Those of `regions` that share a word with `region`."""
    own = set(region.positions)
    return [other for other in regions if not own.isdisjoint(other.positions)]
