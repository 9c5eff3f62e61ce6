"""A model without its scores, as spaCy or a web service would answer."""

from collections.abc import Iterable, Sequence
from typing import cast

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.scoring.black_box import BlackBox, Reading
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.text.edits import Edit, Edited


class LabelsOnly(BlackBox[Sentence]):
    """Gives a region probability 1 for the label that `model` predicts for it, and 0 for others."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model, BlackBox):
            raise InputError("labels_only needs a model that can predict with words masked")
        self._model = model
        self.labels = model.labels
        self.feature_kinds, self.language = model.feature_kinds, model.language

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        prepared = self._model.prepare(sentences)
        self.labels = self._model.labels
        return prepared

    def edit(self, sentence: Sentence, edits: Iterable[Edit]) -> Edited:
        return self._model.edit(sentence, edits)

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        return self._model.reach(sentence, region)

    def run(self, sentences: Sequence[Edited]) -> list[Sentence]:
        return cast(list[Sentence], self._model.predict_edited(sentences))

    def decode(self, sentence: Sentence, output: Sentence) -> tuple[Region, ...]:
        return _regions_of(sentence, output)

    def read(self, outputs: Sequence[Sentence], readings: Sequence[Reading]) -> list[np.ndarray]:
        rows = []
        for output, sentence, region, _ in readings:
            found = dict(_regions_of(sentence, outputs[output]))
            rows.append(np.equal(self.labels, found.get(region.positions) or OUTSIDE).astype(float))
        return rows


def _regions_of(sentence: Sentence, tagged: Sentence) -> tuple[Region, ...]:
    """The regions of `tagged` in the words of `sentence`, which it may have cut further."""
    if len(tagged.words) == len(sentence.words):
        return tagged.entities or ()
    return tuple(
        Region(sentence.positions_between(*tagged.character_span(positions)), label)
        for positions, label in tagged.entities or ()
    )
