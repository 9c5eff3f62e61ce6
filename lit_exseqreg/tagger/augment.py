"""Fresh variations of the training sentences for each epoch."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.text.edits import BLANK, MaskWord, apply_edits
from lit_exseqreg.text.names import Mention, NamePool

Piece = tuple[Sentence, slice]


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
        pieces: list[Piece] = []
        entities = []
        copied = length = 0
        for entity in sentence.entities or ():
            own = _slice(entity)
            source, name = sentence, own
            if rng.random() < self._swap_names:
                others = self._names.closest(Mention(sentence, entity))
                source, other = others[rng.integers(len(others))]
                name = _slice(other)
            pieces += [(sentence, slice(copied, own.start)), (source, name)]
            start = length + own.start - copied
            length, copied = start + name.stop - name.start, own.stop
            entities.append(Region.span(start, length, entity.label))
        pieces.append((sentence, slice(copied, None)))

        def joined(column: str) -> Any:
            parts = (
                (getattr(source, column) or (None,) * len(source.words))[part]
                for source, part in pieces
            )
            return getattr(sentence, column) and tuple(chain.from_iterable(parts))

        return Sentence(
            joined("words"), joined("candidates"), joined("gold_analyses"), tuple(entities)
        )


def _slice(entity: Region) -> slice:
    return slice(entity.positions[0], entity.positions[-1] + 1)
