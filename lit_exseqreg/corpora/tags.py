"""Entity tags as one file spells them: checked when they are read, and written back alike."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lit_exseqreg.core import spans
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import NO_ENTITY, OUTSIDE, Tag
from lit_exseqreg.corpora import catalogue
from lit_exseqreg.corpora.lines import checked_string, composed, mostly, shown
from lit_exseqreg.corpora.source import LOGGER, Source

_NUMBER = re.compile(r"-?[0-9]{1,9}")
_CHUNK_TAG = re.compile(r"[BIES]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|NC|VC|PC)", re.I)
_CONTEXT_TAGS = 20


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


class FileTags:
    """Reads the tags of one file, and learns from them how to write more.

    Attributes:
        names: What the file itself says that its numbered tags mean, if anything.
    """

    def __init__(self, source: Source) -> None:
        self.names: Sequence[str] = ()
        self._source = source
        self._corrections = catalogue.corrections(source.path)
        self._context: list[str] = []  # The commonest tags, beside which each new one is read.
        self._meanings: dict[str, Tag] = {}
        self._types: dict[str, str] = {}  # Each type's first spelling, by its case-folded form.
        self._openers: Counter[str] = Counter()  # The letters that entities start with.
        self._is_numbered = False

    def expect(self, tags: Sequence[object]) -> None:
        """Takes the file's first tags, which settle how a tag such as `E-MAIL` or `0` is read."""
        if tags and all(map(is_number, tags)):
            self._is_numbered = True
            tags = self._names()
        counts = Counter(tag for tag in tags if isinstance(tag, str) and not spans.is_spare(tag))
        typed = [name for name in counts.elements() if not spans.is_outside(name)]
        if 2 * sum(map(is_tag, typed)) >= len(typed):
            counts = Counter(filter(is_tag, counts.elements()))
        self._context = [composed(name) for name, _ in counts.most_common(_CONTEXT_TAGS)]

    def _names(self) -> Sequence[str]:
        return self._source.options.use("tag_names") or self.names

    def name(self, value: object) -> str:
        """A tag or label as text: a number is looked up in the names."""
        if isinstance(value, float) and value.is_integer():
            value = int(value)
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

    def read(self, value: object) -> Tag:
        if isinstance(value, str) and value in self._meanings:
            return self._meanings[value]
        name = self.name(value)
        name = self._corrections.get(name, name)
        first, *others = re.split("[,|]", name)
        if others and all(map(is_tag, [first, *others])):
            openers = sum(other != first and other[0] in "BSU" for other in others)
            self._source.note(
                "set aside {} nested or alternative span{s} after a word's first tag", openers
            )
            name = first
        if name not in self._meanings:
            self._meanings[name] = self._meaning(name)
        return self._meanings[name]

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

    def entities(self, tags: Sequence[Tag]) -> tuple[Region, ...]:
        entities = spans.decode(tags)
        for entity in entities:
            self._openers[tags[entity.positions[0]].letter] += 1
        return entities

    def write(self, sentence: Sentence) -> list[str | int]:
        """A sentence's tags, in the scheme and spelling of those that were read."""
        if self._is_numbered and not self._meanings.keys() >= set(self._names()):
            self._meanings = spans.read_tags(self._names())
        known = self._meanings or spans.read_tags([OUTSIDE])
        spelled = {tag: name for name, tag in reversed(known.items())}
        outside = next(filter(spans.is_outside, known), spelled.get(NO_ENTITY, OUTSIDE))
        marks_ends = any(tag.letter in "ES" for tag in spelled)
        opens_inside = self._openers["I"] > self._openers["B"]
        written, previous = [outside] * len(sentence.words), None
        for positions, label in sentence.entities or ():
            # IOB1 writes B- only where two entities of one type touch.
            opener = "I" if opens_inside and previous != (positions[0] - 1, label) else "B"
            letters = opener + "I" * (len(positions) - 1)
            if marks_ends:
                letters = spans.iobes_prefixes(len(positions))
            for position, letter in zip(positions, letters, strict=True):
                tag = Tag(letter, str(label))
                written[position] = spelled.get(tag) or self._new_spelling(tag)
            if previous == (positions[0] - 1, label) and written[positions[0]] == label:
                LOGGER.warning(
                    "bare types cannot separate two adjacent %s entities in %r",
                    label,
                    sentence.text,
                )
            previous = positions[-1], label
        return [self.number(name) for name in written]

    def inside(self, label: str) -> str | int:
        """The tag of a word in the middle of an entity of this type, or of none for `O`."""
        entities = () if label == OUTSIDE else (Region((0, 1, 2), label),)
        return self.write(Sentence(("",) * 3, entities=entities))[1]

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
