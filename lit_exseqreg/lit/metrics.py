"""The scores of `evaluate`, in LIT's metrics panel."""

from collections.abc import Sequence
from typing import Any

from lit_nlp.api import components, dataset, types
from lit_nlp.api import model as lit_model

from lit_exseqreg.evaluation import score
from lit_exseqreg.lit.datapoints import GOLD, Datapoint, stored_sentence
from lit_exseqreg.lit.model import PREDICTED, TAGGING, LitModel, unwrap

_DESCRIPTIONS = {
    "precision": "The share of predicted entities whose span and type are right.",
    "recall": "The share of gold entities that are found exactly.",
    "f1": "The harmonic mean of precision and recall.",
    "disambiguation_accuracy": "The share of words whose selected analysis is the gold one.",
}


class TaggingMetrics(components.Interpreter):
    """Entity precision, recall and F1, and disambiguation accuracy."""

    def is_compatible(self, model: lit_model.Model, dataset: dataset.Dataset) -> bool:
        return isinstance(unwrap(model), LitModel) and GOLD in dataset.spec()

    def meta_spec(self) -> types.Spec:
        return {
            name: types.MetricResult(best_value=types.MetricBestValue.HIGHEST, description=text)
            for name, text in _DESCRIPTIONS.items()
        }

    def run(
        self,
        inputs: Sequence[Datapoint],
        model: lit_model.Model,
        dataset: dataset.Dataset,
        model_outputs: Any = None,
        config: Any = None,
    ) -> list[dict[str, Any]]:
        # LIT runs every metric on every model, compatible or not.
        if not self.is_compatible(model, dataset) or model_outputs is None:
            return []
        known = [
            (sentence, output[TAGGING])
            for sentence, output in zip(map(stored_sentence, inputs), model_outputs, strict=True)
            if sentence
        ]
        scores = score([pair[0] for pair in known], [pair[1] for pair in known]).to_dict()
        metrics = {name: scores[name] for name in _DESCRIPTIONS if name in scores}
        return [{"pred_key": PREDICTED, "label_key": GOLD, "metrics": metrics}] if metrics else []
