"""Gradients along the line from a baseline to the input, for any differentiable model."""

from collections.abc import Callable

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.model import Gradients

NO_FEATURE = -1


def along_path(
    scales: np.ndarray,
    owners: np.ndarray,
    inputs: np.ndarray,
    baseline: np.ndarray,
    gradient_at: Callable[[np.ndarray], np.ndarray],
    most_vectors: int,
) -> Gradients:
    """Vectors that no feature owns stay as they are.

    Args:
        owners: [vectors], each one's feature or `NO_FEATURE`.
        inputs: [vectors, width].
        baseline: [width], what each vector starts from.
        gradient_at: From points [steps, vectors, width] to the gradients there.
        most_vectors: Bounds the activations that one backward pass keeps.
    """
    owned = owners != NO_FEATURE
    distances = np.where(owned[:, None], inputs - baseline, 0).astype(np.float32)
    total = np.zeros(inputs.shape)
    for batch in batches(scales, lambda _: len(inputs), most_vectors):
        remaining = 1 - np.array(batch, np.float32)[:, None, None]
        total += gradient_at(inputs - remaining * distances).sum(axis=0)
    return Gradients(owners[owned], distances[owned], total[owned] / len(scales))
