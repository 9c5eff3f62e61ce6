"""From a run of tagged words, or a text with spans, to sentences, whatever the format."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, locate_words
from lit_exseqreg.corpora.lines import composed
from lit_exseqreg.corpora.offsets import Span, fitted_spans, word_entities
from lit_exseqreg.corpora.sentence_breaks import SentenceSplitter
from lit_exseqreg.corpora.source import Source
from lit_exseqreg.text.tokenizer import tokenize

# In words. A longer sentence is split at doubtful breaks too, and a very long one anywhere.
_LONG_SENTENCE = 100
_VERY_LONG_SENTENCE = 1_000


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
    splitter = SentenceSplitter(text, words, offsets, None if entities is None else spans)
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
    splitter = SentenceSplitter(text, words, offsets, spans)
    splitter.split(bisect_left(offsets, (start, 0)) for start in starts)
    trusted = _VERY_LONG_SENTENCE if has_all_starts else 0
    splitter.split(splitter.certain, longer_than=trusted)
    splitter.split(splitter.possible, longer_than=max(trusted, _LONG_SENTENCE))
    splitter.split(sorted(splitter.allowed)[::_LONG_SENTENCE], longer_than=_VERY_LONG_SENTENCE)
    return list(splitter.sentences())
