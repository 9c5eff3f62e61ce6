"""Typed text as a sentence, and back."""

from collections.abc import Collection

from lit_exseqreg.core.sentence import Sentence


def rewrite(
    sentence: Sentence, removed: Collection[int], stand_in: str
) -> tuple[str, list[tuple[int, int]]]:
    """The text as written, with `stand_in` for the words at `removed`, and each word's offsets."""
    text = sentence.text
    pieces, offsets = [], []
    copied = length = 0
    for position, (start, end) in enumerate(sentence.offsets):
        gap, word = text[copied:start], stand_in if position in removed else text[start:end]
        # A stand-in must not fuse with the word before it, as it would in place of a full stop.
        if not gap and position and stand_in and (position in removed or position - 1 in removed):
            gap = " "
        pieces += [gap, word]
        offsets.append((length + len(gap), length + len(gap) + len(word)))
        copied, length = end, offsets[-1][1]
    return "".join(pieces) + text[copied:], offsets
