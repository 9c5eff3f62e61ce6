"""Matching a corpus's entity types, or a classifier's labels, with a model's."""

import difflib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE

_SYNONYMS = {
    "per": "person",
    "pers": "person",
    "loc": "location",
    "org": "organization",
    "organisation": "organization",
    "misc": "miscellaneous",
}
_MOST_LISTED = 20
_SIMILAR = 0.5


@dataclass(frozen=True)
class TypeMatch:
    """How the types of a corpus and of a model correspond.

    Attributes:
        renamed: The model's name for each corpus type that it spells differently.
        shared: The types that both have, by the model's names.
        corpus_only: Types that the model can never find.
        model_only: Types that the corpus does not mark.
    """

    renamed: Mapping[str, str]
    shared: tuple[str, ...]
    corpus_only: tuple[str, ...]
    model_only: tuple[str, ...]

    def rename(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Returns the sentences with the model's names on their gold entities."""
        if not self.renamed:
            return list(sentences)
        return [
            replace(one, entities=one.entities and tuple(map(self.rename_region, one.entities)))
            for one in sentences
        ]

    def rename_region(self, entity: Region) -> Region:
        return Region(entity.positions, self.renamed.get(str(entity.label), entity.label))

    def notes(self) -> list[str]:
        """Returns a sentence for each way in which the two sides differ."""
        pairs = [f"{theirs} as {ours}" for theirs, ours in self.renamed.items()]
        lists = {
            "Read the corpus's": pairs,
            "Only the corpus has": self.corpus_only,
            "Only the model has": self.model_only,
        }
        return [f"{opening} {_listed(names)}." for opening, names in lists.items() if names]

    def check(self, likely: Mapping[str, str] | None = None) -> None:
        """Raises `InputError`, with a `--types` value to start from, if no type is shared.

        Args:
            likely: For some corpus types, what the model most often calls their entities.
        """
        if self.shared or not self.corpus_only or not self.model_only:
            return
        guesses = {name: self._guess(name, _SIMILAR) for name in self.corpus_only}
        guesses |= likely or {}
        if set(guesses.values()) == {OUTSIDE}:
            guesses = {name: self._guess(name, 0) for name in self.corpus_only}
        raise InputError(
            f"none of the corpus's types ({_listed(self.corpus_only)}) is one of the model's "
            f"({_listed(self.model_only)}): rename them with --types, or lx.map_types in Python, "
            f"starting from {types_flag(guesses)}"
        )

    def _guess(self, name: str, cutoff: float) -> str:
        """Returns the model's type that is spelled most like a name, or `O` if none is close."""
        if name.isdecimal() and int(name) < len(self.model_only):
            return self.model_only[int(name)]
        ours = {_meaning(one): one for one in self.model_only}
        close = difflib.get_close_matches(_meaning(name), ours, n=1, cutoff=cutoff)
        return ours[close[0]] if close else OUTSIDE


def match_types(model_types: Iterable[str], corpus_types: Iterable[str]) -> TypeMatch:
    """Matches the obvious names: by letter case, PER and PERSON, LOC and LOCATION, and so on.

    Args:
        model_types: Such as `model.labels`. `O` counts only if the corpus has it as a label.
        corpus_types: Such as `gold_types(sentences)`.

    Returns:
        The match. Call its `check` to refuse a pair with nothing in common.
    """
    theirs = sorted(set(corpus_types))
    ours = [name for name in dict.fromkeys(model_types) if name != OUTSIDE or name in theirs]
    matched = {}
    for name in theirs:
        for key in (str, str.casefold, _meaning):
            if alike := [one for one in ours if key(one) == key(name)]:
                if len(alike) == 1:
                    matched[name] = alike[0]
                break
    shared = set(matched.values())
    return TypeMatch(
        renamed={name: one for name, one in matched.items() if name != one},
        shared=tuple(name for name in ours if name in shared),
        corpus_only=tuple(name for name in theirs if name not in matched),
        model_only=tuple(name for name in ours if name not in shared),
    )


def are_known_to_differ(first: str, second: str) -> bool:
    """Whether two names stand for different ones of the usual types, as ORG and PERSON do."""
    meanings = {_meaning(first), _meaning(second)}
    return len(meanings & {*_SYNONYMS.values()}) == 2


def gold_types(sentences: Iterable[Sentence]) -> set[str]:
    return {str(entity.label) for sentence in sentences for entity in sentence.entities or ()}


def types_flag(mapping: Mapping[str, str]) -> str:
    """Returns the flag that renames types so, ready for a shell."""
    return "--types " + shlex.quote(",".join(f"{old}={new}" for old, new in mapping.items()))


def _meaning(name: str) -> str:
    return _SYNONYMS.get(name.casefold(), name.casefold())


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more
