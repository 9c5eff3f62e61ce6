"""A dataset's gold labels, under a model's names for the entity types."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from lit_nlp.api import dataset

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.lit.datapoints import stored_sentence
from lit_exseqreg.lit.failures import reason
from lit_exseqreg.matching import TypeMatch, gold_types, match_types
from lit_exseqreg.scoring.model import Model


def type_match(labels: Iterable[str], data: dataset.Dataset | None) -> TypeMatch:
    """How the whole dataset's types correspond to a model's labels, as in `evaluate`."""
    return match_types(labels, () if data is None else _types_in(data))


def with_models_types(sentence: Sentence, model: Model, data: dataset.Dataset | None) -> Sentence:
    """One of the dataset's sentences, with its gold entities renamed to the model's types."""
    types = type_match(model.labels, data)
    return replace(
        sentence, entities=sentence.entities and tuple(map(types.model_region, sentence.entities))
    )


def unshared_types(model: Model, data: dataset.Dataset) -> tuple[str, ...]:
    """The types that only one side has, on which the two cannot be said to differ."""
    types = type_match(model.labels, data)
    # A model that shows its types only in its answers may yet show the corpus's.
    is_known = model.lists_all_labels and _types_in(data)
    return types.model_only + types.corpus_only if is_known else ()


def has_nothing_in_common(types: TypeMatch) -> bool:
    return bool(types.corpus_only and types.model_only and not types.shared)


def type_notes(types: TypeMatch) -> list[str]:
    """How the types were matched or, if none was, how to rename them."""
    try:
        types.check()
    except InputError as error:
        return [reason(error)]
    return [str(types)] * bool(str(types))


@lru_cache(maxsize=64)
def _types_in(data: dataset.Dataset) -> set[str]:
    return gold_types(filter(None, map(stored_sentence, data.examples)))
