"""Any of our models as a LIT model."""

import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lit_nlp.api import model as lit_model
from lit_nlp.api import types
from lit_nlp.lib.caching import CachingModelWrapper

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.lit.datapoints import TEXT, Datapoint, highlights, readable_sentence
from lit_exseqreg.model_loading import as_model
from lit_exseqreg.scoring.model import Model, Tagging, selects_analyses, tag

PREDICTED, ANALYSES = "predicted", "analyses"
TAGGING = "tagging"
"""An output that the page does not show, from which the metrics are computed."""

# The model is let go between batches, so that a click need not wait for a whole corpus.
_BATCH_WORDS = {True: 4_000, False: 200}


class LitModel(lit_model.Model):
    """A model whose regions the salience panel explains."""

    def __init__(self, model: Model | str | Path) -> None:
        """`model` is a model, or what `load_model` takes."""
        self.model = as_model(model)
        self.lock = threading.Lock()

    @classmethod
    def init_spec(cls) -> None:
        """No settings, so that a page cannot have the server read a path of its choice."""

    @property
    def supports_concurrent_predictions(self) -> bool:
        return True

    def input_spec(self) -> types.Spec:
        return {TEXT: types.TextSegment()}

    def output_spec(self) -> types.Spec:
        spec = {PREDICTED: types.MultiSegmentAnnotations()}
        if selects_analyses(self.model):
            spec[ANALYSES] = types.MultiSegmentAnnotations(exclusive=True, background=True)
        return spec

    def predict(self, inputs: Iterable[Datapoint], **unused: Any) -> list[dict[str, Any]]:
        sentences = [readable_sentence(datapoint) for datapoint in inputs]
        return list(map(self._output, sentences, self._tag(sentences)))

    def _tag(self, sentences: Sequence[Sentence]) -> list[Tagging]:
        taggings = []
        most = _BATCH_WORDS[self.model.is_fast]
        for batch in batches(sentences, lambda sentence: len(sentence.words), most):
            with self.lock:
                taggings += tag(self.model, self.model.prepare(batch))
        return taggings

    def _output(self, sentence: Sentence, tagging: Tagging) -> dict[str, Any]:
        output = {PREDICTED: highlights(sentence, tagging.entities), TAGGING: tagging}
        if selects_analyses(self.model):
            words = [Region((at,), str(one)) for at, one in enumerate(tagging.analyses or ())]
            output[ANALYSES] = highlights(sentence, words, "{words} → {label}")
        return output


def unwrap(model: lit_model.Model) -> lit_model.Model:
    """LIT hands components a caching wrapper, which no `isinstance` sees through."""
    while isinstance(model, CachingModelWrapper):
        model = model.wrapped
    return model
