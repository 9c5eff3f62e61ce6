"""From sentences to explanations: the one route that the panel, commands and Python all take."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.explanation import Explanation
from lit_exseqreg.core.features import TAGS, Feature, tag_features, word_features
from lit_exseqreg.core.model import Differentiable, Disambiguator, Model
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explain.regions import find_regions
from lit_exseqreg.explain.request import ALL_LABELS, DISAMBIGUATION, Request, check_choice
from lit_exseqreg.explain.target import Subject, measure

# Slow models get small batches, so that their results stream and progress shows.
_BATCH_WORDS = {True: 40_000, False: 1_000}


def explain_sentences(
    model: Model, sentences: Iterable[Sentence], request: Request
) -> Iterator[Explanation]:
    """Explanations in input order, made a batch at a time so that memory stays bounded."""
    if request.task == DISAMBIGUATION:
        if not isinstance(model, Disambiguator):
            raise InputError("this model selects no analyses, so it has no disambiguation task")
        model = model.disambiguation()
    _check_fit(model, request)
    first = explained = 0
    for batch in batches(sentences, lambda s: len(s.words), _BATCH_WORDS[model.is_fast]):
        for explanation in _explain_batch(model, model.prepare(batch), first, request):
            explained += 1
            yield explanation
        first += len(batch)
    if not explained and request.span is not None:
        raise InputError(f"the text does not contain {request.span!r}")
    if not explained and request.positions is not None:
        raise InputError(f"no sentence has a word at position {max(request.positions)}")


def _check_fit(model: Model, request: Request) -> None:
    check_choice("method", request.method, METHODS)
    if request.features is not None:
        check_choice("features for this model", request.features, model.feature_kinds)
    if request.label is not None and model.labels:
        check_choice("label", request.label, (*model.labels, ALL_LABELS))
    if METHODS[request.method].needs_gradients and not isinstance(model, Differentiable):
        raise InputError("there are no gradients here: use exseqreg, occlusion or lime")


def _explain_batch(
    model: Model, sentences: Sequence[Sentence], first: int, request: Request
) -> Iterator[Explanation]:
    subjects, origins = [], []
    found = zip(sentences, find_regions(model, sentences, request), strict=True)
    for index, (sentence, regions) in enumerate(found, first):
        for region in regions:
            labels = _labels(model.labels_of(sentence, region), request.label or region.label)
            features = _features(model, sentence, region, request)
            subjects.append(Subject(sentence, region, _sample(features, request), labels))
            origins.append((index, len(features)))

    targets = measure(model, subjects)
    with_features = [target for target in targets if target.features]
    weighed = iter(METHODS[request.method].weigh(model, with_features, request))
    for (index, feature_count), target in zip(origins, targets, strict=True):
        names = model.labels_of(target.sentence, target.region)
        weights = next(weighed) if target.features else target.effects
        for row, label in enumerate(target.labels):
            yield Explanation(
                index=index,
                sentence=target.sentence,
                region=target.region,
                text=model.text_of(target.sentence, target.region),
                label=names[label],
                probability=float(target.probabilities[row]),
                method=request.method,
                features=target.features,
                weights=weights[row],
                effects=target.effects[row],
                feature_count=feature_count,
            )


def _labels(names: Sequence[str], wanted: str | None) -> list[int]:
    if wanted in names:
        return [names.index(wanted)]
    if wanted == ALL_LABELS:
        return list(range(len(names)))
    if wanted is None:
        return []
    raise InputError(
        f"the model has no label {wanted!r}, only {', '.join(names)}: "
        "choose one of those as the label, or map the corpus's entity types with --types"
    )


def _features(
    model: Model, sentence: Sentence, region: Region, request: Request
) -> tuple[Feature, ...]:
    if (request.features or model.feature_kinds[0]) == TAGS:
        return tag_features(sentence, region)
    positions = model.reach(sentence, region)
    if (context := request.context) is not None:
        positions = [
            position
            for position in positions
            if any(abs(position - own) <= context for own in region.positions)
        ]
    return word_features(sentence, positions)


def _sample(features: tuple[Feature, ...], request: Request) -> tuple[Feature, ...]:
    """A uniform sample where there are too many, as the paper advises."""
    if len(features) <= request.max_features:
        return features
    rng = np.random.default_rng(request.seed)
    chosen = rng.choice(len(features), request.max_features, replace=False)
    return tuple(features[index] for index in sorted(chosen))
