"""The corpus report of a loaded model and dataset, as a page for LIT's tab."""

from collections.abc import Mapping
from functools import cache

from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model
from markupsafe import escape

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.lit.datapoints import TEXT, readable_sentence
from lit_exseqreg.lit.model import LitModel

# The reader waits, and so do clicks.
_MOST_SENTENCES = {True: 15_000, False: 50}


class Reports:
    def __init__(
        self, models: Mapping[str, lit_model.Model], datasets: Mapping[str, dataset.Dataset]
    ) -> None:
        self._models, self._datasets = models, datasets
        self._built = cache(self._build)

    def page(self, model: str, data: str) -> str:
        """A report that cannot be made is a page that says why."""
        try:
            return self._built(model, data)
        except InputError as error:
            return f'<p style="font-family:sans-serif">No report: {escape(str(error))}.</p>'

    def _build(self, model: str, data: str) -> str:
        from lit_exseqreg.report import build_report

        wrapper, corpus = self._models.get(model), self._datasets.get(data)
        if not isinstance(wrapper, LitModel) or corpus is None or TEXT not in corpus.spec():
            raise InputError("it needs one of our models and datasets")
        examples = corpus.examples[: _MOST_SENTENCES[wrapper.model.is_fast]]
        sentences = list(map(readable_sentence, examples))
        part = f"the first {len(examples):,} sentences of " if len(examples) < len(corpus) else ""
        gold = {entity.label for sentence in sentences for entity in sentence.entities or ()}
        regions = {} if gold and gold <= set(wrapper.model.labels) else {"regions": "predicted"}
        with wrapper.lock:
            title = f"{model} on {part}{data}"
            report = build_report(wrapper.model, sentences, title=title, progress=False, **regions)
            return report.to_html()
