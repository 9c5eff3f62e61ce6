"""The built-in analyzer, and its candidates for the sentences that it was learned from."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.morphology.analyzer import Analyzer, analyse
from lit_exseqreg.morphology.entries import Entry, Shape, collect_entries, shape_of
from lit_exseqreg.morphology.ranking import Ranker
from lit_exseqreg.text.casing import fold_case, guess_language

_FORMAT = 1
_FOLDS = 6
_CACHED_WORDS = 20_000
_MEAN_CANDIDATES = 2.8
_LOWEST_THRESHOLD = 0.008


class LexiconAnalyzer:
    """Looks words up in an analysed corpus, and guesses at what the corpus lacks.

    Attributes:
        language: Decides how words are lower-cased. Roots come out lower-cased.
        threshold: The score from which a reading becomes a candidate.
    """

    def __init__(self, entries: Sequence[Entry], language: str | None, threshold: float) -> None:
        self.language = language
        self.threshold = threshold
        self._entries = entries
        self._cached_candidates = functools.lru_cache(_CACHED_WORDS)(self._candidates)

    @classmethod
    def learn(
        cls,
        sentences: Iterable[Sentence],
        *,
        language: str | None = None,
        threshold: float | None = None,
    ) -> "LexiconAnalyzer":
        """Learns from gold analyses and candidates. Sentences with neither teach nothing.

        By default `language` is guessed, and `threshold` is set so that new text gets just under
        three candidates a word.
        """
        sentences = list(sentences)
        language = language or guess_language(w for s in sentences for w in s.words)
        analysed = [s for s in sentences if s.gold_analyses or s.candidates]
        if threshold is None:
            threshold = cls._calibrate(analysed, language)
        return cls(collect_entries(analysed, language), language, threshold)

    def __call__(self, word: str) -> tuple[Analysis, ...]:
        """The candidate analyses of any string: sorted, distinct, and at least one."""
        return self._cached_candidates(word)

    def knows(self, word: str) -> bool:
        """Whether the corpus had this word, in any case."""
        return fold_case(word, self.language) in self._ranker.lexicon

    def scores(self, word: str, floor: float) -> dict[Analysis, float]:
        """The best reading, then others that reach `floor`, with their rough probabilities."""
        folded = fold_case(word, self.language)
        return self._ranker.rank(folded, shape_of(word), floor) or {Analysis(folded, ()): 1.0}

    def to_json(self) -> dict[str, Any]:
        """Plain data for `from_json`: the word list in columns, which compress well."""
        tag_sequences = sorted({entry.tags for entry in self._entries})
        tag_ids = {tags: tag_id for tag_id, tags in enumerate(tag_sequences)}
        return {
            "format": _FORMAT,
            "language": self.language,
            "threshold": self.threshold,
            "tag_sequences": [list(tags) for tags in tag_sequences],
            "words": [entry.word for entry in self._entries],
            "shapes": [entry.shape for entry in self._entries],
            "roots": [entry.root for entry in self._entries],
            "tags": [tag_ids[entry.tags] for entry in self._entries],
            "uses": [entry.uses for entry in self._entries],
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "LexiconAnalyzer":
        """Restores an analyzer. Its indexes are built when it meets its first word."""
        try:
            if saved["format"] != _FORMAT:
                raise ValueError(f"its format is {saved['format']!r}, and not {_FORMAT}")
            tag_sequences = [tuple(tags) for tags in saved["tag_sequences"]]
            tags = [tag_sequences[tag_id] for tag_id in saved["tags"]]
            columns = saved["words"], saved["shapes"], saved["roots"], tags, saved["uses"]
            for column, kind in zip(columns, (str, int, str, tuple, int), strict=True):
                if not set(map(type, column)) <= {kind}:
                    raise TypeError(f"a column holds something other than {kind.__name__}")
            if not set(saved["shapes"]) <= set(Shape) or min(saved["uses"], default=0) < 0:
                raise ValueError("a shape or a count is out of range")
            entries = list(map(Entry._make, zip(*columns, strict=True)))
            return cls(entries, saved["language"], float(saved["threshold"]))
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"the saved analyzer cannot be read: {error}") from error

    @functools.cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._entries)

    def _candidates(self, word: str) -> tuple[Analysis, ...]:
        return tuple(sorted(self.scores(word, self.threshold)))

    @classmethod
    def _calibrate(cls, sentences: Sequence[Sentence], language: str | None) -> float:
        """The threshold that spends the allowance of candidates on a held-out part."""
        block = max(1, len(sentences) // 50)
        held_out = [s for i, s in enumerate(sentences) if i // block % 10 == 4]
        rest = [s for i, s in enumerate(sentences) if i // block % 10 != 4]
        trial = cls(collect_entries(rest, language), language, _LOWEST_THRESHOLD)
        words = Counter(word for sentence in held_out for word in sentence.words)
        runners_up = [
            (score, count)
            for word, count in words.items()
            for score in list(trial.scores(word, _LOWEST_THRESHOLD).values())[1:]
        ]
        allowance = (_MEAN_CANDIDATES - 1) * words.total()
        for score, count in sorted(runners_up, reverse=True):
            allowance -= count
            if allowance < 0:
                return round(score, 6)
        return _LOWEST_THRESHOLD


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
