"""Readings of a word as a new form of a known root."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from lit_exseqreg.morphology.suffixes import Example, shared_prefix_length

_ROOT_ODDS = 0.05
_ODDS_PER_CHARACTER = 3.0
_LONGEST_TELLING_STEM = 7
_OTHER_CLASSES_WEIGHT = 0.5
_OTHER_TAGS_WEIGHT = 3.0
_NEGLIGIBLE = 0.01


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
