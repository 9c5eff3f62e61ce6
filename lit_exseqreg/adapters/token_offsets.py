"""Finding a model's tokens in the text, when the model does not give their offsets."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lit_exseqreg.core.errors import InputError

# SentencePiece and byte-level tokenizers put these before the first piece of a word.
_WORD_MARKS = "▁Ġ"
_FRAMING = re.compile(r"\[(CLS|SEP|PAD)\]|<(/?s|pad|cls|sep|bos|eos)>", re.IGNORECASE)


class Token(NamedTuple):
    """A token's place among the model's, its characters, and whether it continues a word."""

    place: int
    start: int
    end: int
    is_subword: bool


def locate_tokens(text: str, tokens: Sequence[str], subword_prefix: str = "##") -> list[Token]:
    """The tokens that stand for some of the text, which leaves out those such as `[CLS]`.

    The model may change case, strip accents, mark sub-words and skip punctuation. A token that
    spells nothing, such as `[UNK]`, stands for the text between its neighbours.

    Raises:
        InputError: If the tokens do not spell the text.
    """
    sources = [at for at, character in enumerate(text) for _ in _folded(character)]
    letters = "".join(map(_folded, text))
    marks_words = any(token.startswith(tuple(_WORD_MARKS)) for token in tokens)
    found: list[Token] = []
    unspelled: list[int] = []
    cursor = 0

    def add(place: int, low: int, high: int, is_subword: bool = False) -> None:
        start, end = sources[low], sources[high - 1] + 1
        while end < len(text) and unicodedata.category(text[end]) == "Mn":
            end += 1
        found.append(Token(place, start, end, is_subword))

    def share_gap(stop: int) -> None:
        """Gives the skipped words to the unspelled tokens in turn, and any left to the last."""
        words = list(_words(text, sources, range(cursor, stop)))
        for number, (place, word) in enumerate(zip(unspelled, words, strict=False), 1):
            add(place, word[0], stop if number == len(unspelled) else word[-1] + 1)
        unspelled.clear()

    for place, token in enumerate(tokens):
        is_typed = letters.startswith(_folded(token), cursor)
        bare = token if is_typed else token.removeprefix(subword_prefix).lstrip(_WORD_MARKS)
        if not (piece := _folded(bare)) or (not is_typed and _FRAMING.fullmatch(token)):
            continue
        start = letters.find(piece, cursor)
        if start < 0 or (not unspelled and any(map(str.isalnum, letters[cursor:start]))):
            unspelled.append(place)
            continue
        share_gap(start)
        is_joined = bool(found) and found[-1].end == sources[start]
        is_unmarked = marks_words and token == bare and text[sources[start] - 1].isalnum()
        is_prefixed = not is_typed and token.startswith(subword_prefix)
        cursor = start + len(piece)
        add(place, start, cursor, is_joined and (is_prefixed or (is_unmarked and piece.isalnum())))
    share_gap(len(letters))
    if letters and not found:
        raise InputError("the model's tokens do not spell the text")
    return found


def _words(text: str, sources: Sequence[int], letters: range) -> Iterator[list[int]]:
    """Groups letters into runs that have no space, and no change to or from punctuation."""

    def run_of(letter: int) -> tuple[int, bool]:
        before = text[sources[letters[0]] : sources[letter]]
        return sum(map(str.isspace, before)), text[sources[letter]].isalnum()

    return (list(run) for _, run in groupby(letters, run_of))


def _folded(text: str) -> str:
    """Without case, accents or spaces."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in decomposed if not c.isspace() and unicodedata.category(c) != "Mn")
