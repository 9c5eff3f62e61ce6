"""A text with its spans, as rules see it and change it."""

import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from lit_exseqreg.adapters.spans import Span
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.text.tokenizer import INSIDE_A_WORD, SPACED_LETTER

# Rules cut words by themselves, to act alike on a corpus's "@ ann 's" and on a typed "@ann's".
WORD = regex.compile(rf"['’]\p{{Ll}}+|{SPACED_LETTER}+|\S")
_WORD_BEFORE = regex.compile(WORD.pattern, regex.REVERSE)
_PHRASE = regex.compile(r"\b\p{Lu}\w*(?:[ -]\p{Lu}\w*)*|\b\d\w*|[@#]")
_HANDLE = regex.compile(r"[@#] ?(\w+)")
_LONGEST_ACRONYM = 3
SHAPES = (
    *("capitalised", "upper case", "lower case", "caseless", "a number", "a sign", "a suffix"),
    *("led by a sign", "part of a word", "nothing"),
)


class Change(NamedTuple):
    """Some spans, and those that replace them."""

    old: tuple[Span, ...]
    new: tuple[Span, ...] = ()


@dataclass(frozen=True, eq=False)
class TaggedText:
    """A text, and the spans in the part of it that lies within `bounds`.

    Attributes:
        types: Those of the spans that rules may change. If it is empty, they may change any.
    """

    text: str
    bounds: tuple[int, int]
    spans: tuple[Span, ...]
    types: Collection[str]
    _words: dict[tuple[int, int], list[tuple[int, int]]] = field(default_factory=dict)

    @cached_property
    def changeable(self) -> list[Span]:
        return [span for span in self.spans if not self.types or span.label in self.types]

    @cached_property
    def phrases(self) -> list[tuple[int, int]]:
        """The runs of capitalised words, the numbers, and the signs of handles and hashtags."""
        return [one.span() for one in _PHRASE.finditer(self.text, *self.bounds)]

    @cached_property
    def candidates(self) -> list[Span]:
        """What a rule may add: untagged `phrases`, and handles with or without their sign."""
        found = {one.span(n) for one in _HANDLE.finditer(self.text, *self.bounds) for n in (0, 1)}
        found.update(at for at in self.phrases if not self.on(*at) or self.text[at[0]] in "@#")
        return [Span(a, b, OUTSIDE) for a, b in sorted(found - {o[:2] for o in self.changeable})]

    @cached_property
    def _owners(self) -> dict[int, Span]:
        return {at: span for span in self.spans for at in range(span.start, span.end)}

    def on(self, start: int, end: int) -> tuple[Span, ...]:
        """The spans that overlap some characters."""
        return tuple(filter(None, dict.fromkeys(map(self._owners.get, range(start, end)))))

    def before(self, at: int) -> tuple[int, int]:
        """The offsets of the last word before a character. They are equal if there is none."""
        return found.span() if (found := _WORD_BEFORE.search(self.text, 0, at)) else (at, at)

    def after(self, at: int) -> tuple[int, int]:
        return found.span() if (found := WORD.search(self.text, at)) else (at, at)

    def words(self, span: Span) -> list[tuple[int, int]]:
        if (at := span[:2]) not in self._words:
            self._words[at] = [one.span() for one in WORD.finditer(self.text, *at)] or [at]
        return self._words[at]

    def shape(self, span: Span) -> str:
        is_cut = any(INSIDE_A_WORD.match(self.text, at) for at in span[:2])
        return "part of a word" if is_cut else shape_of(self.text[span.start : span.end])

    def moved(self, span: Span, start: int, end: int) -> Change:
        """Gives a span other boundaries. It absorbs any spans that it grows into."""
        others = {*self.on(start, span.start), *self.on(span.end, end)}
        for other in others:
            start, end = min(start, other.start), max(end, other.end)
        return Change((span, *sorted(others)), (Span(start, end, span.label, span.score),))

    def changed(self, changes: Collection[Change]) -> "TaggedText":
        """Makes changes from left to right, except those that clash with an earlier one."""
        spans, reached = set(self.spans), 0
        for old, new in changes:
            if spans.issuperset(old) and not (new and new[0].start < reached):
                spans.difference_update(old)
                spans.update(new)
                reached = new[-1].end if new else reached
        return replace(self, spans=tuple(sorted(spans))) if changes else self


@lru_cache(maxsize=50_000)
def shape_of(text: str) -> str:
    if text[:1].isdigit():
        return "a number"
    if not any(map(str.isalnum, text)):
        return "a sign" if text else "nothing"
    if not text[0].isalpha():
        return "a suffix" if text[0] in "'’" else "led by a sign"
    if text.isupper() and len(text) > 1:
        return "upper case"
    return "capitalised" if text[0].isupper() else "lower case" if text[0].islower() else "caseless"


@lru_cache(maxsize=50_000)
def name_key(name: str) -> str:
    """A name's words with spaces between them. Long words in upper case count as capitalised."""
    words = WORD.findall(unicodedata.normalize("NFC", name).replace("’", "'"))
    return " ".join(w.title() if w.isupper() and len(w) > _LONGEST_ACRONYM else w for w in words)


class NameFinder:
    """Finds some names, given by their `name_key`, in texts."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names
        self._prefixes = {
            prefix for name in names for prefix in accumulate(name.split(), "{} {}".format)
        }

    def find(self, tagged: TaggedText) -> Iterator[tuple[int, int, str]]:
        """Where each name stands, the longest first at each place, except inside a longer span."""
        words = tagged.words(Span(*tagged.bounds, OUTSIDE)) if self._names else []
        keys = [name_key(tagged.text[start:end]) for start, end in words] + [""]
        for first in (at for at, key in enumerate(keys) if key in self._prefixes):
            start, last, name, found = words[first][0], first, keys[first], []
            while name in self._prefixes:
                if name in self._names:
                    found.append((words[last][1], name))
                last += 1
                name += " " + keys[last]
            for end, name in reversed(found):
                around = (one for one in tagged.on(start, start + 1) if end <= one.end)
                if all(one[:2] == (start, end) for one in around):
                    yield start, end, name
