"""Cutting typed text into words the way the corpora do."""

import unicodedata
from collections.abc import Iterable

import regex

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora.lines import shown

_ABBREVIATIONS = (
    "Alb|Apt|Av|Bkz|Cad|Doç|Dr|Hz|Ltd|Mah|Op|Org|Prof|Sn|Sok|Şti|Yrd|bkz|dk|örn|vb|vd|vs"  # Turkish
    "|Esim|Mm|eaa|em|esim|jne|ko|ks|milj|mm|mrd|ns|tms|ym|yms"  # Finnish
    "|Capt|Co|Corp|Gen|Inc|Jr|Mr|Mrs|Ms|Mt|Sr|St|etc"  # English
    "|dr|itd|npr|prof|sv|tj|tzv"  # Croatian
)

# Repeats that can fail after a long run are bounded, which keeps the time linear.
_TOKEN = regex.compile(
    r"""
    (?:https?://|www\.) [^\s<>"]{0,2000} [^\s<>".,;:!?'’”»)\]]        # URL
    | [\w.+-]{1,64}+ @ [\w-]{1,63}+ (?:\.[\w-]{1,63}+)+ (?&suffix)?   # e-mail address
    | (?:\p{L}\.){2,8} (?!\w) (?&suffix)?                             # A.Ş.'nin, e.g.
    | (?:"""
    + _ABBREVIATIONS
    + r""") \. (?:(?&suffix)|(?=\s*[^\s.]))  # a full stop at the very end is the sentence's
    | \p{Lu}\. (?=\s*\p{Lu}) | \p{Ll}\. (?=\s*\d)                     # F. Bahçe, s. 12
    | \d{1,2}\.\d{1,2}\. (?=\s+\S|[-–]\d)                             # day and month
    | \d{1,4}\. (?=\s+\p{Ll}|[-–]\d) | \d{1,3}\. (?=\s+\p{Lu})        # ordinal
    | [IVX]{2,5}\. (?=\s+\p{L})                                       # II. Mehmet
    | (?&clitic)
    | (?: [\#@](?=\p{L}) | %(?=\d) | (?<!\S)[-–](?=\p{Ll}) )?         # @ali, %50, -sarja
      (?&letters) (?: (?!(?&clitic)) (?&joiner) (?&letters) )*
      (?: -(?=,?\s) | \+\+ (?&suffix)? )?                             # sosiaali- ja, C++
    | [%$€] (?&suffix)
    | [:;]-?[()DP] (?![\w)])                                          # emoticon
    | \.{2,} | -{2,} | [!?]{2,}
    | (?![\s\p{Cc}\p{Cf}]) \X                                         # any other sign, or emoji
    (?(DEFINE)
      (?<letters> (?!\d\ufe0f) [\p{L}\p{N}_] (?:(?!(?&negation))[\w\p{N}\u00ad])*+ )
      (?<joiner> [-‐‑'’&] | (?<=\d)[.,:–](?=\d) | (?<=\d)/ | (?<=\p{Ll})/(?=\p{Ll})
        | :(?=\p{Ll}) | \.(?=\p{Ll}{2}) )
      (?<suffix> ['’:]\p{Ll}+ )
      # English endings, which its corpora split off. No Turkish suffix is spelled like one.
      (?<negation> n['’]t\b )
      (?<clitic> (?&negation) | (?<=\w) ['’] (?:s|d|ll|re|ve|(?<=\bI.)m) \b )
    )
    """,
    regex.VERBOSE,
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
