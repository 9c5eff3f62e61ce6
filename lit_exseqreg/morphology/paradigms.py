"""Readings of a word by analogy: a new form of a known root, or akin to a reading that it has."""

import functools
import itertools
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from lit_exseqreg.morphology.entries import Tags
from lit_exseqreg.morphology.suffixes import Example, shared_prefix_length

_ROOT_ODDS = 0.05
_ODDS_PER_CHARACTER = 3.0
_LONGEST_TELLING_STEM = 7
_OTHER_CLASSES_WEIGHT = 0.5
_OTHER_TAGS_WEIGHT = 3.0
_NEGLIGIBLE = 0.01

_ONE_TAG_APART_WORDS = 0.3
_PRIOR_WORDS = 3.0
_MOST_NEIGHBOURS = 8


class Paradigms:
    """Known roots with their word classes, and the endings that each class takes."""

    def __init__(self, examples: Sequence[Example], classes: Sequence[Hashable]) -> None:
        """`classes` gives the word class of each tag sequence."""
        self._classes_of_root: dict[str, dict[Hashable, float]] = defaultdict(dict)
        self._endings: dict[str, dict[str, dict[Hashable, dict[int, float]]]] = {}
        for word, tag_id, weight, kept, restored in examples:
            word_class = classes[tag_id]
            known = self._classes_of_root[word[:kept] + restored]
            known[word_class] = known.get(word_class, 0) + weight
            if kept:
                by_class = self._endings.setdefault(word[kept:], {}).setdefault(restored, {})
                weights = by_class.setdefault(word_class, {})
                weights[tag_id] = weights.get(tag_id, 0) + weight
        self._roots = sorted(self._classes_of_root)

    def readings(self, word: str) -> Iterator[tuple[int, str, float, float]]:
        """Yields tags, a known root, the odds on that root, and the tags' share of the ending.

        The longer the stem, the less likely it is to match a known root by coincidence.
        """
        position = bisect_left(self._roots, word)
        nearest = self._roots[max(0, position - 1) : position + 1]
        longest_stem = max((shared_prefix_length(word, root) for root in nearest), default=0)
        for kept in range(1, longest_stem + 1):
            rewrites = self._endings.get(word[kept:])
            if not rewrites:
                continue
            stem = word[:kept]
            odds = _ROOT_ODDS * _ODDS_PER_CHARACTER ** min(kept, _LONGEST_TELLING_STEM)
            for restored, by_class in rewrites.items():
                known = self._classes_of_root.get(stem + restored)
                if not known:
                    continue
                root_weight = sum(known.values()) + _OTHER_CLASSES_WEIGHT
                for word_class, class_weight in known.items():
                    weights = by_class.get(word_class)
                    if weights:
                        total = sum(weights.values()) + _OTHER_TAGS_WEIGHT
                        class_odds = odds * class_weight / root_weight
                        for tag_id, weight in weights.items():
                            if weight > _NEGLIGIBLE * total:
                                yield tag_id, stem + restored, class_odds, weight / total


class Neighbours:
    """Relates tag sequences that share word forms, as syncretic cases do, or differ in one tag."""

    def __init__(self, examples: Sequence[Example], tag_sequences: Sequence[Tags]) -> None:
        """`examples` are sorted by word."""
        self._tag_sequences = tag_sequences
        self._words = Counter(example.tag_id for example in examples)
        self._shared_words: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for _, group in itertools.groupby(examples, key=lambda example: example.word):
            weights = {example.tag_id: example.weight for example in group}
            for tag_id, other in itertools.permutations(weights, 2):
                self._shared_words[tag_id][other] += weights[other]
        self._by_core: dict[Tags, list[int]] = defaultdict(list)
        for tag_id in self._words:
            for core in self._cores(tag_id):
                self._by_core[core].append(tag_id)
        self.of = functools.cache(self._closest)

    def _closest(self, tag_id: int) -> list[tuple[int, float]]:
        """The closest tag sequences, each with the share of words that have it as well."""
        shared, words = defaultdict(float, self._shared_words[tag_id]), self._words[tag_id]
        for core in self._cores(tag_id):
            for other in self._by_core[core]:
                if other != tag_id:
                    commonness = self._words[other] / (self._words[other] + words)
                    shared[other] += _ONE_TAG_APART_WORDS * commonness
        closest = sorted(shared, key=shared.__getitem__, reverse=True)[:_MOST_NEIGHBOURS]
        return [(other, shared[other] / (words + _PRIOR_WORDS)) for other in closest]

    def _cores(self, tag_id: int) -> list[Tags]:
        """A sequence, and what is left of it without each of its tags."""
        tags = self._tag_sequences[tag_id]
        return [tags, *(itertools.combinations(tags, len(tags) - 1) if len(tags) > 1 else ())]
