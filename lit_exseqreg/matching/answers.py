"""A model's answers beside a corpus's gold labels, and the counts that follow from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.sentence import Region, Sentence, overlapping
from lit_exseqreg.matching.errors import Error, find_errors
from lit_exseqreg.matching.types import TypeMatch
from lit_exseqreg.scoring.noise import Scored

# With fewer documents than this, a bootstrap over them is too coarse, and resamples passages.
_FEWEST_UNITS = 30


@dataclass(frozen=True)
class EntityScores:
    """With no gold and no predicted entities there is nothing to score, and the three are None."""

    precision: float | None
    recall: float | None
    f1: float | None
    gold_entities: int
    predicted_entities: int

    @classmethod
    def from_counts(cls, right: int, gold: int, predicted: int) -> "EntityScores":
        if not gold and not predicted:
            return cls(None, None, None, 0, 0)
        f1 = 2 * right / (gold + predicted)
        return cls(right / max(predicted, 1), right / max(gold, 1), f1, gold, predicted)


def f1_of(totals: np.ndarray) -> np.ndarray:
    """F1 from [..., 3] counts of the right, gold and predicted entities."""
    return 2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Matching:
    """Each attribute that is a list has one item for each sentence, whose number is its `row`.

    To score other answers, such as corrected ones, use `dataclasses.replace`.

    Attributes:
        sentences: As the model prepared them, with all the gold entities.
        answered: What the model really answered: its own names for the types, with probabilities.
        documents: The document of each sentence. Without them, each sentence stands alone.
        failures: The error message for each text on which the model failed. Its row is empty.
        is_classifier: Whether each text has one label, so that no label can be left out.
    """

    sentences: Sequence[Sentence]
    answered: Sequence[Scored]
    types: TypeMatch
    documents: Sequence[Document] = ()
    failures: Sequence[tuple[str, str]] = ()
    is_classifier: bool = False

    @cached_property
    def has_gold(self) -> bool:
        return any(sentence.entities is not None for sentence in self.sentences)

    def is_judged(self, label: str | None) -> bool:
        """Whether a type counts towards the score: both the model and the corpus have it."""
        return self.is_classifier or self.types.is_judged(label)

    @cached_property
    def predictions(self) -> list[tuple[Region, ...]]:
        """All that the model answered, under the corpus's names for the types."""
        return [tuple(dict.fromkeys(map(self.types.rename, found))) for found in self.answered]

    @cached_property
    def gold(self) -> list[tuple[Region, ...] | None]:
        """All the gold entities, or `None` for a sentence that is not annotated."""
        return [sentence.entities for sentence in self.sentences]

    @cached_property
    def judged_gold(self) -> list[tuple[Region, ...]]:
        """The gold entities that count: those of the types that the model has."""
        return [tuple(one for one in gold or () if self.is_judged(one.label)) for gold in self.gold]

    @cached_property
    def judged_predictions(self) -> list[tuple[Region, ...]]:
        """The predictions that count: those of the corpus's types, on annotated words."""
        return [
            tuple(one for one in found if self.is_judged(one.label) and self.is_known(row, one))
            for row, found in enumerate(self.predictions)
        ]

    def is_known(self, row: int, region: Region) -> bool:
        """Whether the annotation shows if a region is right.

        It does not for a model's LOC on the corpus's GPE, if the model lacks that finer type.
        """
        sentence = self.sentences[row]
        if sentence.entities is None or self._is_on_finer_type(row, region):
            return False
        is_annotated = sentence.unannotated.isdisjoint(region.positions)
        return is_annotated or bool(overlapping(sentence.entities, region))

    def _is_on_finer_type(self, row: int, region: Region) -> bool:
        gold = self.gold[row] or ()
        if not self.types.corpus_only or region in gold:
            return False
        return any(
            at == region.positions and self.types.includes(region.label, label)
            for at, label in gold
        )

    @cached_property
    def errors(self) -> list[Error]:
        """Every mistake that lowers the score, in the order of the corpus."""
        errors = []
        for row, (gold, found) in enumerate(zip(self.gold, self.predictions, strict=True)):
            if gold is not None and gold != found:
                known = [one for one in found if self.is_known(row, one)]
                errors += find_errors(gold, known, row, self.is_judged)
        return errors

    def said(self, row: int, region: Region) -> list[Region]:
        """What the model really answered on a region's words, with its own names for the types."""
        return overlapping(self.answered[row], region)

    def counts(self, keeps: Callable[[int, Region], bool] | None = None) -> np.ndarray:
        """[rows, 3]: each sentence's right, gold and predicted entities that count.

        Args:
            keeps: Given a row and a gold or predicted region, whether to count that one.
        """
        counts = np.zeros((len(self.sentences), 3), int)
        for row, sides in enumerate(zip(self.judged_gold, self.judged_predictions, strict=True)):
            if sides[0] or sides[1]:
                gold, found = ({r for r in side if not keeps or keeps(row, r)} for side in sides)
                counts[row] = len(gold & found), len(gold), len(found)
        return counts

    def scores(self, label: str | None = None) -> EntityScores:
        """The headline scores, or those of one type."""
        counts = self.counts(None if label is None else lambda _, one: one.label == label)
        return EntityScores.from_counts(*counts.sum(axis=0).tolist())

    def scores_over_all_types(self) -> EntityScores:
        """The scores when the corpus's types that the model lacks count as missed."""
        right, _, predicted = self.counts().sum(axis=0).tolist()
        for row, found in enumerate(self.predictions):
            predicted += sum(self._is_on_finer_type(row, one) for one in found)
        gold = sum(len(set(gold or ())) for gold in self.gold)
        return EntityScores.from_counts(right, gold, predicted)

    @cached_property
    def units(self) -> list[int]:
        """For each row, the group that a bootstrap draws it with: its document.

        A corpus of a few long documents has them cut into passages of about equal length.
        """
        rows = len(self.sentences)
        runs = [len(list(run)) for _, run in groupby(self.documents, id)] or [1] * rows
        longest = rows if len(runs) >= _FEWEST_UNITS else max(rows // _FEWEST_UNITS, 1)
        starts = [offset % longest == 0 for length in runs for offset in range(length)]
        return (np.cumsum(starts, dtype=int) - 1).tolist()

    @property
    def notes(self) -> list[str]:
        """What a reader of any score must know: how types were matched, and what failed."""
        notes = [str(self.types)] * (self.has_gold and bool(str(self.types)))
        if self.failures:
            text, reason = self.failures[0]
            count = f"{len(self.failures):,} text" + "s" * (len(self.failures) > 1)
            notes.append(
                f"Not counted: {count} that the model failed on ({text[:60]!r}: {reason})."
            )
        return notes
