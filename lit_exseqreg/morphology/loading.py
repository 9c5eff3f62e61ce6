"""Finding an analyzer by name, and backing it with another."""

import contextlib
import functools
import io
import threading
from collections.abc import Callable

from lit_exseqreg.core.errors import InputError, missing_extra
from lit_exseqreg.core.plugins import import_callable
from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.morphology.analyzer import Analyzer, checked_analyses
from lit_exseqreg.morphology.extras import OmorfiAnalyzer, StarlangAnalyzer
from lit_exseqreg.morphology.lexicon import LexiconAnalyzer

_BUILDERS: dict[str, Callable[[], Analyzer]] = {
    "starlang": StarlangAnalyzer,
    "omorfi": OmorfiAnalyzer,
}
EXTRAS = tuple(_BUILDERS)

_CACHED_WORDS = 20_000
_LONGEST_WORD = 60
_CONFIDENT_SCORE = 0.05


def load_analyzer(name: str, *, fallback: Analyzer | None = None) -> Analyzer:
    """Loads "starlang", "omorfi" or a user's "package.module:function".

    `fallback` answers for the words that the named analyzer does not know. If it is a
    `LexiconAnalyzer`, its confident readings also join those of Starlang and Omorfi, whose tags
    differ here and there from any corpus's.
    """
    if ":" not in name and name not in EXTRAS:
        choices = f"{', '.join(EXTRAS)} or package.module:function"
        raise InputError(f"unknown analyzer {name!r}; choose {choices}")
    analyzer = _load_extra(name) if name in EXTRAS else import_callable(name, "analyzer")

    @functools.lru_cache(_CACHED_WORDS)
    def combined(word: str) -> tuple[Analysis, ...]:
        analyses = checked_analyses(analyzer, word)
        if not analyses and fallback is not None:
            return checked_analyses(fallback, word)
        if name in EXTRAS and isinstance(fallback, LexiconAnalyzer):
            covered = {analysis.tags for analysis in analyses}
            confident = fallback.scores(word, _CONFIDENT_SCORE)
            return tuple(sorted([*analyses, *(a for a in confident if a.tags not in covered)]))
        return analyses

    return combined


@functools.cache
def _load_extra(name: str) -> Analyzer:
    try:
        analyzer = _BUILDERS[name]()
    except ImportError as error:
        raise missing_extra(f"the {name} analyzer needs", name) from error
    lock = threading.Lock()

    @functools.lru_cache(_CACHED_WORDS)
    def guarded(word: str) -> list[Analysis]:
        # The ways to segment a word can grow exponentially with its length.
        if not word or len(word) > _LONGEST_WORD:
            return []
        # Neither is written for threads, and both print complaints among our results.
        with lock, contextlib.redirect_stdout(io.StringIO()):
            return list(analyzer(word))

    return guarded
