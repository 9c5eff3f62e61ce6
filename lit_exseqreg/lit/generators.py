"""New datapoints from the selected ones: counterfactuals, and planted shortcuts."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from lit_nlp.api import components, dataset, types
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.features import ERASE, UNKNOWN, WORDS
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explain.stand_ins import WithStandIn
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.pipeline import explain_sentences
from lit_exseqreg.explaining.request import BOTH, Request
from lit_exseqreg.lit.datapoints import Datapoint, datapoint_of, readable_sentence
from lit_exseqreg.lit.interpreters import MOST_WORDS
from lit_exseqreg.lit.model import LitModel, unwrap
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.model import Model, selects_analyses
from lit_exseqreg.scoring.token_tagger import TokenTagger
from lit_exseqreg.shortcuts.injection import Shortcut


class _OfOurModels(components.Generator):
    def is_compatible(self, model: lit_model.Model, dataset: dataset.Dataset) -> bool:
        wrapper = unwrap(model)
        return isinstance(wrapper, LitModel) and isinstance(wrapper.model, TokenTagger | Classifier)

    def generate(
        self,
        example: Datapoint,
        model: lit_model.Model,
        dataset: dataset.Dataset,
        config: Mapping[str, Any] | None = None,
    ) -> list[dict[str, Any]]:
        wrapper, sentence = unwrap(model), readable_sentence(example)
        if not 0 < len(sentence.words) <= MOST_WORDS[wrapper.model.is_fast]:
            return []
        with wrapper.lock:
            (sentence,) = wrapper.model.prepare([sentence])
            made = self._vary(wrapper.model, sentence, config or {})
        return [datapoint_of(one, note) for one, note in made.items()]

    def _vary(
        self, model: Model, sentence: Sentence, config: Mapping[str, Any]
    ) -> dict[Sentence, str]:
        """New sentences, each with what was done to make it."""
        raise NotImplementedError


class Counterfactuals(_OfOurModels):
    """For each entity, the smallest change that EXSEQREG+ finds to take its label away.

    Words are replaced by an unknown sign or erased, and tags are made unknown or erased. Each new
    sentence is tagged again, and offered only if the label is gone.
    """

    def config_spec(self) -> types.Spec:
        return {"Removed features": types.CategoryLabel(vocab=[UNKNOWN, ERASE], required=False)}

    def _vary(
        self, model: Model, sentence: Sentence, config: Mapping[str, Any]
    ) -> dict[Sentence, str]:
        stand_in = config.get("Removed features", UNKNOWN)
        # Only an analysed sentence can hold a change to its tags.
        features = BOTH if selects_analyses(model) else WORDS
        request = Request("exseqreg-plus", features, stand_in=stand_in)
        made: dict[Sentence, str] = {}
        for explanation in explain_sentences(model, [sentence], request):
            made |= _checked(WithStandIn(model, stand_in), explanation)
        return made


def _checked(model: WithStandIn, explanation: Explanation) -> dict[Sentence, str]:
    found = explanation.findings and explanation.findings.counterfactual
    if not found:
        return {}
    gone = [explanation.features[index] for index in found.features]
    changed, region = model.as_text(explanation.sentence, explanation.region, gone)
    if not changed.words or region in model.predict(model.prepare([changed]))[0]:
        return {}
    names = ", ".join(explanation.names[index] for index in found.features)
    return {changed: f"no longer {explanation.label} without {names}"}


class PlantShortcut(_OfOurModels):
    """Plants the run's shortcut in the sentence, once for each of its two labels."""

    def __init__(self, shortcut: Shortcut) -> None:
        self._shortcut = shortcut

    def description(self) -> str:
        return f"{self.__doc__} A sentence without gold entities gets the model's."

    def _vary(
        self, model: Model, sentence: Sentence, config: Mapping[str, Any]
    ) -> dict[Sentence, str]:
        sentence = self._shortcut.without_symbols(sentence)
        if sentence.words and not sentence.entities:
            sentence = replace(sentence, entities=model.predict([sentence])[0])
        if not sentence.entities:
            return {}
        rng = np.random.default_rng(zlib.crc32(sentence.text.encode()))
        planted = (self._shortcut.plant(sentence, rng, label) for label in self._shortcut.labels)
        return {one.sentence: self._shortcut.describe(one) for one in planted}
