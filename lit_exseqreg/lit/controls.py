"""The settings of a method in the salience panel, and the request that they make."""

from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any

from lit_nlp.api import model as lit_model
from lit_nlp.api import types

from lit_exseqreg.adapters.lit_models import declared_labels
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import TAGS, WORDS
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explaining.request import (
    ALL_LABELS,
    BOTH,
    DISAMBIGUATION,
    ENTITIES,
    ENTITY,
    GOLD,
    PREDICTED,
    TYPE,
    Request,
)
from lit_exseqreg.lit.model import LitModel
from lit_exseqreg.scoring.model import selects_analyses

OWN_LABEL = "the region's own"
ANYTHING = "anything else"
TARGET = "_salience_target"
RELATIVE, RAW = "relative", "raw"

# The panel is for clicks, so its ranges stop short of the limits of the command line.
_SLIDERS = {"samples": (16, 4_096, 16), "steps": (4, 256, 4), "seed": (0, 100, 1)}


def config_spec(
    method: str, models: Collection[lit_model.Model], defaults: Mapping[str, str]
) -> types.Spec:
    """A dropdown starts at its first entry, so that is always the default."""
    ours = [model for model in models if isinstance(model, LitModel)]
    has_tags = any(TAGS in wrapper.model.feature_kinds for wrapper in ours)
    declared = (m.model.labels if isinstance(m, LitModel) else declared_labels(m) for m in models)
    labels = dict.fromkeys(chain.from_iterable(declared))
    choices = {
        "Features": [TAGS, WORDS] if has_tags else [WORDS],
        "Regions": [PREDICTED, GOLD] if ours else [PREDICTED],
        "Label": [OWN_LABEL, *labels, ALL_LABELS],
        "Scale": [RELATIVE, RAW],
    }
    if METHODS[method].search:
        choices["Features"] = [BOTH, TAGS, WORDS] if has_tags else [WORDS]
        choices["Contrast"] = [ANYTHING, *([TYPE, ENTITY] if OUTSIDE in labels else []), *labels]
    elif OUTSIDE in labels:
        choices["Contrast"] = [ANYTHING, TYPE]
    if (
        any(selects_analyses(wrapper.model) for wrapper in ours)
        and not METHODS[method].needs_gradients
    ):
        choices["Task"] = [ENTITIES, DISAMBIGUATION]
    for name, default in defaults.items():
        choices[name].sort(key=default.__ne__)
    spec = {
        name: types.CategoryLabel(vocab=vocab, required=False) for name, vocab in choices.items()
    }
    spec["Span"] = types.String(required=False)
    if len(ours) < len(models):
        spec[TARGET] = types.SalienceTargetInfo(required=False)
    for option in METHODS[method].options:
        least, most, step = _SLIDERS[option]
        spec[option.title()] = types.Integer(
            min_val=least, max_val=most, step=step, default=getattr(Request, option), required=False
        )
    return spec


def read_request(method: str, config: Mapping[str, Any]) -> Request:
    numbers: dict[str, Any] = {}
    for option in METHODS[method].options:
        value = config.get(option.title(), getattr(Request, option))
        most = _SLIDERS[option][1]
        if not str(value).isdecimal() or int(value) > most:
            raise InputError(f"{option} must be a whole number of at most {most:,} in the panel")
        numbers[option] = int(value)
    label, contrast = config.get("Label", OWN_LABEL), config.get("Contrast", ANYTHING)
    return Request(
        method=method,
        features=config.get("Features"),
        regions=config.get("Regions", PREDICTED),
        label=None if label == OWN_LABEL else label,
        span=(config.get("Span") or "").strip() or None,
        task=config.get("Task", ENTITIES),
        contrast=None if contrast == ANYTHING else contrast,
        **numbers,
    )
