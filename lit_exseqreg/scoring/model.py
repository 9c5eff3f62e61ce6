"""What the explanation methods ask of a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from lit_exseqreg.core.features import MASK, TAGS, UNKNOWN, WORDS, Feature
from lit_exseqreg.core.sentence import Analysis, Region, Sentence


class Query(NamedTuple):
    """Asks for a region's label probabilities under several sets of removed features."""

    sentence: Sentence
    region: Region
    features: tuple[Feature, ...]
    removed: np.ndarray  # bool [perturbations, features]


class Model(ABC):
    """Anything that gives label probabilities for regions of sentences with features removed."""

    labels: tuple[str, ...]
    feature_kinds: tuple[str, ...] = (WORDS,)
    """The kinds of feature that the model reads. The first is explained by default."""
    language: str | None = None
    is_fast = False
    """Whether every method takes under a second for a sentence, so the panel can open them all."""

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Adds what the model needs beyond the words. The other methods take prepared sentences."""
        return list(sentences)

    def labels_of(self, sentence: Sentence, region: Region) -> tuple[str, ...]:
        """The labels that `region` can have, for tasks in which they vary."""
        return self.labels

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        """The positions of the words that are features of `region`."""
        return range(len(sentence.words))

    def text_of(self, sentence: Sentence, region: Region) -> str:
        return sentence.text_at(region.positions)

    def gold_regions(self, sentence: Sentence) -> tuple[Region, ...] | None:
        return sentence.entities

    @abstractmethod
    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        """The labelled regions that the model finds in each sentence."""

    @abstractmethod
    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """One float64 array [perturbations, labels] for each query."""


ZERO = "zero"
BASELINES = (ZERO, UNKNOWN, MASK)
PROBABILITY, LOGIT = OUTPUTS = ("probability", "logit")


class GradientQuery(NamedTuple):
    """Asks for the gradient of a label's output, on the way from a baseline to the input."""

    sentence: Sentence
    region: Region
    features: tuple[Feature, ...]
    label: int
    scales: np.ndarray  # [steps]; 1 is the real input, 0 the baseline
    baseline: str = ZERO
    output: str = PROBABILITY
    competing: slice = slice(None)  # the leading labels of a tagger that share the probability


class Gradients(NamedTuple):
    """The input vectors behind a query's features. One feature may own several, or none."""

    owners: np.ndarray  # int [vectors], an index into the query's features
    inputs: np.ndarray  # [vectors, width], less the baseline
    gradients: np.ndarray  # [vectors, width], the mean over the query's scales


@runtime_checkable
class Differentiable(Protocol):
    """The optional second protocol, which the gradient methods need."""

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]: ...


class Tagging(NamedTuple):
    """A sentence's entities, and each word's selected analysis if the tagger has morphology."""

    entities: tuple[Region, ...]
    analyses: tuple[Analysis, ...] | None


@runtime_checkable
class Disambiguator(Protocol):
    """A model that also selects one of each word's candidate analyses."""

    def tag(self, sentences: Sequence[Sentence]) -> list[Tagging]: ...

    def disambiguation(self) -> Model:
        """The same network as a model whose regions are words and whose labels are analyses."""


def selects_analyses(model: Model) -> bool:
    """False for our tagger too, when it was trained without morphology."""
    return isinstance(model, Disambiguator) and TAGS in model.feature_kinds


def tag(model: Model, sentences: Sequence[Sentence]) -> list[Tagging]:
    """Any model's regions for prepared sentences, with analyses if it selects them."""
    if isinstance(model, Disambiguator):
        return model.tag(sentences)
    return [Tagging(regions, None) for regions in model.predict(sentences)]
