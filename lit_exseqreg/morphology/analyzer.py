"""What an analyzer is, and running one over sentences."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence

from lit_exseqreg.core import limits
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Sentence

Analyzer = Callable[[str], Sequence[Analysis]]
"""Any function from a word to the analyses that it might have; none if it does not know."""

# A root may be longer than its word.
_ROOT_CHARACTERS = 4 * limits.WORD_CHARACTERS


def analyse(sentences: Iterable[Sentence], analyzer: Analyzer) -> list[Sentence]:
    """Gives candidates to the sentences that have none, asking once about each distinct word."""

    @functools.cache
    def candidates(word: str) -> tuple[Analysis, ...]:
        return checked_analyses(analyzer, word) or (Analysis(word, ()),)

    return [
        sentence
        if sentence.candidates is not None
        else dataclasses.replace(sentence, candidates=tuple(map(candidates, sentence.words)))
        for sentence in sentences
    ]


def checked_analyses(analyzer: Analyzer, word: str) -> tuple[Analysis, ...]:
    """An analyzer's answer, validated, sorted and without repeats."""
    answer = analyzer(word)
    if isinstance(answer, str | Analysis) or not isinstance(answer, Iterable):
        raise InputError(
            f"the analyzer must return a list of Analysis, but for {word!r} gave {answer!r:.80}"
        )
    analyses = {_checked_analysis(item, word) for item in answer}
    limits.check_limit(len(analyses), limits.WORD_CANDIDATES, f"analyses of {word!r}")
    return tuple(sorted(analyses))


def _checked_analysis(item: object, word: str) -> Analysis:
    match item:
        case (str(root), [*tags]) if all(isinstance(tag, str) for tag in tags):
            limits.check_limit(len(root), _ROOT_CHARACTERS, "characters in a root")
            limits.check_limit(len(tags), limits.ANALYSIS_TAGS, f"tags in an analysis of {word!r}")
            return Analysis(root, tuple(map(str, tags)))
    raise InputError(
        f"for {word!r} the analyzer gave {item!r:.80}; an analysis is a root and a tuple of tags, "
        "such as Analysis('ev', ('Noun', 'Loc'))"
    )
