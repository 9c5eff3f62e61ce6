"""A sentence's predicted entities beside its gold ones, as the page shows them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lit_exseqreg.core.sentence import Region, Sentence, overlapping
from lit_exseqreg.matching.errors import BOUNDARY, MISSED, TYPE, Error, find_errors
from lit_exseqreg.scoring.model import Model

Json = dict[str, Any]


class Entities(NamedTuple):
    """What a model finds in a prepared sentence, and where that differs from the gold labels.

    Attributes:
        gold: `None` if the sentence has no gold labels.
        is_whole: Whether the label belongs to the whole text, as a classifier's does.
    """

    sentence: Sentence
    predicted: Sequence[Region]
    gold: Sequence[Region] | None
    errors: Sequence[Error]
    is_whole: bool

    @classmethod
    def of(
        cls, model: Model, sentence: Sentence, predicted: Sequence[Region], unshared: Sequence[str]
    ) -> "Entities":
        """As in the report, a difference that is due to a type that one side lacks is no error.

        Args:
            unshared: The types that only the model or only the corpus has.
        """
        gold = model.gold_regions(sentence)
        errors = (
            [] if gold is None else find_errors(gold, predicted, 0, lambda t: t not in unshared)
        )
        is_whole = model.is_classifier or not model.regions_are_in_input
        return cls(sentence, predicted, gold, errors, is_whole)

    def error_at(self, positions: tuple[int, ...]) -> Error | None:
        """The mistake whose predicted or gold region is exactly these words."""
        for error in self.errors:
            if any(one and one.positions == positions for one in (error.predicted, error.gold)):
                return error
        return None

    def span(self, region: Region) -> tuple[int, int] | None:
        """The region's characters, by which the page names it. `None` for the whole text."""
        return None if self.is_whole else self.sentence.character_span(region.positions)

    def table_row(self) -> Json:
        """The sentence's row in the table."""
        return {
            "text": self.sentence.text,
            "hasGold": self.gold is not None,
            "predicted": [{"span": self.span(one), "label": one.label} for one in self.predicted],
            "mistakes": [
                {
                    "kind": error.kind,
                    "span": self.span(error.region_to_explain),
                    "caption": self._subject(error) + self._mistake(error),
                }
                for error in self.errors
            ],
        }

    def marks(self, *, with_labels: bool) -> list[Json]:
        """The highlights of Compare's sentence: each prediction, and each missed entity.

        Args:
            with_labels: False where labels are too many and too long to stand in the sentence.
        """
        errors = {error.region_to_explain: error for error in self.errors}
        marks, regions = [], sorted({*self.predicted, *errors})
        for region in regions:
            if region in errors:
                status, help_text = "wrong", "This differs from the gold labels."
                caption = f"✗ {self._mistake(errors[region])}" if with_labels else "✗"
            elif region in (self.gold or ()):
                status, help_text = "right", "This matches the gold labels."
                caption = f"{region.label} ✓" if with_labels else ""
            else:
                status, help_text = "unjudged", "There is no gold label to compare this with."
                caption = str(region.label) if with_labels else ""
            # Where regions overlap, the shading cannot show which words a label is for.
            others = overlapping(regions, region)
            if caption and any(len(one.positions) > len(region.positions) for one in others):
                caption = f"“{self.sentence.text_at(region.positions)}” {caption}"
            # The label of a whole text follows its last word, and highlights none.
            count = len(self.sentence.words)
            first = count if self.is_whole else region.positions[0]
            last = count - 1 if self.is_whole else region.positions[-1]
            look = {"status": status, "caption": caption, "help": help_text}
            marks.append({"first": first, "last": last, **look})
        return marks

    def _subject(self, error: Error) -> str:
        positions = error.region_to_explain.positions
        return "" if self.is_whole else f"{self.sentence.text_at(positions)}: "

    def _mistake(self, error: Error) -> str:
        said, right = error.labels
        if error.kind == MISSED:
            return f"missed {right}"
        if error.kind == BOUNDARY:
            words, label = self.sentence.text_at(error.region.positions), error.region.label
            return f"{said}, should be “{words}”{'' if label == said else f' {label}'}"
        return f"{said}, should be {right if error.kind == TYPE else 'no entity'}"
