"""Our methods in LIT's salience panel: one titled row per region."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lit_nlp.api import components, dataset, types
from lit_nlp.api import model as lit_model

from lit_exseqreg.adapters import lit_models
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.pipeline import explain_sentences
from lit_exseqreg.explaining.request import DISAMBIGUATION, Request
from lit_exseqreg.lit import controls
from lit_exseqreg.lit.datapoints import Datapoint, sentence_of
from lit_exseqreg.lit.model import LitModel, unwrap
from lit_exseqreg.lit.rows import NO_TOKENS, Rows, titled_rows
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.model import Differentiable

_logger = logging.getLogger(__name__)

_ALWAYS_OPEN = ("exseqreg", "exseqreg-plus", "occlusion")
# Removing words costs the square of the length, and the panel waits. Fast models get more.
MOST_WORDS = {True: 300, False: 150}


def interpreters(
    models: Mapping[str, lit_model.Model],
    *,
    with_defaults: bool = True,
    settings: Mapping[str, str] | None = None,
) -> dict[str, components.Interpreter]:
    """What to pass as `interpreters=` to LIT's `Server` or `LitWidget`.

    Args:
        models: The same models that LIT is given.
        with_defaults: Whether to keep LIT's own interpreters, which the argument would otherwise
            replace. A method of ours whose name one of them has is marked "(regions)".
        settings: What dropdowns start at, such as `{"Features": "words"}`.
    """
    from lit_nlp.components.core import default_interpreters

    defaults = default_interpreters(dict(models)) if with_defaults else {}
    ours = {}
    for name, method in METHODS.items():
        if not method.in_panel:
            continue
        title = f"{method.title} (regions)" if method.title in defaults else method.title
        ours[title] = RegionSalience(name, list(models.values()), settings)
        if "+" in title:
            # LIT's page puts the name in a URL unescaped, so the server reads a space.
            ours[title.replace("+", " ")] = _Unlisted(name, list(models.values()), settings)
    return ours | defaults


class RegionSalience(components.Interpreter):
    """One of our methods, for `LitModel` and for other LIT taggers and classifiers."""

    def __init__(
        self,
        method: str,
        models: Sequence[lit_model.Model],
        settings: Mapping[str, str] | None = None,
    ) -> None:
        """`models` decide which controls and labels are offered."""
        self._method = method
        self._settings = dict(settings or {})
        self._config_spec = controls.config_spec(method, models, self._settings)
        all_fast = all(isinstance(model, LitModel) and model.model.is_fast for model in models)
        self._open = all_fast or method in _ALWAYS_OPEN

    def description(self) -> str:
        return METHODS[self._method].summary

    def config_spec(self) -> types.Spec:
        return self._config_spec

    def meta_spec(self) -> types.Spec:
        signed = METHODS[self._method].signed
        return {"salience": types.TokenSalience(autorun=self._open, signed=signed)}

    def is_compatible(self, model: lit_model.Model, dataset: dataset.Dataset) -> bool:
        inner = unwrap(model)
        needs_gradients = METHODS[self._method].needs_gradients
        if isinstance(inner, LitModel):
            return isinstance(inner.model, Differentiable) or not needs_gradients
        return lit_models.is_explainable(inner) and not needs_gradients

    def run(
        self,
        inputs: Sequence[Datapoint],
        model: lit_model.Model,
        dataset: dataset.Dataset | None = None,
        model_outputs: Any = None,
        config: Mapping[str, Any] | None = None,
    ) -> list[Rows]:
        chosen = self._settings | dict(config or {})
        return [self._titled_rows(datapoint, unwrap(model), chosen) for datapoint in inputs]

    def _titled_rows(
        self, datapoint: Datapoint, model: lit_model.Model, config: Mapping[str, Any]
    ) -> Rows:
        """Never raises: LIT would answer with a spinner that blocks the panel."""
        try:
            rows = self._rows(datapoint, model, config)
        except InputError as error:
            rows = {f"Not explained: {error}.": NO_TOKENS}
        except Exception as error:
            _logger.exception("%s failed", self._method)
            rows = {f"Failed with {type(error).__name__}; see the server's log.": NO_TOKENS}
        # LIT hides the title of a lone row; this second one shows nothing.
        return rows | {"": NO_TOKENS} if len(rows) == 1 else rows

    def _rows(
        self, datapoint: Datapoint, model: lit_model.Model, config: Mapping[str, Any]
    ) -> Rows:
        request = controls.read_request(self._method, config)
        if isinstance(model, LitModel):
            explanations = _explain_ours(model, datapoint, request)
        else:
            target = config.get(controls.TARGET) or {}
            explanations = _explain_theirs(model, datapoint, request, target)
        if not explanations:
            absent = (
                "ambiguous word" if request.task == DISAMBIGUATION else f"{request.regions} entity"
            )
            return {f"No {absent} in this sentence.": NO_TOKENS}
        relative = config.get("Scale") != controls.RAW
        return titled_rows(explanations, relative)


class _Unlisted(RegionSalience):
    def is_compatible(self, model: lit_model.Model, dataset: dataset.Dataset) -> bool:
        return False


def _explain_ours(wrapper: LitModel, datapoint: Datapoint, request: Request) -> list[Explanation]:
    sentence, most = sentence_of(datapoint), MOST_WORDS[wrapper.model.is_fast]
    if not sentence.words:
        raise InputError("the text is empty")
    if len(sentence.words) > most:
        raise InputError(f"the panel takes up to {most} words; use `lit-exseqreg explain`")
    with wrapper.lock:
        return list(explain_sentences(wrapper.model, [sentence], request))


def _explain_theirs(
    model: lit_model.Model, datapoint: Datapoint, request: Request, target: Mapping[str, Any]
) -> list[Explanation]:
    """`target` is the output and class chosen at the top of the panel, for LIT's own methods."""
    field = target.get("field")
    if not isinstance(model.output_spec().get(field), types.MulticlassPreds):
        field = None
    adapted, sentence = lit_models.adapt(model, datapoint, field)
    if isinstance(adapted, Classifier) and field and target.get("index") is not None:
        request = replace(request, label=request.label or adapted.labels[target["index"]])
    return list(explain_sentences(adapted, [sentence], request))
