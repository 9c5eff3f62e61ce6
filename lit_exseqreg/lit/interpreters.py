"""Our methods in LIT's salience panel: one titled row per region."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from lit_nlp.api import components, dataset, dtypes, types
from lit_nlp.api import model as lit_model

from lit_exseqreg.adapters import lit_models
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.explanation import Explanation
from lit_exseqreg.core.features import TAGS
from lit_exseqreg.core.model import Differentiable, Model
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explain.pipeline import explain_sentences
from lit_exseqreg.explain.request import DISAMBIGUATION, Request
from lit_exseqreg.lit import controls
from lit_exseqreg.lit.datapoints import Datapoint, sentence_of
from lit_exseqreg.lit.model import LitModel, unwrap

_logger = logging.getLogger(__name__)

Rows = dict[str, dtypes.TokenSalience]

_ALWAYS_OPEN = ("exseqreg", "occlusion")
# Removing words costs the square of the length, and the panel waits for the answer.
_MOST_WORDS = 300
_NO_TOKENS = dtypes.TokenSalience([], [])


def interpreters(
    models: Mapping[str, lit_model.Model], *, with_defaults: bool = True
) -> dict[str, components.Interpreter]:
    """What to pass as `interpreters=` to LIT's `Server` or `LitWidget`.

    Args:
        models: The same models that LIT is given.
        with_defaults: Whether to keep LIT's own interpreters, which the argument would otherwise
            replace. A method of ours whose name one of them has is marked "(regions)".
    """
    from lit_nlp.components.core import default_interpreters

    defaults = default_interpreters(dict(models)) if with_defaults else {}
    ours = {}
    for name, method in METHODS.items():
        title = f"{method.title} (regions)" if method.title in defaults else method.title
        ours[title] = RegionSalience(name, list(models.values()))
    return ours | defaults


class RegionSalience(components.Interpreter):
    """One of our methods, for `LitModel` and for other LIT taggers and classifiers."""

    def __init__(self, method: str, models: Sequence[lit_model.Model]) -> None:
        """`models` decide which controls and labels are offered."""
        self._method = method
        self._config_spec = controls.config_spec(method, models)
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
        return [self._titled_rows(datapoint, unwrap(model), config or {}) for datapoint in inputs]

    def _titled_rows(
        self, datapoint: Datapoint, model: lit_model.Model, config: Mapping[str, Any]
    ) -> Rows:
        """Never raises: LIT would answer with a spinner that blocks the panel."""
        try:
            rows = self._rows(datapoint, model, config)
        except InputError as error:
            rows = {f"Not explained: {error}.": _NO_TOKENS}
        except Exception as error:
            _logger.exception("%s failed", self._method)
            rows = {f"Failed with {type(error).__name__}; see the server's log.": _NO_TOKENS}
        # LIT hides the title of a lone row; this second one shows nothing.
        return rows | {"": _NO_TOKENS} if len(rows) == 1 else rows

    def _rows(
        self, datapoint: Datapoint, model: lit_model.Model, config: Mapping[str, Any]
    ) -> Rows:
        request = controls.read_request(self._method, config)
        if isinstance(model, LitModel):
            with model.lock:
                explanations = _explain(model.model, sentence_of(datapoint), request)
        else:
            explanations = _explain(*lit_models.adapt(model, datapoint), request)
        if not explanations:
            absent = (
                "ambiguous word" if request.task == DISAMBIGUATION else f"{request.regions} entity"
            )
            return {f"No {absent} in this sentence.": _NO_TOKENS}
        relative = config.get("Scale", controls.default_scale(self._method)) == controls.RELATIVE
        return {_title(one): _row(one, relative) for one in explanations}


def _explain(model: Model, sentence: Sentence, request: Request) -> list[Explanation]:
    if not sentence.words:
        raise InputError("the text is empty")
    by_tags = (request.features or model.feature_kinds[0]) == TAGS
    is_cheap = model.is_fast and by_tags and request.task != DISAMBIGUATION
    if len(sentence.words) > _MOST_WORDS and not is_cheap:
        raise InputError(
            f"the panel takes up to {_MOST_WORDS} words for this; use `lit-exseqreg explain`"
        )
    return list(explain_sentences(model, [sentence], request))


def _title(explanation: Explanation) -> str:
    """The positions keep the titles of a repeated name distinct."""
    first, *others = explanation.region.positions
    place = f"words {first}–{others[-1]}" if others else f"word {first}"
    return " · ".join(filter(None, [explanation.title, place, explanation.remark]))


def _row(explanation: Explanation, relative: bool) -> dtypes.TokenSalience:
    weights = explanation.weights
    if not np.isfinite(weights).all():
        raise InputError("the model gave numbers that are not finite")
    if relative and weights.any() and not explanation.is_flat:
        weights = weights / np.abs(weights).sum()
    return dtypes.TokenSalience(
        [feature.name for feature in explanation.features], weights.tolist()
    )
