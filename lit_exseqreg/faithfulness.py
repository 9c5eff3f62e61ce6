"""Which method is most faithful to a model as it is, with no retraining."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lit_exseqreg.api import Corpus, as_model, sentences_for
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.marginals import with_true_probabilities
from lit_exseqreg.core.plugins import import_callable
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.explain.asking import as_asked
from lit_exseqreg.explain.faithfulness import faithfulness
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explain.target import Subject
from lit_exseqreg.explain.trial import RANDOM, Entrant, random_method, run_trial
from lit_exseqreg.explaining.pipeline import BATCH_WORDS, subjects_of
from lit_exseqreg.explaining.request import BOTH, Request
from lit_exseqreg.scoring.model import Differentiable, Model

if TYPE_CHECKING:
    from pandas import DataFrame

EXAMPLES = 100


def compare(
    model: Model | str | Path,
    corpus: Corpus,
    methods: Iterable[str] | Mapping[str, Entrant] | None = None,
    *,
    examples: int = EXAMPLES,
    **options: Any,
) -> "DataFrame":
    """One row per method, the most comprehensive first, with 95% bootstrap intervals.

    Comprehensiveness is the probability that a label loses without its top features, so higher is
    better. Sufficiency is what it loses with only those, so lower is better.

    Args:
        methods: Names, or `module:function`. Or, by name, `Request`s and functions from a model
            and a `Subject` to weights. By default the panel's that fit the model, and `random`.
        examples: How many regions to explain, from sentences drawn at random.
        options: As for `explain`. All methods get the same regions and features.
    """
    from pandas import DataFrame

    model, request = as_model(model), Request(**options)
    entrants = _entrants(model, methods, request)
    for entrant in entrants.values():
        if isinstance(entrant, Request):
            as_asked(model, entrant)
    subjects = _draw(model, sentences_for(model, corpus), request, examples)
    # Every ranking is judged by what the model itself would answer.
    judge = with_true_probabilities(model)
    rows = {}
    for name, entrant in progress_bar(entrants.items(), "methods"):
        trial = run_trial(model, subjects, entrant)
        losses = faithfulness(judge, subjects, trial.weights, request.seed).T
        cells = [cell for loss in losses for cell in (loss.mean(), *mean_interval(loss))]
        rows[name] = [*cells, trial.queries, trial.seconds, len(subjects)]
    columns = [
        m + end for m in ("comprehensiveness", "sufficiency") for end in ("", "_low", "_high")
    ]
    table = DataFrame.from_dict(rows, "index", columns=[*columns, "queries", "seconds", "examples"])
    return table.sort_values("comprehensiveness", ascending=False)


def _entrants(
    model: Model, methods: Iterable[str] | Mapping[str, Entrant] | None, request: Request
) -> Mapping[str, Entrant]:
    if isinstance(methods, Mapping):
        return methods

    def named(name: str) -> Entrant:
        if name == RANDOM:
            return random_method(request.seed)
        return import_callable(name, "method") if ":" in name else replace(request, method=name)

    has_gradients = isinstance(model, Differentiable) and request.features != BOTH
    usual = [
        n for n, m in METHODS.items() if m.in_panel and (has_gradients or not m.needs_gradients)
    ]
    return {name: named(name) for name in methods or [*usual, RANDOM]}


def _draw(model: Model, corpus: Sequence[Sentence], request: Request, count: int) -> list[Subject]:
    shuffled = (corpus[row] for row in np.random.default_rng(request.seed).permutation(len(corpus)))
    subjects: list[Subject] = []
    for batch in batches(shuffled, lambda sentence: len(sentence.words), BATCH_WORDS[False]):
        found = subjects_of(model, model.prepare(batch), request)
        subjects += [one for _, _, one in found if one.features and len(one.labels) == 1]
        if len(subjects) >= count:
            break
    if not subjects:
        raise InputError(f"the corpus has no {request.regions} region with features to explain")
    return subjects[:count]
