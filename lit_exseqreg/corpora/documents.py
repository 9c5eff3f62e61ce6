"""From a document and its annotated spans to sentences, whatever format they came in."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, locate_words
from lit_exseqreg.corpora.lines import composed
from lit_exseqreg.corpora.source import Source
from lit_exseqreg.text.tokenizer import tokenize

MISALIGNED = "set aside {} misaligned span{s}, whose offsets do not fit the text"
DISCONTINUOUS = "set aside {} discontinuous span{s}"
_NESTED = "set aside {} nested or overlapping span{s}, and kept the longest"
_INSIDE_A_WORD = "kept {} span{s} with an end in the middle of a word; check the offsets"

_SENTENCE_END = re.compile(r"[.!?…。！？؟।॥]+")
_TITLE = re.compile(r"(Dr|Mrs?|Ms|Prof|St|Mt|(\w\.)+\w|vs)\.")
_UNSPACED_ENDS = "。！？"
_CLOSERS = "\"')]”’»」』）"
_LONG_SENTENCE = 100
_LONGEST_SENTENCE = 1_000

# What tools count a character as, where it is not 1. A browser counts UTF-16 units, and a file
# may have gained carriage returns or a byte order mark since it was annotated.
_Width = Callable[[str], int]
_COUNTS: tuple[_Width, ...] = (
    lambda character: 1 + (character > "\uffff"),
    lambda character: character not in "\r\ufeff",
    lambda character: (character not in "\r\ufeff") + (character > "\uffff"),
)
# These are tried only where the file quotes each span's text.
_RARE_COUNTS: tuple[_Width, ...] = (
    lambda character: 1 + (character == "\n"),
    lambda character: len(character.encode()),
)

Offsets = Sequence[tuple[int, int]]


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


def text_if_spelled(text: str | None, words: Sequence[str]) -> str | None:
    """`text`, if it consists of just these words and white space."""
    if text is None or "".join(composed(text).split()) != "".join("".join(words).split()):
        return None
    if len(" ".join(words).split()) != len(words):
        try:
            locate_words(text, words)  # A word's inner space may be written otherwise.
        except InputError:
            return None
    return text


def without_overlaps(spans: Iterable[Span], length: int, source: Source) -> list[Span]:
    """The spans that lie within `length`, in order. Of two that overlap, the longer is kept."""
    taken, kept = bytearray(length), []
    distinct = dict.fromkeys(span._replace(quote=None) for span in spans)
    for span in sorted(distinct, key=lambda span: (span.start - span.end, span.start)):
        if not 0 <= span.start < span.end <= length:
            source.note(MISALIGNED)
        elif taken.find(1, span.start, span.end) >= 0:
            source.note(_NESTED)
        else:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept)


def word_entities(spans: Iterable[Span], length: int, source: Source) -> tuple[Region, ...]:
    """The entities of spans whose offsets count words."""
    kept = without_overlaps(spans, length, source)
    return tuple(Region.span(span.start, span.end, span.label) for span in kept)


def word_sentences(
    words: Sequence[str],
    entities: Sequence[Region] | None,
    source: Source,
    *,
    text: str | None = None,
    ends: Sequence[int] = (),
) -> list[Sentence]:
    """The sentences of a run of words: one, unless it has `ends` or is past the length limit.

    Args:
        words: Blank ones are left out.
        text: Is kept as the written text if it consists of the words.
        ends: After how many words each sentence ends. An end inside an entity is passed over.
    """
    if not all(map(str.strip, words)):
        before = list(accumulate((bool(word.strip()) for word in words), initial=0))
        words, ends = [word for word in words if word.strip()], [before[end] for end in ends]
        if entities:
            moved = (Span(before[at[0]], before[at[-1] + 1], str(label)) for at, label in entities)
            entities = word_entities(moved, len(words), source)
    written = text_if_spelled(text, words)
    if not words:
        return []
    if not ends and len(words) <= limits.SENTENCE_WORDS:
        known = None if entities is None else tuple(entities)
        return [Sentence(tuple(words), entities=known, written=written)]
    text = written or " ".join(words)
    offsets = locate_words(text, words)
    spans = [
        Span(offsets[at[0]][0], offsets[at[-1]][1], str(label)) for at, label in entities or ()
    ]
    free = _free_starts(offsets, spans)
    sure, likely = _sentence_starts(text, words, offsets)
    starts = _refined([0, len(words)], ends, free, longer_than=0)
    starts = _refined(starts, sure, free, longer_than=limits.SENTENCE_WORDS)
    starts = _refined(starts, likely, free, longer_than=limits.SENTENCE_WORDS)
    if any(after - first > limits.SENTENCE_WORDS for first, after in pairwise(starts)):
        raise InputError(
            f"the sentence is past the limit of {limits.SENTENCE_WORDS:,} words; "
            "mark where sentences end, as with a blank line"
        )
    sentences = _cut(text, words, offsets, None if entities is None else spans, starts)
    return [one if written else replace(one, written=None, document_start=0) for one in sentences]


def document_sentences(
    text: str,
    spans: Sequence[Span] | None,
    source: Source,
    *,
    words: Sequence[str] = (),
    sections: Sequence[int] = (),
    is_split: bool = False,
) -> list[Sentence]:
    """Splits a text into sentences without cutting an entity.

    Args:
        spans: In characters, however the annotation tool counted them. `None` if not annotated.
        words: The file's own tokens, which are used if the text consists of them.
        sections: Offsets at which a sentence is known to start.
        is_split: Whether `sections` has the start of every sentence.
    """
    words = [word for word in words if word.strip()]
    if not text_if_spelled(text, words):
        words = tokenize(text)
    offsets = locate_words(text, words)
    kept = without_overlaps(_aligned(text, offsets, spans or (), source), len(text), source)
    source.note(_INSIDE_A_WORD, sum(_cuts_a_word(text, span) for span in kept))
    if not words:
        return []
    free = _free_starts(offsets, kept)
    sure, likely = _sentence_starts(text, words, offsets)
    known = [bisect_left(offsets, (offset, 0)) for offset in sections]
    starts = _refined([0, len(words)], known, free, longer_than=0)
    starts = _refined(starts, sure, free, longer_than=_LONGEST_SENTENCE if is_split else 0)
    starts = _refined(starts, likely, free, _LONGEST_SENTENCE if is_split else _LONG_SENTENCE)
    anywhere = [at for at, is_free in enumerate(free) if is_free][::_LONG_SENTENCE]
    starts = _refined(starts, anywhere, free, longer_than=_LONGEST_SENTENCE)
    return list(_cut(text, words, offsets, None if spans is None else kept, starts))


def _aligned(text: str, offsets: Offsets, spans: Sequence[Span], source: Source) -> Iterator[Span]:
    """The spans in Python characters, without white space at their ends or those that misfit."""
    for span in _recounted(text, offsets, spans):
        found = text[span.start : span.end]
        start = span.start + len(found) - len(found.lstrip())
        end = span.start + len(found.rstrip())
        word = bisect_right(offsets, start, key=lambda offset: offset[1])
        is_over_a_word = word < len(offsets) and offsets[word][0] < end and start < end
        is_quoted = span.quote is None or _letters(span.quote) == _letters(found)
        if span.start >= 0 and span.end <= len(text) and is_over_a_word and is_quoted:
            yield Span(start, end, span.label)
        else:
            source.note(MISALIGNED)


def _recounted(text: str, offsets: Offsets, spans: Sequence[Span]) -> Sequence[Span]:
    """The spans under the way of counting characters that fits the most of them."""
    starts, ends = {start for start, _ in offsets}, {end for _, end in offsets}

    def fitting(candidates: Sequence[Span]) -> int:
        return sum(
            start in starts and end in ends if quote is None else text[start:end] == quote
            for start, end, _, quote in candidates
        )

    if fitting(spans) == len(spans):
        return spans
    is_quoted = all(span.quote is not None for span in spans)
    ways = [spans]
    for width in _COUNTS + _RARE_COUNTS * is_quoted:
        counts = list(accumulate(map(width, text), initial=0))
        ways.append(
            [
                Span(bisect_right(counts, start) - 1, bisect_left(counts, end), label, quote)
                for start, end, label, quote in spans
            ]
        )
    if is_quoted:
        ways.append([span._replace(end=span.end + 1) for span in spans])  # Inclusive ends.
    return max(ways, key=fitting)


def _letters(text: str) -> str:
    """Tools change white space, quotation marks and case when they quote a span."""
    return "".join(filter(str.isalnum, composed(text).replace("\\n", "").casefold()))


def _cuts_a_word(text: str, span: Span) -> bool:
    """Whether an end lies between two small letters, as when offsets have slipped."""
    return any(
        0 < at < len(text) and text[at - 1].lower() != text[at - 1].upper() and text[at].islower()
        for at in (span.start, span.end)
    )


def _free_starts(offsets: Offsets, spans: Iterable[Span]) -> list[bool]:
    """For each word, whether a sentence can start there without cutting a span."""
    free = [True] * len(offsets)
    for span in spans:
        first = bisect_right(offsets, span.start, key=lambda offset: offset[1])
        for position in range(first + 1, bisect_left(offsets, (span.end, 0))):
            free[position] = False
    return free


def _sentence_starts(text: str, words: Sequence[str], offsets: Offsets) -> tuple[list[int], ...]:
    """The words that surely start a sentence, and all that follow a full stop or a line break."""
    sure, likely, known = [], [], set(words)
    mark, is_abbreviation, has_capitals = "", False, not text.islower()
    for at in range(1, len(words)):
        previous, first = words[at - 1], words[at][0]
        gap = text[offsets[at - 1][1] : offsets[at][0]]
        if _SENTENCE_END.fullmatch(previous):
            before = words[at - 2] if at > 1 else ""
            mark, is_abbreviation = (
                previous,
                previous == "." and before.istitle() and len(before) < 4,
            )
        if mark and not gap and first in _CLOSERS:
            is_abbreviation = False
            continue
        has_ended = bool(mark) and (bool(gap) or mark[-1] in _UNSPACED_ENDS)
        # `p53` and `mRNA` keep their small letter at the start of a sentence.
        is_small = first.islower() and not any(c.isupper() or c.isdigit() for c in words[at])
        goes_on = is_small or first in ",;:.!?)"
        # After `vitamin D.` or `Acme Inc.`, a capital is telling if the word is small elsewhere.
        is_capitalized = words[at].istitle() and len(words[at]) > 1 and words[at].lower() in known
        if gap and is_capitalized and previous.endswith(".") and not _TITLE.fullmatch(previous):
            has_ended, is_abbreviation = True, False
        if "\n" in gap:
            # Wrapped prose breaks its lines anywhere; a heading or an address has no full stop.
            is_wrapped = goes_on or previous.islower() or previous == ","
            is_sure = gap.count("\n") > 1 or has_ended or not is_wrapped
        else:
            goes_on &= has_capitals or not is_small
            is_sure = has_ended and not (goes_on or first.isdigit() or is_abbreviation)
        if is_sure:
            sure.append(at)
        if has_ended or "\n" in gap:
            likely.append(at)
        mark = ""
    return sure, likely


def _refined(
    starts: Sequence[int], more: Iterable[int], free: Sequence[bool], longer_than: int
) -> list[int]:
    """`starts`, and those of `more` that are free and fall in a sentence of over some length."""

    def is_needed(at: int) -> bool:
        after = bisect_right(starts, at)
        return starts[after] - starts[after - 1] > longer_than

    return sorted({*starts, *(at for at in more if at < len(free) and free[at] and is_needed(at))})


def _cut(
    text: str,
    words: Sequence[str],
    offsets: Offsets,
    spans: Sequence[Span] | None,
    starts: Sequence[int],
) -> Iterator[Sentence]:
    for first, after in pairwise(starts):
        low, high = offsets[first][0], offsets[after - 1][1]
        if len(starts) == 2:
            low, high = 0, len(text)
        sentence = Sentence(tuple(words[first:after]), written=text[low:high], document_start=low)
        if spans is not None:
            begin = bisect_right(spans, low, key=lambda span: span.end)
            inside = spans[begin : bisect_left(spans, high, key=lambda span: span.start)]
            sentence = sentence.with_spans([(s.start - low, s.end - low, s.label) for s in inside])
        yield sentence
