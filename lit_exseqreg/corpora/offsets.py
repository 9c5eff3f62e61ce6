"""Annotated spans: fitting their offsets to the text, and setting aside what cannot be kept."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora.lines import composed
from lit_exseqreg.corpora.source import Source

DISCONTINUOUS = "set aside {} discontinuous span{s}"
_MISALIGNED = "set aside {} misaligned span{s}, whose offsets do not fit the text"
_NESTED = "set aside {} nested or overlapping span{s}, and kept the longest"
_INSIDE_A_WORD = "kept {} span{s} with an end in the middle of a word; check the offsets"

# How many units an annotation tool may have counted for a character.
_WIDTHS: tuple[Callable[[str], int], ...] = (
    lambda c: 1 + (c > "\uffff"),  # UTF-16, as in a browser.
    lambda c: c not in "\r\ufeff",  # Before the file gained CR LF or a byte order mark.
    lambda c: (c not in "\r\ufeff") + (c > "\uffff"),  # Both.
)
# These are tried only where the file quotes each span's text.
_RARE_WIDTHS: tuple[Callable[[str], int], ...] = (
    lambda c: 1 + (c == "\n"),  # Before the file lost its CR LF.
    lambda c: len(c.encode()),  # Bytes of UTF-8.
)

Offsets = Sequence[tuple[int, int]]
"""Where each word starts and ends in its text."""


class Span(NamedTuple):
    """An annotation by offsets. `quote` is its text, where the file repeats that."""

    start: int
    end: int
    label: str
    quote: str | None = None


def spans_of(sentence: Sentence) -> list[Span]:
    """A sentence's gold entities, in characters of its text."""
    found = ((*sentence.character_span(at), label) for at, label in sentence.entities or ())
    return [Span(start, end, str(label), sentence.text[start:end]) for start, end, label in found]


def word_entities(spans: Iterable[Span], length: int, source: Source) -> tuple[Region, ...]:
    """The entities of spans whose offsets count words."""
    kept = _without_overlaps(spans, length, source)
    return tuple(Region.span(span.start, span.end, span.label) for span in kept)


def fitted_spans(text: str, words: Offsets, spans: Sequence[Span], source: Source) -> list[Span]:
    """The spans that can be kept, in order and in Python characters of `text`."""
    trimmed = _trimmed(text, words, _recounted(text, words, spans), source)
    kept = _without_overlaps(trimmed, len(text), source)
    source.note(_INSIDE_A_WORD, sum(_cuts_a_word(text, span) for span in kept))
    return kept


def _recounted(text: str, words: Offsets, spans: Sequence[Span]) -> Sequence[Span]:
    """The spans under the way of counting characters that fits the most of them."""
    starts, ends = {start for start, _ in words}, {end for _, end in words}

    def count_fitting(candidates: Sequence[Span]) -> int:
        return sum(
            start in starts and end in ends if quote is None else text[start:end] == quote
            for start, end, _, quote in candidates
        )

    if count_fitting(spans) == len(spans):
        return spans
    is_quoted = all(span.quote is not None for span in spans)
    readings = [spans]
    for width in _WIDTHS + _RARE_WIDTHS if is_quoted else _WIDTHS:
        counts = list(accumulate(map(width, text), initial=0))
        readings.append(
            [
                Span(bisect_right(counts, start) - 1, bisect_left(counts, end), label, quote)
                for start, end, label, quote in spans
            ]
        )
    if is_quoted:
        readings.append([span._replace(end=span.end + 1) for span in spans])  # Inclusive ends.
    return max(readings, key=count_fitting)


def _trimmed(text: str, words: Offsets, spans: Iterable[Span], source: Source) -> Iterator[Span]:
    """The spans that cover a word and match their quote, without white space at their ends."""
    for span in spans:
        found = text[span.start : span.end]
        start = span.start + len(found) - len(found.lstrip())
        end = span.start + len(found.rstrip())
        first = bisect_right(words, start, key=lambda word: word[1])
        covers_a_word = first < len(words) and words[first][0] < end and start < end
        matches = span.quote is None or _comparable(span.quote) == _comparable(found)
        if span.start >= 0 and span.end <= len(text) and covers_a_word and matches:
            yield Span(start, end, span.label)
        else:
            source.note(_MISALIGNED)


def _comparable(text: str) -> str:
    """Only letters and digits, as tools change spaces, quotation marks and case in a quote."""
    return "".join(filter(str.isalnum, composed(text).replace("\\n", "").casefold()))


def _without_overlaps(spans: Iterable[Span], length: int, source: Source) -> list[Span]:
    """The spans that lie within `length`, in order. Of two that overlap, the longer is kept."""
    taken, kept = bytearray(length), []
    distinct = dict.fromkeys(span._replace(quote=None) for span in spans)
    for span in sorted(distinct, key=lambda span: (span.start - span.end, span.start)):
        if not 0 <= span.start < span.end <= length:
            source.note(_MISALIGNED)
        elif taken.find(1, span.start, span.end) >= 0:
            source.note(_NESTED)
        else:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept)


def _cuts_a_word(text: str, span: Span) -> bool:
    """Whether an end lies between a letter and a small letter, as when offsets have slipped."""
    return any(
        0 < at < len(text) and text[at - 1].lower() != text[at - 1].upper() and text[at].islower()
        for at in (span.start, span.end)
    )
