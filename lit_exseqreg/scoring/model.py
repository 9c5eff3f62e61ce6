"""What the explanation methods ask of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.scoring.noise import Noise, Scored
from lit_exseqreg.text.edits import Edit, Edited, MaskWord, ReplaceTag, ReplaceWords, apply_edits

WORDS, TAGS = "words", "tags"

_BATCH_WORDS = 40_000


@dataclass(frozen=True, slots=True)
class Feature:
    """Something in a sentence that can be taken away, such as a word or a tag.

    It unpacks, and can be indexed, as the tuple `(kind, name, positions)`.

    Attributes:
        kind: The name of its `FeatureKind`, such as `words` or `tags`.
        positions: The words that it belongs to.
        edits: What removes it from the sentence.
    """

    kind: str
    name: str
    positions: tuple[int, ...]
    edits: tuple[Edit, ...] = field(repr=False)

    def __post_init__(self) -> None:
        if not (type(self.positions) is tuple and type(self.edits) is tuple and self.edits):
            raise InputError(
                f"the feature {self.name!r} needs a tuple of positions and a tuple of one or more "
                "edits, as in Feature(kind, name, (3,), (MaskWord(3),))"
            )
        for edit in self.edits:
            if isinstance(edit, ReplaceWords) and not isinstance(edit.words, tuple):
                raise InputError(f"ReplaceWords takes a tuple of words, not {edit.words!r:.60}")

    def __iter__(self) -> Iterator[Any]:
        return iter((self.kind, self.name, self.positions))

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index]

    @classmethod
    def word(cls, sentence: Sentence, position: int) -> "Feature":
        """A word, which is removed by masking it."""
        return cls(WORDS, sentence.words[position], (position,), (MaskWord(position),))

    @classmethod
    def tag(cls, name: str, positions: tuple[int, ...]) -> "Feature":
        """A tag, which is removed by deleting it from the analyses of the words at `positions`."""
        return cls(TAGS, name, positions, (ReplaceTag(name, positions),))

    @property
    def is_tag(self) -> bool:
        """Whether it lies in the analyses, and so has no place in the text."""
        return isinstance(self.edits[0], ReplaceTag)


class Query(NamedTuple):
    """Asks for a region's label probabilities under several sets of removed features."""

    sentence: Sentence
    region: Region
    features: tuple[Feature, ...]
    removed: np.ndarray  # bool [perturbations, features]

    @classmethod
    def after(cls, sentence: Sentence, region: Region, edits: Sequence[Edit] = ()) -> "Query":
        """A query with one row: the region's label probabilities after these edits, if any."""
        features = (Feature("", "", region.positions, tuple(edits)),) if edits else ()
        return cls(sentence, region, features, np.ones((1, len(features)), bool))

    def edits(self) -> Iterator[tuple[Edit, ...]]:
        """The edits of each perturbation."""
        of_features = [feature.edits for feature in self.features]
        for mask in self.removed.tolist():
            yield tuple(chain.from_iterable(compress(of_features, mask)))


class Model(ABC):
    """Anything that gives label probabilities for regions of sentences with features removed.

    Attributes:
        labels: What a region can be. For a tagger, the entity types and then `O`, which stands
            for "not exactly this entity": none, or one with other boundaries.
        feature_kinds: `words`, `tags` or both: what the model reads. The first is the default.
        language: A code such as `tr`, which decides how letter case is changed.
        is_fast: Whether every method takes under a second for a sentence.
        is_classifier: Whether the model labels a whole text, which is then its one region.
        reads_text: Whether the model cuts the written text into tokens by itself, so that a
            region may be part of a word.
        regions_are_in_input: False for a translation, whose regions lie in the output.
        lists_all_labels: False for a model whose labels show only in its answers. `prepare` then
            adds to `labels`, and `add_labels` can add one that it has not yet given.
        scores_only_answers: Whether a probability above zero means that the model gives the label,
            however low it is and whatever other labels the region has.
        fingerprint: Changes whenever the model's answers may. `None` if that cannot be known.
        is_repeatable: Whether the same text is known to get the same answer in any batch.
        noise: How much its answers to one text differ, once a `Runner` has measured that.
        runs_alone: Whether each text must be a batch of its own, to get the same answer each time.
        stores_answers: Whether it keeps each text's answer in the active `AnswerStore` by itself.
    """

    labels: tuple[str, ...]
    feature_kinds: tuple[str, ...] = (WORDS,)
    language: str | None = None
    is_fast = False
    is_classifier = False
    reads_text = False
    regions_are_in_input = True
    lists_all_labels = True
    scores_only_answers = False
    fingerprint: str | None = None
    is_repeatable = False
    noise: Noise | None = None
    runs_alone = False
    stores_answers = False

    @abstractmethod
    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        """The labelled regions that the model finds in each prepared sentence."""

    @abstractmethod
    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """One float64 array [perturbations, labels] for each query.

        The features are words to mask and, if `feature_kinds` has them, tags to delete. Any other
        edit has already been made to the sentence, by `answer`.
        """

    def answer(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """As `probabilities`, for features of any kind. This is what the methods call."""
        if all(_is_plain(f, query.sentence) for query in queries for f in query.features):
            return self.probabilities(queries) if queries else []
        plain = (self._plain_query(query, edits) for query in queries for edits in query.edits())
        rows = chain.from_iterable(
            self.probabilities(batch)
            for batch in batches(plain, lambda query: len(query.sentence.words), _BATCH_WORDS)
        )
        return [np.concatenate([next(rows) for _ in query.removed]) for query in queries]

    def predict_scored(self, sentences: Sequence[Sentence]) -> list[Scored]:
        """As `predict`, with each region's probability. A subclass may save the second run."""
        found = self.predict(sentences)
        pairs = zip(sentences, found, strict=True)
        queries = [Query.after(sentence, one) for sentence, regions in pairs for one in regions]
        return self._with_scores(sentences, found, chain.from_iterable(self.answer(queries)))

    @property
    def marks_spans(self) -> bool:
        """Whether its regions are parts of the input, unlike a classifier's or a translation's."""
        return self.regions_are_in_input and not self.is_classifier

    def locate(self, edited: Edited, region: Region) -> Region:
        """Where one of a sentence's regions is after some edits."""
        return edited.locate(region) if self.regions_are_in_input else region

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Adds what the model needs beyond the words. The other methods take prepared sentences.

        A model that reads text may cut words where its entities end. The text and the gold
        entities' characters never change.
        """
        return list(sentences)

    def edit(self, sentence: Sentence, edits: Iterable[Edit]) -> Edited:
        """A prepared sentence after some edits, as this model is given it."""
        return apply_edits(sentence, edits)

    def add_labels(self, labels: Iterable[str]) -> None:
        """Adds entity types to `labels`, before `O`."""
        types = dict.fromkeys(name for name in (*self.labels, *labels) if name != OUTSIDE)
        self.labels = (*types, OUTSIDE)

    def expect_queries(self, count: Callable[[], int]) -> None:  # noqa: B027
        """Lets a costly model state or refuse a job first. `count` gives its most edited texts."""

    def obstacle(self, sentence: Sentence, region: Region) -> str | None:
        """Why the model can never label exactly this region, if it cannot."""
        return None

    def span_scores(self, sentence: Sentence, region: Region) -> dict[str, float]:
        """For a model that `scores_only_answers`, each label that it gives exactly this region."""
        raise NotImplementedError

    def predict_edited(self, sentences: Sequence[Edited]) -> list[Sentence | None]:
        """Each edited sentence with the regions that the model finds as its `entities`.

        It is `None` for one with masked words, unless the model can predict with those hidden.
        """
        plain = [edited.sentence for edited in sentences if not edited.masked]
        found = (replace(s, entities=r) for s, r in zip(plain, self.predict(plain), strict=True))
        return [None if edited.masked else next(found) for edited in sentences]

    def labels_of(self, sentence: Sentence, region: Region) -> tuple[str, ...]:
        """The labels that `region` can have, for tasks in which they vary."""
        return self.labels

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        """The positions of the words that can be features of `region`."""
        return range(len(sentence.words))

    def text_of(self, sentence: Sentence, region: Region) -> str:
        return sentence.text_at(region.positions)

    def gold_regions(self, sentence: Sentence) -> tuple[Region, ...] | None:
        return sentence.entities

    def _with_scores(
        self, sentences: Sequence[Sentence], found: list[tuple[Region, ...]], rows: Iterator[Any]
    ) -> list[Scored]:
        """Gives each region in `found` its label's probability, from the next of `rows`."""
        return [
            {r: float(next(rows)[self.labels_of(sentence, r).index(str(r.label))]) for r in regions}
            for sentence, regions in zip(sentences, found, strict=True)
        ]

    def _plain_query(self, query: Query, edits: Sequence[Edit]) -> Query:
        edited = self.edit(query.sentence, edits)
        masked = tuple(Feature.word(edited.sentence, at) for at in sorted(edited.masked))
        region = self.locate(edited, query.region)
        return Query(edited.sentence, region, masked, np.ones((1, len(masked)), bool))


def _is_plain(feature: Feature, sentence: Sentence) -> bool:
    name, positions = feature.name, feature.positions
    return feature in (Feature.word(sentence, positions[0]), Feature.tag(name, positions))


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
