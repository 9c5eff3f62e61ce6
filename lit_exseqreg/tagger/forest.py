"""Layouts that let an LSTM read sequences of unequal length without padding.

Sequences are laid out as a forest, depth by depth. A node is one LSTM step: it reads a symbol and
continues from its parent's state. Sequences with a common beginning can share those nodes.
"""

from typing import Any, NamedTuple

import numpy as np

from lit_exseqreg.core.batching import rows_by_depth

_PADDING = -1
_MOST_PADDED = 3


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
    return Forests(_chain(lengths, from_end=False), _chain(lengths, from_end=True))


def shared_chains(symbols: np.ndarray, lengths: np.ndarray) -> Forests:
    """As `tries`, with the states at every symbol as the outputs."""
    if len(lengths) * lengths.max() > _MOST_PADDED * len(symbols):
        # A trie is built on padded rows, which one very long sequence would blow up.
        return Forests(*(one._replace(symbols=symbols[one.symbols]) for one in chains(lengths)))
    backward = _reversed_outputs(_trie(symbols[::-1], lengths[::-1], everywhere=True))
    return Forests(_trie(symbols, lengths, everywhere=True), backward)


def tries(symbols: np.ndarray, lengths: np.ndarray) -> Forests:
    """Non-empty sequences, given end to end. The outputs are each one's final state."""
    return Forests(_trie(symbols, lengths), _reversed_outputs(_trie(symbols[::-1], lengths[::-1])))


def _chain(lengths: np.ndarray, from_end: bool) -> Forest:
    depths = rows_by_depth(lengths, from_end=from_end)
    widths = list(map(len, depths))
    rows, offsets = np.concatenate(depths), np.cumsum([0, *widths])
    nodes = np.empty(len(rows), np.int32)
    nodes[rows] = np.arange(len(rows))
    return _forest(rows, np.arange(len(rows)) - np.repeat(offsets[:-1], widths), offsets, nodes)


def _trie(symbols: np.ndarray, lengths: np.ndarray, everywhere: bool = False) -> Forest:
    is_real = np.arange(lengths.max()) < lengths[:, None]
    padded = np.full(is_real.shape, _PADDING, np.int32)
    padded[is_real] = symbols
    # As strings of bytes, the rows sort in one pass.
    order = np.argsort(padded.view(f"V{padded.strides[0]}").ravel(), kind="stable")
    table = np.ascontiguousarray(padded[order].T)  # [depths, sequences]

    # A sequence needs nodes of its own from where it leaves the one sorted before it.
    differs = np.ones(table.shape, bool)
    differs[:, 1:] = table[:, 1:] != table[:, :-1]
    is_node = np.logical_or.accumulate(differs, axis=0) & (table != _PADDING)
    ranks = np.cumsum(is_node, axis=1, dtype=np.int32) - 1
    offsets = np.concatenate([[0], np.cumsum(ranks[:, -1] + 1)])
    parents = np.concatenate([np.zeros_like(ranks[:1]), ranks[:-1]])
    columns = np.argsort(order)
    if everywhere:
        outputs = (ranks[:, columns].T + offsets[:-1])[is_real]
    else:
        outputs = offsets[lengths - 1] + ranks[lengths - 1, columns]
    return _forest(table[is_node], parents[is_node], offsets, outputs)


def _reversed_outputs(forest: Forest) -> Forest:
    return forest._replace(outputs=forest.outputs[::-1].copy())


def _forest(*arrays: np.ndarray) -> Forest:
    return Forest(*(array.astype(np.int32) for array in arrays))
