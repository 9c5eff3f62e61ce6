"""Cutting typed text into words the way the corpora do."""

import unicodedata
from collections.abc import Iterable

import regex

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora.lines import shown

# Turkish, Finnish, English and Croatian. None is also a common word that could end a sentence.
_ABBREVIATIONS = [
    "Alb",
    "Apt",
    "Av",
    "Bkz",
    "Bul",
    "Cad",
    "Doç",
    "Dr",
    "Hz",
    "Ltd",
    "Mah",
    "Org",
    "Prof",
    "Sn",
    "Sok",
    "Şti",
    "Yrd",
    "bkz",
    "vb",
    "vd",
    "vs",
    "örn",
    "Esim",
    "Mm",
    "eaa",
    "esim",
    "jaa",
    "jne",
    "ko",
    "ks",
    "milj",
    "mm",
    "mrd",
    "ns",
    "n",
    "em",
    "ym",
    "yms",
    "tms",
    "Co",
    "Corp",
    "Inc",
    "Jr",
    "Mr",
    "Mrs",
    "Ms",
    "Mt",
    "Sr",
    "St",
    "etc",
    "dr",
    "itd",
    "npr",
    "prof",
    "sv",
    "tj",
    "tzv",
]

_TOKEN = regex.compile(
    r"""
    (?:https?://|www\.) [^\s<>"]* [^\s<>".,;:!?'’”»)\]]             # URL
    | [\w.+-]{1,64} @ \w[\w-]{0,62} (?:\.\w[\w-]{0,62})+ (?&suffix)? # e-mail address
    | (?:\p{L}\.){2,} (?!\w) (?&suffix)?                            # A.Ş., e.g.
    | \L<abbreviations> \. (?![\w.]) (?&suffix)?
    | \p{Lu}\. (?=\s*\p{Lu})                                        # initial
    | \d{1,2}\.\d{1,2}\. (?![\d.]) (?=\s*\S)                        # day and month
    | \d{1,4}\. (?=\s+\p{Ll}|[-–]\d) | \d{1,2}\. (?=\s+\p{Lu})      # ordinal
    | (?:[IVX]{2,5})\. (?=\s+\p{L})
    | (?: [\#@] | (?<!\S)-(?=\p{L}) )? (?&letters)                  # word, `-sarja` included
      (?: (?: [-‐‑'’&] | (?<=\d)[.,:/](?=\d) | :(?=\p{Ll}) | \.(?=\p{Ll}{2}) ) (?&letters) )*
      (?: -(?=,?\s) )?                                              # `sosiaali- ja terveysala`
    | [:;]-?[()DP] (?![\w)]) (?<=(?:^|\s)\S{2,3})                   # emoticon
    | \.{2,} | -{2,}
    | (?![\s\p{Cc}\p{Cf}]) \X                                       # sign or emoji
    (?(DEFINE)
      (?<letters> (?![\p{M}\p{Cf}]|\X(?<=\u20e3)) \w [\w\u00ad]* )
      (?<suffix> ['’:]\p{Ll}+ )
    )
    """,
    regex.VERBOSE,
    abbreviations=_ABBREVIATIONS,
)


def tokenize(text: str) -> tuple[str, ...]:
    """The words and punctuation of one sentence, in NFC."""
    return tuple(match[0] for match in _TOKEN.finditer(unicodedata.normalize("NFC", text)))


def locate_words(text: str, words: Iterable[str]) -> list[tuple[int, int]]:
    """Where each word starts and ends in the NFC form of `text`."""
    text = unicodedata.normalize("NFC", text)
    offsets = []
    end = 0
    for word in words:
        word = unicodedata.normalize("NFC", word)
        start = text.find(word, end)
        if start < 0:
            raise InputError(f"{shown(word)} does not follow character {end} of the text")
        end = start + len(word)
        offsets.append((start, end))
    return offsets
