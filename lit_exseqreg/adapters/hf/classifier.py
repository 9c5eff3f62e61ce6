"""A Hugging Face sequence classifier."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from lit_exseqreg.adapters.hf.encoder import Encoder
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.gradients import GradientQuery, Gradients
from lit_exseqreg.text.edits import Edited


class HuggingFaceClassifier(Encoder, Classifier):
    """A sequence classifier. Of a text that is too long for it, it reads the beginning.

    Args:
        network: Such as an `AutoModelForSequenceClassification`. It is not changed.
        tokenizer: Its fast tokenizer.
        labels: The classes of its outputs, in place of those in its configuration.
    """

    def __init__(
        self, network: Any, tokenizer: Any, *, labels: Sequence[str] | None = None
    ) -> None:
        super().__init__(network, tokenizer, joins_pieces=False)
        self.labels = tuple(self.label_names(labels))

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        offsets = self.pieces(sentence).offsets
        if len(offsets) <= self.budget:
            return region.positions
        end = offsets[self.budget - 1, 1]
        return [at for at in region.positions if sentence.offsets[at][0] < end]

    def run(self, sentences: Sequence[Edited]) -> list[np.ndarray]:
        inputs = [self.input_ids(self.masked(self.pieces(one.sentence), one)) for one in sentences]
        # Most encoders classify by the first piece, and the runner checks whether this one does.
        logits = self.runner.logits(dict.fromkeys(inputs, (0,)))
        return [logits[ids].numpy() for ids in inputs]

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        paths = []
        for query in queries:
            pieces = self.pieces(query.sentence).part(0, self.budget)
            slopes = partial(self.score_gradient, query)
            paths.append(self.path(query, pieces, lambda logits: logits, slopes))
        return self.runner.gradients(paths)
