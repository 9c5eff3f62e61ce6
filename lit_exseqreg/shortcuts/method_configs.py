"""The method configurations that a run compares, by their names in the results."""

from collections.abc import Iterable, Mapping
from itertools import product

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.plugins import import_callable
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.explaining.trial import RANDOM, MethodConfig, random_method
from lit_exseqreg.features.kind import ERASE, MASK, STAND_INS
from lit_exseqreg.methods import METHODS
from lit_exseqreg.scoring.gradients import BASELINES, LOGIT, OUTPUTS, PROBABILITY, ZERO
from lit_exseqreg.scoring.model import TAGS
from lit_exseqreg.scoring.question import TYPE
from lit_exseqreg.shortcuts.injection import TAGGING, Shortcut

PANEL, STANDARD, ALL = SETS = ("panel", "standard", "all")

_LIME_SAMPLES = (100, 1_000, 3_000)
_ALSO_ON_THE_SPAN = ("exseqreg", "exseqreg-plus")


def choose_methods(
    wanted: Iterable[str] | Mapping[str, MethodConfig], shortcut: Shortcut, seed: int
) -> dict[str, MethodConfig]:
    """Returns the configurations by name.

    Args:
        wanted: Names of sets or configurations, or `module:function`; or methods by name.
    """
    if isinstance(wanted, Mapping):
        return {name: _asking_about_the_rule(one, shortcut) for name, one in wanted.items()}
    known = {n: _asking_about_the_rule(one, shortcut) for n, one in _configurations(seed).items()}
    if shortcut.task == TAGGING:
        known |= {f"{name}-span": Request(name, seed=seed) for name in _ALSO_ON_THE_SPAN}
    panel = [*(name for name, method in METHODS.items() if method.in_panel), RANDOM]
    usual = f"lime-1000-{ERASE if shortcut.features == TAGS else MASK}"
    costly = {f"lime-{n}-{kind}" for n, kind in product(_LIME_SAMPLES[1:], STAND_INS)} - {usual}
    sets = {PANEL: panel, STANDARD: [name for name in known if name not in costly], ALL: known}
    chosen = {}
    for name in (name for item in wanted for name in sets.get(item, [item])):
        if name not in known and ":" not in name:
            raise InputError(
                f"there is no method {name!r}; choose {', '.join(SETS)}, module:function, "
                f"or one of {', '.join(known)}"
            )
        chosen[name] = known.get(name) or import_callable(name, "method")
    return chosen


def _asking_about_the_rule(config: MethodConfig, shortcut: Shortcut) -> MethodConfig:
    """The rule decides a region's type, and says nothing of what makes the region an entity."""
    if shortcut.task == TAGGING and isinstance(config, Request):
        return config.changed(contrast=config.selection.contrast or TYPE)
    return config


def _configurations(seed: int) -> dict[str, MethodConfig]:
    """A name is the method's, and then the settings that are not its defaults."""
    found: dict[str, MethodConfig] = {name: Request(name, seed=seed) for name in METHODS}
    for samples, kind in product(_LIME_SAMPLES, STAND_INS):
        found[f"lime-{samples}-{kind}"] = Request("lime", samples=samples, stand_in=kind, seed=seed)
    for name, method in METHODS.items():
        baselines = BASELINES if "baseline" in method.option_names() else [None]
        for baseline, output in product(baselines, OUTPUTS) if method.needs_gradients else ():
            settings = [one for one in (baseline, output) if one and one not in (ZERO, PROBABILITY)]
            found["-".join([name, *settings])] = Request(name, baseline=baseline, output=output)
    found["kernel-shap-logit"] = Request("kernel-shap", output=LOGIT, seed=seed)
    return found | {RANDOM: random_method(seed)}
