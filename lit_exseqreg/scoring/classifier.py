"""The base of models that label a whole text."""

from collections.abc import Sequence

import numpy as np
import scipy

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.black_box import BlackBox, Reading
from lit_exseqreg.scoring.gradients import GradientQuery


class Classifier(BlackBox[np.ndarray]):
    """A subclass's `run` returns logits [labels]. The one region spans the sentence."""

    def decode(
        self, sentences: Sequence[Sentence], outputs: Sequence[np.ndarray]
    ) -> list[tuple[Region, ...]]:
        return [
            (Region.span(0, len(sentence.words), self.labels[logits.argmax()]),)
            for sentence, logits in zip(sentences, outputs, strict=True)
        ]

    def read(self, outputs: Sequence[np.ndarray], readings: Sequence[Reading]) -> np.ndarray:
        rows = scipy.special.softmax(np.array(outputs, np.float64), axis=1)
        return rows[[reading.output for reading in readings]]

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        """Every span has the sentence's label, so choosing one only narrows the features."""
        return region.positions

    def score_gradient(self, query: GradientQuery, logits: np.ndarray) -> np.ndarray:
        """The gradient of the query's output at the logits [steps, labels]."""
        return query.logit_gradient(logits)
