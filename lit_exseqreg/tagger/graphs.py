"""Calling the network's graphs with little overhead, as explaining makes many small calls."""

import threading
from collections.abc import Callable
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
import tensorflow as tf

from lit_exseqreg.tagger.lstm import INDICES

_TRACING = threading.Lock()


def compiled(function: Callable[..., Any], *signature: Any) -> Callable[..., Any]:
    """As `tf.function` with an input signature, traced on the first call.

    Converting and checking dozens of nested arguments takes `tf.function` longer than running the
    network on a sentence. Here the index arrays, which are most of them, travel as one.
    """
    specs = tf.nest.flatten(signature)
    are_indices = [spec == INDICES for spec in specs]
    are_others = [not one for one in are_indices]

    def on_flat(joined: tf.Tensor, sizes: tf.Tensor, *others: tf.Tensor) -> Any:
        sources = iter(others), iter(tf.split(joined, sizes, num=sum(are_indices)))
        tensors = [next(sources[is_indices]) for is_indices in are_indices]
        return function(*tf.nest.pack_sequence_as(signature, tensors))

    @cache
    def graph() -> Any:
        flat = [INDICES, INDICES, *compress(specs, are_others)]
        return tf.function(on_flat, flat, autograph=False).get_concrete_function()

    def call(*arguments: Any) -> Any:
        arrays = tf.nest.flatten(arguments)
        indices = list(compress(arrays, are_indices))
        joined = np.concatenate(indices, dtype=np.int32), np.fromiter(map(len, indices), np.int32)
        with _TRACING:
            traced = graph()
        return traced(*map(tf.convert_to_tensor, (*joined, *compress(arrays, are_others))))

    return call
