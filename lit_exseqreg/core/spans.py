"""Between per-word tags such as `B-PER` and the regions that they stand for."""

from collections.abc import Iterable, Sequence

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region

OUTSIDE = "O"
UNTYPED = "ENTITY"
"""The type of entities whose tags are a bare `B` or `I`."""

# BILOU and BMES are IOBES under other letters.
_PREFIXES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}


def split_tag(tag: str) -> tuple[str, str] | None:
    """A tag's IOBES letter and type (`O` has type `O`), or `None` if it is no entity tag."""
    if tag.upper() == OUTSIDE:
        return OUTSIDE, OUTSIDE
    prefix = _PREFIXES.get(tag[:1].upper())
    if prefix and len(tag) == 1:
        return prefix, UNTYPED
    if prefix and len(tag) > 2 and tag[1] in "-_":
        return prefix, tag[2:]
    return None


def entities_from_tags(tags: Iterable[str]) -> tuple[Region, ...]:
    """Reads IO, IOB1, IOB2, IOBES or BILOU tags as conlleval does: an `I-` may open an entity."""
    entities: list[tuple[list[int], str]] = []
    open_type = None
    for position, tag in enumerate(tags):
        parts = split_tag(tag)
        if parts is None:
            raise InputError(f"{tag!r} is not an entity tag such as O, B-PER or I-PER")
        prefix, entity_type = parts
        if prefix in "IE" and entity_type == open_type:
            entities[-1][0].append(position)
        elif prefix != OUTSIDE:
            entities.append(([position], entity_type))
        open_type = entity_type if prefix in "BI" else None
    return tuple(Region(tuple(positions), label) for positions, label in entities)


def iobes_prefixes(length: int) -> str:
    """The letters of the one valid IOBES path over an entity of `length` words."""
    return "S" if length == 1 else "B" + "I" * (length - 2) + "E"


def iobes_tags(entities: Sequence[Region], length: int) -> list[str]:
    """One IOBES tag for each of `length` words."""
    tags = [OUTSIDE] * length
    for positions, label in entities:
        for position, prefix in zip(positions, iobes_prefixes(len(positions)), strict=True):
            tags[position] = f"{prefix}-{label}"
    return tags
