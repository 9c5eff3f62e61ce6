"""A finished run of the shortcut benchmark in LIT."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from lit_nlp.api import components, dataset, types
from lit_nlp.api import model as lit_model

from lit_exseqreg.lit.action_call import Defaults
from lit_exseqreg.lit.datapoints import GOLD, CorpusDataset, Datapoint, corpus_row, stored_sentence
from lit_exseqreg.lit.generators import PlantShortcut
from lit_exseqreg.lit.model import PREDICTED, taking_turns, whole_model
from lit_exseqreg.lit.page import assemble_page
from lit_exseqreg.scoring.question import TYPE
from lit_exseqreg.shortcuts import Run
from lit_exseqreg.shortcuts.injection import TAGGING
from lit_exseqreg.shortcuts.verification import answers


def run_options(run: Run) -> dict[str, Any]:
    """As `page_options`, with the run's two models, test sets, metrics and generator."""
    shortcut = run.results.shortcut
    synthetic = CorpusDataset(
        [one.sentence for one in run.synthetic], list(map(shortcut.describe, run.synthetic))
    )
    options = assemble_page(
        {"mixed": run.mixed, "twin": run.twin},
        {"synthetic": synthetic, "ordinary": CorpusDataset(run.ordinary, [""] * len(run.ordinary))},
        generators={"Plant the shortcut": PlantShortcut(shortcut)},
        # The page starts at the question that the benchmark asked.
        defaults=Defaults(shortcut.features, TYPE if shortcut.task == TAGGING else None),
    )
    options["metrics"] = {"shortcut": ShortcutMetrics(run), **options["metrics"]}
    return options


class ShortcutMetrics(components.Interpreter):
    """The accuracy on the synthetic examples, and each method's precision on those explained."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._precision = f"precision@{run.results.shortcut.k}"

    def meta_spec(self) -> types.Spec:
        texts = {
            "accuracy": "How often the model gives the rule's label.",
            self._precision: "The method's, over the examples here that it explained.",
        }
        best = types.MetricBestValue.HIGHEST
        return {n: types.MetricResult(best_value=best, description=t) for n, t in texts.items()}

    def run(
        self,
        inputs: Sequence[Datapoint],
        model: lit_model.Model,
        dataset: dataset.Dataset,
        model_outputs: Any = None,
        config: Any = None,
    ) -> list[dict[str, Any]]:
        results, inner = self._run.results, whole_model(model)
        rows = [row for row in map(self._synthetic_row, inputs) if row is not None]
        if not rows:
            return []
        examples = [self._run.synthetic[row] for row in rows]
        with taking_turns(model):
            given = answers(inner, examples, results.shortcut)
        right = np.equal(given, [str(example.region.label) for example in examples])
        found = {PREDICTED: {"accuracy": float(right.mean())}}
        explained = np.isin(results.explained, rows)
        if inner.model is self._run.mixed and explained.any():
            for name, scores in results.ranked():
                found[name] = {self._precision: float(np.mean(scores.precisions, where=explained))}
        return [{"pred_key": key, "label_key": GOLD, "metrics": row} for key, row in found.items()]

    def _synthetic_row(self, datapoint: Datapoint) -> int | None:
        """Found by its row and not its words, as the same sentence can occur twice."""
        row, synthetic = corpus_row(datapoint), self._run.synthetic
        if row is None or row >= len(synthetic):
            return None
        return row if stored_sentence(datapoint) == synthetic[row].sentence else None
