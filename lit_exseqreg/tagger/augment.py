"""Fresh variations of the training sentences for each epoch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.text.edits import BLANK, MaskWord, apply_edits
from lit_exseqreg.text.names import Mention, NamePool
from lit_exseqreg.text.transforms import SwapName


class Augmenter:
    """Swaps a share `swap_names` of the names, and blanks a word in a share `masked` of texts."""

    def __init__(self, sentences: Sequence[Sentence], swap_names: float, masked: float) -> None:
        self._swap_names = swap_names
        self._masked = masked
        self._names = NamePool(Mention(s, one) for s in sentences for one in s.entities or ())

    def vary(self, sentence: Sentence, rng: np.random.Generator) -> Sentence:
        if sentence.entities and self._swap_names:
            sentence = self._swap(sentence, rng)
        if rng.random() >= self._masked:
            return sentence
        position = int(rng.integers(len(sentence.words)))
        removed = apply_edits(sentence, [MaskWord(position)], mask=BLANK).sentence
        return replace(sentence, words=removed.words, candidates=removed.candidates, written=None)

    def _swap(self, sentence: Sentence, rng: np.random.Generator) -> Sentence:
        """A new name brings its own candidates and gold analyses."""
        edits, golds = [], _gold_analyses(sentence)
        for entity in sentence.entities or ():
            if rng.random() < self._swap_names:
                others = self._names.closest(Mention(sentence, entity))
                name = others[rng.integers(len(others))]
                edits += SwapName(name).edits(Mention(sentence, entity))
                start, stop = entity.positions[0], entity.positions[-1] + 1
                grown = len(golds) - len(sentence.words)
                golds[start + grown : stop + grown] = map(
                    _gold_analyses(name.sentence).__getitem__, name.region.positions
                )
        swapped = apply_edits(sentence, edits).with_gold(sentence)
        return replace(swapped, gold_analyses=sentence.gold_analyses and tuple(golds))


def _gold_analyses(sentence: Sentence) -> list[Analysis | None]:
    return list(sentence.gold_analyses or [None] * len(sentence.words))
