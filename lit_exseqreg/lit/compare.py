"""The Python side of our page's modules: one interpreter, whose actions return plain JSON.

It is an interpreter because that is the one way to add an endpoint to any LIT server, a
`LitWidget`'s included. The page makes one short request for each thing that it shows.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from lit_nlp.api import components, dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.adapters.span_function import SpanFunction
from lit_exseqreg.core.documents import Corpus, texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.diagnosis.glossary import describe_tag
from lit_exseqreg.lit.answers import answers_of
from lit_exseqreg.lit.datapoints import TEXT, Datapoint
from lit_exseqreg.lit.entities import Entities, Json
from lit_exseqreg.lit.generators import SentenceGenerator
from lit_exseqreg.lit.languages import detect_language, languages_of
from lit_exseqreg.lit.model import taking_turns, text_field
from lit_exseqreg.lit.pane import Pane
from lit_exseqreg.lit.wording import reason
from lit_exseqreg.matching import gold_types

# Someone waits for the report, and may pay for each text that a function of theirs is sent.
_FAST_SENTENCES, _SLOW_SENTENCES, _PAID_SENTENCES = 15_000, 2_000, 100


class Compare(components.Interpreter):
    """Answers the requests of Compare, the table of sentences and our other modules.

    Args:
        models, datasets, generators: Those that LIT is given, by name.
        settings: The `Features` and the `Contrast` at which Compare starts, if not the usual.
    """

    def __init__(
        self,
        models: Mapping[str, lit_model.Model],
        datasets: Mapping[str, dataset.Dataset],
        generators: Mapping[str, SentenceGenerator],
        settings: Mapping[str, str],
    ) -> None:
        self._generators, self._settings = generators, settings
        self._languages = languages_of(models, datasets)

    def run(
        self,
        inputs: Sequence[Datapoint],
        model: lit_model.Model,
        dataset: dataset.Dataset,
        model_outputs: Any = None,
        config: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Runs `config["action"]`, and returns its `result` or, in words, its `error`."""
        try:
            return {"result": self._act(inputs, model, dataset, **config or {})}
        except Exception as error:
            return {"error": reason(error)}

    def _act(
        self,
        inputs: Sequence[Datapoint],
        model: lit_model.Model,
        data: dataset.Dataset,
        action: str,
        **options: Any,
    ) -> Any:
        if action == "languages":
            return self._languages
        if action == "language":
            return detect_language(inputs[0].get(text_field(model) or TEXT) or "")
        if action == "meanings":
            return {n: describe_tag(re.sub("^(left|right):", "", n)) for n in options["names"]}
        with taking_turns(model):
            if action == "tag":
                return _tag(model, data, inputs)
            if action == "report":
                return _report(model, data, options["title"])
            if action == "generate":
                return self._generators[options["generator"]].generate_or_refuse(inputs[0], model)
            pane = Pane(model, data, inputs[0], options.pop("question"), options.pop("like", None))
            if action == "ask":
                return pane.ask(self._settings, **options)
            actions: Any = {"weights": pane.weights, "cause": pane.cause, "remove": pane.remove}
            return actions[action](**options)


def _tag(lit: lit_model.Model, data: dataset.Dataset, inputs: Sequence[Datapoint]) -> Json:
    """Each datapoint's predictions and mistakes as `rows`, and a `note` on the entity types."""
    known = answers_of(lit, data)
    rows = [
        Entities(known.matching([answer]), known.runner).table_row()
        if answer
        else {"failure": known.failures[datapoint["_id"]][:200]}
        for datapoint, answer in zip(inputs, known.tag(inputs), strict=True)
    ]
    return {"rows": rows, "note": known.note}


@lru_cache(maxsize=8)
def _report(lit: lit_model.Model, data: dataset.Dataset, title: str) -> Json:
    """The corpus report's `page` and `findings`.

    The report counts sentences. `places` has each one's datapoint, and where it starts in that.
    """
    from lit_exseqreg.report import build_report

    if text_field(lit) is None:
        raise InputError("a report needs a model that reads one text")
    known = answers_of(lit, data)
    model, corpus = known.runner, Corpus(known.documents)
    plain = getattr(model, "uncorrected", model)
    is_local = plain.fingerprint and not isinstance(plain, SpanFunction)
    most = _FAST_SENTENCES if model.is_fast else _SLOW_SENTENCES if is_local else _PAID_SENTENCES
    if len(corpus) > most:
        title += f", the first {most:,} of {len(corpus):,} sentences"
    documents = corpus[:most].documents
    texts = texts_of(documents)
    if known.has_no_common_type:
        documents = [replace(one, entities=None) for one in texts]
        title += ", without the gold labels, as none is the model's"
    match = known.option(gold_types(texts))
    built = build_report(
        model, documents, title=title, match=match, train=known.train, progress=False
    )
    sentences = built.diagnosis.tagged.sentences
    findings = [
        {
            "title": finding.title,
            "points": finding.points,
            "spans": dict.fromkeys(finding.rows)
            | {
                error.row: sentences[error.row].character_span(error.region_to_explain.positions)
                for error in finding.errors
            },
        }
        for finding in built.main_findings
    ]
    return {"page": built.to_html(), "places": [*_places(texts, sentences)], "findings": findings}


def _places(texts: Sequence[Sentence], sentences: Sequence[Sentence]) -> Iterator[tuple[int, int]]:
    """Counts letters, as the model may cut words. A text that it failed on is an empty sentence."""
    at, left = -1, 0
    for sentence in sentences:
        if left <= 0:
            at += 1
            left = len("".join(texts[at].words))
        left -= len("".join(sentence.words)) or left
        yield at, sentence.document_start - texts[at].document_start
