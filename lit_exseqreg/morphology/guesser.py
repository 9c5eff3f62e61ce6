"""Probabilities of readings for any word, from its shape, its suffix and known roots."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lit_exseqreg.morphology.entries import Entry, Tags
from lit_exseqreg.morphology.neighbours import Neighbours
from lit_exseqreg.morphology.paradigms import Paradigms
from lit_exseqreg.morphology.shapes import Shape, marked_stem
from lit_exseqreg.morphology.suffixes import Example, Suffix, SuffixModel, shared_prefix_length

LOWER_CASE_NAME = 0.03
"""The odds that a known name is meant by a word without its capital."""

_CANDIDATE_WEIGHT = 0.1
_ENDING_SHARE = 0.2
_FEW_EXAMPLES = 3

# A capital may only open a sentence or fill a headline, so words of other shapes have a say.
_MIXTURES: dict[int, dict[int, float]] = {
    Shape.LOWER: {Shape.LOWER: 1},
    Shape.CAPITALISED: {Shape.CAPITALISED: 0.65, Shape.LOWER: 0.35},
    Shape.UPPER: {Shape.UPPER: 0.6, Shape.CAPITALISED: 0.2, Shape.LOWER: 0.2},
    Shape.MARKED: {Shape.MARKED: 0.9, Shape.CAPITALISED: 0.05, Shape.LOWER: 0.05},
    Shape.NUMBER: {Shape.NUMBER: 1},
    Shape.SYMBOL: {Shape.SYMBOL: 1},
}


def _name_tags(entries: Sequence[Entry]) -> set[str]:
    """Tags that go with a capital letter, such as `PROPN` and `Prop`."""
    counts = Counter((entry.shape, entry.tags) for entry in entries)
    by_shape: dict[int, Counter[str]] = defaultdict(Counter)
    for (shape, tags), count in counts.items():
        by_shape[shape].update(dict.fromkeys(tags, count))
    lower = by_shape[Shape.LOWER]
    return {tag for tag, count in by_shape[Shape.CAPITALISED].items() if count > 4 * lower[tag] + 1}


class Guess(NamedTuple):
    """Scores of tag sequences for one word, and what is known of the root under each."""

    word: str
    marked_stem: str | None
    scores: dict[int, float]
    known_roots: dict[int, str]
    suffixes: list[Suffix]

    def root(self, tag_id: int) -> str | None:
        if root := self.known_roots.get(tag_id) or self.marked_stem:
            return root
        for suffix in self.suffixes:
            if tag_id in suffix.rewrites:
                cut, restored = suffix.rewrites[tag_id]
                if cut < len(self.word):
                    return self.word[: len(self.word) - cut] + restored
        return None


class Guesser:
    """Tag sequences go by their position in `tag_sequences`, which is quicker to hash."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.tag_sequences: list[Tags] = sorted({entry.tags for entry in entries})
        self.tag_ids = {tags: tag_id for tag_id, tags in enumerate(self.tag_sequences)}
        name_tags = _name_tags(entries)
        self.is_name = [not name_tags.isdisjoint(tags) for tags in self.tag_sequences]

        examples: list[Example] = []
        regular: list[Example] = []
        by_shape: dict[int, list[Example]] = {shape: [] for shape in Shape}
        for word, shape, root, tags, uses in entries:
            if not root:  # Another analyzer's failure says nothing about other words.
                continue
            tag_id = self.tag_ids[tags]
            kept = len(root) if word.startswith(root) else shared_prefix_length(word, root)
            example = Example(word, tag_id, 1 if uses else _CANDIDATE_WEIGHT, kept, root[kept:])
            examples.append(example)
            if shape == Shape.CAPITALISED and not self.is_name[tag_id]:
                shape = Shape.LOWER
            if kept:  # Suppletive forms and misaligned rows are no guide to other words.
                regular.append(example)
                by_shape[shape].append(example)
        self._suffix_models = {shape: SuffixModel(found) for shape, found in by_shape.items()}
        classes = [
            (tags[0], name) for tags, name in zip(self.tag_sequences, self.is_name, strict=True)
        ]
        self._paradigms = Paradigms(examples, classes)
        self.neighbours = Neighbours(regular, self.tag_sequences)

    def guess(self, word: str, shape: Shape, mass: float) -> Guess:
        """Shares `mass` among tag sequences for a case-folded word."""
        scores: dict[int, float] = {}
        suffixes = []
        for source, share in _MIXTURES[shape].items():
            model = self._suffix_models[source]
            share *= model.size / (model.size + _FEW_EXAMPLES)
            suffixes.append(model.predict(word))
            for tag_id, probability in suffixes[-1].probabilities.items():
                scores[tag_id] = scores.get(tag_id, 0) + share * probability

        roots: dict[int, str] = {}
        gains: dict[int, float] = {}
        for tag_id, root, odds, share in self._paradigms.readings(word):
            gain = odds * (scores.get(tag_id, 0) + _ENDING_SHARE * share)
            if shape == Shape.LOWER and self.is_name[tag_id]:
                gain *= LOWER_CASE_NAME
            if gain > gains.get(tag_id, 0):
                gains[tag_id], roots[tag_id] = gain, root
        for tag_id, gain in gains.items():
            scores[tag_id] = scores.get(tag_id, 0) + gain
        scale = mass / sum(scores.values()) if scores else 0
        scores = {tag_id: scale * score for tag_id, score in scores.items()}
        return Guess(
            word, marked_stem(word) if shape == Shape.MARKED else None, scores, roots, suffixes
        )
