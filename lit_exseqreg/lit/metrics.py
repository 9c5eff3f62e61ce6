"""The scores of `evaluate`, as LIT's metrics."""

from collections.abc import Iterator, Sequence
from typing import Any

from lit_nlp.api import components, dataset, types
from lit_nlp.api import model as lit_model

from lit_exseqreg.evaluation import EntityScores, Evaluation, score
from lit_exseqreg.lit.datapoints import GOLD, Datapoint
from lit_exseqreg.lit.gold import has_nothing_in_common, type_match, type_notes
from lit_exseqreg.lit.model import PREDICTED, is_explainable, tag_datapoints

_DESCRIPTIONS = {
    "precision": "The share of predicted entities whose span and type are right.",
    "recall": "The share of gold entities that are found exactly.",
    "f1": "The harmonic mean of precision and recall.",
    "accuracy": "The share of texts that get their gold label.",
    "disambiguation_accuracy": "The share of words whose selected analysis is the gold one.",
}


class TaggingMetrics(components.Interpreter):
    """Entity precision, recall and F1, overall and by type, and disambiguation accuracy.

    Types are matched as in `evaluate`. A row without numbers is a remark on that.
    """

    def is_compatible(self, model: lit_model.Model, dataset: dataset.Dataset) -> bool:
        return is_explainable(model) and GOLD in dataset.spec()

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
        tagged = list(tag_datapoints(model, inputs)) if self.is_compatible(model, dataset) else []
        if not tagged:
            return []
        # Some models show their types only in what they find.
        labels = [
            *tagged[0].model.labels,
            *(str(e.label) for t in tagged for e in t.tagging.entities),
        ]
        match = type_match(dict.fromkeys(labels), dataset)
        evaluation = score(
            [one.sentence for one in tagged], [one.tagging for one in tagged], labels, True
        )
        rows = dict(_rows(evaluation, is_classifier=tagged[0].model.is_classifier))
        if evaluation.entities and rows:
            notes: dict[str, dict[str, Any]] = {note: {} for note in type_notes(match)}
            rows = notes if has_nothing_in_common(match) else rows | notes
        return [{"pred_key": key, "label_key": GOLD, "metrics": row} for key, row in rows.items()]


def _rows(evaluation: Evaluation, *, is_classifier: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    overall = evaluation.entities
    # With no gold and no predicted entities there is nothing to score.
    if overall and overall.f1 is not None:
        yield PREDICTED, {"accuracy": overall.recall} if is_classifier else _scores(overall)
        if evaluation.shared and evaluation.shared.f1 is not None:
            yield "shared types", _scores(evaluation.shared)
        yield from ((label, _scores(scores)) for label, scores in evaluation.per_label.items())
    if evaluation.disambiguation_accuracy is not None:
        yield "analyses", {"disambiguation_accuracy": evaluation.disambiguation_accuracy}


def _scores(scores: EntityScores) -> dict[str, float | None]:
    return {"precision": scores.precision, "recall": scores.recall, "f1": scores.f1}
