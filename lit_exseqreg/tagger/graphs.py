"""Calling the network's graphs with little overhead, as explaining makes many small calls."""

from collections.abc import Callable
from functools import cache
from typing import Any

import tensorflow as tf


def compiled(function: Callable[..., Any], *signature: Any) -> Callable[..., Any]:
    """As `tf.function` with an input signature, traced on the first call.

    `tf.function` checks nested arguments against the signature three times on each call, which
    takes longer than running the network on a sentence. A concrete function of flat tensors
    checks them once.
    """
    specs = tf.nest.flatten(signature)

    def on_flat(*tensors: tf.Tensor) -> Any:
        return function(*tf.nest.pack_sequence_as(signature, list(tensors)))

    @cache
    def graph() -> Any:
        return tf.function(on_flat, specs, autograph=False).get_concrete_function()

    def call(*arguments: Any) -> Any:
        arrays = zip(tf.nest.flatten(arguments), specs, strict=True)
        return graph()(*(tf.convert_to_tensor(array, spec.dtype) for array, spec in arrays))

    return call
