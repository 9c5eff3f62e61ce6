"""Renaming entity types, so that corpora with different inventories can be mixed."""

import dataclasses
from collections.abc import Iterable, Mapping

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE

_ALL_OTHERS = "*"


def map_types(sentences: Iterable[Sentence], mapping: Mapping[str, str]) -> list[Sentence]:
    """Renames types. One mapped to `O` is dropped, and the key `*` covers all that are unnamed."""
    return [_mapped(sentence, mapping) for sentence in sentences]


def _mapped(sentence: Sentence, mapping: Mapping[str, str]) -> Sentence:
    if not sentence.entities:
        return sentence
    renamed = (
        Region(positions, mapping.get(label or _ALL_OTHERS, mapping.get(_ALL_OTHERS, label)))
        for positions, label in sentence.entities
    )
    entities = tuple(entity for entity in renamed if entity.label != OUTSIDE)
    return dataclasses.replace(sentence, entities=entities)
