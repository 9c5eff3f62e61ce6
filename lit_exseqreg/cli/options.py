"""The options of `lit_exseqreg.explain` as flags, for the commands that explain."""

from collections.abc import Iterable
from typing import Any

from lit_exseqreg.cli.parsing import Parser, number_list
from lit_exseqreg.features import STAND_INS
from lit_exseqreg.methods import METHODS

_NUMBER = {"type": int, "metavar": "N"}
_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "method": (
        f"One of {', '.join(METHODS)}. By default exseqreg.",
        {"choices": list(METHODS), "metavar": "NAME"},
    ),
    "features": (
        "Kinds of feature, such as words, tags, both or words,casing. By default tags, if the "
        "model reads any, and both for exseqreg-plus.",
        {"metavar": "KIND"},
    ),
    "regions": (
        "Which entities to explain. By default the predicted ones.",
        {"choices": ["predicted", "gold"]},
    ),
    "label": ("The label to explain, or all. By default the region's own.", {}),
    "span": ("Words to explain as a region, wherever they occur.", {"metavar": "WORDS"}),
    "positions": (
        "Word positions to explain as a region, counted from 0.",
        {"type": number_list, "metavar": "1,2,5"},
    ),
    "task": (
        "Which of our tagger's decisions to explain. By default entities.",
        {"choices": ["entities", "disambiguation"]},
    ),
    "context": ("Only words this near the region are features; 0 keeps to its own.", _NUMBER),
    "max_features": (
        "A region with more features is explained by the nearest and some others. By default 500.",
        _NUMBER,
    ),
    "contrast": ("What the label is set against: a rival label, type or entity.", {}),
    "stand_in": (
        "What takes a removed feature's place. By default the model's own.",
        {"choices": STAND_INS},
    ),
    "samples": ("How many random removals lime makes. By default 256.", _NUMBER),
    "steps": ("How many points integrated-gradients uses. By default 32.", _NUMBER),
    "baseline": ("Where integrated-gradients starts.", {"choices": ["zero", "unknown", "mask"]}),
    "output": (
        "What the gradient methods and kernel-shap explain. By default the probability.",
        {"choices": ["probability", "logit"]},
    ),
    "budget": ("The most queries for a region, of exseqreg-plus and kernel-shap.", _NUMBER),
    "seed": ("Fixes the random perturbations and samples.", _NUMBER),
}
_SWITCHES = {
    "as_published": "Use the EXSEQREG paper's probability and weights, whose signs can be wrong."
}

ALL = [*_FLAGS, *_SWITCHES]


def define(parser: Parser, names: Iterable[str], **help_texts: str) -> None:
    """Defines some of `ALL`. `help_texts` replace the help of those whose default differs."""
    for name in names:
        if name in _SWITCHES:
            parser.switch(name, help_texts.get(name, _SWITCHES[name]))
        else:
            text, details = _FLAGS[name]
            parser.value(name, help_texts.get(name, text), **details)
