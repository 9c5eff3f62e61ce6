"""From sentences to explanations: the one route that the panel, commands and Python all take."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.garbage import rare_collections
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.explaining.targets import TargetFinder
from lit_exseqreg.methods import Attribution, Target
from lit_exseqreg.methods.base import measure_effects
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.runner import Runner

# Slow models get small batches, so that results stream and progress shows.
SMALL_BATCH_WORDS, _LARGE_BATCH_WORDS = 1_000, 40_000


def explain_sentences(
    model: Model, sentences: Iterable[Sentence], request: Request
) -> Iterator[Explanation]:
    """Explanations in input order, made a batch at a time so that memory stays bounded."""
    return (one for _, batch in explain_batches(model, sentences, request) for one in batch)


def explain_batches(
    model: Model, sentences: Iterable[Sentence], request: Request, skip: int = 0
) -> Iterator[tuple[int, list[Explanation]]]:
    """Explains the sentences from number `skip` on.

    Yields:
        How many sentences are done, and the explanations of the latest batch.
    """
    runner = Runner.of(model)
    finder, selection = target_finder(runner, request), request.selection

    def explain(numbered: Sequence[tuple[int, Sentence]]) -> list[list[Explanation]]:
        prepared = finder.prepare([sentence for _, sentence in numbered])
        results: list[list[Explanation]] = [[] for _ in numbered]
        for one in explain_prepared(finder, request, prepared, numbered[0][0]):
            results[one.index - numbered[0][0]].append(one)
        return results

    done, found_any = skip, bool(skip)
    rest = islice(enumerate(sentences), skip, None)
    most = _LARGE_BATCH_WORDS if finder.model.is_fast else SMALL_BATCH_WORDS
    for batch in batches(rest, lambda one: len(one[1].words), most):
        runner.check_repeatability([sentence for _, sentence in batch])
        with rare_collections():
            results = runner.each(batch, explain, sentence=itemgetter(1))
        explanations = list(chain.from_iterable(filter(None, results)))
        done, found_any = done + len(batch), found_any or bool(explanations)
        yield done, explanations
    if not skip:
        runner.refuse_total_failure()
        finder.check_types()
    if not found_any and selection.span is not None:
        raise InputError(f"the text does not contain {selection.span!r}")
    if not found_any and selection.positions is not None:
        raise InputError(f"no sentence has a word at position {max(selection.positions)}")


def target_finder(model: Model, request: Request) -> TargetFinder:
    """Refuses a request that the model cannot answer."""
    method = request.method
    return TargetFinder(model, request.selection, method.default_features).checked_for(method)


def explain_prepared(
    finder: TargetFinder, request: Request, sentences: Sequence[Sentence], first: int = 0
) -> Iterator[Explanation]:
    """Explains prepared sentences, the first of which has the number `first` in its input."""
    model, found = finder.model, list(finder.find(sentences))
    with_features = [one.target for one in found if one.target.features]
    model.expect_queries(lambda: request.method.most_queries(with_features))
    given = iter(request.method.attribute(model, with_features) if with_features else ())
    results = [next(given) if one.target.features else Attribution(np.empty(0)) for one in found]
    # Every explanation carries the measured effects, whatever its method.
    unmeasured = [
        one.target for one, result in zip(found, results, strict=True) if result.measured is None
    ]
    measured = iter(measure_effects(model, unmeasured))

    noise = model.noise or None
    for one, result in zip(found, results, strict=True):
        sentence, region, features, question = one.target
        probability, effects = result.measured or next(measured)
        weights = result.weights
        if noise:
            weights, effects = _beyond_noise(Runner.of(model), one.target, weights, effects)
        yield Explanation(
            index=first + one.index_in_batch,
            sentence=sentence,
            region=region,
            text=finder.text_of(sentence, region),
            label=model.labels_of(sentence, region)[question.label],
            probability=probability,
            method=request.method.name,
            features=features,
            weights=weights,
            effects=effects,
            feature_count=one.feature_count,
            is_screened=one.is_screened,
            is_signed=request.method.is_signed,
            in_log_odds=request.method.in_log_odds,
            findings=result.findings,
            question=question.wording if question.contrast else None,
            region_is_input=model.regions_are_in_input,
            noise=noise,
            obstacle=_obstacle(model, one.target, probability),
        )


def _beyond_noise(
    runner: Any, target: Target, weights: np.ndarray, effects: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Measures the effects twice more, and zeroes those that are not past the noise every time."""
    again = (measure_effects(runner.afresh(n), [target])[0][1] for n in (1, 2))
    measured = np.array([effects, *again])
    # A label that comes and goes changes by 1, and then only repeating shows an effect to be real.
    least = min(runner.noise.size, 0.5)
    is_real = (measured > least).all(axis=0) | (measured < -least).all(axis=0)
    return np.where(is_real, weights, 0), np.where(is_real, effects, 0)


def _obstacle(model: Model, target: Target, probability: float) -> str | None:
    """Returns the reason why a target's probability says nothing about its features, if any."""
    sentence, region, _, question = target
    if question.contrast and model.scores_only_answers:
        [[row]] = model.answer([Query.after(sentence, region)])
        if not question.is_defined(row):
            return "the model gives this region neither side of the contrast, so it is undefined"
    return model.obstacle(sentence, region) if probability in (0, 1) else None
