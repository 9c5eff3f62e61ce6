"""From a text or its words, and the spans that a file gives for them, to a `Sentence`."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import regex

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, locate_words
from lit_exseqreg.corpora.lines import composed
from lit_exseqreg.corpora.source import Source
from lit_exseqreg.text.sentences import LONG_SENTENCE, find_sentence_starts
from lit_exseqreg.text.tokenizer import INSIDE_A_WORD, tokenize

_MISALIGNED = "misaligned span{s}, whose offsets do not fit the text"
# An end between a letter and a small letter, or its accent, is what slipped offsets look like.
_BEFORE_A_SMALL_LETTER = regex.compile(r"(?<=[\p{Lu}\p{Ll}])[\p{Ll}\p{Mn}]")

# How many units an annotation tool may have counted for a character.
_WIDTHS: tuple[Callable[[str], int], ...] = (
    lambda c: 1 + (c > "\uffff"),  # UTF-16, as in a browser.
    lambda c: c not in "\r\ufeff",  # Before the file gained CR LF or a byte order mark.
    lambda c: (c not in "\r\ufeff") + (c > "\uffff"),  # Both.
    # These two are tried only where the file quotes each span's text.
    lambda c: 1 + (c == "\n"),  # Before the file lost its CR LF.
    lambda c: len(c.encode()),  # Bytes of UTF-8.
)


class Span(NamedTuple):
    """An annotation by offsets, which count characters or words.

    Attributes:
        label: `None` marks a stretch whose labels are not known.
        quote: Its text, where the file repeats that.
    """

    start: int
    end: int
    label: str | None
    quote: str | None = None

    def fits(self, text: str) -> bool:
        """Whether the offsets give the quoted text or, if there is none, whole words."""
        found = text[self.start : self.end]
        if self.quote is not None:
            return found == self.quote
        is_inside = found == found.strip() != "" and 0 <= self.start < self.end <= len(text)
        return is_inside and not any(INSIDE_A_WORD.match(text, at) for at in self[:2])


def spans_of(sentence: Sentence, source: Source | None = None, before: str = "") -> list[Span]:
    """A sentence's gold entities, with offsets in `source`'s units, in a text after `before`."""
    text, width = sentence.text, (source and source.width) or len
    counts = list(accumulate(map(width, text), initial=sum(map(width, before))))
    found = ((*sentence.character_span(at), label) for at, label in sentence.entities or ())
    return [Span(counts[start], counts[end], label, text[start:end]) for start, end, label in found]


def spells(text: str | None, words: Sequence[str]) -> bool:
    """Whether `text` consists of just these words and white space."""
    if text is None or "".join(composed(text).split()) != "".join("".join(words).split()):
        return False
    if len(" ".join(words).split()) != len(words):
        try:
            locate_words(text, words)  # A word's inner space may be written otherwise.
        except InputError:
            return False
    return True


def annotated_words(
    words: Sequence[str],
    regions: Sequence[Region] | None,
    source: Source,
    *,
    text: str | None = None,
    starts: Sequence[int] = (),
    trusted_length: int = LONG_SENTENCE,
) -> Sentence:
    """A run of words with its entities.

    Args:
        words: Blank ones are left out.
        regions: `None` if the words are not annotated. One without a label marks unknown words.
        text: Is kept as the written text if it consists of the words.
        starts: The positions at which the file says that a sentence starts.
        trusted_length: A longer run than this is taken for several sentences.
    """
    if not all(map(str.strip, words)):
        before = list(accumulate((bool(word.strip()) for word in words), initial=0))
        moved = (Region.span(before[at[0]], before[at[-1] + 1], name) for at, name in regions or ())
        regions = regions and [region for region in moved if region.positions]
        words, starts = list(filter(str.strip, words)), [before[start] for start in starts]
    entities, unannotated = annotation_of(regions, len(words))
    written = text if spells(text, words) else None
    whole = Sentence(tuple(words), entities=entities, written=written, unannotated=unannotated)
    if not starts and len(words) <= trusted_length:
        return whole
    found = find_sentence_starts(whole, starts, trusted_length=trusted_length)
    return replace(whole, sentence_starts=found)


def annotated_text(
    text: str,
    spans: Sequence[Span] | None,
    source: Source,
    *,
    words: Sequence[str] = (),
    starts: Sequence[int] = (),
    trusted_length: int = 0,
) -> Sentence:
    """As `annotated_words`, for a text whose `spans` and `starts` count characters.

    Args:
        words: The file's own tokens, which are used if the text consists of them.
    """
    words = tuple(filter(str.strip, words))
    whole = Sentence(words if words and spells(text, words) else tokenize(text), written=text)
    known = (bisect_left(whole.offsets, (start, 0)) for start in starts)
    # Found before words are cut at the ends of entities, so that those make no difference.
    firsts = find_sentence_starts(whole, known, trusted_length=trusted_length)
    fitted = list(_fitted(whole, _recounted(text, spans or (), source), source))
    cut = whole.split_at(at for span in fitted if span.label for at in span[:2])
    regions = [Region(cut.positions_between(start, end), label) for start, end, label, _ in fitted]
    entities, unannotated = annotation_of(None if spans is None else regions, len(cut.words))
    firsts = tuple(bisect_left(cut.offsets, (whole.offsets[at][0], 0)) for at in firsts)
    return replace(cut, entities=entities, unannotated=unannotated, sentence_starts=firsts)


def annotation_of(
    regions: Sequence[Region] | None, length: int
) -> tuple[tuple[Region, ...] | None, frozenset[int]]:
    """The `entities` and `unannotated` of a sentence. Regions without a label are unknown words."""
    entities = tuple(sorted({region for region in regions or () if region.label}))
    unknown = {at for positions, label in regions or () if not label for at in positions}
    if regions is None or (len(unknown) == length and not entities):
        return None, frozenset()
    return entities, frozenset(unknown and unknown.difference(*(at for at, _ in entities)))


def word_regions(spans: Iterable[Span], length: int, source: Source) -> Iterator[Region]:
    """The regions of spans whose offsets count the words of a sentence of `length`."""
    for start, end, label, _ in spans:
        if 0 <= start < end <= length:
            yield Region.span(start, end, label)
        elif label:
            source.set_aside(_MISALIGNED, (start, end, label))


def _recounted(text: str, spans: Sequence[Span], source: Source) -> Sequence[Span]:
    """Converts offsets to characters, from whichever of `_WIDTHS` makes the most spans fit."""

    def count_fitting(candidates: Sequence[Span]) -> int:
        return sum(span.fits(text) for span in candidates if span.label)

    if not source.width and all(span.fits(text) for span in spans if span.label):
        return spans
    is_quoted = all(span.quote is not None for span in spans if span.label)
    readings: dict[Callable[[str], int] | None, Sequence[Span]] = {None: spans}
    for width in _WIDTHS if is_quoted else _WIDTHS[:3]:
        counts = list(accumulate(map(width, text), initial=0))
        readings[width] = [
            Span(bisect_right(counts, start) - 1, bisect_left(counts, end), label, quote)
            for start, end, label, quote in spans
        ]
    # The width that the file has shown already goes first, and so wins a tie.
    best = max(readings, key=lambda width: (count_fitting(readings[width]), width is source.width))
    source.width = best or source.width
    return readings[best]


def _fitted(whole: Sentence, spans: Iterable[Span], source: Source) -> Iterator[Span]:
    """The spans that cover a word and match their quote, without white space at their ends."""
    text = whole.text
    for span in spans:
        found = text[span.start : span.end]
        start = span.start + len(found) - len(found.lstrip())
        end = span.start + len(found.rstrip())
        is_inside = 0 <= span.start <= start < end <= span.end <= len(text)
        matches = span.quote in (None, found) or _comparable(span.quote) == _comparable(found)
        if not span.label:
            yield span
        elif is_inside and matches and whole.positions_between(start, end):
            if any(_BEFORE_A_SMALL_LETTER.match(text, at) for at in (start, end)):
                source.note("kept {n} span{s} with an end in the middle of a word; check offsets")
            yield Span(start, end, span.label)
        else:
            source.set_aside(_MISALIGNED, tuple(part for part in span if part is not None))


def _comparable(text: str | None) -> str:
    """Only letters and digits, as tools change spaces, quotation marks and case in a quote."""
    return "".join(filter(str.isalnum, composed(text or "").replace("\\n", "").casefold()))


def set_aside_parts(source: Source, parts: object, label: str | None) -> None:
    """Notes a span that has several parts, or else no label."""
    source.set_aside(
        "discontinuous span{s}" if label else "span{s} without a label", (parts, label)
    )


def numbered_regions(marks: Iterable[Iterable[tuple[Any, str]]], source: Source) -> list[Region]:
    """Entities from each word's pairs of an entity id and a type, which may be given just once."""
    labels: dict[object, str] = {}
    positions: dict[object, list[int]] = {}
    for position, of_word in enumerate(marks):
        for name, label in of_word:
            labels[name] = labels.get(name) or label
            positions.setdefault(name, []).append(position)
    regions = [Region(tuple(at), labels[name]) for name, at in positions.items()]
    for index, region in enumerate(regions):
        if region.has_gaps or not region.label:
            set_aside_parts(source, *region)
            regions[index] = Region(region.positions)
    return regions


def count_cut_entities(text: Sentence) -> int:
    """How many of a text's entities lie in more than one of its sentences."""
    starts = text.sentence_starts
    ends = ((at[0], at[-1]) for at, _ in (starts and text.entities) or ())
    return sum(bisect_right(starts, first) != bisect_right(starts, last) for first, last in ends)
