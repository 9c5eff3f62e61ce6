"""Splitting words into the pieces of a pretrained encoder's vocabulary, without its tokenizer."""

from collections.abc import Container

import regex

WORD_START = "▁"

# Unlike that of `re`, this `\w` takes in combining marks such as the vowel signs of Devanagari.
_RUN = regex.compile(r"\w+|\S")


def split_into_pieces(word: str, known: Container[str]) -> list[str]:
    """Returns the longest known pieces from left to right, skipping characters that have none.

    As in WordPiece, each punctuation mark and what follows it count as words of their own.
    """
    pieces = []
    for run in _RUN.findall(word):
        rest = WORD_START + run
        while rest:
            end = len(rest)
            while end and rest[:end] not in known:
                end -= 1
            if end:
                pieces.append(rest[:end])
            rest = rest[end or 1 :]
    return pieces
