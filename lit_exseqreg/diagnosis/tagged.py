"""A corpus with a model's predictions, on which every experiment of a diagnosis is run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.errors import Error, find_errors
from lit_exseqreg.scoring.model import TAGS, Model, Query
from lit_exseqreg.scoring.type_matching import TypeMatch, match_types
from lit_exseqreg.storage import Checkpoint, fingerprint
from lit_exseqreg.text.casing import guess_language
from lit_exseqreg.text.names import Mention, NamePool, has_morphology

Item = TypeVar("Item")

_WORD_BUDGET = 10_000, 40_000
# By `Model.is_fast`. A slow model's batches are small, so that a stopped run loses little.
_BATCH_WORDS = {True: 40_000, False: 4_000}
# About a quarter of Finnish words have an ä, and a tenth of Swedish ones.
_FINNISH_SHARE = 0.17


@dataclass(frozen=True, eq=False)
class TaggedCorpus:
    """Get one from `tag_corpus`.

    Attributes:
        sentences: Prepared, with their gold entities under the model's names for the types.
        gold: Each sentence's gold regions, or `None` where it is not labelled.
        types: How the corpus's types were matched with the model's.
        checkpoint: Where a slow model's answers are kept, so that a repeated run resumes.
    """

    model: Model
    sentences: Sequence[Sentence]
    gold: Sequence[tuple[Region, ...] | None]
    predictions: Sequence[tuple[Region, ...]]
    types: TypeMatch
    seed: int
    progress: bool
    checkpoint: Checkpoint | None

    @cached_property
    def has_gold(self) -> bool:
        return any(gold is not None for gold in self.gold)

    @property
    def is_classifier(self) -> bool:
        return self.model.is_classifier

    @property
    def finds_names(self) -> bool:
        """False for a classifier, a translation and a tagger of word classes."""
        is_tagger = self.model.regions_are_in_input and not self.is_classifier
        return is_tagger and OUTSIDE in (self.model.labels or [OUTSIDE])

    @cached_property
    def reads_morphology(self) -> bool:
        return TAGS in self.model.feature_kinds and any(map(has_morphology, self.sentences))

    @cached_property
    def language(self) -> str | None:
        """The model's language or, if it does not say, Turkish or Finnish where that is evident."""
        words = [word for sentence in self.sentences for word in sentence.words]
        is_finnish = sum("ä" in word for word in words) > _FINNISH_SHARE * len(words)
        return self.model.language or guess_language(words) or ("fi" if is_finnish else None)

    @cached_property
    def word_budget(self) -> int:
        """The unit in which experiments limit the words that they run through the model."""
        return int(np.clip(sum(len(one.words) for one in self.sentences), *_WORD_BUDGET))

    @cached_property
    def errors(self) -> list[Error]:
        """The errors that are not just a difference between the model's types and the corpus's."""
        return [error for error in self.all_errors if self.has_shared_type(error)]

    @cached_property
    def all_errors(self) -> list[Error]:
        pairs = enumerate(zip(self.gold, self.predictions, strict=True))
        return [
            error
            for row, (gold, predicted) in pairs
            if gold is not None
            for error in find_errors(gold, predicted, row)
        ]

    @cached_property
    def references(self) -> list[tuple[Region, ...]]:
        """Each sentence's gold regions of the model's types or, without gold, its predictions."""
        if not self.has_gold:
            return list(self.predictions)
        unknown = self.types.corpus_only
        return [tuple(one for one in gold or () if one.label not in unknown) for gold in self.gold]

    @cached_property
    def names(self) -> NamePool:
        """The names among `references`."""
        pairs = zip(self.sentences, self.references, strict=True)
        return NamePool((Mention(s, one) for s, regions in pairs for one in regions), self.language)

    @cached_property
    def unshared_types(self) -> set[str]:
        """The types that only one side has. A corpus that marks no entity at all lacks none."""
        return {*self.types.model_only, *self.types.corpus_only} if self.types.shared else set()

    def has_shared_type(self, error: Error) -> bool:
        return error.has_shared_type(self.gold[error.row] or (), self.unshared_types)

    def sample(self, items: Sequence[Item], cost: Callable[[Item], int], words: int) -> list[Item]:
        """A random sample, in the order given, whose costs add up to `words`. It is never empty."""
        order = np.random.default_rng(self.seed).permutation(len(items))
        count = np.searchsorted(np.cumsum([cost(items[index]) for index in order]), words, "right")
        return [items[index] for index in sorted(order[: max(count, 1)])]

    def predict(self, sentences: Sequence[Sentence], task: str) -> list[tuple[Region, ...]]:
        """The model's regions for prepared sentences. `task` names the progress bar."""
        found = self.in_batches(sentences, self.model.predict, _length, task)
        return [tuple(Region(tuple(at), label) for at, label in regions) for regions in found]

    def answer(self, queries: Sequence[Query], task: str) -> list[np.ndarray]:
        """The model's probabilities [perturbations, labels] for each query."""

        def run(batch: Sequence[Query]) -> list[Any]:
            return [rows.tolist() for rows in self.model.answer(batch)]

        def words(query: Query) -> int:
            return len(query.removed) * len(query.sentence.words)

        return list(map(np.array, self.in_batches(queries, run, words, task)))

    def in_batches(
        self,
        items: Sequence[Item],
        run: Callable[[Sequence[Item]], Iterable[Any]],
        words: Callable[[Item], int],
        task: str,
    ) -> Iterator[Any]:
        """Runs the model on one batch after another, with progress and resuming.

        Args:
            run: Gives a batch's results. After resuming, they come back as JSON has stored them.
            words: How many words an item has the model read.
        """
        checkpoint = None if self.model.is_fast else self.checkpoint
        total = sum(map(words, items))
        with progress_bar(None, "words", self.progress, total=total, desc=task) as bar:
            for batch in batches(items, words, _BATCH_WORDS[self.model.is_fast]):
                if checkpoint is None:
                    yield from run(batch)
                else:
                    with np.printoptions(threshold=np.iinfo(int).max):
                        name = fingerprint((self._fingerprint, task, batch))
                    if not checkpoint.find(name):
                        checkpoint.save_json(name, list(run(batch)))
                    yield from checkpoint.load_json(name)
                bar.update(sum(map(words, batch)))

    @cached_property
    def _fingerprint(self) -> str:
        """A remote model can change while its files do not. Its predictions then show it."""
        return fingerprint(self.predictions)


def tag_corpus(
    model: Model,
    sentences: Sequence[Sentence],
    *,
    seed: int = 0,
    progress: bool = True,
    checkpoint: Checkpoint | None = None,
) -> TaggedCorpus:
    """Runs a model over a corpus, and matches the corpus's entity types with the model's.

    Args:
        seed: Fixes the random choices of every later experiment.
        progress: Whether to draw progress bars on standard error.
        checkpoint: Where to keep a slow model's answers to later experiments.

    Raises:
        InputError: If the model and the corpus have no type in common.
    """
    prepared: list[Sentence] = []
    predictions: list[tuple[Region, ...]] = []
    total = sum(map(_length, sentences))
    with progress_bar(None, "words", progress, total=total, desc="tagging") as bar:
        for batch in batches(sentences, _length, _BATCH_WORDS[model.is_fast]):
            ready = model.prepare(batch)
            prepared += ready
            predictions += model.predict(ready)
            bar.update(sum(map(_length, batch)))

    # A model that only returns spans has no list of its types.
    said = sorted({str(one.label) for regions in predictions for one in regions})
    marked = {str(one.label) for sentence in prepared for one in model.gold_regions(sentence) or ()}
    types = match_types([*model.labels, *said], marked)
    types.check()
    prepared = types.rename(prepared)
    return TaggedCorpus(
        model=model,
        sentences=prepared,
        gold=[model.gold_regions(sentence) for sentence in prepared],
        predictions=predictions,
        types=types,
        seed=seed,
        progress=progress,
        checkpoint=checkpoint,
    )


def _length(sentence: Sentence) -> int:
    return len(sentence.words)
