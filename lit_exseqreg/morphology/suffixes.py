"""Tags and roots of a word, judged by the known words that end as it does."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from operator import itemgetter
from typing import NamedTuple

_LONGEST_SUFFIX = 10
_BACK_OFF = 3.0
_NEGLIGIBLE = 0.001
_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
_LAST_CHARACTER = chr(0x10FFFF)


class Example(NamedTuple):
    """A known word, whose root is its first `kept` characters followed by `restored`."""

    word: str
    tag_id: int
    weight: float
    kept: int
    restored: str


class Suffix(NamedTuple):
    """What a suffix predicts: per tag sequence, its probability and how to get the root."""

    probabilities: dict[int, float]
    rewrites: dict[int, tuple[int, str]]
    """How many characters to cut from the word's end, and what to put there."""


def shared_prefix_length(first: str, second: str) -> int:
    length = 0
    for left, right in zip(first, second, strict=False):
        if left != right:
            break
        length += 1
    return length


def _key(word: str) -> str:
    return word[::-1].translate(_DIGITS_AS_ZERO)


class SuffixModel:
    """Interpolates ever longer suffixes, with Witten-Bell smoothing.

    Words are sorted by their reversed spelling, so a suffix is a slice of them, and its
    statistics are worked out when first needed. There are only as many as the known words have.
    """

    def __init__(self, examples: Iterable[Example]) -> None:
        keyed = sorted(((_key(example.word), example) for example in examples), key=itemgetter(0))
        self._keys = [key for key, _ in keyed]
        self._examples = [example for _, example in keyed]
        self._suffix = cache(self._estimate)
        self.size = len(keyed)

    def predict(self, word: str) -> Suffix:
        """Uses the longest suffix shared with another word, so known words gain readings too."""
        key, keys = _key(word), self._keys
        before = bisect_left(keys, key)
        after = bisect_left(keys, key + "\0", before)
        key = key[:_LONGEST_SUFFIX]
        left = shared_prefix_length(key, keys[before - 1]) if before else 0
        right = shared_prefix_length(key, keys[after]) if after < len(keys) else 0
        return self._suffix(key if after > before and "0" in key else key[: max(left, right)])

    def _estimate(self, key: str) -> Suffix:
        start = bisect_left(self._keys, key)
        end = bisect_left(self._keys, key + _LAST_CHARACTER, start)
        weights: dict[int, float] = defaultdict(float)
        votes: dict[tuple[int, int, str], float] = defaultdict(float)
        for word, tag_id, weight, kept, restored in self._examples[start:end]:
            weights[tag_id] += weight
            if len(word) - kept <= len(key):
                votes[tag_id, len(word) - kept, restored] += weight

        shorter = self._suffix(key[:-1]) if key else Suffix({}, {})
        prior = _BACK_OFF * sum(min(weight, 1) for weight in weights.values()) if key else 0
        total = sum(weights.values()) + prior
        for tag_id, probability in shorter.probabilities.items():
            weights[tag_id] += prior * probability
        floor = _NEGLIGIBLE * total
        probabilities = {tag: weight / total for tag, weight in weights.items() if weight > floor}

        rewrites = dict(shorter.rewrites)
        for tag_id, cut, restored in sorted(votes, key=votes.__getitem__):
            if tag_id in probabilities:
                rewrites[tag_id] = cut, restored
        return Suffix(probabilities, rewrites)
