"""New datapoints from a selected one, on which the model answers differently."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from lit_nlp.api import components, dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.pipeline import explain_sentences
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.features import Words
from lit_exseqreg.features.kind import UNKNOWN
from lit_exseqreg.lit.datapoints import Datapoint
from lit_exseqreg.lit.model import (
    edited_datapoint,
    is_explainable,
    read_passage,
    taking_turns,
    text_field,
)
from lit_exseqreg.lit.wording import describe_outcome
from lit_exseqreg.methods.exseqreg_plus import ExseqregPlus
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.text.edits import UNKNOWN_SYMBOL, MaskWord


class SentenceGenerator(components.Generator):
    """A generator whose sentences each have a note, and which can say why it made none."""

    def is_compatible(self, model: lit_model.Model, dataset: dataset.Dataset) -> bool:
        return is_explainable(model) and text_field(model) is not None

    def generate(
        self,
        example: Datapoint,
        model: lit_model.Model,
        dataset: dataset.Dataset,
        config: Mapping[str, Any] | None = None,
    ) -> list[Any]:
        try:
            return self.generate_or_refuse(example, model)
        except InputError:
            return []

    def generate_or_refuse(self, example: Datapoint, model: lit_model.Model) -> list[Any]:
        """One or more datapoints, or an `InputError` that says why there are none."""
        with taking_turns(model):
            made = self._vary(*read_passage(model, example))
        return [edited_datapoint(model, example, one, note) for one, note in made.items()]

    @abstractmethod
    def _vary(self, model: Model, sentence: Sentence) -> dict[Sentence, str]:
        """New sentences, each with its note."""


class Counterfactuals(SentenceGenerator):
    """For each entity, a small edit that changes the model's answer, with what it then says."""

    def _vary(self, model: Model, sentence: Sentence) -> dict[Sentence, str]:
        explanations = list(explain_sentences(model, [sentence], Request(ExseqregPlus.name)))
        if not explanations:
            raise InputError("the model finds no entity here, so there is no answer to change")
        made: dict[Sentence, str] = {}
        for explanation in explanations:
            subject, is_whole = f"“{explanation.text}”", explanation.text == sentence.text.strip()
            for edited, note in _changes(model, explanation):
                made[edited] = note if is_whole or subject in note else f"About {subject}: {note}"
        if not made:
            raise InputError("no edit that was tried, and that can be typed, changes the answer")
        return made


def _changes(model: Model, explanation: Explanation) -> list[tuple[Sentence, str]]:
    """The edits that read as text or, failing those, the removal with a sign for each mask."""
    found, sentence, region = explanation.findings, explanation.sentence, explanation.region
    if found is None:
        return []
    typed = [one for one in (found.rewrite, found.counterfactual) if one and one.can_be_typed]
    if typed or not found.counterfactual:
        return [(one.sentence, one.statement) for one in typed]
    edits = found.counterfactual.edits
    masked = [edit.position for edit in edits if isinstance(edit, MaskWord)]
    signs = Words(stand_in=UNKNOWN).find(model, sentence, region, masked)
    edits = (*(e for e in edits if not isinstance(e, MaskWord)), *(f.edits[0] for f in signs))
    edited = model.edit(sentence, edits)
    if edited.locate(region) in model.predict([edited.sentence])[0]:
        return []
    outcome = describe_outcome(model, sentence, region, edits)
    sign = f"The sign {UNKNOWN_SYMBOL} marks a removed word."
    return [(edited.sentence, f"{found.counterfactual.change}, {outcome}. {sign}")]
