"""Converting between per-word tags such as `B-PER` and the entities that they stand for.

Models and files share these rules. What a tag means depends on the tags beside it (`X` is
padding among entity tags, but a class among parts of speech), so a set of tags is read as a whole.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from lit_exseqreg.core.sentence import Region, outermost

OUTSIDE = "O"
UNTYPED = "ENTITY"
"""The type of entities whose tags are a bare `B` or `I`."""

# BILOU and BMES are IOBES under other letters.
_LETTERS = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_PREFIXED = re.compile(r"(?P<letter>[BIMELSUbimelsu])(?:[-_](?P<type>.+))?")
_SUFFIXED = re.compile(r"(?P<type>.+)[-_](?P<letter>[BIMELSUbimelsu])")
_SPARE = re.compile(
    r"\[.*\]|<.*>|[-_*]*|X|-1|-100|LABEL_\d+"
    r"|[-_@#]*(PAD|PADDING|UNK|CLS|SEP|MASK|[BES]OS|IGN|IGNORE|SUBWORD|NULL|NONE|NIL)[-_@#]*",
    re.IGNORECASE,
)
# These could be types of their own, so they are spare only beside tags such as B-PER.
_SPARE_BESIDE_LETTERS = {"START", "STOP", "END", "UNKNOWN", "OTHER", "OUT", "OUTSIDE"}


class Tag(NamedTuple):
    """What a tag means: a letter of IOBES, and an entity type or `O`."""

    letter: str
    label: str

    def continues(self, previous: "Tag") -> bool:
        """Whether this tag belongs to the same entity as the tag before it."""
        return previous.letter in "BI" and self.letter in "IE" and self.label == previous.label


NO_ENTITY = Tag(OUTSIDE, OUTSIDE)


def is_outside(name: str) -> bool:
    """Whether a tag is `O`, which some write as `o` or `0`."""
    return name in (OUTSIDE, "o", "0")


def is_spare(name: str) -> bool:
    """Whether a tag is of the kind that marks padding, special tokens or a missing value."""
    return _SPARE.fullmatch(name) is not None


def lettered_tags(names: Collection[str]) -> dict[str, Tag]:
    """The meanings of tags such as `B-PER`, `PER_B` or `B`, if `names` are mostly of one such form.

    Empty otherwise: `E-MAIL` among bare types and `S` among parts of speech have no IOBES letter.
    """
    real = [
        name
        for name in dict.fromkeys(names)
        if not (is_outside(name) or is_spare(name) or name.upper() in _SPARE_BESIDE_LETTERS)
    ]
    found = max((_matching(form, real) for form in (_PREFIXED, _SUFFIXED)), key=len)
    opens = any(tag.letter in "BI" and tag.label != UNTYPED for tag in found.values())
    return found if len(found) == len(real) or (opens and 2 * len(found) >= len(real)) else {}


def _matching(form: re.Pattern[str], names: Iterable[str]) -> dict[str, Tag]:
    tags = {}
    for name in names:
        if match := form.fullmatch(name.upper() if name.islower() else name):
            tag = Tag(_LETTERS[match["letter"].upper()], match["type"] or UNTYPED)
            tags[name] = NO_ENTITY if tag.label == OUTSIDE else tag
    return tags


def are_entity_tags(names: Collection[str]) -> bool:
    """Whether tags mark entities, as opposed to giving each word a class."""
    if all(name.lstrip("-").isdigit() for name in names):
        return False
    return any(map(is_outside, names)) or bool(lettered_tags(names))


def read_tags(names: Collection[str]) -> dict[str, Tag]:
    """What each of a set of entity tags means.

    The scheme may be IO, IOB1, IOB2, IOBES, BILOU or BMES, with the letter before or after the
    type. A tag that is all lower case is read as upper case. A bare type counts as `I-`, and a
    spare tag such as `[PAD]` as `O`.
    """
    lettered = lettered_tags(names)
    has_types = any(not is_outside(name) and not is_spare(name) for name in names)

    def meaning(name: str) -> Tag:
        if name in lettered:
            return lettered[name]
        spare = is_spare(name) and (has_types or name != "X")
        if spare or is_outside(name) or (lettered and name.upper() in _SPARE_BESIDE_LETTERS):
            return NO_ENTITY
        return Tag("I", name.upper() if "o" in names and name.islower() else name)

    return {name: meaning(name) for name in names}


def decode(tags: Iterable[Tag], strict_in: Iterable[Tag] = ()) -> tuple[Region, ...]:
    """The entities of a sentence, found as conlleval finds them: an `I-` may open one.

    Args:
        strict_in: All the tags of the scheme, to keep only the entities that are well formed in
            it. If it has `B-`, they open with that or `S-`; if `E-`, they close with that or `S-`.
    """
    tags, letters = list(tags), {tag.letter for tag in strict_in}
    entities: list[tuple[list[int], str]] = []
    previous = NO_ENTITY
    for position, tag in enumerate(tags):
        if tag.letter != OUTSIDE:
            if tag.continues(previous):
                entities[-1][0].append(position)
            else:
                entities.append(([position], tag.label))
        previous = tag
    return tuple(
        Region(tuple(positions), label)
        for positions, label in entities
        if ("B" not in letters or tags[positions[0]].letter in "BS")
        and ("E" not in letters or tags[positions[-1]].letter in "ES")
    )


def iobes_prefixes(length: int) -> str:
    """The letters of the one valid IOBES path over an entity of `length` words."""
    return "S" if length == 1 else "B" + "I" * (length - 2) + "E"


def iobes_tags(entities: Sequence[Region], length: int) -> list[str]:
    """One IOBES tag for each of `length` words. Of entities that overlap, the longer is kept."""
    tags = [OUTSIDE] * length
    for positions, label in outermost(entities):
        for position, prefix in zip(positions, iobes_prefixes(len(positions)), strict=True):
            tags[position] = f"{prefix}-{label}"
    return tags
