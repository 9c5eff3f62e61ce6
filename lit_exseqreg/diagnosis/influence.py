"""Which words of the training data most likely taught a model a wrong label.

The model itself may be anything, so a linear tagger stands in for it. There, a training word's
influence on an answer is its likeness to the word in question, times how much its label surprises
a model that was trained without it.
"""

from collections.abc import Sequence

import numpy as np

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.text.transforms import casing_of

_FOLDS = 4
_PENALTY = 1.0
_POWER = 2


class Influence:
    """Words are numbered through all the sentences.

    Args:
        labels: The type of each word, or `O`.
    """

    def __init__(self, sentences: Sequence[Sentence], labels: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import PredefinedSplit, cross_val_predict

        self._vectorizer = TfidfVectorizer(analyzer=list, norm=None)
        words = (_describe(one, at) for one in sentences for at in range(len(one.words)))
        features = self._vectorizer.fit_transform(words)
        self._by_feature = features.T.tocsr()
        types, numbers = np.unique(labels, return_inverse=True)
        residuals = np.eye(len(types))[numbers]  # [words, types]
        if len(sentences) > 1:
            lengths = [len(one.words) for one in sentences]
            folds = PredefinedSplit(np.repeat(np.arange(len(lengths)) % _FOLDS, lengths))
            expected = cross_val_predict(Ridge(_PENALTY), features.sign(), residuals, cv=folds)
            residuals = residuals - expected.reshape(residuals.shape)
        self._residuals = dict(zip(types.tolist(), residuals.T, strict=True))

    def surprise(self, label: str) -> np.ndarray:
        """For each word, how much more it has a label than the other sentences would suggest."""
        return self._residuals.get(label, np.zeros(self._by_feature.shape[1]))

    def on(self, sentence: Sentence, position: int, said: str, right: str) -> np.ndarray:
        """How much each training word pushes a word towards `said`, and away from `right`."""
        likeness = self._vectorizer.transform([_describe(sentence, position)]) @ self._by_feature
        push = self.surprise(said) - (self.surprise(right) if right != said else 0)
        return likeness.toarray()[0] * np.maximum(push, 0) ** _POWER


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
