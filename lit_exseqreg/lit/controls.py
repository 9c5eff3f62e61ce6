"""The settings of a method in Salience Maps, and the request that they make."""

from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any

from lit_nlp.api import model as lit_model
from lit_nlp.api import types

from lit_exseqreg.adapters.lit_models import declared_labels
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.explaining.request import (
    ALL_LABELS,
    BOTH,
    DISAMBIGUATION,
    ENTITIES,
    GOLD,
    PREDICTED,
    Request,
)
from lit_exseqreg.features import feature_kinds
from lit_exseqreg.lit.model import our_model
from lit_exseqreg.methods import Method
from lit_exseqreg.scoring.model import TAGS, WORDS, selects_analyses
from lit_exseqreg.scoring.question import ENTITY, TYPE

OWN_FEATURES, OWN_LABEL, ANYTHING = "the model's default", "the region's own", "anything else"
RELATIVE, RAW = "relative", "raw"
AS_PUBLISHED = "As published"
TARGET = "_salience_target"

# The least, the most and the step. Someone waits, so they stop short of the command line's limits.
_SLIDERS = {"samples": (16, 4_096, 16), "steps": (4, 256, 4), "seed": (0, 100, 1)}


def config_spec(
    method: type[Method], models: Collection[lit_model.Model], defaults: Mapping[str, str]
) -> types.Spec:
    """The controls of a method. LIT shows the same ones for all `models`.

    Args:
        defaults: What some dropdowns start at, by their names.
    """
    ours = [inner for inner in map(our_model, models) if inner]
    theirs = [model for model in models if not our_model(model)]
    labels = dict.fromkeys(chain(*(one.labels for one in ours), *map(declared_labels, theirs)))
    kinds = {
        name: None
        for model in ours
        for name, kind in feature_kinds(model).items()
        if kind.has_gradients or not method.needs_gradients
    }
    both = [BOTH] if TAGS in kinds and not method.needs_gradients else []
    finds_entities = OUTSIDE in labels and not all(one.is_classifier for one in ours)
    choices = {
        "Features": [OWN_FEATURES, *(kinds or [WORDS]), *both],
        "Regions": [PREDICTED, GOLD] if ours else [PREDICTED],
        "Label": [OWN_LABEL, *labels, ALL_LABELS],
        "Contrast": [ANYTHING, *([TYPE, ENTITY] if finds_entities else []), *labels],
        "Scale": [RELATIVE, RAW],
    }
    if any(map(selects_analyses, ours)) and not method.needs_gradients:
        choices["Task"] = [ENTITIES, DISAMBIGUATION]
    # A dropdown always starts at its first entry.
    for name, default in defaults.items():
        choices.get(name, []).sort(key=default.__ne__)
    spec = {
        name: types.CategoryLabel(vocab=vocab, required=False) for name, vocab in choices.items()
    }
    spec["Span"] = types.String(required=False)
    spec[AS_PUBLISHED] = types.Boolean(default=False, required=False)
    if theirs:
        spec[TARGET] = types.SalienceTargetInfo(required=False)
    for option, (least, most, step) in _sliders(method).items():
        spec[option.title()] = types.Integer(
            min_val=least, max_val=most, step=step, default=getattr(method, option), required=False
        )
    return spec


def read_request(method: type[Method], config: Mapping[str, Any]) -> Request:
    """The request that the controls' values stand for. Any of them may be missing."""

    def chosen(name: str, default: str) -> Any:
        return None if config.get(name, default) == default else config[name]

    numbers: dict[str, Any] = {}
    for option, (_, most, _) in _sliders(method).items():
        value = config.get(option.title(), getattr(method, option))
        if not str(value).isdecimal() or int(value) > most:
            raise InputError(f"{option.title()} must be a whole number of at most {most:,}")
        numbers[option] = int(value)
    label, contrast = chosen("Label", OWN_LABEL), chosen("Contrast", ANYTHING)
    if config.get("Task") == DISAMBIGUATION and (contrast or label not in (None, ALL_LABELS)):
        raise InputError(
            f"a word's analyses are no entity types: set Label to “{OWN_LABEL}” or “{ALL_LABELS}”, "
            f"and Contrast to “{ANYTHING}”"
        )
    span = (config.get("Span") or "").strip() or None
    return Request(
        method.name,
        features=chosen("Features", OWN_FEATURES),
        regions=None if span else chosen("Regions", PREDICTED),
        label=label,
        span=span,
        task=config.get("Task"),
        contrast=contrast,
        as_published=bool(config.get(AS_PUBLISHED)),
        **numbers,
    )


def _sliders(method: type[Method]) -> dict[str, tuple[int, int, int]]:
    return {option: _SLIDERS[option] for option in method.option_names() if option in _SLIDERS}
