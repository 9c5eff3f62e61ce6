"""Which readings a word may also have, given one that it has."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence

from lit_exseqreg.morphology.entries import Tags
from lit_exseqreg.morphology.suffixes import Example

_ONE_TAG_APART_WORDS = 0.3
_PRIOR_WORDS = 3.0
_MOST_NEIGHBOURS = 8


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
        self._found: dict[int, list[tuple[int, float]]] = {}

    def of(self, tag_id: int) -> list[tuple[int, float]]:
        """The closest tag sequences, each with the share of words that have it as well."""
        if tag_id not in self._found:
            shared = defaultdict(float, self._shared_words[tag_id])
            words = self._words[tag_id]
            for core in self._cores(tag_id):
                for other in self._by_core[core]:
                    if other != tag_id:
                        commonness = self._words[other] / (self._words[other] + words)
                        shared[other] += _ONE_TAG_APART_WORDS * commonness
            closest = sorted(shared, key=shared.__getitem__, reverse=True)[:_MOST_NEIGHBOURS]
            self._found[tag_id] = [(o, shared[o] / (words + _PRIOR_WORDS)) for o in closest]
        return self._found[tag_id]

    def _cores(self, tag_id: int) -> list[Tags]:
        """A sequence, and what is left of it without each of its tags."""
        tags = self._tag_sequences[tag_id]
        return [tags, *(itertools.combinations(tags, len(tags) - 1) if len(tags) > 1 else ())]
