"""Analyses and entity tags, as files spell them."""

import functools
import re
import sys
from collections.abc import Iterable

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.core.spans import OUTSIDE, lettered_tags
from lit_exseqreg.corpora.lines import shown

UNKNOWN = "*UNKNOWN*"

# A root may hold plus signs itself (`++Punc`, `C+++Noun`), so it ends at the first before a letter.
_ROOT_END = re.compile(r"(?<=.)\+(?=[^\W\d]|\*)")

# A typo in FiNER's published predictions, which would otherwise be unreadable.
_STRAY_OUTSIDE = "OE"


@functools.lru_cache(maxsize=1 << 16)
def parse_analysis(text: str) -> Analysis:
    """Reads `root+Tag+Tag`."""
    if text == UNKNOWN:
        return Analysis("", (UNKNOWN,))
    root, *rest = _ROOT_END.split(text, maxsplit=1)
    return checked_analysis(root, rest[0].split("+") if rest else ())


def checked_analysis(root: str, tags: Iterable[str]) -> Analysis:
    """An analysis within the limits, whose tags share their strings with all others."""
    analysis = Analysis(root, tuple(sys.intern(tag) for tag in tags if tag))
    limits.check_limit(len(root), limits.WORD_CHARACTERS, "characters in a root")
    limits.check_limit(len(analysis.tags), limits.ANALYSIS_TAGS, "tags in an analysis")
    return analysis


def is_analysis(text: str) -> bool:
    return text == UNKNOWN or _ROOT_END.search(text) is not None


def candidate_set(analyses: Iterable[Analysis]) -> tuple[Analysis, ...]:
    """Distinct and sorted, so that the order never gives the gold analysis away."""
    candidates = tuple(sorted(set(analyses)))
    limits.check_limit(len(candidates), limits.WORD_CANDIDATES, "candidate analyses of a word")
    return candidates


def is_tag(text: str) -> bool:
    return (text.upper() == OUTSIDE or bool(lettered_tags([text]))) and " " not in text


@functools.lru_cache(maxsize=1 << 10)
def parse_tag(text: str) -> str:
    """Checks an entity tag. One written all in lower case is raised, so `b-per` is `B-PER`."""
    if text == _STRAY_OUTSIDE:
        return OUTSIDE
    if not is_tag(text):
        raise InputError(f"{shown(text)} is not an entity tag such as O, B-PER or I-PER")
    return text.upper() if text.islower() else text


def checked_word(text: str) -> str:
    if not text or text.isspace():
        raise InputError("the word is empty")
    limits.check_limit(len(text), limits.WORD_CHARACTERS, "characters in a word")
    return text
