"""A tagger's distribution over tag sequences, and the probability that a span is one entity.

Every token tagger is a linear chain: a CRF has scores for moving from tag to tag, and for any
other tagger those scores are zero. Arrays hold the tokens of many sentences end to end. Where they
have one column more than there are tags, that column stands for the sentence's start and end.
"""

from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.batching import rows_by_depth
from lit_exseqreg.scoring.tagset import Tagset

_TINY = 1e-300
# The gradient of `O` is divided by its probability, and below this would be mostly rounding.
_LEAST_DIVISOR = 1e-12


class Messages(NamedTuple):
    """All that the rest of the sentence contributes to each token, up to a factor."""

    before: np.ndarray  # [tokens, tags + 1]: the paths up to the token before, by their last tag
    after: np.ndarray  # [tokens, tags + 1]: the paths from the token after, by their first tag


class TagChain:
    """Decodes tag scores, and turns them into the probabilities of a span's labels.

    Args:
        transitions: A CRF's scores [from, to], with a last row and column for the sentence's ends.
    """

    def __init__(self, tagset: Tagset, transitions: np.ndarray | None) -> None:
        size = len(tagset.names) + 1
        self._transitions = np.zeros((size, size)) if transitions is None else transitions
        self._moves = np.exp(np.asarray(self._transitions, np.float64))
        # A move either joins a token to the entity before it, or breaks between the two.
        self._joins = self._moves * np.pad(tagset.continuations, (0, 1))
        self._breaks = self._moves - self._joins
        self._tags_of_labels = np.eye(len(tagset.labels))[tagset.tag_labels]  # [tags, labels]

    def best_paths(self, scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Each token's tag on its sentence's best path, by the Viterbi algorithm."""
        moves, first = self._transitions[:-1, :-1], self._transitions[-1, :-1]
        depths = rows_by_depth(lengths)
        best = [scores[depths[0]] + first]
        for tokens in depths[1:]:
            best.append((best[-1][: len(tokens), :, None] + moves).max(axis=1) + scores[tokens])

        path = np.empty(len(scores), np.int64)
        following = path[:0]
        for tokens, reached in zip(depths[::-1], best[::-1], strict=True):
            # The first sentences go on to a tag already chosen; the others end here.
            reached[: len(following)] += moves.T[following]
            reached[len(following) :] += self._transitions[:-1, -1]
            path[tokens] = following = reached.argmax(axis=1)
        return path

    def messages(self, scores: np.ndarray, lengths: np.ndarray) -> Messages:
        """The forward-backward algorithm, on scores [tokens, tags]."""
        return _forward_backward(_weights(scores), lengths, [self._moves] * (lengths.max() + 1))

    def span_probabilities(self, scores: np.ndarray, around: Messages) -> np.ndarray:
        """[spans, labels]: the probability that exactly each span is an entity of each type.

        The last label, `O`, gets every other outcome. Those are added up, and not taken from 1,
        so that a sure model's small probabilities keep their digits.

        Args:
            scores: [spans, length, tags], for spans of one length.
            around: The message before each span's first token, and the one after its last.
        """
        weights = _weights(scores)
        ahead = [around.after]
        for at in reversed(range(scores.shape[1])):
            paths = np.zeros(around.after.shape)
            paths[:, :-1] = ahead[0] @ self._moves[:-1].T * weights[:, at]
            total = paths.sum(axis=1, keepdims=True) + _TINY
            weights[:, at] /= total
            ahead.insert(0, paths / total)

        # `whole` follows the paths on which the span starts an entity and has not broken so far.
        otherwise = _dot(around.before @ self._joins, ahead[0])
        whole = around.before @ self._breaks[:, :-1] * weights[:, 0]
        for at in range(1, scores.shape[1]):
            otherwise += _dot(whole @ self._breaks[:-1], ahead[at])
            whole = whole @ self._joins[:-1, :-1] * weights[:, at]
        otherwise += _dot(whole @ self._joins[:-1], around.after)
        by_label = (whole * (around.after @ self._breaks[:-1].T)) @ self._tags_of_labels
        by_label[:, -1] += otherwise + _TINY
        return by_label / by_label.sum(axis=1, keepdims=True)

    def span_gradients(self, scores: np.ndarray, span: range) -> tuple[np.ndarray, np.ndarray]:
        """A span's label probabilities, and the gradients of their logarithms at the scores.

        Such a gradient is each token's tag probabilities given the label, less those given nothing.

        Args:
            scores: [versions, tokens, tags], for versions of one sentence.

        Returns:
            Arrays [versions, labels] and [labels, versions, tokens, tags].
        """
        versions, length, tags = scores.shape
        weights, free = _weights(scores), [self._moves] * (length + 1)
        overall, (before, after) = _marginals(weights, free)
        around = Messages(before[span.start :: length], after[span.stop - 1 :: length])
        probabilities = self.span_probabilities(scores[:, span.start : span.stop], around)

        # Given a type, the span opens with one of its tags, and breaks at both ends only.
        bound = list(free)
        bound[span.start : span.stop + 1] = [
            self._breaks,
            *[self._joins] * (len(span) - 1),
            self._breaks,
        ]
        of_types = np.repeat(weights[None], probabilities.shape[1] - 1, axis=0)
        of_types[:, :, span.start] *= self._tags_of_labels.T[:-1, None]
        given, _ = _marginals(of_types.reshape(-1, length, tags), bound)
        gradients = given.reshape(-1, versions, length, tags) - overall
        # The probabilities add up to 1, which gives the last label's gradient.
        shares = probabilities[:, :-1] / np.maximum(probabilities[:, -1:], _LEAST_DIVISOR)
        of_last = -np.einsum("vl,lvwt->vwt", shares, gradients)
        return probabilities, np.concatenate([gradients, of_last[None]])


def joined_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For each start, so many consecutive numbers from it, all end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def _marginals(weights: np.ndarray, moves: list[np.ndarray]) -> tuple[np.ndarray, Messages]:
    """Each token's tag probabilities, for sentences of one length: [sentences, tokens, tags]."""
    count, length, tags = weights.shape
    messages = _forward_backward(weights.reshape(-1, tags), np.full(count, length), moves)
    before, after = (part.reshape(count, length, -1).swapaxes(0, 1) for part in messages)
    stacked = np.array(moves)
    around = (before @ stacked[:-1, :, :-1]) * (after @ stacked[1:, :-1].swapaxes(1, 2))
    return _normalised(around.swapaxes(0, 1) * weights), messages


def _forward_backward(
    weights: np.ndarray, lengths: np.ndarray, moves: list[np.ndarray]
) -> Messages:
    """`moves[k]` leads into a sentence's token k, or out of the sentence after its last."""
    before, after = np.zeros((2, len(weights), weights.shape[1] + 1))
    depths = rows_by_depth(lengths)
    before[depths[0], -1] = after[np.cumsum(lengths) - 1, -1] = 1
    for depth, tokens in enumerate(depths[1:]):
        reached = before[tokens - 1] @ moves[depth][:, :-1] * weights[tokens - 1]
        before[tokens, :-1] = _normalised(reached)
    for depth in range(len(depths) - 1, 0, -1):
        tokens = depths[depth]
        reached = after[tokens] @ moves[depth + 1][:-1].T * weights[tokens]
        after[tokens - 1, :-1] = _normalised(reached)
    return Messages(before, after)


def _weights(scores: np.ndarray) -> np.ndarray:
    return np.exp(np.subtract(scores, scores.max(axis=-1, keepdims=True), dtype=np.float64))


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows / (rows @ np.ones((rows.shape[-1], 1)) + _TINY)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("st,st->s", first, second)
