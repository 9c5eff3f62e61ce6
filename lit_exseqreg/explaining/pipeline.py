"""From sentences to explanations: the one route that the panel, commands and Python all take."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import TAGS, Feature, tag_features, word_features
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.explain.asking import as_asked, kind_of_features
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explain.regions import find_regions
from lit_exseqreg.explain.target import Subject
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.request import ALL_LABELS, BOTH, DISAMBIGUATION, Request
from lit_exseqreg.scoring.model import Disambiguator, Model

# Slow models get small batches, so that their results stream and progress shows.
BATCH_WORDS = {True: 40_000, False: 1_000}
# Farther tags seldom reach a region, and there are many.
_TAG_WINDOW = 2


def explain_sentences(
    model: Model, sentences: Iterable[Sentence], request: Request
) -> Iterator[Explanation]:
    """Explanations in input order, made a batch at a time so that memory stays bounded."""
    return (one for _, batch in explain_batches(model, sentences, request) for one in batch)


def explain_batches(
    model: Model, sentences: Iterable[Sentence], request: Request, skip: int = 0
) -> Iterator[tuple[int, list[Explanation]]]:
    """From sentence `skip` on. Each batch comes after the number of sentences done with it."""
    if request.task == DISAMBIGUATION:
        if not isinstance(model, Disambiguator):
            raise InputError("this model selects no analyses, so it has no disambiguation task")
        model = model.disambiguation()
    model = as_asked(model, request)
    done, found_any = skip, bool(skip)
    is_quick = model.is_fast and not METHODS[request.method].search
    rest = islice(sentences, skip, None)
    for batch in batches(rest, lambda sentence: len(sentence.words), BATCH_WORDS[is_quick]):
        explanations = list(_explain_batch(model, model.prepare(batch), done, request))
        done, found_any = done + len(batch), found_any or bool(explanations)
        yield done, explanations
    if not found_any and request.span is not None:
        raise InputError(f"the text does not contain {request.span!r}")
    if not found_any and request.positions is not None:
        raise InputError(f"no sentence has a word at position {max(request.positions)}")


def subjects_of(
    model: Model, sentences: Sequence[Sentence], request: Request
) -> Iterator[tuple[int, int, Subject]]:
    """Each region, after its sentence's index and its number of features before sampling."""
    found = zip(sentences, find_regions(model, sentences, request), strict=True)
    for index, (sentence, regions) in enumerate(found):
        for region in regions:
            labels = _labels(model.labels_of(sentence, region), request.label or region.label)
            features = features_of(model, sentence, region, request)
            yield (
                index,
                len(features),
                Subject(sentence, region, _sample(features, request), labels),
            )


def _explain_batch(
    model: Model, sentences: Sequence[Sentence], first: int, request: Request
) -> Iterator[Explanation]:
    found = list(subjects_of(model, sentences, request))
    weighed = METHODS[request.method].run(model, [subject for *_, subject in found], request)
    for (index, feature_count, _), (target, weights, findings) in zip(found, weighed, strict=True):
        names = model.labels_of(target.sentence, target.region)
        for row, label in enumerate(target.labels):
            yield Explanation(
                index=first + index,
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
                findings=findings[row] if findings else None,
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


def features_of(
    model: Model, sentence: Sentence, region: Region, request: Request
) -> tuple[Feature, ...]:
    kind = kind_of_features(model, request)
    if kind == TAGS:
        return tag_features(sentence, region)
    reach = model.reach(sentence, region)
    words = word_features(sentence, _near(reach, region, request.context))
    if kind != BOTH or TAGS not in model.feature_kinds:
        return words
    near = _near(reach, region, _TAG_WINDOW if request.context is None else request.context)
    left = tuple(at for at in near if at < region.positions[0])
    right = tuple(at for at in near if at > region.positions[0] and at not in region.positions)
    sides = (tag_features(sentence, side) for side in (region, Region(left), Region(right)))
    return tuple(chain(words, *sides))


def _near(positions: Sequence[int], region: Region, distance: int | None) -> Sequence[int]:
    if distance is None:
        return positions
    return [at for at in positions if any(abs(at - own) <= distance for own in region.positions)]


def _sample(features: tuple[Feature, ...], request: Request) -> tuple[Feature, ...]:
    """A uniform sample where there are too many, as the paper advises."""
    if len(features) <= request.max_features:
        return features
    rng = np.random.default_rng(request.seed)
    chosen = rng.choice(len(features), request.max_features, replace=False)
    return tuple(features[index] for index in sorted(chosen))
