"""Finding a model's tokens and quotes in the text, when it gives no offsets or wrong ones."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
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
    letters, sources = _letters(text)
    marks_words = any(token.startswith(tuple(_WORD_MARKS)) for token in tokens)
    found: list[Token] = []
    unspelled: list[int] = []
    cursor = 0

    def add(place: int, low: int, high: int, is_subword: bool = False) -> None:
        found.append(Token(place, *_characters(text, low, high), is_subword))

    def share_gap(stop: int) -> None:
        """Gives each token like `[UNK]` one of the skipped words. The last gets the rest."""
        words = list(_words(text, sources, range(cursor, stop)))
        for number, (place, word) in enumerate(zip(unspelled, words, strict=False), 1):
            add(place, word[0], stop if number == len(unspelled) else word[-1] + 1)
        unspelled.clear()

    for place, token in enumerate(tokens):
        is_typed = letters.startswith(folded(token), cursor)
        bare = token if is_typed else token.removeprefix(subword_prefix).lstrip(_WORD_MARKS)
        if not (piece := folded(bare)) or (not is_typed and _FRAMING.fullmatch(token)):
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


def occurrences(text: str, quote: str) -> list[tuple[int, int]]:
    """Where a model's `quote` stands in the text, in any case. Whole words are preferred."""
    matches = re.finditer(re.escape(folded(quote)), _letters(text)[0])
    places = [_characters(text, *match.span()) for match in matches if match[0]]
    whole = [
        (a, b) for a, b in places if not any(map(str.isalnum, text[a - 1 : a] + text[b : b + 1]))
    ]
    return whole or places


@lru_cache(maxsize=1)
def _letters(text: str) -> tuple[str, list[int]]:
    """The `folded` text, and the offset from which each of its letters comes."""
    parts = list(map(folded, text))
    return "".join(parts), [at for at, part in enumerate(parts) for _ in part]


def _characters(text: str, low: int, high: int) -> tuple[int, int]:
    """The offsets of some of a text's `_letters`, with the accents of the last."""
    sources = _letters(text)[1]
    end = sources[high - 1] + 1
    while end < len(text) and unicodedata.category(text[end]) == "Mn":
        end += 1
    return sources[low], end


def _words(text: str, sources: Sequence[int], letters: range) -> Iterator[list[int]]:
    """Groups letters into runs that have no space, and no change to or from punctuation."""

    def run_of(letter: int) -> tuple[int, bool]:
        before = text[sources[letters[0]] : sources[letter]]
        return sum(map(str.isspace, before)), text[sources[letter]].isalnum()

    return (list(run) for _, run in groupby(letters, run_of))


def folded(text: str) -> str:
    """Without case, accents, spaces or invisible characters."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    visible = (c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf"))
    return "".join("".join(visible).split())
