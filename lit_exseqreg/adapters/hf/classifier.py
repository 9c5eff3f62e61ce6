"""A Hugging Face sequence classifier."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from lit_exseqreg.adapters.hf.encoder import Encoder, EncoderModel, GradientJob
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.gradients import GradientQuery, Gradients
from lit_exseqreg.text.edits import Edited


class HuggingFaceClassifier(EncoderModel, Classifier):
    """A sequence classifier. Of a text that is too long for it, it reads the beginning.

    Args:
        network: Such as an `AutoModelForSequenceClassification`. It is not changed.
        tokenizer: Its fast tokenizer.
        labels: The classes of its outputs, in place of those in its configuration.
    """

    def __init__(
        self, network: Any, tokenizer: Any, *, labels: Sequence[str] | None = None
    ) -> None:
        self.encoder = Encoder(network, tokenizer, joins_pieces=False)
        self.labels = tuple(self.encoder.label_names(labels))

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        offsets = self.encoder.pieces(sentence).offsets
        if len(offsets) <= self.encoder.budget:
            return region.positions
        end = offsets[self.encoder.budget - 1, 1]
        return [at for at in region.positions if sentence.offsets[at][0] < end]

    def input_ids(self, edited: Edited) -> tuple[int, ...]:
        """What the network is given for a sentence."""
        pieces = self.encoder.masked(self.encoder.pieces(edited.sentence), edited)
        return self.encoder.input_ids(pieces, slice(self.encoder.budget))

    def run(self, sentences: Sequence[Edited]) -> list[np.ndarray]:
        inputs = list(map(self.input_ids, sentences))
        # Most encoders classify by the first piece, and the runner checks whether this one does.
        logits = self.encoder.runner.logits(dict.fromkeys(inputs, (0,)))
        return [logits[ids].numpy() for ids in inputs]

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        jobs = [
            GradientJob(
                query,
                self.encoder.pieces(query.sentence).part(0, self.encoder.budget),
                to_scores=lambda logits: logits,
                score_gradient=partial(self.score_gradient, query),
            )
            for query in queries
        ]
        return self.encoder.gradients(jobs)
