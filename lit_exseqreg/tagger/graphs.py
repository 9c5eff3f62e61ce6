"""Calling the network's graphs with little overhead, as explaining makes many small calls."""

import threading
from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
import tensorflow as tf

_TRACING = threading.Lock()


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `tf.function`, but traced only once, for arrays of the first call's ranks and types.

    Converting and checking dozens of nested arguments takes `tf.function` longer than running the
    network on a sentence. Here the index arrays, which are most of them, travel as one.
    """
    graph = None

    def call(*arguments: Any) -> Any:
        nonlocal graph
        arrays = tf.nest.flatten(arguments)
        are_indices = [one.ndim == 1 and one.dtype.kind == "i" for one in arrays]
        indices = list(compress(arrays, are_indices))
        packed = [np.concatenate(indices, dtype=np.int32), np.fromiter(map(len, indices), np.int32)]
        packed += compress(arrays, np.logical_not(are_indices))

        def on_packed(joined: tf.Tensor, sizes: tf.Tensor, *others: tf.Tensor) -> Any:
            sources = iter(others), iter(tf.split(joined, sizes, num=len(indices)))
            tensors = [next(sources[is_indices]) for is_indices in are_indices]
            return function(*tf.nest.pack_sequence_as(arguments, tensors))

        with _TRACING:
            if graph is None:
                signature = [tf.TensorSpec([None] * one.ndim, one.dtype) for one in packed]
                graph = tf.function(on_packed, signature, autograph=False).get_concrete_function()
        return graph(*map(tf.convert_to_tensor, packed))

    return call
