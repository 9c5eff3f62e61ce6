"""Sizes past which input is refused. Each is far above what real corpora hold."""

from lit_exseqreg.core.errors import InputError

SENTENCE_WORDS = 300_000  # A whole record is one `Sentence`.
WORD_CHARACTERS = 1_000
WORD_CANDIDATES = 256
ANALYSIS_TAGS = 40
SAMPLES = 100_000
BUDGET = 2_000
STEPS = 1_000


def check_limit(size: int, limit: int, what: str) -> None:
    """Refuses `size` when it is past `limit`; `what` names the unit, as in "words in a line"."""
    if size > limit:
        raise InputError(f"{size:,} {what} is past the limit of {limit:,}")
