"""New datapoints from a selected one: counterfactuals, and planted shortcuts."""

import zlib
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np
from lit_nlp.api import components, dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining.pipeline import explain_sentences
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.lit.datapoints import Datapoint
from lit_exseqreg.lit.model import borrow, edited_datapoint, is_explainable, text_field
from lit_exseqreg.lit.outcomes import can_be_typed, statement_of
from lit_exseqreg.methods.exseqreg_plus import ExseqregPlus
from lit_exseqreg.methods.exseqreg_plus.findings import Findings
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts.injection import Shortcut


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
        with borrow(model, example) as (explained, sentence):
            made = self._vary(explained, sentence)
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
            found = cast(Findings, explanation.findings)
            subject, is_whole = f"“{explanation.text}”", explanation.text == sentence.text.strip()
            for change in (found.rewrite, found.counterfactual) if found else (None,):
                if change and can_be_typed(change.edits):
                    note = statement_of(change)
                    is_clear = is_whole or subject in change.change
                    made[change.sentence] = note if is_clear else f"About {subject}: {note}"
        if not made:
            raise InputError(
                "of the edits that read as text, none that was tried changes the answer"
            )
        return made


class PlantShortcut(SentenceGenerator):
    """Plants the run's shortcut in the sentence, once for each of its two labels."""

    def __init__(self, shortcut: Shortcut) -> None:
        self._shortcut = shortcut

    def _vary(self, model: Model, sentence: Sentence) -> dict[Sentence, str]:
        sentence = self._shortcut.without_symbols(model.prepare([sentence])[0])
        if sentence.words and not sentence.entities:
            sentence = replace(sentence, entities=model.predict([sentence])[0])
        if not sentence.entities:
            raise InputError("this sentence has no gold or predicted entity to plant it in")
        rng = np.random.default_rng(zlib.crc32(sentence.text.encode()))
        planted = (self._shortcut.plant(sentence, rng, label) for label in self._shortcut.labels)
        return {one.sentence: self._shortcut.describe(one) for one in planted}
