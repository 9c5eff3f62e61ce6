"""Our methods in LIT's Salience Maps, with one titled row for each region."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from lit_nlp.api import components, dataset, dtypes, types
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.pipeline import explain_sentences
from lit_exseqreg.explaining.regions import find_regions
from lit_exseqreg.explaining.request import DISAMBIGUATION, GOLD, PREDICTED, Request
from lit_exseqreg.lit import controls
from lit_exseqreg.lit.answers import answers_of
from lit_exseqreg.lit.datapoints import Datapoint
from lit_exseqreg.lit.model import (
    is_explainable,
    our_model,
    read_datapoint,
    read_passage,
    taking_turns,
)
from lit_exseqreg.lit.wording import reason
from lit_exseqreg.methods import METHODS
from lit_exseqreg.scoring.gradients import Differentiable
from lit_exseqreg.scoring.model import Model

Row = tuple[str, dtypes.TokenSalience]

_TITLE_ONLY = dtypes.TokenSalience([], [])
# One method of each family starts open, and they come first so that all three are in view.
_OPEN = ("exseqreg", "lime", "grad-x-input")


def interpreters(
    models: Mapping[str, lit_model.Model],
    *,
    with_defaults: bool = True,
    settings: Mapping[str, str] | None = None,
) -> dict[str, components.Interpreter]:
    """Our methods, to pass as `interpreters=` to LIT's `Server` or `LitWidget`.

    Args:
        models: The same models that LIT is given.
        with_defaults: Whether to keep LIT's own interpreters, which the argument would otherwise
            replace. A method of ours whose name one of them has is marked "(regions)".
        settings: What dropdowns start at, such as `{"Features": "words"}`.

    Returns:
        The interpreters by their titles, with EXSEQREG first.
    """
    from lit_nlp.components.core import default_interpreters

    defaults = default_interpreters(dict(models)) if with_defaults else {}
    ours = {}
    for name, method in ({name: METHODS[name] for name in _OPEN} | METHODS).items():
        if not method.in_panel:
            continue
        title = f"{method.title} (regions)" if method.title in defaults else method.title
        ours[title] = RegionSalience(name, list(models.values()), settings)
        if "+" in title:
            # LIT's page puts the name in a URL unescaped, so the server reads a space.
            ours[title.replace("+", " ")] = _Unlisted(name, list(models.values()), settings)
    return ours | defaults


class RegionSalience(components.Interpreter):
    """One of our methods, for a `LitModel` and for other LIT taggers and classifiers.

    Args:
        method: The method's name, such as `exseqreg`.
        models: The models that LIT is given, which decide the controls and the labels in them.
        settings: What dropdowns start at, such as `{"Features": "words"}`.
    """

    def __init__(
        self,
        method: str,
        models: Sequence[lit_model.Model],
        settings: Mapping[str, str] | None = None,
    ) -> None:
        self._method = METHODS[method]
        self._settings = dict(settings or {})
        self._config_spec = controls.config_spec(self._method, models, self._settings)
        # A cap on queries means that they may be paid for, and LIME makes hundreds.
        is_metered = any(getattr(our_model(one), "max_queries", None) for one in models)
        self._starts_open = method in _OPEN and not (is_metered and method == "lime")

    def description(self) -> str:
        return self._method.summary

    def config_spec(self) -> types.Spec:
        return self._config_spec

    def meta_spec(self) -> types.Spec:
        signed = self._method.is_signed
        return {"salience": types.TokenSalience(autorun=self._starts_open, signed=signed)}

    def is_compatible(self, model: lit_model.Model, dataset: dataset.Dataset) -> bool:
        if self._method.needs_gradients:
            return isinstance(our_model(model), Differentiable)
        return is_explainable(model)

    def run(
        self,
        inputs: Sequence[Datapoint],
        model: lit_model.Model,
        dataset: dataset.Dataset | None = None,
        model_outputs: Any = None,
        config: Mapping[str, Any] | None = None,
    ) -> list[dict[str, dtypes.TokenSalience]]:
        chosen, results = self._settings | dict(config or {}), []
        for datapoint in inputs:
            try:
                with taking_turns(model):
                    rows = list(self._rows(datapoint, model, dataset, chosen))
            # LIT would answer an exception with a spinner that blocks the panel.
            except Exception as error:
                rows = [(reason(error), _TITLE_ONLY)]
            results.append(_by_title(rows))
        return results

    def _rows(
        self,
        datapoint: Datapoint,
        lit: lit_model.Model,
        data: dataset.Dataset | None,
        config: Mapping[str, Any],
    ) -> Iterator[Row]:
        request = controls.read_request(self._method, config)
        # The output and the class that are chosen above the rows, for a LIT classifier.
        target = config.get(controls.TARGET) or {}
        has_classes = isinstance(lit.output_spec().get(target.get("field")), types.MulticlassPreds)
        classes = target["field"] if has_classes else None
        model, sentence = read_passage(lit, datapoint, classes, config.get("at") or 0)
        if model.is_classifier and has_classes and target.get("index") is not None:
            label = request.selection.label or model.labels[target["index"]]
            request = request.changed(label=label)
        if sentence.entities and request.selection.regions == GOLD:
            gold = map(answers_of(lit, data).types().model_region, sentence.entities)
            sentence = replace(sentence, entities=tuple(gold))
        if sentence.text != read_datapoint(lit, datapoint)[1].text:
            yield f"Of this long text, only a passage: {sentence.text:.100}…", _TITLE_ONLY
        if _lacks_span(model, sentence, request):
            # LIT keeps the controls' values from one sentence to the next.
            span, request = request.selection.span, request.changed(span=None)
            yield f"The Span “{span}” is not in this sentence, and is ignored.", _TITLE_ONLY
        explanations = list(explain_sentences(model, [sentence], request))
        if not explanations:
            selection = request.selection
            kind = f"{selection.regions or PREDICTED} entity"
            absent = "ambiguous word" if selection.task == DISAMBIGUATION else kind
            yield f"No {absent} in this sentence.", _TITLE_ONLY
        for explanation in explanations:
            yield _weights_row(explanation, is_relative=config.get("Scale") != controls.RAW)
            yield from ((f"↳ {note}", _TITLE_ONLY) for note in explanation.notes)


class _Unlisted(RegionSalience):
    """Answers under a second name, without a second row in the panel."""

    def is_compatible(self, model: lit_model.Model, dataset: dataset.Dataset) -> bool:
        return False


def _lacks_span(model: Model, sentence: Sentence, request: Request) -> bool:
    if request.selection.span is None:
        return False
    [(_, regions)] = find_regions(model, [sentence], request.selection)
    return not regions


def _weights_row(explanation: Explanation, *, is_relative: bool) -> Row:
    """LIT's colours run from -1 to 1, so a relative row shows shares, as LIT's own do."""
    weights = explanation.weights
    total = np.abs(weights).sum()
    if not np.isfinite(total):
        raise InputError("the model gave numbers that are not finite")
    first, *others = (at + 1 for at in explanation.region.positions)
    parts = [explanation.title, f"words {first}–{others[-1]}" if others else f"word {first}"]
    if is_relative and total and not explanation.is_flat:
        weights = weights / total
        parts.append(f"each weight as a share of their total size, {total:.3g}")
    shown = explanation.worth_showing
    names = list(compress(explanation.names, shown))
    title = " · ".join(filter(None, [*parts, explanation.remark]))
    return title, dtypes.TokenSalience(names, weights[shown].tolist())


def _by_title(rows: Iterable[Row]) -> dict[str, dtypes.TokenSalience]:
    """A row's title is its key, so one that repeats another gets an invisible ending."""
    keyed: dict[str, dtypes.TokenSalience] = {}
    for title, row in rows:
        while title in keyed:
            title += "\u200b"
        keyed[title] = row
    # LIT hides the title of a lone row; this second one shows nothing.
    return keyed | {"": _TITLE_ONLY} if len(keyed) == 1 else keyed
