"""The readings of a word: what the corpus says of it, weighed against guesses about it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TypeVar

from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.morphology.entries import Entry, Shape, Tags, marked_stem
from lit_exseqreg.morphology.paradigms import Neighbours, Paradigms
from lit_exseqreg.morphology.suffixes import Example, SuffixModel, shared_prefix_length

_Key = TypeVar("_Key")

_MOST_READINGS = 16
_MOST_GUESSES = 10
_LIKELY = 0.1
_NEIGHBOUR_SHARE = 0.5
_LEAST_SCORE_OF_A_CANDIDATE = 0.03
_CANDIDATE_WEIGHT = 0.1
_ENDING_SHARE = 0.2
_FEW_EXAMPLES = 3
# The odds that a known name is meant by a word without its capital.
_LOWER_CASE_NAME = 0.03

# How many uses in the corpus each other kind of evidence is worth.
_GUESS_USES = 0.5
_CANDIDATE_USES = 0.2
_OTHER_CASE_USES = 2.0

# A capital may only open a sentence or fill a headline, so words of other shapes have a say.
_MIXTURES: dict[int, dict[int, float]] = {
    Shape.LOWER: {Shape.LOWER: 1},
    Shape.CAPITALISED: {Shape.CAPITALISED: 0.65, Shape.LOWER: 0.35},
    Shape.UPPER: {Shape.UPPER: 0.6, Shape.CAPITALISED: 0.2, Shape.LOWER: 0.2},
    Shape.MARKED: {Shape.MARKED: 0.9, Shape.CAPITALISED: 0.05, Shape.LOWER: 0.05},
    Shape.NUMBER: {Shape.NUMBER: 1},
    Shape.SYMBOL: {Shape.SYMBOL: 1},
}


class Ranker:
    """Scores readings, roughly by their probability. Guesses fade as a word's uses grow.

    Tag sequences go by a number, the `tag_id`, which is quicker to hash.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.lexicon: dict[str, list[Entry]] = {}
        for entry in entries:
            self.lexicon.setdefault(entry.word, []).append(entry)
        self._tag_sequences: list[Tags] = sorted({entry.tags for entry in entries})
        self._tag_ids = {tags: tag_id for tag_id, tags in enumerate(self._tag_sequences)}
        name_tags = _name_tags(entries)
        self._is_name = [not name_tags.isdisjoint(tags) for tags in self._tag_sequences]

        examples: list[Example] = []
        regular: list[Example] = []
        by_shape: dict[int, list[Example]] = {shape: [] for shape in Shape}
        for word, shape, root, tags, uses in entries:
            if not root:  # Another analyzer's failure says nothing about other words.
                continue
            tag_id = self._tag_ids[tags]
            kept = len(root) if word.startswith(root) else shared_prefix_length(word, root)
            example = Example(word, tag_id, 1 if uses else _CANDIDATE_WEIGHT, kept, root[kept:])
            examples.append(example)
            if shape == Shape.CAPITALISED and not self._is_name[tag_id]:
                shape = Shape.LOWER
            if kept:  # Suppletive forms and misaligned rows are no guide to other words.
                regular.append(example)
                by_shape[shape].append(example)
        self._suffix_models = {shape: SuffixModel(found) for shape, found in by_shape.items()}
        classes = [(tags[0], self._is_name[tag_id]) for tags, tag_id in self._tag_ids.items()]
        self._paradigms = Paradigms(examples, classes)
        self._neighbours = Neighbours(regular, self._tag_sequences)

    def rank(self, word: str, shape: Shape, floor: float) -> dict[Analysis, float]:
        """The best reading of a case-folded word, then the others that score `floor` or more."""
        entries = self.lexicon.get(word, [])
        known = self._uses(entries, shape)
        total = sum(known.values()) + _GUESS_USES
        scores, root_under = self._guess(word, shape, _GUESS_USES / total)

        likely = [(self._tag_ids[tags], uses / total) for (_, tags), uses in known.items()]
        likely += [(tag_id, score) for tag_id, score in scores.items() if score > _LIKELY]
        for tag_id, score in likely:
            lent = _NEIGHBOUR_SHARE * score / math.sqrt(total)
            for other, share in self._neighbours.of(tag_id):
                scores[other] = scores.get(other, 0) + lent * share

        readings = {
            analysis: uses / total + scores.pop(self._tag_ids[analysis.tags], 0)
            for analysis, uses in known.items()
        }
        # A tagger must learn to reject these, as the corpus's own analyzer will offer them.
        for entry in entries:
            if entry.shape == shape and not entry.uses:
                analysis = Analysis(entry.root, entry.tags)
                readings[analysis] = max(readings[analysis], _LEAST_SCORE_OF_A_CANDIDATE)
        likeliest_root = max(known, key=known.__getitem__).root if known else None
        for tag_id, score in _best(scores, floor)[:_MOST_GUESSES]:
            root = root_under(tag_id) or likeliest_root or word
            likeliest_root = likeliest_root or root
            readings[Analysis(root, self._tag_sequences[tag_id])] = score
        return dict(_best(readings, floor))

    def _guess(
        self, word: str, shape: Shape, mass: float
    ) -> tuple[dict[int, float], Callable[[int], str | None]]:
        """Shares `mass` among tag sequences. The function guesses the root under each of them."""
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
            if shape == Shape.LOWER and self._is_name[tag_id]:
                gain *= _LOWER_CASE_NAME
            if gain > gains.get(tag_id, 0):
                gains[tag_id], roots[tag_id] = gain, root
        for tag_id, gain in gains.items():
            scores[tag_id] = scores.get(tag_id, 0) + gain
        stem = marked_stem(word) if shape == Shape.MARKED else None

        def root_under(tag_id: int) -> str | None:
            if root := roots.get(tag_id) or stem:
                return root
            for cut, restored in filter(None, (one.rewrites.get(tag_id) for one in suffixes)):
                if cut < len(word):
                    return word[: len(word) - cut] + restored
            return None

        scale = mass / sum(scores.values()) if scores else 0
        return {tag_id: scale * score for tag_id, score in scores.items()}, root_under

    def _uses(self, entries: Sequence[Entry], shape: Shape) -> dict[Analysis, float]:
        """How often each reading was used. Uses in another case count for little."""
        readings: dict[Analysis, float] = defaultdict(float)
        other_uses = sum(entry.uses for entry in entries if entry.shape != shape) + _GUESS_USES
        for _, entry_shape, root, tags, uses in entries:
            weight = uses + _CANDIDATE_USES
            if entry_shape != shape:
                weight *= _OTHER_CASE_USES / other_uses
                if shape == Shape.LOWER and self._is_name[self._tag_ids[tags]]:
                    weight *= _LOWER_CASE_NAME
            readings[Analysis(root, tags)] += weight
        return readings


def _best(scores: dict[_Key, float], floor: float) -> list[tuple[_Key, float]]:
    least = min(floor, max(scores.values(), default=0))
    kept = [item for item in scores.items() if item[1] >= least]
    return sorted(kept, key=itemgetter(1), reverse=True)[:_MOST_READINGS]


def _name_tags(entries: Sequence[Entry]) -> set[str]:
    """Tags that go with a capital letter, such as `PROPN` and `Prop`."""
    counts: Counter[tuple[int, str]] = Counter()
    for (shape, tags), count in Counter((entry.shape, entry.tags) for entry in entries).items():
        counts.update({(shape, tag): count for tag in tags})
    return {t for _, t in counts if counts[Shape.CAPITALISED, t] > 4 * counts[Shape.LOWER, t] + 1}
