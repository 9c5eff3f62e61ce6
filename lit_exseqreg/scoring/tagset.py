"""From a tagger's per-word scores to regions, and to scores for the labels of a region."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from lit_exseqreg.core import spans
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region
from lit_exseqreg.core.spans import OUTSIDE, Tag

# What a scheme writes where IOBES has the key: IOB2 has no E or S, and IO no B either.
_STAND_INS = {"B": "BISE", "I": "IBES", "E": "EIBS", "S": "SBIE"}


class Tagset:
    """A tagger's tags: entity tags in any scheme, bare types beside `O`, or one class per word.

    Attributes:
        names: The tags, in the order of the model's scores.
        index: Each tag's place in `names`.
        labels: What a region can be: the entity types and then `O`, or the classes.
        tag_labels: Each tag's place in `labels`. Spare tags such as `[PAD]` count as `O`.
        may_open_with_inside: Whether the tags are IO or IOB, where `I-` can open an entity.
        continuations: [from, to], whether the second tag goes on with the first one's entity.
    """

    def __init__(self, names: Sequence[str]) -> None:
        if len(set(names)) != len(names) or len(names) < 2:
            raise InputError(f"a tagger needs two or more distinct tags, not {list(names)}")
        if all(re.fullmatch(r"LABEL_\d+", name) for name in names):
            raise InputError(
                f"the model does not name its {len(names)} tags (they are {names[0]}, {names[1]},"
                " ...); name them in order with --labels O,B-PER,I-PER,... or, in Python,"
                ' labels=["O", "B-PER", "I-PER", ...]'
            )
        self.names = tuple(names)
        self.index = {name: index for index, name in enumerate(names)}
        if spans.are_entity_tags(names):
            self._tags = list(spans.read_tags(names).values())
        else:
            self._tags = [Tag("S", name) for name in names]
        labels = dict.fromkeys(tag.label for tag in self._tags)
        self.labels = tuple(sorted(labels, key=OUTSIDE.__eq__))
        place = {label: at for at, label in enumerate(self.labels)}
        self.tag_labels = np.array([place[tag.label] for tag in self._tags])
        self.continuations = np.array(
            [[to.continues(of) for to in self._tags] for of in self._tags]
        )
        # Of several tags that mean no entity, the paths go through the real O.
        by_preference = sorted(range(len(names)), key=lambda at: spans.is_outside(names[at]))
        column = {self._tags[at]: at for at in by_preference}

        def written(letters: str, label: str) -> int:
            tags = (Tag(letter, label) for letter in letters + OUTSIDE)
            return next(column[tag] for tag in tags if tag in column)

        # For each IOBES letter, each label's tag.
        self._columns = {
            letter: [written(stand_ins, label) for label in self.labels]
            for letter, stand_ins in _STAND_INS.items()
        }
        self.may_open_with_inside = all(tag.letter in "BIO" for tag in self._tags)

    @classmethod
    def iobes(cls, entity_types: Sequence[str]) -> "Tagset":
        return cls([OUTSIDE, *(f"{prefix}-{name}" for name in entity_types for prefix in "BIES")])

    def regions(self, tags: Iterable[int], strict: bool = False) -> tuple[Region, ...]:
        """The regions that a sentence's best tags stand for; if `strict`, the well-formed ones."""
        return spans.decode(map(self._tags.__getitem__, tags), self._tags if strict else ())

    def paths(self, length: int, opening: int | None = None) -> np.ndarray:
        """Each label's one valid path over `length` words, as tag indices [length, labels].

        Args:
            opening: The model's tag for the first word. IOB1 and IOB2 have the same tags, but an
                IOB1 model opens its entities with `I-`. Where the model does so, the paths do too.
        """
        is_inside = opening is not None and self._tags[opening].letter == "I"
        letters = "I" * length if is_inside else spans.iobes_prefixes(length)
        return np.array([self._columns[letter] for letter in letters])
