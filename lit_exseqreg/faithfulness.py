"""Comparing methods on a model as it is, by comprehensiveness and sufficiency.

Both measures are from DeYoung et al. (2020), and need no retraining and no gold labels.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from typing_extensions import Unpack

from lit_exseqreg.api import Corpus, sentences_for
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError, check_at_least
from lit_exseqreg.core.plugins import import_callable
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.explaining.pipeline import SMALL_BATCH_WORDS
from lit_exseqreg.explaining.request import (
    ALL_LABELS,
    SELECTION_OPTIONS,
    MatchedOptions,
    Request,
    Selection,
    given_options,
)
from lit_exseqreg.explaining.targets import TargetFinder
from lit_exseqreg.explaining.trial import RANDOM, MethodConfig, finder_for, random_method, run_trial
from lit_exseqreg.methods import METHODS, Target
from lit_exseqreg.model_loading import ModelLike, as_model
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.runner import Runner

if TYPE_CHECKING:
    from pandas import DataFrame

Methods = Iterable[str | MethodConfig] | Mapping[str, str | MethodConfig]

EXAMPLES = 100
_TOP_SHARES = np.array([0.01, 0.05, 0.1, 0.2, 0.5])


def compare(
    model: ModelLike,
    corpus: Corpus,
    methods: Methods | None = None,
    *,
    examples: int = EXAMPLES,
    **options: Unpack[MatchedOptions],
) -> "DataFrame":
    """Measures how faithful each method is. All explain, and are judged by, the same question.

    Comprehensiveness is the probability that a label loses without its top features, so higher is
    better. Sufficiency is what it loses with only those, so lower is better.

    Args:
        model, corpus: As for `evaluate`.
        methods: A list of methods, or a dictionary from a row's name to a method. Each is a name,
            a `Request`, a function from a model and a target to weights, or `module:function`.
            By default those of the LIT page that fit the model, and `random`.
        examples: How many regions to explain, from sentences drawn at random.
        options: As for `explain`. A method's own option goes to the named methods that have it.

    Returns:
        One row per method, the most comprehensive first, with 95% bootstrap intervals.

    Example:
        >>> lx.compare("turkish", "samples:turkish", ["exseqreg", "lime"], examples=20)
    """
    from pandas import DataFrame

    check_at_least("examples", examples, 1)
    model, given = as_model(model), given_options(options)
    selection = Selection(**{name: given[name] for name in SELECTION_OPTIONS if name in given})
    if selection.label == ALL_LABELS:
        raise InputError("methods are compared on one label of each region")
    finder = TargetFinder(Runner.of(model), selection)
    configs = _method_configs(finder, methods, given)
    for config in configs.values():
        finder_for(model, selection, config)
    targets = _draw_targets(finder, sentences_for(model, corpus), examples)
    requests = [config for config in configs.values() if isinstance(config, Request)]
    judging = 2 * len(_TOP_SHARES) * len(targets) * len(configs)
    model.expect_queries(lambda: judging + sum(r.method.most_queries(targets) for r in requests))
    rows = {}
    for name, config in progress_bar(configs.items(), "methods"):
        trial = run_trial(model, selection, targets, config)
        losses = _losses(finder.model, targets, trial.weights, selection.seed)
        cells = [cell for loss in losses for cell in (loss.mean(), *mean_interval(loss))]
        rows[name] = [*cells, trial.queries, trial.seconds, len(targets)]
    columns = [
        m + end for m in ("comprehensiveness", "sufficiency") for end in ("", "_low", "_high")
    ]
    table = DataFrame.from_dict(rows, "index", columns=[*columns, "queries", "seconds", "examples"])
    return table.sort_values("comprehensiveness", ascending=False)


def _losses(
    model: Model, targets: Sequence[Target], weights: Sequence[np.ndarray], seed: int
) -> np.ndarray:
    """[2, targets]: the probability lost without the top features, and with only those.

    Each is a mean over several shares of the features, rounded up. Ties are broken at random.
    """
    queries = []
    for target, row in zip(targets, weights, strict=True):
        order = np.lexsort([np.random.default_rng(seed).random(len(row)), -row])
        top = np.argsort(order) < np.ceil(_TOP_SHARES * len(row) - 1e-9)[:, None]
        queries.append(target.query(np.vstack([np.zeros(len(row), bool), top, ~top])))
    pairs = zip(targets, model.answer(queries), strict=True)
    answers = np.array([target.question.probability(rows) for target, rows in pairs])
    return (answers[:, :1] - answers[:, 1:]).reshape(len(targets), 2, -1).mean(axis=2).T


def _method_configs(
    finder: TargetFinder, methods: Methods | None, options: dict[str, Any]
) -> dict[str, MethodConfig]:
    """Returns each method by its row's name. One given by name gets the options that it has."""
    if methods is None:
        usual = [name for name, m in METHODS.items() if m.in_panel and not finder.refusal(m)]
        methods = [*usual, RANDOM]
    configs: dict[str, MethodConfig] = {}
    unused = options.keys() - SELECTION_OPTIONS
    for name, method in _by_name(methods).items():
        if not isinstance(method, str):
            configs[name] = method
        elif method == RANDOM:
            configs[name] = random_method(finder.selection.seed)
        elif ":" in method:
            configs[name] = import_callable(method, "method")
        else:
            own = options.keys() & Request(method).method.option_names()
            configs[name] = Request(method, **{option: options[option] for option in own})
            unused -= own
    if not configs:
        raise InputError("name at least one method to compare")
    if unused:
        raise InputError(f"none of the methods {', '.join(configs)} takes the option {min(unused)}")
    return configs


def _by_name(methods: Methods) -> Mapping[str, str | MethodConfig]:
    if isinstance(methods, Mapping):
        return methods
    named: dict[str, str | MethodConfig] = {}
    for method in [methods] if isinstance(methods, str) else methods:
        name = method.method.name if isinstance(method, Request) else method
        name = getattr(name, "__name__", str(name))
        if named.setdefault(name, method) != method:
            raise InputError(f"two methods are called {name}: name them in a dictionary")
    return named


def _draw_targets(finder: TargetFinder, corpus: Sequence[Sentence], count: int) -> list[Target]:
    order = np.random.default_rng(finder.selection.seed).permutation(len(corpus))
    runner, targets = Runner.of(finder.model), list[Target]()

    def find(batch: Sequence[Sentence]) -> list[list[Target]]:
        found: list[list[Target]] = [[] for _ in batch]
        for one in finder.find(finder.prepare(batch)):
            found[one.index_in_batch].append(one.target)
        return found

    for batch in batches((corpus[at] for at in order), lambda s: len(s.words), SMALL_BATCH_WORDS):
        targets += [
            one for found in runner.each(batch, find) for one in found or () if one.features
        ]
        if len(targets) >= count:
            break
    runner.refuse_total_failure()
    finder.check_types()
    if not targets:
        raise InputError(f"the corpus has no {finder.selection.origin} region with features")
    # A model whose labels show only in its answers may have gained some since the first batch.
    return [
        target._replace(question=finder.questions(target.sentence, target.region)[0])
        for target in targets[:count]
    ]
