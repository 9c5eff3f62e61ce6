"""The base of models that label a whole text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import scipy

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.black_box import BlackBox, Reading
from lit_exseqreg.scoring.gradients import GradientQuery
from lit_exseqreg.text.edits import BLANK, Edit, Edited


class Classifier(BlackBox[np.ndarray]):
    """A subclass's `run` returns logits [labels]. The one region spans the sentence."""

    is_classifier = True

    def edit(self, sentence: Sentence, edits: Iterable[Edit]) -> Edited:
        """A blank mask leaves a word out, and must not leave a double space in its place."""
        edited = super().edit(sentence, edits)
        if self.mask != BLANK or sentence.written is not None or not edited.masked:
            return edited
        text = " ".join(filter(None, edited.sentence.words))
        return edited._replace(sentence=replace(edited.sentence, written=text))

    def decode(self, sentence: Sentence, output: np.ndarray) -> tuple[Region, ...]:
        return (Region.span(0, len(sentence.words), self.labels[output.argmax()]),)

    def read(self, outputs: Sequence[np.ndarray], readings: Sequence[Reading]) -> np.ndarray:
        rows = scipy.special.softmax(np.array(outputs, np.float64), axis=1)
        return rows[[reading.output for reading in readings]]

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        """Every span has the sentence's label, so choosing one only narrows the features."""
        return region.positions

    def score_gradient(self, query: GradientQuery, logits: np.ndarray) -> np.ndarray:
        """The gradient of the query's output at the logits [steps, labels]."""
        return query.logit_gradient(logits)
