"""Answering queries by plain prediction on perturbed sentences."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import scipy  # Its subpackages load on first use, and so stay out of `--help`.

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.features import Feature
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.model import Model, Query

Output = TypeVar("Output")


class Perturbation(NamedTuple):
    sentence: Sentence
    removed: tuple[Feature, ...] = ()


class BlackBox(Model, Generic[Output]):
    """A model known only by its output on whole sentences.

    Each distinct perturbation is run once, and serves every region that asks for it.
    """

    batch_words = 8_000

    @abstractmethod
    def run(self, perturbations: Sequence[Perturbation]) -> Sequence[Output]:
        """The model's output for each sentence without its removed features."""

    @abstractmethod
    def scorers(self, queries: Sequence[Query]) -> list[Callable[[Output], np.ndarray]]:
        """For each query, what reads its region's logits [labels] from an output."""

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        # Sentences are told apart by identity, as hashing one walks all its analyses.
        sentences = {id(query.sentence): query.sentence for query in queries}
        askers: dict[tuple[int, tuple[Feature, ...]], list[tuple[int, int]]] = {}
        for index, query in enumerate(queries):
            for row, mask in enumerate(query.removed.tolist()):
                key = id(query.sentence), tuple(compress(query.features, mask))
                askers.setdefault(key, []).append((index, row))

        scorers = self.scorers(queries)
        scores = [
            np.empty((len(query.removed), len(self.labels_of(query.sentence, query.region))))
            for query in queries
        ]
        for keys in batches(askers, lambda key: len(sentences[key[0]].words), self.batch_words):
            outputs = self.run([Perturbation(sentences[key], removed) for key, removed in keys])
            for key, output in zip(keys, outputs, strict=True):
                for index, row in askers[key]:
                    scores[index][row] = scorers[index](output)
        return [scipy.special.softmax(query_scores, axis=1) for query_scores in scores]
