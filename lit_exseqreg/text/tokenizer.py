"""Cutting typed text into words the way the corpora do."""

import unicodedata
from dataclasses import replace

import regex

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.text.sentences import LONG_SENTENCE, find_sentence_starts

# In scripts that are written without spaces, each letter counts as a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
SPACED_LETTER = rf"(?:(?!{_UNSPACED})\w)"
"""A letter or digit that runs together with the next, unlike those of Chinese or Thai."""
INSIDE_A_WORD = regex.compile(rf"(?<={SPACED_LETTER}){SPACED_LETTER}")

_ABBREVIATIONS = (
    "Alb|Apt|Av|Bkz|Cad|Doç|Dr|Hz|Ltd|Mah|Op|Org|Prof|Sn|Sok|Şti|Yrd|bkz|dk|örn|vb|vd|vs"  # Turkish
    "|Esim|Mm|eaa|em|esim|jne|ko|ks|milj|mm|mrd|ns|tms|ym|yms"  # Finnish
    "|Capt|Co|Corp|Gen|Inc|Jr|Mr|Mrs|Ms|Mt|Sr|St|etc"  # English
    "|dr|itd|npr|prof|sv|tj|tzv"  # Croatian
)

_SUFFIX = r"(?:['’:]\p{Ll}+)"
# English endings, which its corpora split off. No Turkish suffix is spelled like one.
_NEGATION = r"n['’]t\b"
_CLITIC = rf"{_NEGATION}|(?<=\w ?)['’](?:s|d|ll|re|ve|(?<=\bI ?.)m)(?![\w'’])"
# A digit before a variation selector is a keycap emoji.
_LETTERS = (
    rf"(?!\d\ufe0f|{_UNSPACED})[\p{{L}}\p{{N}}_]"
    rf"(?:(?!{_NEGATION}|{_UNSPACED})[\w\p{{N}}\u00ad])*+"
)
_JOINER = (
    r"[-‐‑'’&]|(?<=\d)[.,:–](?=\d)|(?<=\d)/|(?<=\p{Ll})/(?=\p{Ll})|:(?=\p{Ll})|\.(?=\p{Ll}{2})"
)
_PREFIX = r"[#@](?=\p{L})|%(?=\d)|(?<!\S)[-–](?=\p{Ll})"  # @ali, %50, -sarja
_ENDING = rf"-(?=,?\s)|\+\+{_SUFFIX}?"  # sosiaali- ja, C++

# The first that matches wins. Repeats that can fail late are bounded, to keep the time linear.
_KINDS_OF_TOKEN = (
    r"(?:https?://|www\.)[^\s<>\"]{0,2000}[^\s<>\".,;:!?'’”»)\]]",  # URL
    r"[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+)+" + _SUFFIX + "?",  # e-mail address
    r"(?:\p{L}\.){2,8}(?!\w)" + _SUFFIX + "?",  # A.Ş.'nin, e.g.
    rf"(?:{_ABBREVIATIONS})\.(?:{_SUFFIX}|(?=\s*[^\s.]))",  # a last full stop is the sentence's
    r"\p{Lu}\.(?=\s*\p{Lu})|\p{Ll}\.(?=\s*\d)",  # A. Kaya, s. 12
    r"\d{1,2}\.\d{1,2}\.(?=\s+\S|[-–]\d)",  # day and month
    r"\d{1,4}\.(?=\s+\p{Ll}|[-–]\d)|\d{1,3}\.(?=\s+\p{Lu})",  # ordinal
    r"[IVX]{2,5}\.(?=\s+\p{L})",  # II. Mehmet
    _CLITIC,
    rf"(?:{_PREFIX})?{_LETTERS}(?:(?!{_CLITIC})(?:{_JOINER}){_LETTERS})*+(?:{_ENDING})?",  # word
    "[%$€]" + _SUFFIX,
    r"[:;]-?[()DP](?![\w)])",  # emoticon
    r"\.{2,}|-{2,}|[!?]{2,}",
    r"(?![\s\p{Cc}\p{Cf}])\X",  # any other sign, an emoji, or a letter of Chinese or Thai
)
_TOKEN = regex.compile("|".join(_KINDS_OF_TOKEN))


def tokenize(text: str) -> tuple[str, ...]:
    """The words and punctuation of one sentence, in NFC."""
    return tuple(_TOKEN.findall(unicodedata.normalize("NFC", text)))


def typed_sentence(text: str) -> Sentence:
    """A text in one piece, as it was written. A long one knows where its sentences start."""
    whole = Sentence(tokenize(text), written=text)
    starts = find_sentence_starts(whole, trusted_length=LONG_SENTENCE)
    return replace(whole, sentence_starts=starts) if starts else whole
