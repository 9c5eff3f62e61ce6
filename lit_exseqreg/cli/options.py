"""The fields of `Request` as flags, for the commands that explain."""

from collections.abc import Iterable
from dataclasses import fields

from absl import flags

from lit_exseqreg.cli import shared
from lit_exseqreg.core.features import STAND_INS, TAGS, WORDS
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explaining import request
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import BASELINES, OUTPUTS

ALL = [field.name for field in fields(Request)]

_CHOICES = {
    "method": (list(METHODS), "How to explain."),
    "features": ([TAGS, WORDS, request.BOTH], "By default tags, or both for exseqreg-plus."),
    "regions": ([request.PREDICTED, request.GOLD], "Whose entities to explain."),
    "task": ([request.ENTITIES, request.DISAMBIGUATION], "Which of the tagger's decisions."),
    "baseline": (BASELINES, "Where Integrated Gradients starts."),
    "output": (OUTPUTS, "What gradients are taken of, and what KernelSHAP shares out."),
    "stand_in": (STAND_INS, "What takes a removed feature's place. By default the model's own."),
}
_TEXTS = {
    "label": "A label, or all. By default the region's own.",
    "span": "Words to explain as a region, wherever they occur.",
    "contrast": "type asks why this type. With exseqreg-plus also entity, or a rival label.",
}
_NUMBERS = {
    "context": "Only words this near the region are features; 0 keeps to its own.",
    "max_features": "A region with more features is explained by a uniform sample of this many.",
    "samples": "LIME's number of perturbations.",
    "steps": "Integrated Gradients' number of points.",
    "budget": "The most queries for a region, of exseqreg-plus and kernel-shap.",
    "seed": "Fixes the random perturbations and the sample of features.",
}


def define(values: flags.FlagValues, names: Iterable[str], **without_default: str) -> None:
    """`without_default` gives the help of choices whose default the command decides."""
    for name in names:
        flag, default = shared.flag_name(name), getattr(Request, name)
        if name in without_default:
            flags.DEFINE_enum(flag, None, _CHOICES[name][0], without_default[name], values)
        elif name in _CHOICES:
            flags.DEFINE_enum(flag, default, *_CHOICES[name], values)
        elif name in _TEXTS:
            flags.DEFINE_string(flag, default, _TEXTS[name], values)
        elif name in _NUMBERS:
            flags.DEFINE_integer(flag, default, _NUMBERS[name], flag_values=values)
        else:
            shared.define_numbers(
                flag, None, "Word positions to explain as a region: 1,2,5.", values
            )
