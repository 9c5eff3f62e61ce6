"""A sentence as sub-word pieces, and the windows in which a long text is read.

A *piece* is an entry of the tokenizer's vocabulary. A *token* is a run of pieces that gets one tag.
"""

import copy
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence

# Half an emoji, as in a truncated tweet. The tokenizers library refuses it.
SURROGATE = re.compile("[\ud800-\udfff]")


class Pieces(NamedTuple):
    """A sentence's pieces, without the special ones that open and close it.

    Attributes:
        offsets: [pieces, 2], where each starts and ends in the sentence's text.
        starts: Where each token's pieces begin, and last where they all end.
    """

    ids: np.ndarray
    offsets: np.ndarray
    starts: list[int]

    @property
    def tokens(self) -> range:
        return range(len(self.starts) - 1)

    @property
    def token_offsets(self) -> np.ndarray:
        """[tokens, 2], where each starts and ends in the sentence's text."""
        bounds = np.array(self.starts)
        return np.stack([self.offsets[bounds[:-1], 0], self.offsets[bounds[1:] - 1, 1]], axis=1)

    def part(self, start: int, stop: int) -> "Pieces":
        """The pieces from `start` up to `stop`. The rest of a token that is cut is a token too."""
        ids = self.ids[start:stop]
        inner = self.starts[bisect_right(self.starts, start) : bisect_left(self.starts, stop)]
        starts = sorted({0, *(at - start for at in inner), len(ids)})
        return Pieces(ids, self.offsets[start:stop], starts)

    def overlapping(self, spans: Iterable[tuple[int, int]]) -> np.ndarray:
        """Bool [pieces, spans]: whether a piece holds any of a span's characters."""
        starts, ends = np.array(list(spans), int).reshape(-1, 2).T
        return (self.offsets[:, :1] < ends) & (self.offsets[:, 1:] > starts)

    def token_at(self, offset: int) -> int:
        """The first token that ends after a character's offset, or else the last token."""
        piece = min(int(np.searchsorted(self.offsets[:, 1], offset, "right")), len(self.ids) - 1)
        return bisect_right(self.starts, piece) - 1

    def shortened(self, longest: int) -> "Pieces":
        """The same tokens, each cut to its first `longest` pieces."""
        lengths = np.minimum(np.diff(self.starts), longest)
        starts = np.cumsum([0, *lengths])
        kept = np.arange(starts[-1]) + np.repeat(self.starts[:-1] - starts[:-1], lengths)
        offsets = self.offsets[kept]
        offsets[starts[1:] - 1, 1] = self.token_offsets[:, 1]
        return Pieces(self.ids[kept], offsets, starts.tolist())

    def block(self, token: int, size: int) -> range:
        """The tokens that begin in the same stretch of `size` pieces as `token`."""
        low = self.starts[token] // size * size
        last = len(self.starts) - 1
        return range(bisect_left(self.starts, low), bisect_left(self.starts, low + size, hi=last))

    def around(self, tokens: range, wanted: int, most: int) -> tuple["Pieces", list[int]]:
        """A window of about `wanted` pieces with `tokens` in its middle, and their places in it."""
        low, high = self.starts[tokens.start], self.starts[tokens.stop]
        if high - low > most:
            raise InputError(f"the region is longer than the {most} pieces that the model reads")
        spare = max(wanted - (high - low), 0)
        left = min(low, max(spare // 2, spare - (len(self.ids) - high)))
        start = bisect_left(self.starts, low - left)
        stop = bisect_right(self.starts, high + spare - left) - 1
        return self.part(self.starts[start], self.starts[stop]), [at - start for at in tokens]


class PieceTokenizer:
    """Cuts written text as transformers' pipelines do, and a corpus's words as training does.

    Args:
        joins_pieces: Whether the pieces of a written word make one token. Otherwise each is one.

    Attributes:
        opening, closing: The special pieces around every input.
        unknown_word: How the unknown piece is written, if there is one.
        mask, unknown: The ids that hide a piece, and that stand for an unknown one.
    """

    def __init__(self, tokenizer: Any, *, joins_pieces: bool = True) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise InputError("the model needs a fast tokenizer, which gives its pieces' offsets")
        # Each call to a tokenizer leaves its truncation and padding set, so use a copy.
        self._backend = copy.deepcopy(tokenizer).backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._joins_pieces = joins_pieces
        self._marks_subwords = bool(getattr(self._backend.model, "continuing_subword_prefix", None))
        self._unknown_id = tokenizer.unk_token_id
        self._tokenize = lru_cache(maxsize=1_024)(self._pieces)

        probe = self._backend.encode("a")
        inner = np.flatnonzero(np.equal(probe.special_tokens_mask, 0))
        first, stop = int(inner[0]), int(inner[-1]) + 1
        self.opening, self.closing = tuple(probe.ids[:first]), tuple(probe.ids[stop:])
        self._types = probe.type_ids
        self.takes_type_ids = "token_type_ids" in tokenizer.model_input_names

        # A byte-level tokenizer reads a word without a space before it as the end of another.
        together, apart = self._encode("a b"), self._encode(["a", "b"])
        self._word_prefix = "" if together.ids == apart.ids else " "
        # GPT-2's unknown piece ends a document, and so would hide all the words before it.
        has_unknown = tokenizer.unk_token not in (None, tokenizer.eos_token)
        self.unknown_word = tokenizer.unk_token if has_unknown else None
        self.unknown = self._unknown_id if has_unknown else self._encode("a _").ids[-1]
        self.mask = self.unknown if tokenizer.mask_token is None else tokenizer.mask_token_id

    def __call__(self, sentence: Sentence) -> Pieces:
        return self._tokenize(sentence.words if sentence.written is None else sentence.written)

    def type_ids(self, length: int) -> list[int]:
        """The segment of each of an input's pieces."""
        first, closing = len(self.opening), len(self.closing)
        inner = [self._types[first]] * (length - first - closing)
        return self._types[:first] + inner + self._types[len(self._types) - closing :]

    def _encode(self, text: str | list[str]) -> Any:
        if isinstance(text, str):
            return self._backend.encode(SURROGATE.sub("\ufffd", text), add_special_tokens=False)
        words = [SURROGATE.sub("\ufffd", word) for word in text]
        return self._backend.encode(words, is_pretokenized=True, add_special_tokens=False)

    def _pieces(self, text: str | tuple[str, ...]) -> Pieces:
        if isinstance(text, str):
            encoded = self._encode(text)
            offsets, starts = encoded.offsets, self._token_starts(text, encoded)
        else:
            encoded = self._encode([self._word_prefix + word for word in text])
            words, of_words = encoded.word_ids, Sentence(text).offsets
            offsets = [of_words[word] for word in words]
            starts = [at for at, pair in enumerate(pairwise([None, *words])) if pair[0] != pair[1]]
        ids = np.array(encoded.ids, int)
        return Pieces(ids, np.array(offsets, int).reshape(-1, 2), [*starts, len(ids)])

    def _token_starts(self, text: str, encoded: Any) -> list[int]:
        """The rules of `TokenClassificationPipeline.gather_pre_entities`.

        A WordPiece continues a word if it is not as long as its text, as with a `##`. With any
        other tokenizer, only a space starts a word, so punctuation joins the word that it touches.
        """
        if not self._joins_pieces:
            return list(range(len(encoded)))
        starts = []
        for at, (piece, (start, end)) in enumerate(zip(encoded.ids, encoded.offsets, strict=True)):
            if self._marks_subwords:
                continues = len(self._backend.id_to_token(piece)) != end - start
            else:
                continues = start > 0 and " " not in text[start - 1 : start + 1]
            if not at or not continues or piece == self._unknown_id:
                starts.append(at)
        return starts
