"""The symbols that a tagger knows, and their rows in its embedding tables."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count, repeat

import numpy as np

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.text.casing import fold_case
from lit_exseqreg.text.edits import BLANK as BLANK_SYMBOL
from lit_exseqreg.text.pieces import WORD_START, split_into_pieces

BLANK, UNKNOWN = 0, 1
_RESERVED = 2
CAPITALISATIONS = 5

# Rarer symbols share the unknown row, which that way is trained too.
_LEAST_COUNT = 2
_LONGEST_SPELLING = 40
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Vocabulary:
    """A word's embedding is the sum of its own row and those of its first `stems` letters.

    `pieces` has the word pieces of each pretrained encoder. They share one table, in that order.
    """

    words: Sequence[str]
    characters: Sequence[str]
    tags: Sequence[str]
    entity_types: Sequence[str]
    language: str | None
    stems: Sequence[int]
    pieces: Sequence[Sequence[str]] = ()

    @classmethod
    def learn(
        cls,
        sentences: Sequence[Sentence],
        language: str | None,
        stems: Sequence[int],
        pretrained: Collection[str],
        pieces: Sequence[Iterable[str]],
    ) -> "Vocabulary":
        """`pretrained` are word keys that get a row however rare they are.

        Of each encoder's `pieces`, those written in the sentences' alphabet are kept.
        """
        texts = dict.fromkeys(sentence.words for sentence in sentences)
        words = list(chain.from_iterable(texts))
        candidates = {of_word for one in sentences for of_word in one.candidates or ()}
        types = {str(label) for one in sentences for _, label in one.entities or ()}
        keys = _frequent(key for word in words for key in set(_keys(word, language, stems)))
        characters = _frequent(chain.from_iterable(map(_spelling, words)))
        alphabet = {*characters, WORD_START}
        return cls(
            words=sorted({*keys, *pretrained}),
            characters=characters,
            tags=sorted({tag for analysis in chain(*candidates) for tag in analysis.tags}),
            entity_types=sorted(types),
            language=language,
            stems=stems,
            pieces=[sorted(filter(alphabet.issuperset, of_encoder)) for of_encoder in pieces],
        )

    @property
    def sizes(self) -> tuple[int, ...]:
        """The numbers of word, character and tag rows."""
        return tuple(len(part) + _RESERVED for part in (self.words, self.characters, self.tags))

    @cached_property
    def word_rows(self) -> dict[str, int]:
        return {**_rows(self.words), BLANK_SYMBOL: BLANK}

    @cached_property
    def _character_rows(self) -> dict[str, int]:
        return _rows(self.characters)

    @cached_property
    def _tag_rows(self) -> dict[str, int]:
        return {**_rows(self.tags), BLANK_SYMBOL: BLANK}

    @cached_property
    def _piece_rows(self) -> list[dict[str, int]]:
        rows = count()
        return [dict(zip(of_encoder, rows, strict=False)) for of_encoder in self.pieces]

    def encode_pieces(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The arrays of `encoding.Pieces`: all words by one encoder, then all by the next."""
        rows, owners, shares = [], [], []
        for known in self._piece_rows:
            for index, word in enumerate(words):
                pieces = split_into_pieces(_spelling(word), known)
                for piece in pieces:
                    rows.append(known[piece])
                    owners.append(index)
                    shares.append(1 / len(pieces))
        return np.array(rows, np.int32), np.array(owners, np.int32), np.array(shares, np.float32)

    def encode_words(self, words: Iterable[str]) -> np.ndarray:
        """[words, 1 + stems]."""
        keys = chain.from_iterable(_keys(word, self.language, self.stems) for word in words)
        return _look_up(self.word_rows, keys).reshape(-1, 1 + len(self.stems))

    def encode_spellings(self, words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Character rows end to end, and each word's number of them."""
        return _encode(self._character_rows, [_spelling(word) for word in words])

    def encode_roots(self, roots: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        # Corpora disagree on whether the roots of names are capitalised.
        return self.encode_spellings(fold_case(root, self.language) for root in roots)

    def encode_tags(self, sequences: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        return _encode(self._tag_rows, sequences)


@lru_cache(maxsize=2**15)
def word_key(word: str, language: str | None) -> str:
    """What a word is looked up by. Its full spelling still reaches the character LSTM."""
    folded = _DIGIT.sub("0", fold_case(word, language))
    # In Turkish spelling, what follows an apostrophe is a name's inflection.
    stem = folded.partition("'")[0] if language == "tr" else folded
    return stem or folded


def _keys(word: str, language: str | None, stems: Sequence[int]) -> list[str]:
    key = word_key(word, language)
    return [key, *(key[:length] for length in stems)]


def capitalisation(word: str) -> int:
    """One of: removed, no capital, all capitals, a leading capital, a later capital."""
    if word == BLANK_SYMBOL:
        return 0
    if word == word.lower():
        return 1
    if word.isupper():
        return 2
    return 3 if word[0].isupper() else 4


def _spelling(word: str) -> str:
    """One very long token would otherwise set the number of LSTM steps for its whole batch."""
    half = _LONGEST_SPELLING // 2
    clipped = word if len(word) <= _LONGEST_SPELLING else word[:half] + word[-half:]
    return clipped.replace("’", "'")


def _frequent(symbols: Iterable[str]) -> list[str]:
    return sorted(symbol for symbol, uses in Counter(symbols).items() if uses >= _LEAST_COUNT)


def _rows(symbols: Sequence[str]) -> dict[str, int]:
    return {symbol: row for row, symbol in enumerate(symbols, _RESERVED)}


def _look_up(rows: dict[str, int], symbols: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(rows.get, symbols, repeat(UNKNOWN)), np.int32)


def _encode(
    rows: dict[str, int], sequences: Sequence[Sequence[str]]
) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.fromiter(map(len, sequences), np.int64)
    return fill_empty(_look_up(rows, chain.from_iterable(sequences)), lengths)


def fill_empty(symbols: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gives each empty sequence one blank, since an LSTM needs something to read."""
    return np.insert(symbols, np.cumsum(lengths)[lengths == 0], BLANK), np.maximum(lengths, 1)
