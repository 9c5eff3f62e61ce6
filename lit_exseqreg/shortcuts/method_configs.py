"""The methods that a run compares: choosing them by name, and running them."""

import logging
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import product

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.plugins import import_callable
from lit_exseqreg.explaining.request import Request, Selection
from lit_exseqreg.explaining.targets import TargetFinder
from lit_exseqreg.explaining.trial import RANDOM, MethodConfig, random_method, run_trial
from lit_exseqreg.features.kind import ERASE, MASK, STAND_INS
from lit_exseqreg.methods import METHODS
from lit_exseqreg.scoring.gradients import BASELINES, LOGIT, OUTPUTS, PROBABILITY, ZERO
from lit_exseqreg.scoring.model import TAGS, Model
from lit_exseqreg.scoring.question import TYPE, Question
from lit_exseqreg.shortcuts.injection import TAGGING, Shortcut
from lit_exseqreg.shortcuts.scoring import BenchmarkCase, MethodRun
from lit_exseqreg.storage import Checkpoint

_logger = logging.getLogger(__name__)

PANEL, STANDARD, ALL = SETS = ("panel", "standard", "all")

_LIME_SAMPLES = (100, 1_000, 3_000)
_ON_THE_SPAN = {"exseqreg-span": "exseqreg", "exseqreg-plus-span": "exseqreg-plus"}
_KEPT = "methods.json"


def configurations(rule: Shortcut, seed: int) -> dict[str, MethodConfig]:
    """Returns all of ours. A name is the method's, then the settings that are not its defaults."""
    found: dict[str, MethodConfig] = {name: Request(name, seed=seed) for name in METHODS}
    for samples, kind in product(_LIME_SAMPLES, STAND_INS):
        found[f"lime-{samples}-{kind}"] = Request("lime", samples=samples, stand_in=kind, seed=seed)
    for name, method in METHODS.items():
        baselines = BASELINES if "baseline" in method.option_names() else [None]
        for baseline, output in product(baselines, OUTPUTS) if method.needs_gradients else ():
            settings = [one for one in (baseline, output) if one and one not in (ZERO, PROBABILITY)]
            found["-".join([name, *settings])] = Request(name, baseline=baseline, output=output)
    found["kernel-shap-logit"] = Request("kernel-shap", output=LOGIT, seed=seed)
    if rule.task == TAGGING:
        found |= {name: found[method] for name, method in _ON_THE_SPAN.items()}
    return found | {RANDOM: random_method(seed)}


def choose_methods(wanted: Iterable[str], rule: Shortcut, seed: int) -> dict[str, MethodConfig]:
    """Looks up the names of sets, of configurations and of users' functions (`module:function`)."""
    if isinstance(wanted, Mapping):
        return dict(wanted)
    known = configurations(rule, seed)
    panel = [*(name for name, method in METHODS.items() if method.in_panel), RANDOM]
    usual = f"lime-1000-{ERASE if rule.features == TAGS else MASK}"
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


def finished_runs(checkpoint: Checkpoint) -> dict[str, MethodRun]:
    return {name: MethodRun(*stored) for name, stored in checkpoint.load_json(_KEPT, {}).items()}


def run_methods(
    model: Model,
    rule: Shortcut,
    cases: Sequence[BenchmarkCase],
    chosen: Mapping[str, MethodConfig],
    named: Container[str],
    checkpoint: Checkpoint,
) -> dict[str, MethodRun]:
    """Runs the methods that the checkpoint lacks, and returns all that it then has.

    One that the model cannot run is left out, or refused if the user `named` it.
    """
    finder, fitting = TargetFinder(model, Selection(features=rule.features)), {}
    for name, config in chosen.items():
        if not (refusal := isinstance(config, Request) and finder.refusal(config.method)):
            fitting[name] = config
        elif name in named:
            raise InputError(refusal)
    runs = finished_runs(checkpoint)
    for number, (name, config) in enumerate(fitting.items() if cases else (), 1):
        _logger.info("Method %d of %d: %s", number, len(fitting), name)
        # A user's function is always run, as its code may change under the same name.
        if name not in runs or runs[name].request != repr(config):
            runs[name] = run_method(model, rule, cases, config, on_span=name in _ON_THE_SPAN)
            checkpoint.save_json(_KEPT, runs)
    return runs


def run_method(
    model: Model,
    rule: Shortcut,
    cases: Sequence[BenchmarkCase],
    config: MethodConfig,
    on_span: bool = False,
) -> MethodRun:
    """The rule decides only an entity's type, so that is what is explained, unless `on_span`."""
    contrast = TYPE if rule.task == TAGGING and not on_span else None
    targets = [
        target._replace(question=Question.of(model.labels, target.question.label, contrast))
        for _, target, *_ in cases
    ]
    trial = run_trial(model, Selection(features=rule.features, contrast=contrast), targets, config)
    ranked = [row[case.competing].tolist() for row, case in zip(trial.weights, cases, strict=True)]
    described = (config.method.is_signed, repr(config)) if isinstance(config, Request) else ()
    return MethodRun(ranked, trial.queries, trial.seconds, *described)
