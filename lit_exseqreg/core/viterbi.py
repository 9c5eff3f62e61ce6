"""A CRF's best paths."""

import numpy as np


def best_paths(scores: np.ndarray, lengths: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Each word's tag. The scores [words, tags] of non-empty sentences lie end to end.

    `transitions` are [from, to], with one more row and column for the sentence's ends.
    """
    moves, first, last = transitions[:-1, :-1], transitions[-1, :-1], transitions[:-1, -1]
    order = np.argsort(-lengths, kind="stable")
    starts, lengths = (np.cumsum(lengths) - lengths)[order], lengths[order]
    # Sorted by length, the sentences that reach a depth are the first few.
    widths = np.searchsorted(-lengths, -np.arange(lengths[0]))
    depths = [starts[:width] + depth for depth, width in enumerate(widths)]

    best = [scores[depths[0]] + first]
    for words in depths[1:]:
        best.append((best[-1][: len(words), :, None] + moves).max(axis=1) + scores[words])

    path = np.empty(len(scores), np.int64)
    following = path[:0]
    for words, reached in zip(depths[::-1], best[::-1], strict=True):
        # The first sentences go on to a tag already chosen; the others end here.
        reached[: len(following)] += moves.T[following]
        reached[len(following) :] += last
        path[words] = following = reached.argmax(axis=1)
    return path
