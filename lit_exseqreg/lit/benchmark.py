"""A finished run of the shortcut benchmark in LIT."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.lit.datapoints import CorpusDataset, Datapoint, corpus_row, stored_sentence
from lit_exseqreg.lit.generators import SentenceGenerator
from lit_exseqreg.lit.metrics import Rows, TaggingMetrics
from lit_exseqreg.lit.model import PREDICTED, whole_model
from lit_exseqreg.lit.page import assemble_page
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.question import TYPE
from lit_exseqreg.shortcuts import Run
from lit_exseqreg.shortcuts.injection import TAGGING, Shortcut
from lit_exseqreg.shortcuts.verification import answers


def run_options(run: Run) -> dict[str, Any]:
    """As `page_options`, with the run's two models, test sets, metrics and generator."""
    shortcut = run.results.shortcut
    synthetic = CorpusDataset(
        [one.sentence for one in run.synthetic], list(map(shortcut.describe, run.synthetic))
    )
    # The page starts at the question that the benchmark asked.
    contrast = {"Contrast": TYPE} if shortcut.task == TAGGING else {}
    options = assemble_page(
        {"mixed": run.mixed, "twin": run.twin},
        {"synthetic": synthetic, "ordinary": CorpusDataset(run.ordinary, [""] * len(run.ordinary))},
        generators={"Plant the shortcut": PlantShortcut(shortcut)},
        settings={"Features": shortcut.features, **contrast},
    )
    options["metrics"] = {"shortcut": ShortcutMetrics(run), **options["metrics"]}
    return options


class ShortcutMetrics(TaggingMetrics):
    """The accuracy on the synthetic examples, and each method's precision on those explained."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._precision = f"precision@{run.results.shortcut.k}"
        self._descriptions = {
            "accuracy": "How often the model gives the rule's label.",
            self._precision: "The method's, over the examples here that it explained.",
        }

    def _score(
        self, inputs: Sequence[Datapoint], model: lit_model.Model, dataset: dataset.Dataset
    ) -> Rows:
        results, inner = self._run.results, whole_model(model)
        rows = [row for row in map(self._synthetic_row, inputs) if row is not None]
        if not rows:
            return {}
        examples = [self._run.synthetic[row] for row in rows]
        given = answers(inner, examples, results.shortcut)
        right = np.equal(given, [str(example.region.label) for example in examples])
        found = {PREDICTED: {"accuracy": float(right.mean())}}
        explained = np.isin(results.explained, rows)
        if inner.model is self._run.mixed and explained.any():
            for name, scores in results.ranked():
                found[name] = {self._precision: float(np.mean(scores.precisions, where=explained))}
        return found

    def _synthetic_row(self, datapoint: Datapoint) -> int | None:
        """Found by its row and not its words, as the same sentence can occur twice."""
        row, synthetic = corpus_row(datapoint), self._run.synthetic
        if row is None or row >= len(synthetic):
            return None
        return row if stored_sentence(datapoint) == synthetic[row].sentence else None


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
