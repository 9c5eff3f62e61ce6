"""Compiling functions of arrays, without spelling out their nested signatures."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

_TRACING = threading.Lock()


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `tf.function`, but traced only once, for arrays of the first call's ranks and types.

    Integers become int32. The graph is called directly, since checking dozens of nested arguments
    takes `tf.function` longer than running the network on a sentence.
    """
    graph = None

    def call(*arguments: Any) -> Any:
        nonlocal graph
        arrays = tf.nest.flatten(arguments)
        tensors = [tf.convert_to_tensor(np.int32(a) if a.dtype == np.int64 else a) for a in arrays]

        def on_flat(*flat: tf.Tensor) -> Any:
            return function(*tf.nest.pack_sequence_as(arguments, flat))

        with _TRACING:
            if graph is None:
                signature = [tf.TensorSpec([None] * one.ndim, one.dtype) for one in tensors]
                graph = tf.function(on_flat, signature, autograph=False).get_concrete_function()
        return graph(*tensors)

    return call
