"""Pricing errors in F1, and keeping track of which finding accounts for each."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from lit_exseqreg.core.sentence import overlapping
from lit_exseqreg.core.statistics import interval, resampled_totals
from lit_exseqreg.diagnosis.examples import Example, describe_answer, describe_regions
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings.entities import Entities, f1_of_rows
from lit_exseqreg.findings.finding import Estimate, Finding, listed, quoted
from lit_exseqreg.matching import f1_of
from lit_exseqreg.matching.errors import BOUNDARY, MISSED, SPURIOUS, Error

_EXAMPLE_WORDS, _MOST_NAMES = 12, 3
# These kinds of finding name the very words or cue that their errors share.
_NARROW = ("names", "convention", "shortcut")


class Accounts:
    """The findings so far. Each takes errors that no earlier one has, so no two say the same.

    An error is named by its number in `matching.errors`.

    Attributes:
        taken: The errors that some finding has.
        forgiven: Those of them that are right answers under another convention.
    """

    def __init__(self, entities: Entities) -> None:
        self.entities, self.matching, self.table = entities, entities.matching, entities.table
        self.errors = self.matching.errors
        self.noun = "texts" if self.matching.is_classifier else "entities"
        self.findings: list[Finding] = []
        self.taken: set[int] = set()
        self.forgiven: set[int] = set()
        self._units = np.array(self.matching.units, int)[self.table["row"]]

    @property
    def is_open(self) -> pd.Series:
        """Which rows of `table` are right answers, or errors that no finding has yet."""
        return ~self.table["error"].isin(self.taken)

    def open_errors(self, numbers: Iterable[int]) -> list[int]:
        return sorted({*numbers} - self.taken - {-1})

    def price(
        self,
        numbers: Sequence[int],
        weight: float = 1,
        compared: Sequence[pd.Series] = (),
        relabels: bool = False,
    ) -> Estimate:
        """The F1 points gained if the model's answers agreed with the gold labels in these errors.

        Args:
            weight: How many errors each stands for.
            compared: The rows of a slice, and those that it is compared with. Only so many errors
                are put right that the two do equally well.
            relabels: Whether it is the gold labels that change, and not the answers.
        """
        table = self.table
        fixed = table["error"].isin(numbers)
        # Putting an error right adds its gold entity to the answers, and removes its predictions.
        added, removed = fixed & table["gold"], fixed & table["predicted"]
        rates = [one for rows in compared for one in (rows & ~table["right"], rows)]
        totals = self._totals(
            *map(table.get, ("right", "gold", "predicted")), added, removed, *rates
        )
        before, (gained, dropped) = totals[:, :3], totals[:, 3:5].T
        change = weight * np.column_stack(
            [dropped, dropped - gained, 0 * gained]
            if relabels
            else [gained, 0 * gained, gained - dropped]
        )
        if compared:
            own, rest = (totals[:, 5::2] / np.maximum(totals[:, 6::2], 1)).T
            change *= np.clip(1 - rest / np.maximum(own, 1e-9), 0, 1)[:, None]
        points = 100 * (np.minimum(f1_of(before + change), 1) - f1_of(before))
        return Estimate(float(points[0]), *interval(points))

    def add(
        self,
        kind: str,
        numbers: Iterable[int],
        *,
        title: str,
        detail: str,
        advice: str,
        price: Estimate | None = None,
        example: Example | None = None,
    ) -> None:
        """Makes a finding of those errors that are still open, unless they cost too little.

        Args:
            price: By default that of putting them all right.
        """
        own = self.open_errors(numbers)
        if len(own) < THRESHOLDS.fewest_errors:
            return
        price = price or self.price(own)
        if price.value < THRESHOLDS.least_points:
            return
        self.taken.update(own)
        is_first = (self.table["error"] >= 0) & ~self.table["error"].duplicated()
        is_own = is_first & self.table["error"].isin(own)
        if kind not in _NARROW:
            detail += self.common_trait(is_own, "these errors", title)
        counts = self._totals(is_own, is_first)
        shares = counts[:, 0] / np.maximum(counts[:, 1], 1)
        errors = [self.errors[number] for number in own]
        self.findings.append(
            Finding(
                kind=kind,
                title=title,
                detail=detail,
                advice=advice,
                example=example or self.example(self.typical(errors)),
                share=Estimate(float(shares[0]), *interval(shares)),
                measure=f"of the {len(self.errors):,} errors",
                price=price,
                errors=errors,
            )
        )

    def text(self, error: Error) -> str:
        return self.matching.sentences[error.row].text_at(error.region.positions)

    def typical(self, errors: Sequence[Error]) -> Error:
        """One of the commonest sort, in a sentence that is easy to read and not shown yet."""
        sorts = Counter((one.kind, one.labels) for one in errors)
        names = Counter(map(self.text, errors))
        return max(
            errors,
            key=lambda one: (
                self.fitness(one.row)[0],
                sorts[one.kind, one.labels],
                names[self.text(one)],
                self.fitness(one.row),
            ),
        )

    def fitness(self, row: int) -> tuple[bool, int]:
        """How good an example a sentence makes. Higher is better."""
        is_new = all(one.example.row != row for one in self.findings)
        return is_new, -abs(len(self.matching.sentences[row].words) - _EXAMPLE_WORDS)

    def example(self, error: Error) -> Example:
        matching, row, region = self.matching, error.row, error.region
        gold = describe_regions(matching.sentences[row], matching.gold[row] or (), region)
        return Example(
            row, region, f"Gold: {gold}. Model: {describe_answer(matching, row, region)}."
        )

    def outcomes(self, numbers: Iterable[int], of_answers: bool = False) -> str:
        """What went wrong in some errors, as in "40 missed and 3 taken for ORG"."""
        counts = Counter(
            "joined to another entity" if self._is_joined(error) else outcome_of(error, of_answers)
            for error in (self.errors[number] for number in numbers if number >= 0)
        )
        return listed(f"{count:,} {what}" for what, count in counts.most_common(_MOST_NAMES))

    def advice_on_answers(self, rows: pd.DataFrame) -> str:
        """What to do about some of the model's answers, of which many are wrong."""
        advice = "Check whether the corpus is right about these. If so, train on text that has them"
        kinds = [self.errors[number].kind for number in rows["error"][~rows["right"]]]
        # Dropping answers raises F1 only if their precision is under half of it.
        is_better_dropped = 2 * rows["right"].mean() < f1_of_rows(self.table)
        if is_better_dropped and 2 * kinds.count(SPURIOUS) > len(kinds):
            return f"{advice}, or filter them out of the answers."
        return f"{advice}."

    def common_trait(self, rows: pd.Series, which: str, title: str = "") -> str:
        """Says so if most of some rows are one unusual sort of entity that a title omits."""
        for _, values in self.entities.traits.items():
            for value, share in values[rows].value_counts().div(rows.sum()).items():
                usual = (values == value).mean()
                if share >= max(THRESHOLDS.trait_share, 1.5 * usual) and str(value) not in title:
                    return f" Of {which}, {share:.0%} are on entities {value}."
        return ""

    def _is_joined(self, error: Error) -> bool:
        """Whether a missed entity lies in a wrong answer, which is paired with its neighbour."""
        said, gold = self.matching.judged_predictions[error.row], self.matching.gold[error.row]
        return error.kind == MISSED and bool({*overlapping(said, error.region)} - {*(gold or ())})

    def _totals(self, *columns: pd.Series) -> np.ndarray:
        """[1 + resamples, columns]: the sums over the corpus, and over resamples of it."""
        sums = [np.bincount(self._units, one, self.matching.units[-1] + 1) for one in columns]
        return resampled_totals(np.column_stack(sums))


def disputed_words(error: Error) -> list[int]:
    """The positions that only one of the gold entity and the model's answers covers."""
    return sorted(_said(error).symmetric_difference(error.gold.positions if error.gold else ()))


def outcome_of(error: Error, of_answer: bool = False) -> str:
    """What went wrong, in words that can follow "3" or "3 entities are".

    Args:
        of_answer: Whether to speak of the model's answer, and not of the gold entity.
    """
    if error.kind == BOUNDARY:
        said, right = _said(error), {*error.region.positions}
        if error.pieces:
            return "split into pieces"
        return "cut short" if said < right else "made too long" if said > right else "shifted"
    if error.kind in (MISSED, SPURIOUS):
        return "missed" if error.kind == MISSED else "where the corpus has no entity"
    given, gold = error.labels
    return f"where the corpus has {gold}" if of_answer else f"taken for {given}"


def _said(error: Error) -> set[int]:
    return {at for one in error.predictions for at in one.positions}


def commonest(texts: Iterable[str]) -> str:
    """The three commonest texts, with the counts of those that are repeated."""
    counts = Counter(texts).most_common(_MOST_NAMES)
    return listed(quoted(text) + f" ({count:,})" * (count > 1) for text, count in counts)
