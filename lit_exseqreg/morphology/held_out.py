"""Candidates for training that are no better than those for new text."""

import dataclasses
from collections.abc import Callable, Iterable

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.morphology.analyzer import Analyzer, analyse
from lit_exseqreg.morphology.lexicon import LexiconAnalyzer

_FOLDS = 6


def analyse_held_out(
    sentences: Iterable[Sentence],
    *,
    learn_from: Iterable[Sentence],
    language: str | None = None,
    wrap: Callable[[LexiconAnalyzer], Analyzer] | None = None,
) -> list[Sentence]:
    """Replaces candidates with those of a built-in analyzer that has not seen the sentence.

    Otherwise a tagger would learn to trust memorised answers. `learn_from` is cut into contiguous
    blocks, which keeps a document's rare words together, and each block is analysed by an analyzer
    learned from the others. Sentences outside it get the analyzer learned from all of it.
    `wrap` turns each of these into the analyzer to ask, such as an extra that falls back on it.
    """
    sentences, learn_from = list(sentences), list(learn_from)
    complete = LexiconAnalyzer.learn(learn_from, language=language)
    analysed = [s for s in learn_from if s.gold_analyses or s.candidates]
    # Keyed by words, so that all copies of a sentence fall in one fold.
    fold_of = {s.words: position * _FOLDS // len(analysed) for position, s in enumerate(analysed)}

    folds = [fold_of.get(sentence.words) for sentence in sentences]
    for fold in set(folds):
        analyzer = complete
        if fold is not None:
            rest = (s for s in analysed if fold_of[s.words] != fold)
            analyzer = LexiconAnalyzer.learn(
                rest, language=complete.language, threshold=complete.threshold
            )
        positions = [position for position, found in enumerate(folds) if found == fold]
        bare = (dataclasses.replace(sentences[position], candidates=None) for position in positions)
        proposed = analyse(bare, wrap(analyzer) if wrap else analyzer)
        for position, sentence in zip(positions, proposed, strict=True):
            sentences[position] = sentence
    return sentences
