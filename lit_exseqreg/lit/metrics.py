"""The scores of `evaluate`, as LIT's metrics."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from lit_nlp.api import components, dataset, types
from lit_nlp.api import model as lit_model

from lit_exseqreg.evaluation import EntityScores, Evaluation, score
from lit_exseqreg.lit.answers import answers_of
from lit_exseqreg.lit.datapoints import GOLD, Datapoint
from lit_exseqreg.lit.model import PREDICTED, is_explainable, taking_turns
from lit_exseqreg.scoring.model import selects_analyses, tag

Rows = dict[str, dict[str, Any]]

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

    _descriptions = _DESCRIPTIONS

    def is_compatible(self, model: lit_model.Model, dataset: dataset.Dataset) -> bool:
        return is_explainable(model) and GOLD in dataset.spec()

    def meta_spec(self) -> types.Spec:
        return {
            name: types.MetricResult(best_value=types.MetricBestValue.HIGHEST, description=text)
            for name, text in self._descriptions.items()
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
        if not self.is_compatible(model, dataset):
            return []
        with taking_turns(model):
            rows = self._score(inputs, model, dataset)
        return [{"pred_key": key, "label_key": GOLD, "metrics": row} for key, row in rows.items()]

    def _score(
        self, inputs: Sequence[Datapoint], model: lit_model.Model, dataset: dataset.Dataset
    ) -> Rows:
        known = answers_of(model, dataset)
        answers = list(filter(None, known.tag(inputs)))
        rows = dict(_rows(Evaluation.of(known.matching(answers), suggests=False)))
        analysed = [replace(one, entities=None) for one, _ in answers if one.gold_analyses]
        if analysed and selects_analyses(known.runner):
            accuracy = score(analysed, tag(known.runner, analysed)).disambiguation_accuracy
            rows["analyses"] = {"disambiguation_accuracy": accuracy}
        if known.note and any(sentence.entities for sentence, _ in answers):
            rows[known.note] = {}
        if failed := len(inputs) - len(answers):
            rows[f"Not counted, as the model failed on them: {failed:,} of the texts."] = {}
        return rows


def _rows(evaluation: Evaluation) -> Iterator[tuple[str, dict[str, Any]]]:
    overall, accuracy = evaluation.entities, evaluation.accuracy
    # With no gold and no predicted entities there is nothing to score.
    if overall and overall.f1 is not None:
        yield PREDICTED, _scores(overall) if accuracy is None else {"accuracy": accuracy}
        if evaluation.all_types:
            yield "all the corpus's types", _scores(evaluation.all_types)
        yield from ((label, _scores(scores)) for label, scores in evaluation.per_label.items())


def _scores(scores: EntityScores) -> dict[str, float | None]:
    return {"precision": scores.precision, "recall": scores.recall, "f1": scores.f1}
