"""From sentences to explanations: the one route that the panel, commands and Python all take."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.explaining.targets import TargetFinder
from lit_exseqreg.methods import Attribution
from lit_exseqreg.methods.base import measure_effects
from lit_exseqreg.scoring.model import Model

BATCH_WORDS = {True: 40_000, False: 1_000}
"""By `Model.is_fast`. Slow models get small batches, so that results stream and progress shows."""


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
    finder, selection = target_finder(model, request), request.selection
    done, found_any = skip, bool(skip)
    rest = islice(sentences, skip, None)
    for batch in batches(rest, lambda one: len(one.words), BATCH_WORDS[finder.model.is_fast]):
        explanations = list(_explain_batch(finder, request, finder.model.prepare(batch), done))
        done, found_any = done + len(batch), found_any or bool(explanations)
        yield done, explanations
    if not skip:
        finder.check_types()
    if not found_any and selection.span is not None:
        raise InputError(f"the text does not contain {selection.span!r}")
    if not found_any and selection.positions is not None:
        raise InputError(f"no sentence has a word at position {max(selection.positions)}")


def target_finder(model: Model, request: Request) -> TargetFinder:
    """Refuses a request that the model cannot answer."""
    finder = TargetFinder(model, request.selection, request.method.default_features)
    if refusal := finder.refusal(request.method):
        raise InputError(refusal)
    return finder


def _explain_batch(
    finder: TargetFinder, request: Request, sentences: Sequence[Sentence], first: int
) -> Iterator[Explanation]:
    model, found = finder.model, list(finder.find(sentences))
    with_features = [one.target for one in found if one.target.features]
    model.expect_queries(lambda: request.method.most_queries(with_features))
    given = iter(request.method.attribute(model, with_features) if with_features else ())
    results = [next(given) if one.target.features else Attribution(np.empty(0)) for one in found]
    # Every explanation carries the measured effects, whatever its method.
    pairs = zip(found, results, strict=True)
    measured = iter(measure_effects(model, [f.target for f, r in pairs if r.measured is None]))

    as_published = request.selection.as_published
    for (index, feature_count, target, is_screened), result in zip(found, results, strict=True):
        sentence, region, features, question = target
        probability, effects = result.measured or next(measured)
        text = model.text_of(sentence, region)
        if as_published and sentence.written is not None and model.regions_are_in_input:
            text = " ".join(sentence.words[at] for at in region.positions)
        yield Explanation(
            index=first + index,
            sentence=sentence,
            region=region,
            text=text,
            label=model.labels_of(sentence, region)[question.label],
            probability=probability,
            method=request.method.name,
            features=features,
            weights=result.weights,
            effects=effects,
            feature_count=feature_count,
            is_screened=is_screened,
            findings=result.findings,
            question=question.wording if question.contrast else None,
            region_is_input=model.regions_are_in_input,
            obstacle=model.obstacle(sentence, region) if probability in (0, 1) else None,
        )
