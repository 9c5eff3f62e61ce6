"""Weighing what the corpus says of a word against guesses about it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import TypeVar

from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.morphology.entries import Entry
from lit_exseqreg.morphology.guesser import LOWER_CASE_NAME, Guesser
from lit_exseqreg.morphology.shapes import Shape

_Key = TypeVar("_Key")

_MOST_READINGS = 16
_MOST_GUESSES = 10
_LIKELY = 0.1
_NEIGHBOUR_SHARE = 0.5
_LEAST_SCORE_OF_A_CANDIDATE = 0.03

# How many uses in the corpus each other kind of evidence is worth.
_GUESS_USES = 0.5
_CANDIDATE_USES = 0.2
_OTHER_CASE_USES = 2.0


class Ranker:
    """Scores readings, roughly by their probability. Guesses fade as a word's uses grow."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._guesser = Guesser(entries)
        self.lexicon: dict[str, list[Entry]] = {}
        for entry in entries:
            self.lexicon.setdefault(entry.word, []).append(entry)

    def rank(self, word: str, shape: Shape, floor: float) -> dict[Analysis, float]:
        """The best reading of a case-folded word, then the others that score `floor` or more."""
        guesser = self._guesser
        entries = self.lexicon.get(word, [])
        known = self._uses(entries, shape)
        total = sum(known.values()) + _GUESS_USES
        guess = guesser.guess(word, shape, _GUESS_USES / total)
        scores = guess.scores

        likely = [(guesser.tag_ids[tags], uses / total) for (_, tags), uses in known.items()]
        likely += [(tag_id, score) for tag_id, score in scores.items() if score > _LIKELY]
        for tag_id, score in likely:
            lent = _NEIGHBOUR_SHARE * score / math.sqrt(total)
            for other, share in guesser.neighbours.of(tag_id):
                scores[other] = scores.get(other, 0) + lent * share

        readings = {
            analysis: uses / total + scores.pop(guesser.tag_ids[analysis.tags], 0)
            for analysis, uses in known.items()
        }
        # A tagger must learn to reject these, as the corpus's own analyzer will offer them.
        for entry in entries:
            if entry.shape == shape and not entry.uses:
                analysis = Analysis(entry.root, entry.tags)
                readings[analysis] = max(readings[analysis], _LEAST_SCORE_OF_A_CANDIDATE)
        likeliest_root = max(known, key=known.__getitem__).root if known else None
        for tag_id, score in _best(scores, floor)[:_MOST_GUESSES]:
            root = guess.root(tag_id) or likeliest_root or word
            likeliest_root = likeliest_root or root
            readings[Analysis(root, guesser.tag_sequences[tag_id])] = score
        return dict(_best(readings, floor))

    def _uses(self, entries: Sequence[Entry], shape: Shape) -> dict[Analysis, float]:
        """How often each reading was used. Uses in another case count for little."""
        readings: dict[Analysis, float] = defaultdict(float)
        other_uses = sum(entry.uses for entry in entries if entry.shape != shape) + _GUESS_USES
        for _, entry_shape, root, tags, uses in entries:
            weight = uses + _CANDIDATE_USES
            if entry_shape != shape:
                weight *= _OTHER_CASE_USES / other_uses
                if shape == Shape.LOWER and self._guesser.is_name[self._guesser.tag_ids[tags]]:
                    weight *= LOWER_CASE_NAME
            readings[Analysis(root, tags)] += weight
        return readings


def _best(scores: dict[_Key, float], floor: float) -> list[tuple[_Key, float]]:
    least = min(floor, max(scores.values(), default=0))
    kept = [item for item in scores.items() if item[1] >= least]
    return sorted(kept, key=itemgetter(1), reverse=True)[:_MOST_READINGS]
