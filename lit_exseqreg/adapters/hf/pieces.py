"""Words as sub-word pieces, and the windows in which a long text is read."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import STAND_IN_SYMBOLS, UNKNOWN

_UNKNOWN = STAND_IN_SYMBOLS[UNKNOWN]


class Pieces:
    """A sentence's pieces, without the tokenizer's opening and closing ones.

    Attributes:
        ids: The pieces of all the words, end to end.
        starts: Where each word's pieces begin, and last where they all end.
    """

    def __init__(self, tokenizer: Any, words: tuple[str, ...], longest_word: int) -> None:
        encoded = tokenizer(
            list(words),
            is_split_into_words=True,
            add_special_tokens=False,
            # A typed "[SEP]" is text.
            split_special_tokens=True,
            verbose=False,
        )
        by_word: list[list[int]] = [[] for _ in words]
        for piece, word in zip(encoded["input_ids"], encoded.word_ids(), strict=True):
            by_word[word].append(piece)
        # Some words, such as a zero-width space, have no pieces, and need one to carry a tag.
        by_word = [
            pieces[:longest_word] if pieces and word != _UNKNOWN else [tokenizer.unk_token_id]
            for word, pieces in zip(words, by_word, strict=True)
        ]
        self.ids = [piece for pieces in by_word for piece in pieces]
        self.starts = [0, *accumulate(map(len, by_word))]

    def leading(self, budget: int) -> range:
        """The first words, as many as have at most `budget` pieces."""
        return range(bisect_right(self.starts, budget) - 1)

    def block(self, position: int, size: int) -> range:
        """The words that begin in the same stretch of `size` pieces as the one at `position`."""
        low = self.starts[position] // size * size
        last = len(self.starts) - 1
        return range(bisect_left(self.starts, low), bisect_left(self.starts, low + size, hi=last))

    def around(self, words: range, wanted: int, most: int) -> range:
        """`words` and equal context on both sides, to about `wanted` pieces and at most `most`."""
        low, high = self.starts[words.start], self.starts[words.stop]
        if high - low > most:
            raise InputError(f"the region is longer than the {most} pieces that the model reads")
        spare = max(wanted - (high - low), 0)
        left = min(low, max(spare // 2, spare - (len(self.ids) - high)))
        start = bisect_left(self.starts, low - left)
        return range(start, bisect_right(self.starts, high + spare - left) - 1)
