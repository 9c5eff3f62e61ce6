"""A sentence's predicted entities beside its gold ones, as the page shows them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from lit_exseqreg.core.sentence import Region, Sentence, overlapping
from lit_exseqreg.matching import Error, Matching
from lit_exseqreg.matching.errors import BOUNDARY, MISSED, TYPE
from lit_exseqreg.scoring.model import Model

Json = dict[str, Any]


@dataclass(frozen=True)
class Entities:
    """What a model finds in a prepared sentence, and where that differs from the gold labels.

    Attributes:
        matching: Has this one sentence. Its errors name types as the corpus does.
    """

    matching: Matching
    model: Model

    @property
    def is_whole(self) -> bool:
        """Whether the label belongs to the whole text, as a classifier's does."""
        return not self.model.marks_spans

    @property
    def predicted(self) -> list[Region]:
        """What the model really answered, with its own names for the types."""
        return list(self.matching.answered[0])

    @cached_property
    def sentence(self) -> Sentence:
        """With the gold entities under the model's names, for methods that look for corrections."""
        matching, [sentence] = self.matching, self.matching.sentences
        if sentence.entities is None:
            return sentence
        # Over a gold type that the model lacks, none of its answers is the gold one.
        lacking = (one for one in matching.gold[0] or () if not matching.is_judged(one.label))
        unjudged = {at for one in (*self._unjudged(), *lacking) for at in one.positions}
        gold = (matching.types.model_region(one, self.predicted) for one in matching.judged_gold[0])
        return replace(sentence, entities=tuple(gold), unannotated=sentence.unannotated | unjudged)

    def error_at(self, positions: tuple[int, ...]) -> Error | None:
        """The mistake whose predicted or gold region is exactly these words."""
        for error in self.matching.errors:
            if any(one.positions == positions for one in (error.region, *error.predictions)):
                return error
        return None

    def model_labels(self, gold: Region) -> list[str]:
        """The model's types that count as a gold entity's."""
        names = self.matching.types.names
        return [own for own in names if names[own] == gold.label] or [str(gold.label)]

    def span(self, region: Region) -> tuple[int, int] | None:
        """The region's characters, by which the page names it. `None` for the whole text."""
        return None if self.is_whole else self._text.character_span(region.positions)

    def table_row(self) -> Json:
        """The sentence's row in the list."""
        mistakes = []
        for error in self.matching.errors:
            region = error.region_to_explain
            subject = "" if self.is_whole else f"{self._text.text_at(region.positions)}: "
            caption = subject + self._mistake(error, region)
            mistakes.append({"kind": error.kind, "span": self.span(region), "caption": caption})
        return {
            "text": self._text.text,
            "hasGold": self.matching.has_gold,
            "predicted": [{"span": self.span(one), "label": one.label} for one in self.predicted],
            "mistakes": mistakes,
        }

    def marks(self, *, with_labels: bool) -> list[Json]:
        """The highlights of Compare's sentence: each prediction, and each gold entity not found.

        Args:
            with_labels: False where labels are too many and too long to stand in the sentence.
        """
        looks, marks = sorted(self._looks()), []
        for region, status, caption, help_text in looks:
            # Where regions overlap, the shading cannot show which words a label is for.
            others = overlapping((look[0] for look in looks), region)
            if any(len(one.positions) > len(region.positions) for one in others):
                caption = f"“{self._text.text_at(region.positions)}” {caption}"
            # The label of a whole text follows its last word, and highlights none.
            count = len(self._text.words)
            first = count if self.is_whole else region.positions[0]
            last = count - 1 if self.is_whole else region.positions[-1]
            caption = caption if with_labels else "✗" * (status == "wrong")
            look = {"status": status, "caption": caption, "help": help_text}
            marks.append({"first": first, "last": last, **look})
        return marks

    @property
    def _text(self) -> Sentence:
        return self.matching.sentences[0]

    def _looks(self) -> Iterator[tuple[Region, str, str, str]]:
        """Each highlight's region, status, caption and tooltip."""
        matching, differs = self.matching, "This differs from the gold labels."
        errors = {one: e for e in matching.errors for one in (e.region_to_explain, *e.pieces)}
        for region in self.predicted:
            renamed, label = matching.types.rename(region), str(region.label)
            if error := errors.pop(renamed, None):
                yield region, "wrong", f"✗ {self._mistake(error, region)}", differs
            elif renamed in matching.judged_gold[0]:
                yield region, "right", f"{label} ✓", f"This matches the gold {renamed.label}."
            elif matching.is_known(0, region):
                yield region, "unjudged", label, f"Not scored: the corpus does not mark {label}."
            else:
                yield region, "unjudged", label, "There is no gold label to compare this with."
        for region, error in errors.items():
            yield region, "wrong", f"✗ {self._mistake(error, region)}", differs
        for region in self._unjudged():
            if region not in self.predicted:
                help_text = f"Not scored: the model has no type {region.label}."
                yield region, "unjudged", f"gold {region.label}", help_text

    def _unjudged(self) -> list[Region]:
        """The entities of types that only one side has, unless they are part of a mistake."""
        matching = self.matching
        named = [(one, one) for one in matching.gold[0] or ()]
        named += [(one, matching.types.rename(one)) for one in self.predicted]
        paired = {one for error in matching.errors for one in (error.gold, error.predicted)}
        return [
            own for own, one in named if not matching.is_judged(one.label) and one not in paired
        ]

    def _mistake(self, error: Error, region: Region) -> str:
        gold = error.region.label
        if error.kind == MISSED:
            return f"missed {gold}"
        said = next(one for one in self.predicted if one.positions == region.positions)
        if error.kind == BOUNDARY:
            words = self._text.text_at(error.region.positions)
            is_same = self.matching.types.corpus_label(said.label) == gold
            return f"{said.label}, should be “{words}”{'' if is_same else f' {gold}'}"
        return f"{said.label}, should be {gold if error.kind == TYPE else 'no entity'}"
