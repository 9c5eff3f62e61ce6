"""Which words of the training data most likely taught a model a wrong label.

The model itself may be anything, so a linear tagger stands in for it. There, a training word's
influence on an answer is its likeness to the word in question, times how much its label surprises
a model that was trained without it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.text.transforms import casing_of

_FOLDS = 4
# A word counts mostly for lacking the right label: any wrong one weakens it, whatever is answered.
_ANSWER_WEIGHT = 0.3
# Once a listed word shows one likeness, such as the same ending, the others get their turn.
_REPEAT_WEIGHT = 0.25


class Influence:
    """A training word is named by its index in `places`.

    Args:
        places: The sentence's number and the position of each annotated word.
        labels: The type of each of those words, or `O`.
    """

    def __init__(
        self,
        sentences: Sequence[Sentence],
        places: Sequence[tuple[int, int]],
        labels: Sequence[str],
    ) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._vectorizer = TfidfVectorizer(analyzer=list, norm=None)
        words = (_describe(sentences[row], at) for row, at in places)
        features = self._vectorizer.fit_transform(words)
        self._features = features.tocsc()
        # For each word, the number of its sentence's text. Repeated sentences count as one.
        numbers = {one.text: number for number, one in enumerate(sentences)}
        texts = [numbers[one.text] for one in sentences]
        self._texts = np.array([texts[row] for row, _ in places])
        types, of_word = np.unique(labels, return_inverse=True)
        truth = np.eye(len(types))[of_word]  # [words, types]
        surprises = _surprises(features, truth, self._texts)
        # Any entity is a surprise among all words, so its type is compared with other entities'.
        named, is_type = np.flatnonzero(types[of_word] != OUTSIDE), types != OUTSIDE
        of_types = _surprises(features[named], truth[named], self._texts[named])
        surprises[np.ix_(named, is_type)] = of_types[:, is_type]
        self._surprises = dict(zip(types.tolist(), surprises.T, strict=True))

    def surprise(self, label: str) -> np.ndarray:
        """For each word, how much more it has a label than the other sentences would suggest."""
        return self._surprises.get(label, np.zeros(len(self._texts)))

    def teachers(self, sentence: Sentence, labels: Mapping[int, tuple[str, str]]) -> Iterator[int]:
        """The words that push an answer furthest from the right one, each from another sentence.

        Args:
            labels: For each position of an error, the model's label and the right one.
        """
        asked = self._vectorizer.transform(_describe(sentence, at) for at in labels)
        own = np.unique(asked.indices)
        parts = self._features[:, own].tocoo()  # [words, own features]
        pushes = [
            _ANSWER_WEIGHT * self.surprise(said)[parts.row] - self.surprise(right)[parts.row]
            for said, right in labels.values()
        ]
        parts.data *= (asked[:, own].toarray()[:, parts.col] * np.maximum(pushes, 0) ** 2).sum(0)
        weights, is_open = np.ones(len(own)), np.ones(len(self._texts))
        while (influence := parts @ weights * is_open).any():
            yield (best := int(influence.argmax()))
            is_open[self._texts == self._texts[best]] = 0
            weights[parts.col[parts.row == best]] *= _REPEAT_WEIGHT


def _surprises(features: Any, truth: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """[words, types]: the labels, less what a linear model expects from the other texts."""
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    folds = PredefinedSplit(texts % _FOLDS)
    if folds.get_n_splits() < 2:
        return truth.copy()
    return truth - cross_val_predict(Ridge(), features.sign(), truth, cv=folds).reshape(truth.shape)


def _describe(sentence: Sentence, at: int) -> list[str]:
    """What nearly any tagger knows of a word."""
    words = sentence.words
    before, word, after = (words[p] if 0 <= p < len(words) else "" for p in (at - 1, at, at + 1))
    lower, case = word.lower(), casing_of(word)
    return [
        f"word {word}",
        f"folded {lower}",
        f"start {lower[:4]}",
        f"end {case} {lower[-3:]}",
        f"before {case} {before.lower()}",
        f"after {case} {after.lower()}",
        f"cases {casing_of(before)} {case} {casing_of(after)}",
    ]
