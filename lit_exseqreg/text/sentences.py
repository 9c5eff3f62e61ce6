"""Finding where the sentences of a text start. Gold entities play no part in it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from lit_exseqreg.core.sentence import Sentence

LONG_SENTENCE = 100
"""A sentence of more words than this is split at doubtful breaks too."""

_VERY_LONG_SENTENCE = 200  # This one is split even without a full stop.

_FULL_STOP = re.compile(r"[.!?…。！？؟।॥]+")
_UNSPACED_STOPS = "。！？"
_CLOSERS = "\"')]”’»」』）"
# These abbreviations usually stand before a name, so a capital after them says nothing.
_BEFORE_A_NAME = re.compile(r"(Dr|Mrs?|Ms|Prof|St|Mt|(\w\.)+\w|vs)\.")
_OPENERS = {"the", "it", "he", "she", "they", "we", "this", "in", "but"}


def find_sentence_starts(
    text: Sentence, known: Iterable[int] = (), *, trusted_length: int = 0
) -> tuple[int, ...]:
    """The position of the first word of each sentence but the first.

    Args:
        known: Positions at which the file says that a sentence starts.
        trusted_length: A stretch of at most this many words is taken to be one sentence.
    """
    length = len(text.words)
    bounds = sorted({0, length, *(at for at in known if at < length)})
    if all(stop - start <= trusted_length for start, stop in pairwise(bounds)):
        return tuple(bounds[1:-1])
    breaks = dict(_breaks(text))
    for positions, longer_than in (
        ([at for at, is_certain in breaks.items() if is_certain], 0),
        (breaks, LONG_SENTENCE),
        (_regular_breaks(text.words), _VERY_LONG_SENTENCE),
    ):
        longest = max(longer_than, trusted_length)
        bounds = sorted({*bounds, *(p for p in positions if _length_around(p, bounds) > longest)})
    return tuple(bounds[1:-1])


def _regular_breaks(words: Sequence[str]) -> Iterator[int]:
    """A position for each `LONG_SENTENCE` words, if possible where no name seems to go on."""
    for first in range(LONG_SENTENCE, len(words), LONG_SENTENCE):
        near = range(first, min(first + LONG_SENTENCE // 2, len(words)))
        yield next((at for at in near if words[at - 1].islower() and words[at].islower()), first)


def _length_around(position: int, bounds: Sequence[int]) -> int:
    after = bisect_right(bounds, position)
    return bounds[after] - bounds[after - 1]


def _breaks(sentence: Sentence) -> Iterator[tuple[int, bool]]:
    """Each word after a full stop or a line break, and whether it surely starts a sentence."""
    text, words, offsets = sentence.text, sentence.words, sentence.offsets
    vocabulary, has_capitals = _OPENERS.union(words), not text.islower()
    stop, may_be_name = "", False
    for position, (previous, word) in enumerate(pairwise(words), 1):
        gap = text[offsets[position - 1][1] : offsets[position][0]]
        if _FULL_STOP.fullmatch(previous):
            stop, before = previous, words[position - 2] if position > 1 else ""
            # As in `Gov. Li` and `Yahoo! Mail`.
            may_be_name = before.istitle() and (stop == "!" or (stop == "." and len(before) < 4))
        if stop and not gap and word[0] in _CLOSERS:
            may_be_name = False
            continue
        if not (stop or "\n" in gap or previous[-1] == "."):
            continue
        has_ended = bool(stop) and (bool(gap) or stop[-1] in _UNSPACED_STOPS)
        # Even `vitamin D.` or `Inc.` ends a sentence before a word that is lower case elsewhere.
        is_opener = len(word) > 1 and word.istitle() and word.lower() in vocabulary
        if gap and is_opener and previous[-1] in ".!" and not _BEFORE_A_NAME.fullmatch(previous):
            has_ended, may_be_name = True, False
        # `p53` and `mRNA` keep their small letter at the start of a sentence.
        is_lower = word[0].islower() and not any(c.isupper() or c.isdigit() for c in word)
        is_punctuation = word[0] in ",;:.!?)"
        if "\n" in gap:
            # Wrapped prose breaks its lines anywhere, even in a name. A heading has no full stop.
            is_wrapped = is_lower or is_punctuation or previous.islower() or previous == ","
            is_wrapped |= previous[0].isupper() and word[0].isupper() and not is_opener
            yield position, gap.count("\n") > 1 or has_ended or not is_wrapped
        elif has_ended:
            continues = (is_lower and has_capitals) or is_punctuation or word[0].isdigit()
            yield position, not (continues or may_be_name)
        stop = ""
