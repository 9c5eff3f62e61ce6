"""Entity tags as one file spells them: checked when they are read, and written back alike."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lit_exseqreg.core import spans
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, outermost
from lit_exseqreg.core.spans import NO_ENTITY, OUTSIDE, Tag
from lit_exseqreg.corpora.lines import LineError, checked_string, composed, mostly, shown
from lit_exseqreg.corpora.source import LOGGER, Source

_NUMBER = re.compile(r"-?[0-9]{1,9}")
_CHUNK_TAG = re.compile(r"[BIES]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|NC|VC|PC)", re.I)
_HASHED = (str, int)  # Not `bool`, which would pass for the numbers 0 and 1.
_CONTEXT_TAGS = 20
_TAGS_PER_STRAY = 100  # With more stray tags than this allows, the layout was misunderstood.
_STRAYS_IN_A_ROW = 20  # So many more may come before the end of the file.


@lru_cache(maxsize=1 << 12)
def is_tag(text: str) -> bool:
    """Whether `text` is an entity tag even out of context, as `O` and `B-PER` are."""
    first, *rest = text.split(" ")
    if rest:  # A type of several words, as in `B-Person Name`.
        return first[:2] in ("B-", "I-") and all(w.isalpha() and not is_tag(w) for w in rest)
    return text.upper() == OUTSIDE or bool(spans.lettered_tags([text]))


def is_number(value: object) -> bool:
    return type(value) is int or (isinstance(value, str) and bool(_NUMBER.fullmatch(value)))


def has_types(tags: Iterable[str]) -> bool:
    """Whether there is a tag such as `B-PER` or `PER_I`."""
    lettered = spans.lettered_tags([tag for tag in set(tags) if len(tag) > 2 and is_tag(tag)])
    return any(tag.letter in "BI" for tag in lettered.values())


def holds_tags(column: Sequence[str]) -> bool:
    """Whether a column holds entity tags, and not words, numbers, parts of speech or chunks."""
    filled = [cell for cell in column if not spans.is_spare(cell)]
    typed = [cell for cell in filled if not spans.is_outside(cell)]
    # CoNLL-2003's third column has tags of the same shape as entities', for phrases.
    if mostly(bool(_CHUNK_TAG.fullmatch(cell)) for cell in typed):
        return False
    if mostly(map(is_tag, column)):
        return True
    if has_types(typed) and sum(map(is_tag, typed)) > 0.8 * len(typed):
        return True
    # Bare types such as `PER` are recognised only by the share of `O` or `0` beside them.
    outside = column.count(OUTSIDE) + column.count("0")
    is_named = bool(typed) and all(cell[0].isalpha() for cell in typed)
    return is_named and 5 * outside >= len(column)


def _place(tags: Sequence[Tag], position: int, layers: list[list[Tag]]) -> None:
    """Puts each of a word's tags in the layer whose entity it continues, or else in a free one."""
    layers += [[NO_ENTITY] * len(layers[0]) for _ in range(len(tags) - len(layers))]
    for tag in sorted(tags, key=lambda one: one.letter in "BS"):
        free = [layer for layer in layers if layer[position] is NO_ENTITY]
        continued = (layer for layer in free if position and tag.continues(layer[position - 1]))
        next(continued, free[0])[position] = tag


class FileTags:
    """Reads the tags of one file, and learns from them how to write more.

    Attributes:
        names: What the file itself says that its numbered tags mean, if anything.
        joiner: What stands between the tags of nested entities, if the file has any.
    """

    def __init__(self, source: Source) -> None:
        self.names: Sequence[str] = ()
        self.joiner = ""
        self._source = source
        self._context: list[str] = []  # The commonest tags, beside which each new one is read.
        self._scheme: list[Tag] = []
        self._meanings: dict[str, Tag] = {}
        self._cells: dict[object, list[Tag]] = {}  # What each value that was read stands for.
        self._types: dict[str, str] = {}  # Each type's first spelling, by its case-folded form.
        self._openers: Counter[str] = Counter()  # The letters that entities start with.
        self._is_numbered = False
        self._count = 0
        self._strays: list[LineError] = []

    def expect(self, tags: Sequence[object]) -> None:
        """Takes the file's first tags, which settle how a tag such as `E-MAIL` or `0` is read."""
        if tags and all(is_number(tag) or tag is None for tag in tags):
            self._is_numbered = True
            tags = self._names()
        counts = Counter(tag for tag in tags if isinstance(tag, str) and not spans.is_spare(tag))
        typed = [name for name in counts.elements() if not spans.is_outside(name)]
        if 2 * sum(map(is_tag, typed)) >= len(typed):
            counts = Counter(filter(is_tag, counts.elements()))
        self._context = [composed(name) for name, _ in counts.most_common(_CONTEXT_TAGS)]
        self._scheme = list(spans.lettered_tags(counts).values())

    def _names(self) -> Sequence[str]:
        return self._source.options.use("tag_names") or self.names

    def name(self, value: object) -> str | None:
        """A tag or label as text, with numbers looked up. `None` if it means "not annotated"."""
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if value in (None, -1, -100) or (self._is_numbered and value in ("-1", "-100")):
            return None
        if not (type(value) is int or (self._is_numbered and is_number(value))):
            return composed(checked_string(value, "tag").strip())
        self._is_numbered, names, number = True, self._names(), int(str(value))
        if not names:
            raise InputError(
                "the tags are numbers, whose meaning differs between corpora; name them in order "
                "with --tag-names O,B-PER,I-PER,... (tag_names= in Python)"
            )
        if not 0 <= number < len(names):
            raise InputError(f"tag {number} is not among the {len(names)} tag names")
        return composed(names[number].strip())

    def number(self, name: str) -> str | int:
        """The reverse of `name`."""
        if not self._is_numbered:
            return name
        if name not in self._names():
            raise InputError(f"{name!r} has no number among the tag names of {self._source.name}")
        return self._names().index(name)

    def read(self, values: Sequence[object], lines: Sequence[int] = ()) -> list[Region]:
        """The entities of a sentence, found as conlleval finds them, and its unannotated words.

        Args:
            values: Each word's tag. Nested entities have theirs joined, as in `I-ORG|B-LOC`.
            lines: Each word's line, if it has its own.
        """
        found: list[Region] = []
        layers, known = [[NO_ENTITY] * len(values)], self._cells
        for position, value in enumerate(values):
            if (tags := known.get(value) if type(value) in _HASHED else None) is None:
                self._source.place = lines[position] if lines else self._source.place
                tags = self._cell(value, is_first=not (position or self._count))
            if tags is None:
                found.append(Region((position,)))
            elif len(tags) == len(layers) == 1:
                layers[0][position] = tags[0]
            elif tags:
                _place(tags, position, layers)
        is_strict = self._source.options.use("strict")
        scheme = [*self._scheme, *self._meanings.values()] if is_strict else ()
        for layer in layers:
            for entity in spans.decode(layer, scheme):
                self._openers[layer[entity.positions[0]].letter] += 1
                found.append(entity)
        self._count += len(values)
        if len(self._strays) > _STRAYS_IN_A_ROW + self._count // _TAGS_PER_STRAY:
            raise self._strays[0]
        return found

    def refuse_many_strays(self) -> None:
        """Checks at the end of the file that stray tags were rare. A short file may have one."""
        if len(self._strays) > max(self._count // _TAGS_PER_STRAY, self._count >= 10):
            raise self._strays[0]

    def _cell(self, value: object, *, is_first: bool) -> list[Tag] | None:
        """The tags of the entities that a word is in, or `None` if that is not known."""
        if (name := self.name(value)) is None:
            return None
        parts = re.split("[,|]", name)
        if len(parts) > 1 and all(map(is_tag, parts)):
            self.joiner = self.joiner or name[len(parts[0])]
        else:
            parts = [name]
        try:
            self._meanings |= {part: self._meaning(part) for part in parts}
        except InputError as error:
            if is_first:  # It is more likely a header than a typing error.
                raise
            self._strays.append(LineError(self._source.place, error))
            self._source.set_aside("stray tag{s}, and left the word{s} unannotated", name)
            return None
        self._cells[value] = [tag for part in parts if (tag := self._meanings[part]) != NO_ENTITY]
        return self._cells[value]

    def _meaning(self, name: str) -> Tag:
        names = [*self._context, name]
        tag = spans.read_tags(names)[name]
        if tag == NO_ENTITY:
            return tag
        if all(map(spans.is_outside, self._context)):
            self._context.append(name)
        is_lettered = bool(spans.lettered_tags(self._context))
        if is_lettered and name not in spans.lettered_tags(names):
            raise InputError(f"{shown(name)} is not an entity tag such as O, B-PER or I-PER")
        if not is_lettered and (has_types([name]) or name in spans.lettered_tags(names)):
            raise InputError(f"{shown(name)} is an IOB tag, but the other tags are bare types")
        # Within a file, types that differ only in case are one.
        return Tag(tag.letter, self._types.setdefault(tag.label.casefold(), tag.label))

    def write(self, sentence: Sentence) -> list[str]:
        """A sentence's tags, in the scheme and spelling of those that were read."""
        return self.write_layers(sentence, 1)[0]

    def write_layers(self, sentence: Sentence, most: int) -> list[list[str]]:
        """The tags of the outermost entities, then of those inside them, and so on."""
        layers: list[list[str]] = []
        left = set(sentence.entities or ())
        while left or not layers:
            entities = outermost(sorted(left))
            left.difference_update(entities)
            tags = self._layer(entities, len(sentence.words))
            if len(layers) < most:
                layers.append(tags)
            elif not self.joiner:
                cause = "overlap, which one tag for each word cannot show; name a .jsonl file"
                raise InputError(f"the entities of {shown(sentence.text)} {cause}")
            else:
                for at in (at for entity in entities for at in entity.positions):
                    layers[-1][at] += self.joiner + tags[at]
        return layers

    def _layer(self, entities: Sequence[Region], length: int) -> list[str]:
        if self._is_numbered and not self._meanings.keys() >= set(self._names()):
            self._meanings = spans.read_tags(self._names())
        spelled = {tag: name for name, tag in reversed(self._meanings.items())}
        outside = next(filter(spans.is_outside, self._meanings), spelled.get(NO_ENTITY, OUTSIDE))
        marks_ends = any(tag.letter in "ES" for tag in spelled)
        opens_inside = self._openers["I"] > self._openers["B"]
        written, previous = [outside] * length, None
        for positions, label in entities:
            # IOB1 writes B- only where two entities of one type touch.
            touches = previous == (positions[0] - 1, label)
            letters = ("I" if opens_inside and not touches else "B") + "I" * (len(positions) - 1)
            if marks_ends:
                letters = spans.iobes_prefixes(len(positions))
            for position, letter in zip(positions, letters, strict=True):
                tag = Tag(letter, str(label))
                written[position] = spelled.get(tag) or self._new_spelling(tag)
            if touches and written[positions[0]] == label:
                LOGGER.warning("bare types cannot separate two adjacent %s entities", label)
            previous = positions[-1], label
        return written

    def _new_spelling(self, tag: Tag) -> str:
        """Spells a tag that the file lacks, in the style of those that it has."""
        typed = {name: known for name, known in self._meanings.items() if known != NO_ENTITY}
        if typed and not spans.lettered_tags(typed):
            return tag.label
        example, known = next(iter(typed.items()), ("B-X", Tag("B", "X")))
        is_suffix = len(example) > 2 and example[2:].upper() != known.label.upper()
        letters = {name[-1 if is_suffix else 0].upper() for name in typed}
        other_letters = {"E": "L", "S": "U"} if letters & {"L", "U"} else {}
        other_letters |= {"I": "M"} if "M" in letters else {}
        letter = other_letters.get(tag.letter, tag.letter)
        if is_suffix:
            name = tag.label + example[-2] + letter
        else:
            name = letter + (example[1:2] or "-") + tag.label
        return name.lower() if example.islower() else name
