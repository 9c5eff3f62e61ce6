"""Changing letter case in a way that is right for Turkish too."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

LOWER, UPPER, TITLE = "lower", "upper", "title"

_DOTLESS_I_LANGUAGES = ("tr", "az")
_COMBINING_DOT = "\u0307"
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ", "'"))


def lower_case(text: str, language: str | None) -> str:
    """In "tr" and "az", I becomes ı. İ becomes i in every language."""
    if language in _DOTLESS_I_LANGUAGES:
        text = text.replace("I", "ı")
    text = text.lower()
    if text.isascii():
        return text
    # Python lower-cases İ to i and a combining dot.
    return unicodedata.normalize("NFC", text.replace(_COMBINING_DOT, ""))


def upper_case(text: str, language: str | None) -> str:
    """In "tr" and "az", i becomes İ."""
    return (text.replace("i", "İ") if language in _DOTLESS_I_LANGUAGES else text).upper()


def recase(word: str, casing: str, language: str | None) -> str:
    """The word in `lower`, `upper` or `title` case."""
    if casing == TITLE:
        return upper_case(word[:1], language) + lower_case(word[1:], language)
    return (upper_case if casing == UPPER else lower_case)(word, language)


@lru_cache(maxsize=100_000)
def fold_case(word: str, language: str | None) -> str:
    """The form by which a word is looked up: in lower case, with straight apostrophes."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).translate(_APOSTROPHES)
    return lower_case(word, language)


def guess_language(words: Iterable[str]) -> str | None:
    """Gives "tr" if the words evidently use Turkish casing, otherwise `None`."""
    evidence = ["ı" in word or "İ" in word for word in words]
    # About a fifth of Turkish words have one of these; a few names in other text must not count.
    return "tr" if evidence and sum(evidence) >= 0.03 * len(evidence) else None
