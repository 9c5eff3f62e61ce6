"""Layouts that let an LSTM read sequences of unequal length without padding.

Sequences are laid out as a forest, depth by depth. A node is one LSTM step: it reads a symbol and
continues from its parent's state. Sequences with a common beginning can share those nodes.
"""

from typing import Any, NamedTuple

import numpy as np

_PADDING = -1


class Forest(NamedTuple):
    """Integer arrays, or tensors once inside the network."""

    symbols: Any  # [nodes], rows of the input table
    parents: Any  # [nodes], positions within the depth above
    offsets: Any  # [depths + 1], where each depth's nodes begin
    outputs: Any  # the nodes whose states are wanted


class Forests(NamedTuple):
    forward: Forest
    backward: Forest


def chains(lengths: np.ndarray) -> Forests:
    """Sequences that read consecutive rows of a table. The outputs are the states at every row."""
    order = np.argsort(-lengths, kind="stable")
    starts, lengths = (np.cumsum(lengths) - lengths)[order], lengths[order]
    # Sorted by length, the sequences that reach a depth are the first few.
    widths = np.searchsorted(-lengths, -np.arange(lengths[0]))
    offsets = np.concatenate([[0], np.cumsum(widths)])
    depths = np.repeat(np.arange(len(widths)), widths)
    ranks = np.arange(offsets[-1]) - offsets[depths]
    return Forests(
        *(
            _forest(rows, ranks, offsets, np.argsort(rows))
            for rows in (starts[ranks] + depths, (starts + lengths - 1)[ranks] - depths)
        )
    )


def tries(symbols: np.ndarray, lengths: np.ndarray) -> Forests:
    """Non-empty sequences, given end to end. The outputs are each one's final state."""
    return Forests(_trie(symbols, lengths), _reversed_outputs(_trie(symbols[::-1], lengths[::-1])))


def _trie(symbols: np.ndarray, lengths: np.ndarray) -> Forest:
    padded = np.full((len(lengths), lengths.max()), _PADDING, np.int32)
    padded[np.arange(lengths.max()) < lengths[:, None]] = symbols
    order = np.lexsort(padded.T[::-1])
    table = np.ascontiguousarray(padded[order].T)  # [depths, sequences]

    # A sequence needs nodes of its own from where it leaves the one sorted before it.
    differs = np.ones(table.shape, bool)
    differs[:, 1:] = table[:, 1:] != table[:, :-1]
    is_node = np.logical_or.accumulate(differs, axis=0) & (table != _PADDING)
    ranks = np.cumsum(is_node, axis=1) - 1
    offsets = np.concatenate([[0], np.cumsum(ranks[:, -1] + 1)])
    parents = np.concatenate([np.zeros_like(ranks[:1]), ranks[:-1]])
    last = lengths - 1
    outputs = offsets[last] + ranks[last, np.argsort(order)]
    return _forest(table[is_node], parents[is_node], offsets, outputs)


def _reversed_outputs(forest: Forest) -> Forest:
    return forest._replace(outputs=forest.outputs[::-1].copy())


def _forest(*arrays: np.ndarray) -> Forest:
    return Forest(*(array.astype(np.int32) for array in arrays))
