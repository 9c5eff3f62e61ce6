"""Plain Python functions as models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lit_exseqreg.adapters.scores import as_logits, as_transitions
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.model import TAGS, WORDS
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.scoring.token_tagger import TokenScores, TokenTagger
from lit_exseqreg.storage import key_of
from lit_exseqreg.text.edits import Edited

WordFeatures = Mapping[str, Any] | Sequence[str]


def versioned(version: str | None, function: Any, *settings: Any) -> str | None:
    """A function's fingerprint, or None without a `version`: we cannot see its model change."""
    name = getattr(function, "__qualname__", type(function).__name__)
    return None if version is None else key_of(str(version), name, settings).hex()


class FunctionTagger(TokenTagger):
    """A function from one sentence to a row of tag probabilities for each word.

    Args:
        function: Takes a list of words or, given `features`, what that returns. Its rows are
            arrays in the order of `tags`, or dictionaries from tag to probability.
        tags: Entity tags in any scheme, or classes such as parts of speech.
        features: Turns a list of words into each word's features: a dictionary from template
            to value, or a list of strings. The keys or strings are explained as tags.
        logits: Whether the rows are raw scores, and not probabilities.
        removed_word: What stands in for a removed word.
        transitions: For a CRF whose rows are its emission `logits`: the scores [from, to] of its
            tags. One more row and column may hold those of the sentence's start and end.
        version: Any name that you change whenever the model does. `--cache` needs it.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        tags: Sequence[str],
        *,
        features: Callable[[list[str]], Sequence[WordFeatures]] | None = None,
        logits: bool = False,
        removed_word: str = "<unk>",
        transitions: Any = None,
        version: str | None = None,
    ) -> None:
        if transitions is not None and not logits:
            raise InputError("transitions go with a CRF's emission scores: pass logits=True")
        table = None if transitions is None else as_transitions(transitions, len(tags))
        super().__init__(Tagset(list(map(str, tags))), table)
        self._function, self._features, self._logits = function, features, logits
        self.mask = removed_word
        self.feature_kinds = (TAGS, WORDS) if features else (WORDS,)
        settings = self.tagset.names, logits, self.mask, np.asarray(table).tolist()
        self.fingerprint = versioned(version, function, *settings)

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """A word's feature names become the tags of its one analysis."""
        sentences = super().prepare(sentences)
        if (features := self._features) is None:
            return sentences
        return [
            replace(s, candidates=tuple((Analysis("", tuple(of)),) for of in features([*s.words])))
            for s in sentences
        ]

    def run(self, sentences: Sequence[Edited]) -> list[TokenScores]:
        outputs = ((self._function(self._input(one)), one.sentence.words) for one in sentences)
        return [
            TokenScores(as_logits(rows, len(words), self.tagset.names, logits=self._logits))
            for rows, words in outputs
        ]

    def _input(self, edited: Edited) -> list[Any]:
        """Features are made anew from the edited words, as they may depend on the neighbours."""
        words, lost = list(edited.sentence.words), edited.lost_tags
        if self._features is None:
            return words
        return [
            {name: value for name, value in of_word.items() if (position, name) not in lost}
            if isinstance(of_word, Mapping)
            else [name for name in of_word if (position, name) not in lost]
            for position, of_word in enumerate(self._features(words))
        ]


class FunctionClassifier(Classifier):
    """A function from a list of texts to a row of class probabilities for each.

    Args:
        function: Such as the `predict_proba` of a scikit-learn pipeline.
        labels: The classes, in the order of a row.
        logits: Whether the rows are raw scores, and not probabilities.
        removed_word: What stands in for a removed word; by default nothing.
        version: Any name that you change whenever the model does. `--cache` needs it.
    """

    def __init__(
        self,
        function: Callable[[list[str]], Any],
        labels: Sequence[Any],
        *,
        logits: bool = False,
        removed_word: str = "",
        version: str | None = None,
    ) -> None:
        self.labels = tuple(map(str, labels))
        self._function = function
        self._logits = logits
        self.mask = removed_word
        self.fingerprint = versioned(version, function, self.labels, logits, self.mask)

    def run(self, sentences: Sequence[Edited]) -> list[np.ndarray]:
        texts = [edited.sentence.text for edited in sentences]
        return list(as_logits(self._function(texts), len(texts), self.labels, logits=self._logits))
