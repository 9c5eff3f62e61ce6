"""What the gradient methods ask of a model, and the line from a baseline to the input.

A model only carries a gradient from its output scores back to its input vectors. The gradient of
the question at those scores comes from `score_gradient` of `TokenTagger` or `Classifier`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import scipy  # Its subpackages load on first use, and so stay out of `--help`.

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.model import Feature
from lit_exseqreg.scoring.question import TYPE, Question

ZERO, UNKNOWN, MASK = BASELINES = ("zero", "unknown", "mask")
PROBABILITY, LOGIT = OUTPUTS = ("probability", "logit")
NO_FEATURE = -1


class GradientQuery(NamedTuple):
    """Asks for the gradient of a question's answer, on the way from a baseline to the input."""

    sentence: Sentence
    region: Region
    features: tuple[Feature, ...]
    question: Question
    scales: np.ndarray  # [steps]; 1 is the real input, 0 the baseline
    baseline: str = ZERO
    output: str = PROBABILITY

    def logit_gradient(self, logits: np.ndarray) -> np.ndarray:
        """The gradient at logits [steps, labels], whose softmax gives the labels' probabilities."""
        rows = scipy.special.softmax(np.asarray(logits, np.float64), axis=1)
        if self.output == LOGIT and self.question.contrast in (None, TYPE):
            return np.tile(np.eye(rows.shape[1])[self.question.label], (len(rows), 1))
        return self.question.slopes(rows, of_log_odds=self.output == LOGIT)


class Gradients(NamedTuple):
    """The input vectors behind a query's features. One feature may own several, or none."""

    owners: np.ndarray  # int [vectors], an index into the query's features
    inputs: np.ndarray  # [vectors, width], less the baseline
    gradients: np.ndarray  # [vectors, width], the mean over the query's scales


@runtime_checkable
class Differentiable(Protocol):
    """The optional second protocol of a model, which the gradient methods need."""

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]: ...


def gives_gradients(model: object) -> bool:
    """A `Differentiable` model whose network turns out to give none sets `has_gradients` false."""
    return issubclass(model.__class__, Differentiable) and getattr(model, "has_gradients", True)


class Line(NamedTuple):
    """Some points on the straight line from the baseline to the input."""

    inputs: np.ndarray  # [vectors, width]
    distances: np.ndarray  # [vectors, width], from the baseline
    remaining: np.ndarray  # [steps], the share of the way that is left

    @property
    def points(self) -> np.ndarray:
        """[steps, vectors, width]."""
        return self.inputs - self.remaining[:, None, None] * self.distances


def along_path(
    scales: np.ndarray,
    owners: np.ndarray,
    inputs: np.ndarray,
    baseline: np.ndarray,
    summed_gradient: Callable[[Line], np.ndarray],
    most_vectors: int,
) -> Gradients:
    """Averages a gradient over points between the baseline and the input.

    Special tokens and words outside the features keep their embeddings along the whole path.

    Args:
        scales: [steps], how far along the path each point is.
        owners: [vectors], each one's feature or `NO_FEATURE`.
        inputs: [vectors, width].
        baseline: [width], what each vector starts from.
        summed_gradient: Gives [vectors, width], the sum of the gradients at a line's points.
        most_vectors: Bounds the activations that one backward pass keeps.
    """
    owned = owners != NO_FEATURE
    distances = np.where(owned[:, None], inputs - baseline, 0).astype(np.float32)
    total = np.zeros(inputs.shape)
    for batch in batches(scales, lambda _: len(inputs), most_vectors):
        total += summed_gradient(Line(inputs, distances, 1 - np.array(batch, np.float32)))
    return Gradients(owners[owned], distances[owned], total[owned] / len(scales))
