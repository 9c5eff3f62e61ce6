"""From a run of tagged words, or a text with spans, to sentences, whatever the format."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, locate_words
from lit_exseqreg.corpora.lines import composed
from lit_exseqreg.corpora.offsets import Offsets, Span, fitted_spans, word_entities
from lit_exseqreg.corpora.source import Source
from lit_exseqreg.text.tokenizer import tokenize

# In words. A longer sentence is split at doubtful breaks too, and a very long one anywhere.
_LONG_SENTENCE = 100
_VERY_LONG_SENTENCE = 1_000

_FULL_STOP = re.compile(r"[.!?…。！？؟।॥]+")
_UNSPACED_STOPS = "。！？"
_CLOSERS = "\"')]”’»」』）"
# These abbreviations usually stand before a name, so a capital after them says nothing.
_BEFORE_A_NAME = re.compile(r"(Dr|Mrs?|Ms|Prof|St|Mt|(\w\.)+\w|vs)\.")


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


def word_sentences(
    words: Sequence[str],
    entities: tuple[Region, ...] | None,
    source: Source,
    *,
    text: str | None = None,
    ends: Sequence[int] = (),
) -> list[Sentence]:
    """The sentences of a run of words: one, unless it has `ends` or is past the length limit.

    Args:
        words: Blank ones are left out.
        text: Is kept as the written text if it consists of the words.
        ends: After how many words each sentence ends. An end inside an entity is ignored.
    """
    if not all(map(str.strip, words)):
        before = list(accumulate((bool(word.strip()) for word in words), initial=0))
        words, ends = [word for word in words if word.strip()], [before[end] for end in ends]
        if entities:
            moved = (Span(before[at[0]], before[at[-1] + 1], str(label)) for at, label in entities)
            entities = word_entities(moved, len(words), source)
    if not words:
        return []
    written = text_if_spelled(text, words)
    if not ends and len(words) <= limits.SENTENCE_WORDS:
        return [Sentence(tuple(words), entities=entities, written=written)]
    text = written or " ".join(words)
    offsets = locate_words(text, words)
    spans = [
        Span(offsets[at[0]][0], offsets[at[-1]][1], str(label)) for at, label in entities or ()
    ]
    splitter = _Splitter(text, words, offsets, None if entities is None else spans)
    splitter.split(ends)
    splitter.split(splitter.certain, longer_than=limits.SENTENCE_WORDS)
    splitter.split(splitter.possible, longer_than=limits.SENTENCE_WORDS)
    if splitter.longest > limits.SENTENCE_WORDS:
        raise InputError(
            f"the sentence is past the limit of {limits.SENTENCE_WORDS:,} words; "
            "mark where sentences end, as with a blank line"
        )
    sentences = splitter.sentences()
    return [one if written else replace(one, written=None, document_start=0) for one in sentences]


def document_sentences(
    text: str,
    spans: Sequence[Span] | None,
    source: Source,
    *,
    words: Sequence[str] = (),
    starts: Sequence[int] = (),
    has_all_starts: bool = False,
) -> list[Sentence]:
    """Splits a text into sentences without cutting an entity.

    Args:
        spans: In characters, however the annotation tool counted them. `None` if not annotated.
        words: The file's own tokens, which are used if the text consists of them.
        starts: Offsets at which a sentence is known to start.
        has_all_starts: Whether `starts` has the start of every sentence.
    """
    words = [word for word in words if word.strip()]
    if not text_if_spelled(text, words):
        words = tokenize(text)
    offsets = locate_words(text, words)
    spans = spans and fitted_spans(text, offsets, spans, source)
    if not words:
        return []
    splitter = _Splitter(text, words, offsets, spans)
    splitter.split(bisect_left(offsets, (start, 0)) for start in starts)
    trusted = _VERY_LONG_SENTENCE if has_all_starts else 0
    splitter.split(splitter.certain, longer_than=trusted)
    splitter.split(splitter.possible, longer_than=max(trusted, _LONG_SENTENCE))
    splitter.split(sorted(splitter.allowed)[::_LONG_SENTENCE], longer_than=_VERY_LONG_SENTENCE)
    return list(splitter.sentences())


class _Splitter:
    """Starts with the whole text as one sentence, which each call of `split` divides further.

    Attributes:
        certain: The positions of the words that surely start a sentence.
        possible: Those of all words that follow a full stop or a line break.
        allowed: Those of all words at which a break would cut no span.
    """

    def __init__(
        self, text: str, words: Sequence[str], offsets: Offsets, spans: Sequence[Span] | None
    ) -> None:
        """`spans` are in order and do not overlap, or are `None` if the text is not annotated."""
        self._text, self._words, self._offsets, self._spans = text, words, offsets, spans
        self._starts = [0, len(words)]
        self.allowed = set(range(len(words)))
        for span in spans or ():
            first = bisect_right(offsets, span.start, key=lambda word: word[1])
            self.allowed.difference_update(range(first + 1, bisect_left(offsets, (span.end, 0))))
        breaks = dict(_breaks(text, words, offsets))
        self.possible = list(breaks)
        self.certain = [position for position, is_certain in breaks.items() if is_certain]

    @property
    def longest(self) -> int:
        """The number of words in the longest sentence."""
        return max(after - first for first, after in pairwise(self._starts))

    def split(self, positions: Iterable[int], *, longer_than: int = 0) -> None:
        """Starts sentences at these words, in sentences that have more than `longer_than` words."""

        def length_around(position: int) -> int:
            after = bisect_right(self._starts, position)
            return self._starts[after] - self._starts[after - 1]

        new = {at for at in self.allowed.intersection(positions) if length_around(at) > longer_than}
        self._starts = sorted(new.union(self._starts))

    def sentences(self) -> Iterator[Sentence]:
        spans = self._spans
        for first, after in pairwise(self._starts):
            start, end = self._offsets[first][0], self._offsets[after - 1][1]
            if len(self._starts) == 2:  # A lone sentence keeps the white space around it.
                start, end = 0, len(self._text)
            words = tuple(self._words[first:after])
            sentence = Sentence(words, written=self._text[start:end], document_start=start)
            if spans is not None:
                low = bisect_right(spans, start, key=lambda span: span.end)
                inside = spans[low : bisect_left(spans, end, key=lambda span: span.start)]
                shifted = [(span.start - start, span.end - start, span.label) for span in inside]
                sentence = sentence.with_spans(shifted)
            yield sentence


def _breaks(text: str, words: Sequence[str], offsets: Offsets) -> Iterator[tuple[int, bool]]:
    """Each word after a full stop or a line break, and whether it surely starts a sentence."""
    vocabulary, has_capitals = set(words), not text.islower()
    stop, may_abbreviate = "", False
    for position in range(1, len(words)):
        previous, word = words[position - 1], words[position]
        gap = text[offsets[position - 1][1] : offsets[position][0]]
        if _FULL_STOP.fullmatch(previous):
            before = words[position - 2] if position > 1 else ""
            stop = previous
            may_abbreviate = stop == "." and before.istitle() and len(before) < 4  # `Gov.`
        if stop and not gap and word[0] in _CLOSERS:
            may_abbreviate = False
            continue
        has_ended = bool(stop) and (bool(gap) or stop[-1] in _UNSPACED_STOPS)
        # Even `vitamin D.` or `Inc.` ends a sentence before a word that is lower case elsewhere.
        is_capitalized = len(word) > 1 and word.istitle() and word.lower() in vocabulary
        if (
            gap
            and is_capitalized
            and previous[-1] == "."
            and not _BEFORE_A_NAME.fullmatch(previous)
        ):
            has_ended, may_abbreviate = True, False
        # `p53` and `mRNA` keep their small letter at the start of a sentence.
        is_lower = word[0].islower() and not any(c.isupper() or c.isdigit() for c in word)
        is_punctuation = word[0] in ",;:.!?)"
        if "\n" in gap:
            # Wrapped prose breaks its lines anywhere; a heading or an address has no full stop.
            is_wrapped = is_lower or is_punctuation or previous.islower() or previous == ","
            yield position, gap.count("\n") > 1 or has_ended or not is_wrapped
        elif has_ended:
            continues = (is_lower and has_capitals) or is_punctuation or word[0].isdigit()
            yield position, not (continues or may_abbreviate)
        stop = ""
