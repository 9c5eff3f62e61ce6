"""The question that Compare puts to every method, and how its defaults are filled in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.explaining.request import DISAMBIGUATION, ENTITIES, Request, Selection
from lit_exseqreg.explaining.targets import TargetFinder
from lit_exseqreg.lit.entities import Entities
from lit_exseqreg.matching.errors import TYPE as WRONG_TYPE
from lit_exseqreg.matching.errors import Error
from lit_exseqreg.methods.exseqreg_plus.wording import quoted_outside
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.question import ENTITY, TYPE
from lit_exseqreg.text.tokenizer import typed_sentence

ANYTHING = ""
"""The contrast that sets a label against all the others. `None` asks for the default."""

# Two sentences that share less of their words than this are not versions of one another.
_LEAST_LIKENESS = 0.5
_FAINT = 0.005


@dataclass(frozen=True)
class PageQuestion:
    """A question as the page sends it. What is `None` takes its default.

    Attributes:
        span: The region's characters. It stays `None` when the label belongs to the whole text.
        at: In a long record, a character of the passage that is shown. `span` then counts from
            the start of that passage.
    """

    span: Sequence[int] | None = None
    label: str | None = None
    contrast: str | None = None
    task: str = ENTITIES
    published: bool = False
    at: int | None = None

    @property
    def favoured(self) -> str:
        """What a positive weight supports, in words."""
        return "an entity" if self.contrast == ENTITY else quoted_outside(str(self.label))

    def model_to_ask(self, model: Model) -> Model:
        """The model for this task, as published or not."""
        return TargetFinder(model, Selection(task=self.task, as_published=self.published)).model

    def request(self, sentence: Sentence, kind: str, method: str | None = None) -> Request:
        """The request that `lit_exseqreg.explain` would make of a filled-in question."""
        return Request(
            method,
            features=kind,
            positions=sentence.positions_between(*self.span) if self.span else None,
            label=self.label,
            contrast=self.contrast or None,
            task=self.task,
            as_published=self.published,
        )


class ResolvedQuestion(NamedTuple):
    """A question with its defaults filled in.

    Attributes:
        region: With the label that the model gives to exactly these words.
        probabilities: Of each label that the region can have.
        error: The mistake that the region is part of, if any.
    """

    question: PageQuestion
    region: Region
    probabilities: dict[str, float]
    error: Error | None
    entities: Entities


def resolve(
    question: PageQuestion, model: Model, entities: Entities, usual_contrast: str | None = None
) -> ResolvedQuestion | None:
    """Fills in a question's defaults. `None` if it names no words and the model finds none.

    Args:
        model: As `question.model_to_ask` gives it.
        usual_contrast: The default contrast for a region that is no mistake.
    """
    sentence = entities.sentence
    if question.span and not entities.is_whole:
        positions = sentence.positions_between(*question.span)
        if not positions:
            raise InputError("the chosen words are not in this sentence")
        region = Region(positions[:1] if question.task == DISAMBIGUATION else positions)
    elif found := _most_instructive(model, entities, question.label):
        region = found
        # Another pane's question is only put to an entity that has its label.
        if not question.span and not entities.is_whole and found.label != question.label:
            question = replace(question, label=None, contrast=None)
    else:
        return None

    [[row]] = model.answer([Query.after(sentence, region)])
    labels = model.labels_of(sentence, region)
    probabilities = dict(zip(labels, row.tolist(), strict=True))
    exact = [one.label for one in entities.predicted if one.positions == region.positions]
    said = str(exact[0] if exact else OUTSIDE if OUTSIDE in labels else labels[row.argmax()])
    error = entities.error_at(region.positions)
    label = question.label if question.label in labels else said
    # A contrast was chosen for its label, and does not carry over to another.
    contrast = question.contrast if question.label in (None, label) else None
    if contrast not in contrasts(label, labels) and contrast != ANYTHING:
        contrast = usual_contrast
        if error and not question.published:
            right = OUTSIDE
            if error.gold and error.gold.positions == region.positions:
                own = entities.model_labels(error.gold)
                right = max(own, key=lambda name: probabilities.get(name, 0))
                # Of several types that the model all but rules out, none is the rival.
                right = right if len(own) == 1 or probabilities[right] > _FAINT else ANYTHING
            contrast = {said: right, right: said}.get(label, ANYTHING)
    if contrast not in contrasts(label, labels):
        contrast = ANYTHING
    filled = replace(question, span=entities.span(region), label=label, contrast=contrast)
    return ResolvedQuestion(filled, Region(region.positions, said), probabilities, error, entities)


def contrasts(label: str, labels: Sequence[str]) -> list[str]:
    """What a label can be set against, leaving out what would only repeat another choice."""
    rivals = [other for other in labels if other != label]
    if len(rivals) < 2:
        return [ANYTHING]
    is_type = OUTSIDE in rivals
    return [ANYTHING, *rivals, *[TYPE] * (is_type and len(rivals) > 2), *[ENTITY] * is_type]


def is_version_of(text: str, sentence: Sentence) -> bool:
    matcher = SequenceMatcher(None, typed_sentence(text).words, sentence.words, autojunk=False)
    return matcher.ratio() >= _LEAST_LIKENESS


def corresponding_span(
    text: str, span: Sequence[int], sentence: Sentence
) -> tuple[int, int] | None:
    """The characters of `sentence` that stand for `text[start:end]`, if there are any."""
    start, end = span
    if text == sentence.text:
        return start, end
    source = typed_sentence(text)
    own = source.positions_between(start, end)
    matcher = SequenceMatcher(None, source.words, sentence.words, autojunk=False)
    moved: list[int] = []
    for _, low, high, new_low, new_high in matcher.get_opcodes():
        inside = [at for at in own if low <= at < high]
        if high - low == new_high - new_low:
            moved += (at - low + new_low for at in inside)
        elif inside:
            moved += range(new_low, new_high)
    is_same_name = bool(moved) and sentence.text_at(moved) == source.text_at(own)
    if is_same_name or (moved and is_version_of(text, sentence)):
        return sentence.character_span(moved)
    return None


def _most_instructive(model: Model, entities: Entities, label: str | None) -> Region | None:
    """A region with the label asked about, or a mistake, or the least certain prediction."""
    sentence, errors = entities.sentence, entities.matching.errors
    alike = [one for one in entities.predicted if one.label == label]
    if errors and not alike:
        return min(errors, key=lambda error: error.kind != WRONG_TYPE).region_to_explain
    regions = alike or entities.predicted
    if len(regions) < 2:
        return next(iter(regions), None)
    answers = model.answer([Query.after(sentence, region) for region in regions])
    return regions[int(np.argmin([rows.max() for rows in answers]))]
