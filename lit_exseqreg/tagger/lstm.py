"""An LSTM that walks a `Forest`, with the weights and arithmetic of `keras.layers.LSTM`.

Keras's own layer pads, and multiplies every input by its kernel at every step. Here the caller
projects each distinct input once, and no step is spent on padding or on a shared beginning.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from lit_exseqreg.tagger.forest import Forest

_MATRIX = tf.TensorSpec([None, None], tf.float32)
_FOREST = Forest(*[tf.TensorSpec([None], tf.int32)] * 4)
_LISTS = [tf.TensorSpec([], tf.variant)] * 6


def lstm(table: tf.Tensor, recurrent: tf.Tensor, forest: Forest, training: bool) -> tf.Tensor:
    """The states [outputs, units] at `forest.outputs`.

    Args:
        table: [symbols, 4 * units], each symbol's input already multiplied by the kernel.
        recurrent: [units, 4 * units].
        training: Whether to keep what a gradient needs.
    """

    @tf.custom_gradient
    def differentiable(table: tf.Tensor, recurrent: tf.Tensor) -> Any:
        # Without the stops, a tape would also prepare the loop for automatic differentiation.
        weights = tf.stop_gradient(recurrent)
        outputs, activations = _walk_and_remember(tf.stop_gradient(table), weights, forest)

        def gradient(d_outputs: tf.Tensor) -> Any:
            d_gates = _walk_back(tf.convert_to_tensor(d_outputs), weights, forest, activations[1:])
            # Outside the loop's function, so that a graph which needs only one can drop the other.
            states_before = tf.ensure_shape(_reopened(activations[0]).concat(), _MATRIX.shape)
            return (
                tf.math.unsorted_segment_sum(d_gates, forest.symbols, tf.shape(table)[0]),
                tf.matmul(states_before, d_gates, transpose_a=True),
            )

        return outputs, gradient

    recurrent = tf.convert_to_tensor(recurrent)
    return differentiable(table, recurrent) if training else _walk_only(table, recurrent, forest)


def _on_one_thread(*signature: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compiles a function that runs as one task, beside others.

    A loop's operations are tiny, and spreading them over threads costs more than it gains.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        compiled = tf.function(
            function, signature, autograph=False, experimental_attributes={"_noinline": True}
        )

        def call(*arguments: Any) -> Any:
            with tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR"):
                return compiled(*arguments)

        return call

    return decorate


def _list(size: tf.Tensor) -> tf.TensorArray:
    return tf.TensorArray(tf.float32, size, infer_shape=False, element_shape=[None, None])


def _reopened(flow: tf.Tensor) -> tf.TensorArray:
    return tf.TensorArray(tf.float32, flow=flow, infer_shape=False)


def _loop(step: Callable[..., Any], count: tf.Tensor, state: tuple[Any, ...]) -> Any:
    invariants = tf.nest.map_structure(
        lambda item: tf.TensorShape([None, None] if tf.is_tensor(item) else None), state
    )
    return tf.while_loop(
        lambda index, _: index < count,
        lambda index, state: (index + 1, step(index, *state)),
        (0, state),
        shape_invariants=(tf.TensorShape([]), invariants),
    )[1]


def _walk(
    table: tf.Tensor, recurrent: tf.Tensor, forest: Forest, remember: bool
) -> tuple[tf.Tensor, list[tf.Tensor]]:
    """The wanted states and, with `remember`, each depth's activations."""
    depths = tf.size(forest.offsets) - 1
    # On one sentence a step costs what its operations cost to launch, and slicing takes a dozen.
    widths = forest.offsets[1:] - forest.offsets[:-1]
    parents_at, symbols_at = (
        tf.TensorArray(tf.int32, depths, infer_shape=False, element_shape=[None]).split(one, widths)
        for one in (forest.parents, forest.symbols)
    )

    def step(depth: tf.Tensor, h: tf.Tensor, c: tf.Tensor, lists: list[tf.TensorArray]) -> Any:
        parents = parents_at.read(depth)
        h_before, c_before = tf.gather(h, parents), tf.gather(c, parents)
        gates = tf.gather(table, symbols_at.read(depth)) + h_before @ recurrent
        i, f, g, o = tf.split(gates, 4, axis=1)
        i, f, g, o = tf.sigmoid(i), tf.sigmoid(f), tf.tanh(g), tf.sigmoid(o)
        c = f * c_before + i * g
        squashed = tf.tanh(c)
        h = o * squashed
        kept = (h, h_before, c_before, squashed, i, f, g, o)
        return h, c, [items.write(depth, item) for items, item in zip(lists, kept, strict=False)]

    zeros = tf.zeros([forest.offsets[1], tf.shape(recurrent)[0]])
    lists = [_list(depths) for _ in range(8 if remember else 1)]
    _, _, (states, *activations) = _loop(step, depths, (zeros, zeros, lists))
    return tf.gather(states.concat(), forest.outputs), [items.flow for items in activations]


@_on_one_thread(_MATRIX, _MATRIX, _FOREST)
def _walk_only(table: tf.Tensor, recurrent: tf.Tensor, forest: Forest) -> tf.Tensor:
    return _walk(table, recurrent, forest, remember=False)[0]


@_on_one_thread(_MATRIX, _MATRIX, _FOREST)
def _walk_and_remember(table: tf.Tensor, recurrent: tf.Tensor, forest: Forest) -> Any:
    return _walk(table, recurrent, forest, remember=True)


@_on_one_thread(_MATRIX, _MATRIX, _FOREST, _LISTS)
def _walk_back(
    d_outputs: tf.Tensor, recurrent: tf.Tensor, forest: Forest, flows: list[tf.Tensor]
) -> tf.Tensor:
    """The gradient at every node's gates.

    Written out because automatic differentiation of the loop makes a table-sized gradient at
    every step.
    """
    activations = list(map(_reopened, flows))
    depths = tf.size(forest.offsets) - 1
    d_states = tf.math.unsorted_segment_sum(d_outputs, forest.outputs, forest.offsets[-1])
    transposed = tf.transpose(recurrent)
    through_tanh, through_sigmoid = tf.raw_ops.TanhGrad, tf.raw_ops.SigmoidGrad

    def step(done: tf.Tensor, dh: Any, dc: Any, children: Any, d_gates: tf.TensorArray) -> Any:
        depth = depths - 1 - done
        start, end = forest.offsets[depth], forest.offsets[depth + 1]
        c_before, squashed, i, f, g, o = (
            tf.ensure_shape(items.read(depth), _MATRIX.shape) for items in activations
        )
        dh = d_states[start:end] + tf.math.unsorted_segment_sum(dh, children[0], end - start)
        dc = tf.math.unsorted_segment_sum(dc, children[0], end - start)
        dc += through_tanh(y=squashed, dy=dh * o)
        parts = [
            through_sigmoid(y=i, dy=dc * g),
            through_sigmoid(y=f, dy=dc * c_before),
            through_tanh(y=g, dy=dc * i),
            through_sigmoid(y=o, dy=dh * squashed),
        ]
        gates = tf.concat(parts, axis=1)
        parents = forest.parents[None, start:end]
        return gates @ transposed, dc * f, parents, d_gates.write(depth, gates)

    nothing = d_states[:0]
    state = (nothing, nothing, forest.parents[None, :0], _list(depths))
    return _loop(step, depths, state)[-1].concat()
