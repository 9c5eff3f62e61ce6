"""What all models that label a whole text have in common."""

from collections.abc import Callable, Sequence

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.black_box import BlackBox, Perturbation
from lit_exseqreg.scoring.model import Query


class Classifier(BlackBox[np.ndarray]):
    """A subclass's `run` returns logits [labels]. The one region spans the sentence."""

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        worded = (Perturbation(sentence) for sentence in sentences if sentence.words)
        best = (
            self.labels[logits.argmax()]
            for batch in batches(worded, lambda one: len(one.sentence.words), self.batch_words)
            for logits in self.run(batch)
        )
        return [(Region.span(0, len(s.words), next(best)),) if s.words else () for s in sentences]

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        """Every span has the sentence's label, so choosing one only narrows the features."""
        return region.positions

    def scorers(self, queries: Sequence[Query]) -> list[Callable[[np.ndarray], np.ndarray]]:
        return [np.asarray] * len(queries)
