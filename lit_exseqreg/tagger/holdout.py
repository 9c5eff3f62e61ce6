"""Setting dev data aside from a corpus that may end in edited copies of its own sentences.

`augment` writes such corpora, and no file format marks the copies. A single short copy cannot be
told from a common phrase, but the place where nearly every sentence starts to resemble an earlier
one is easy to find.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from lit_exseqreg.core.sentence import Sentence, outermost
from lit_exseqreg.text.casing import fold_case

_logger = logging.getLogger(__name__)

# A copy with a quarter of its words replaced keeps over half of its word pairs.
_SHARED_PAIRS = 0.3
# Two texts are compared over this many pairs at least, or a long one would copy every short one.
_LEAST_PAIRS = 30
_CANDIDATES = 3
# `augment` keeps this many words on each side of a name, at the least.
_CONTEXT = 2
# Over 95% of real copies are recognised. In ordinary corpora, under 40% of sentences look like one.
_RUN_SHARE = 0.7
# Where the copies start, their share rises by this much, between stretches of this many sentences.
_LEAST_RISE, _LEAST_STRETCH = 0.4, 5
# The first few copies may go unrecognised, so the sentences just before a run are not held out.
_MARGIN = 3


def hold_out(
    corpora: Sequence[Sequence[Sentence]], share: float, language: str | None
) -> tuple[list[Sentence], list[Sentence]]:
    """Returns the training sentences, and the last `share` of the first corpus's original ones.

    Training gets no copy of a dev sentence, and no copy into which a dev sentence's name was put.
    """
    sentences, first = list(chain(*corpora)), len(corpora[0])
    if not share:
        return sentences, []
    sources, are_copies = _closest_earlier(sentences, language)
    stop = _count_originals(are_copies[:first])
    are_copies[:stop], are_copies[stop:first] = False, True
    for of_corpus in np.split(are_copies, np.cumsum(list(map(len, corpora))))[1:]:
        of_corpus |= of_corpus.sum() > _RUN_SHARE * len(of_corpus)
    start = stop - round(share * stop)
    dev = sentences[start:stop]
    if stop < first:
        _logger.info("The corpus ends in copies: holding out sentences %d to %d", start + 1, stop)

    dev_words, dev_names = {one.words for one in dev}, _names(dev, language)
    dev_names -= _names(sentences[:start], language)
    from_dev, training = set(range(start, stop)), []
    for at, (sentence, is_copy) in enumerate(zip(sentences, are_copies, strict=True)):
        if is_copy and sources[at] in from_dev:
            from_dev.add(at)
        has_dev_name = is_copy and not dev_names.isdisjoint(_names([sentence], language))
        if not (at in from_dev or has_dev_name or sentence.words in dev_words):
            training.append(sentence)
    return training, dev


def _closest_earlier(
    sentences: Sequence[Sentence], language: str | None
) -> tuple[list[int], np.ndarray]:
    """The index of the earlier sentence that each is most like, and whether it is like a copy.

    Each word pair points to the first sentence that had it, so the time is linear in the text.
    """
    first_with: dict[int, int] = {}
    first_around: dict[tuple[object, ...], int] = {}
    pairs_of: list[set[int]] = []
    sources, shares = [], []
    for at, sentence in enumerate(sentences):
        words = _without_names(sentence, language)
        pairs = _word_pairs(words)
        votes = Counter(first_with.setdefault(pair, at) for pair in pairs)
        del votes[at]
        pairs_of.append(set(pairs))
        likeness = {
            other: _shared(pairs_of[at], pairs_of[other])
            for other, _ in votes.most_common(_CANDIDATES)
        }
        # A passage that is cut out around some names shares too few pairs with its source.
        names = (place for place, word in enumerate(words) if isinstance(word, tuple))
        contexts = [tuple(words[max(p - _CONTEXT, 0) : p + _CONTEXT + 1]) for p in names]
        earlier = [first_around.setdefault(context, at) for context in contexts]
        if earlier and at not in earlier:
            likeness[max(earlier)] = 1
        sources.append(max(likeness, key=likeness.__getitem__, default=at))
        shares.append(likeness.get(sources[-1], 0))
    return sources, np.array(shares) >= _SHARED_PAIRS


def _without_names(sentence: Sentence, language: str | None) -> list[object]:
    """The words in lower case, with `(label,)` in place of each name."""
    words: list[object] = [fold_case(word, language) for word in sentence.words]
    for positions, label in reversed(outermost(sentence.entities or ())):
        words[positions[0] : positions[-1] + 1] = [(label,)]
    return words


def _word_pairs(words: list[object]) -> list[int]:
    """Hashes of the words that are one or two apart."""
    words = ["", *words, ""]
    return [hash(pair) for gap in (1, 2) for pair in zip(words, words[gap:], strict=False)]


def _shared(ours: set[int], theirs: set[int]) -> float:
    """Of the shorter text's pairs, as a file may cut a copy into sentences at other places."""
    fewer, more = sorted((len(ours), len(theirs)))
    return len(ours & theirs) / max(fewer, min(more, _LEAST_PAIRS))


def _count_originals(are_copies: np.ndarray) -> int:
    """How many sentences come before the run of copies that ends a corpus, if one does."""
    total = len(are_copies)
    surplus = np.cumsum(np.append(are_copies - _RUN_SHARE, 0)[::-1])
    count = total - int(np.argmax(surplus))
    # In text that is made from templates, the share of look-alikes rises too, but gradually.
    stretch = min(count // 2, total - count)
    if stretch < _LEAST_STRETCH:
        return total
    rise = are_copies[count : count + stretch].mean() - are_copies[count - stretch : count].mean()
    return count - _MARGIN if rise >= _LEAST_RISE else total


def _names(sentences: Sequence[Sentence], language: str | None) -> set[str]:
    return {
        fold_case(" ".join(sentence.words[at] for at in entity.positions), language)
        for sentence in sentences
        for entity in sentence.entities or ()
    }
