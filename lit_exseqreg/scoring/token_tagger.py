"""What all models that score tags word by word have in common."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.viterbi import best_paths
from lit_exseqreg.scoring.black_box import BlackBox, Perturbation
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.scoring.tagset import Tagset


class TokenTagger(BlackBox[np.ndarray]):
    """A subclass's `run` returns logits or log-probabilities [words, tags] for each sentence."""

    @property
    def transitions(self) -> np.ndarray | None:
        """A CRF's scores [from, to]. One more row and column stand for the sentence's ends."""
        return None

    def __init__(self, tagset: Tagset) -> None:
        self.tagset = tagset
        self.labels = tagset.labels
        self._last_scores: dict[Sentence, np.ndarray] = {}

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        # The user's model may have been retrained since the last call.
        self._last_scores = {}
        return [self.tagset.regions(self._best_tags(scores)) for scores in self.scores(sentences)]

    def scores(self, sentences: Sequence[Sentence]) -> list[np.ndarray]:
        """Unperturbed outputs. The last call's are kept, as explaining follows predicting."""
        last = self._last_scores
        found = {sentence: last[sentence] for sentence in sentences if sentence in last}
        missing = dict.fromkeys(s for s in sentences if s.words and s not in found)
        for batch in batches(missing, lambda sentence: len(sentence.words), self.batch_words):
            found |= zip(batch, self.run([Perturbation(one) for one in batch]), strict=True)
        self._last_scores = found
        nothing = np.empty((0, len(self.tagset.names)))
        return [found.get(sentence, nothing) for sentence in sentences]

    def region_paths(self, places: Sequence[tuple[Sentence, Region]]) -> list[np.ndarray]:
        """Each label's path through each region."""
        outputs = self.scores([sentence for sentence, _ in places])
        return [
            self.tagset.paths_given(self._best_tags(output)[list(region.positions)])
            for (_, region), output in zip(places, outputs, strict=True)
        ]

    def _best_tags(self, scores: np.ndarray) -> np.ndarray:
        if self.transitions is None or not len(scores):
            return scores.argmax(axis=1)
        return best_paths(scores, np.array([len(scores)]), self.transitions)

    def scorers(self, queries: Sequence[Query]) -> list[Callable[[np.ndarray], np.ndarray]]:
        paths = self.region_paths([(query.sentence, query.region) for query in queries])
        return [
            partial(_region_scores, np.array(query.region.positions)[:, None], of_query)
            for query, of_query in zip(queries, paths, strict=True)
        ]


def _region_scores(positions: np.ndarray, paths: np.ndarray, output: np.ndarray) -> np.ndarray:
    return output[positions, paths].sum(axis=0, dtype=np.float64)
