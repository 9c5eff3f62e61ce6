"""Hugging Face token and sequence classifiers."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import torch

from lit_exseqreg.adapters.hf.encoder import Encoder, Input
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import Feature, removed_positions
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.black_box import Perturbation
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.model import GradientQuery, Gradients, Query
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.scoring.token_tagger import TokenTagger

# Explaining costs the square of the length, so a text too long to read whole gets short windows.
_WINDOW_PIECES = 128


class HuggingFaceTagger(TokenTagger):
    """A token classifier and its fast tokenizer. A word has the scores of its first piece."""

    def __init__(
        self, network: Any, tokenizer: Any, *, labels: Sequence[str] | None = None
    ) -> None:
        self.encoder = Encoder(network, tokenizer, labels)
        self._window_pieces = min(_WINDOW_PIECES, self.encoder.budget)
        super().__init__(Tagset(self.encoder.label_names))

    def reach(self, sentence: Sentence, region: Region) -> range:
        """The whole sentence if the model can read it, and otherwise a window around the region."""
        pieces = self.encoder.pieces(sentence.words)
        if len(pieces.ids) <= self.encoder.budget:
            return range(len(sentence.words))
        # The regions of a block share its window, and with it their perturbations.
        block = pieces.block(region.positions[0], self._window_pieces // 2)
        words = range(block.start, max(block.stop, region.positions[-1] + 1))
        return pieces.around(words, self._window_pieces, self.encoder.budget)

    def run(self, perturbations: Sequence[Perturbation]) -> list[np.ndarray]:
        inputs, places = [], []
        outputs = [np.empty((len(s.words), len(self.tagset.names))) for s, _ in perturbations]
        for (sentence, removed), output in zip(perturbations, outputs, strict=True):
            for block, window in self._blocks(sentence):
                encoded = self.encoder.encode(sentence.words, window, removed_positions(removed))
                first_pieces = [encoded.starts[position - window.start] for position in block]
                inputs.append(encoded)
                places.append((output[block.start : block.stop], first_pieces))
        for (rows, first_pieces), logits in zip(places, self.encoder.logits(inputs), strict=True):
            rows[:] = logits[first_pieces]
        return outputs

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        windows: dict[tuple[str, ...], Sentence] = {}
        return super().probabilities([self._within_window(query, windows) for query in queries])

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        paths = self.region_paths([(query.sentence, query.region) for query in queries])
        answers = []
        for query, of_query in zip(queries, paths, strict=True):
            window = self.reach(query.sentence, query.region)
            words = [position - window.start for position in query.region.positions]
            label_scores = partial(_label_scores, words, of_query[:, query.competing])
            answers.append(self.encoder.gradients(query, window, label_scores))
        return answers

    def _blocks(self, sentence: Sentence) -> list[tuple[range, range]]:
        """Stretches that cover the sentence, each with the window in which it is read."""
        pieces, everything = self.encoder.pieces(sentence.words), range(len(sentence.words))
        if len(pieces.ids) <= self.encoder.budget:
            return [(everything, everything)]
        blocks = dict.fromkeys(pieces.block(at, self._window_pieces // 2) for at in everything)
        return [(block, self.reach(sentence, Region((block.start,)))) for block in blocks]

    def _within_window(self, query: Query, windows: dict[tuple[str, ...], Sentence]) -> Query:
        """The same query, put to the region's window alone."""
        window = self.reach(query.sentence, query.region)
        if len(window) == len(query.sentence.words):
            return query

        def shifted(positions: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(position - window.start for position in positions)

        words = query.sentence.words[window.start : window.stop]
        inside = [feature.positions[0] in window for feature in query.features]
        features = compress(query.features, inside)
        return Query(
            windows.setdefault(words, Sentence(words)),
            Region(shifted(query.region.positions)),
            tuple(feature._replace(positions=shifted(feature.positions)) for feature in features),
            query.removed[:, inside],
        )


def _label_scores(
    words: list[int], paths: np.ndarray, logits: torch.Tensor, encoded: Input
) -> torch.Tensor:
    first_pieces = torch.tensor([encoded.starts[word] for word in words])
    return logits[:, first_pieces[:, None], torch.tensor(paths).long()].sum(dim=1)


class HuggingFaceClassifier(Classifier):
    """A sequence classifier and its fast tokenizer. It reads a long text's beginning."""

    def __init__(
        self, network: Any, tokenizer: Any, *, labels: Sequence[str] | None = None
    ) -> None:
        self.encoder = Encoder(network, tokenizer, labels)
        self.labels = tuple(self.encoder.label_names)
        if len(self.labels) < 2 or network.config.problem_type == "multi_label_classification":
            raise InputError("the classifier must choose one of two or more labels")

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        window = self._window(sentence)
        return [position for position in region.positions if position in window]

    def run(self, perturbations: Sequence[Perturbation]) -> list[np.ndarray]:
        return self.encoder.logits([self.encode(*perturbation) for perturbation in perturbations])

    def encode(self, sentence: Sentence, removed: Sequence[Feature] = ()) -> Input:
        window = self._window(sentence)
        return self.encoder.encode(sentence.words, window, removed_positions(removed))

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        return [
            self.encoder.gradients(query, self._window(query.sentence), lambda logits, _: logits)
            for query in queries
        ]

    def _window(self, sentence: Sentence) -> range:
        return self.encoder.pieces(sentence.words).leading(self.encoder.budget)
