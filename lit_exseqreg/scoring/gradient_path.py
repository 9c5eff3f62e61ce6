"""Gradients along the line from a baseline to the input, for any differentiable model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.scoring.model import Gradients

NO_FEATURE = -1


class Line(NamedTuple):
    """Some points on the way to the input."""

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
    """Vectors that no feature owns stay as they are.

    Args:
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
