"""EXSEQREG+: adaptive perturbations, a fit with interactions, and weights in log-odds.

A feature's weight is the mean effect of removing it, from the whole input and from versions of it
that get about the same log-odds. Occlusion takes only the whole input, and so misses
features that stand in for each other. Shapley values take every version, and so credit evidence
that the model has overruled.

`search` decides what to ask, `surrogate` fits the answers, and `weights` reads the fit.
"""

import contextlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.explain.plus.ledger import Steps
from lit_exseqreg.explain.plus.search import Search
from lit_exseqreg.explain.target import Subject, Target, Weighed
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import Model, Query

# Bounds the memory of the searches that are under way together.
_BATCH_FEATURES = 8_000
_LIKELIEST: list[int | None] = [None]


def exseqreg_plus(model: Model, subjects: Sequence[Subject], request: Request) -> list[Weighed]:
    """Each label of each subject has a search of its own, and all of them share model calls."""
    weighed: list[Weighed] = []
    for batch in batches(subjects, lambda subject: len(subject.features) + 20, _BATCH_FEATURES):
        searches = [
            [
                Search(len(one.features), model.labels_of(*one[:2]), label, request)
                for label in [*one.labels] or _LIKELIEST
            ]
            for one in batch
        ]
        pairs = zip(batch, searches, strict=True)
        _drive(model, [(subject, search.run()) for subject, its in pairs for search in its])
        weighed += map(_gather, batch, searches)
    return weighed


def _drive(model: Model, running: list[tuple[Subject, Steps]]) -> None:
    answers: Sequence[np.ndarray | None] = [None] * len(running)
    while running:
        asking, queries = [], []
        # The fits are small, and threads would cost them several times what they gain.
        with _thread_pools().limit(limits=1, user_api="blas"):
            for (subject, steps), answer in zip(running, answers, strict=True):
                with contextlib.suppress(StopIteration):
                    queries.append(Query(*subject[:3], steps.send(answer)))  # type: ignore[arg-type]
                    asking.append((subject, steps))
        running, answers = asking, model.probabilities(queries) if queries else []


@cache
def _thread_pools() -> Any:
    # SciPy's BLAS is not NumPy's, and must be loaded to be found.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _gather(subject: Subject, searches: Sequence[Search]) -> Weighed:
    labels = [search.label for search in searches]
    columns = [(search.ledger, search.ledger.answers[:, search.label]) for search in searches]
    probabilities = np.array([column[0] for _, column in columns])
    effects = np.array([ledger.losses(column) for ledger, column in columns])
    target = Target(*subject[:3], labels, probabilities, effects)
    weights = np.array([search.weights for search in searches])
    return Weighed(target, weights, [search.findings for search in searches])
