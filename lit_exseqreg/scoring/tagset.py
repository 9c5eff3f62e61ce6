"""From a tagger's per-word scores to regions, and to scores for the labels of a region."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region
from lit_exseqreg.core.spans import OUTSIDE, entities_from_tags, iobes_prefixes, split_tag

# What a scheme writes where IOBES has the key: IOB2 has no E or S, and IO no B either.
_STAND_INS = {"B": "BISE", "I": "IBES", "E": "EIBS", "S": "SBIE"}


class Tagset:
    """A tagger's tags: entity tags in any scheme, bare types beside `O`, or one class per word.

    Attributes:
        names: The tags, in the order of the model's scores.
        labels: What a region can be: the entity types and `O`, or the classes.
    """

    def __init__(self, names: Sequence[str]) -> None:
        if len(set(names)) != len(names) or len(names) < 2:
            raise InputError(f"a tagger needs two or more distinct tags, not {list(names)}")
        self.names = tuple(names)
        self.index = {name: index for index, name in enumerate(names)}
        parsed = [parts for parts in map(split_tag, names) if parts]
        self._has_prefixes = len(parsed) == len(names)
        parts = parsed if self._has_prefixes else [("I", name) for name in names]
        column = {part: index for index, part in enumerate(parts)}
        self.labels = tuple(sorted(dict.fromkeys(label for _, label in parts), key=OUTSIDE.__eq__))
        self._columns = np.zeros((128, len(self.labels)), np.int32)  # by a letter's code
        for prefix, letters in _STAND_INS.items():
            for place, label in enumerate(self.labels):
                written = ((letter, label) for letter in letters + OUTSIDE)
                self._columns[ord(prefix), place] = next(column[t] for t in written if t in column)
        self._opens_with_inside = self._has_prefixes and all(part[0] in "BIO" for part in parts)
        # [from, to]: whether the second tag goes on with the first one's entity.
        self.continuations = np.array(
            [[a in "BI" and b in "IE" and x == y for b, y in parts] for a, x in parts]
        )
        self.paths = cache(self._paths)

    @classmethod
    def iobes(cls, entity_types: Sequence[str]) -> "Tagset":
        return cls([OUTSIDE, *(f"{prefix}-{name}" for name in entity_types for prefix in "BIES")])

    def regions(self, tags: Iterable[int]) -> tuple[Region, ...]:
        """The regions that a sentence's best tags stand for."""
        names = [self.names[tag] for tag in tags]
        if self._has_prefixes:
            return entities_from_tags(names)
        if OUTSIDE not in self.index:
            return tuple(Region((position,), name) for position, name in enumerate(names))
        runs = groupby(range(len(names)), names.__getitem__)
        return tuple(Region(tuple(run), name) for name, run in runs if name != OUTSIDE)

    def paths_given(self, tags: np.ndarray) -> np.ndarray:
        """The paths for a region to which the model gives `tags`.

        IOB1 and IOB2 have the same tags, but an IOB1 model opens its entities with `I-`. Where
        the model does so, the paths do too.
        """
        paths = self.paths(len(tags))
        best = self.names[tags[0]]
        if self._opens_with_inside and best[0].upper() in "IM":
            return self.columns("I" * len(tags))
        return paths

    def spellings(self, length: int) -> list[np.ndarray]:
        """Every way to write an entity: with IOB tags, it may open with `B-` or with `I-`."""
        paths, inside = self.paths(length), self.columns("I" * length)
        return [paths, inside] if self._opens_with_inside and (paths != inside).any() else [paths]

    def columns(self, letters: str) -> np.ndarray:
        """For each IOBES letter, each label's tag: [letters, labels]."""
        return self._columns[np.frombuffer(letters.encode(), np.uint8)]

    def _paths(self, length: int) -> np.ndarray:
        """Each label's one valid path over `length` words, as tag indices [length, labels]."""
        return self.columns(iobes_prefixes(length))
