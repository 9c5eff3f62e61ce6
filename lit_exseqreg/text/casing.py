"""Lower-casing that is right for Turkish too."""

import unicodedata
from collections.abc import Iterable

_DOTLESS_I_LANGUAGES = ("tr", "az")
_COMBINING_DOT = "\u0307"
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ", "'"))


def fold_case(word: str, language: str | None) -> str:
    """Lower-cases `word` and straightens its apostrophes. In "tr" and "az", I becomes ı."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).translate(_APOSTROPHES)
    if language in _DOTLESS_I_LANGUAGES:
        word = word.replace("I", "ı")
    word = word.lower()
    if word.isascii():
        return word
    # Python lower-cases İ to i and a combining dot.
    return unicodedata.normalize("NFC", word.replace(_COMBINING_DOT, ""))


def guess_language(words: Iterable[str]) -> str | None:
    """Gives "tr" if the words evidently use Turkish casing, otherwise `None`."""
    evidence = ["ı" in word or "İ" in word for word in words]
    # About a fifth of Turkish words have one of these; a few names in other text must not count.
    return "tr" if evidence and sum(evidence) >= 0.03 * len(evidence) else None
