"""A corpus with a model's answers, on which every experiment of a diagnosis is run."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence, overlapping, regions_within
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora import as_documents
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS, Thresholds
from lit_exseqreg.diagnosis.windows import Window, Windows
from lit_exseqreg.matching import Matching, MatchOption
from lit_exseqreg.matching.tagging import Run, match_runs
from lit_exseqreg.scoring.model import TAGS, Feature, Model, Query
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.text.casing import guess_language
from lit_exseqreg.text.edits import Edit, Edited, shifted
from lit_exseqreg.text.names import Mention, has_morphology
from lit_exseqreg.text.transforms import InventName

Item = TypeVar("Item")

# About a quarter of Finnish words have an ä, and a tenth of Swedish ones.
_FINNISH_SHARE = 0.17
# A model whose answers vary is asked this often about each trial, and the majority counts.
_NOISY_REPEATS = 3


class Trial(NamedTuple):
    """Some edits to a mention's sentence.

    Attributes:
        is_alone: Whether to leave out the rest of the sentence's record too.
    """

    mention: Mention
    edits: Sequence[Edit]
    is_alone: bool = False


class Outcome(NamedTuple):
    """A trial's region in the edited sentence, and all that the model finds in that sentence.

    Attributes:
        found: Under the corpus's names for the types.
    """

    mention: Mention
    found: tuple[Region, ...]

    @property
    def is_right(self) -> bool:
        """Whether exactly the region was found or, if it has no label, nothing on its words."""
        region = self.mention.region
        return region in self.found if region.label else not overlapping(self.found, region)


@dataclass(frozen=True, eq=False, kw_only=True)
class TaggedCorpus(Matching):
    """A `Matching` whose model can be asked more. Get one from `tag_corpus`.

    Attributes:
        seed: Fixes the random choices of every experiment.
        budget: Multiplies the budget of every experiment.
    """

    runner: Runner
    windows: Windows
    seed: int = 0
    budget: float = 1
    thresholds: Thresholds = THRESHOLDS

    @property
    def model(self) -> Model:
        return self.runner  # type: ignore[return-value]

    @property
    def finds_names(self) -> bool:
        """False for a classifier, a translation and a tagger of word classes."""
        has_spans = OUTSIDE in (self.model.labels or [OUTSIDE])
        return self.model.marks_spans and has_spans

    @property
    def can_edit(self) -> bool:
        """Whether a region can be found again after an edit, which a translation's cannot."""
        return self.model.marks_spans or self.is_classifier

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
    def references(self) -> list[tuple[Region, ...]]:
        """Each sentence's gold regions of the model's types or, without gold, its predictions."""
        return self.judged_gold if self.has_gold else self.predictions

    @cached_property
    def inventor(self) -> InventName:
        """Makes up names like those among `references`."""
        pairs = zip(self.sentences, self.references, strict=True)
        named = (replace(sentence, entities=regions) for sentence, regions in pairs)
        return InventName(named, self.language, self.seed)

    @property
    def notes(self) -> list[str]:
        noise = self.model.noise
        return super().notes + [str(noise)] * bool(noise)

    def words_for(self, budget: float | tuple[float, float]) -> int:
        """How many words an experiment may have the model read, given its budget's threshold."""
        share = budget[self.model.is_fast] if isinstance(budget, tuple) else budget
        return int(share * self.budget * self._unit_words / self._repeats)

    def sample(self, items: Sequence[Item], cost: Callable[[Item], int], words: int) -> list[Item]:
        """A random sample, in the order given, whose costs add up to `words`. It is never empty."""
        order = np.random.default_rng(self.seed).permutation(len(items))
        count = np.searchsorted(np.cumsum([cost(items[index]) for index in order]), words, "right")
        return [items[index] for index in sorted(order[: max(count, 1)])]

    def affordable(
        self,
        items: Sequence[Item],
        row: Callable[[Item], int],
        cost: Callable[[int], int],
        words: int,
    ) -> list[Item]:
        """As `sample`, for items whose trials run on their sentence's window.

        Args:
            row: An item's sentence.
            cost: How many words an item has the model read, given the length of its window.
        """
        chosen = self.sample(items, lambda one: cost(len(self.sentences[row(one)].words)), words)
        windows = self.windows.of(map(row, chosen))
        return self.sample(chosen, lambda one: cost(len(windows[row(one)].text.words)), words)

    def run(self, trials: Sequence[Trial], task: str) -> list[Outcome | None]:
        """Edits each trial's sentence, runs the model, and finds the trial's region again.

        A sentence of a longer record is sent with as much of that record as the model needs.

        Args:
            task: Names the progress bar.

        Returns:
            An outcome for each trial, or `None` where the model failed.
        """
        windows = self._windows(one.mention.sentence for one in trials if not one.is_alone)
        keys = [(id(one.mention.sentence), tuple(one.edits), one.is_alone) for one in trials]
        edited: dict[object, tuple[Window, Edited]] = {}
        for key, ((sentence, _), edits, is_alone) in zip(keys, trials, strict=True):
            if key not in edited:
                window = Window(sentence) if is_alone else windows[id(sentence)]
                moved = [shifted(edit, window.before) for edit in edits] if window.before else edits
                edited[key] = window, self.model.edit(window.text, moved)
        texts = [changed.sentence for _, changed in edited.values()]
        repeats = (self.runner.find_regions(texts, task, n) for n in range(self._repeats))
        answers = dict(zip(edited, map(_majority, zip(*repeats, strict=True)), strict=True))
        return [
            self._outcome(trial.mention.region, *edited[key], answers[key])
            for key, trial in zip(keys, trials, strict=True)
        ]

    def probabilities(self, queries: Sequence[Query], task: str) -> list[dict[str, np.ndarray]]:
        """For each query, each label's probabilities [perturbations], by the corpus's names.

        A query on which the model fails gets no labels.
        """
        windows = self._windows(query.sentence for query in queries)
        moved = [_in_window(query, windows[id(query.sentence)]) for query in queries]
        answers = self.runner.each(
            moved,
            self.runner.answer,
            sentence=lambda query: query.sentence,
            runs=lambda query: len(query.removed),
            task=task,
        )
        by_label: list[dict[str, np.ndarray]] = [{} for _ in queries]
        for query, rows, sums in zip(moved, answers, by_label, strict=True):
            labels = self.model.labels_of(query.sentence, query.region)
            for label, column in zip(labels, () if rows is None else rows.T, strict=False):
                name = self.types.corpus_label(label)
                sums[name] = sums.get(name, 0) + column
        return by_label

    def _outcome(
        self, region: Region, window: Window, edited: Edited, found: Iterable[Region] | None
    ) -> Outcome | None:
        text = edited.sentence
        start, stop = window.before, len(text.words) - window.after
        if found is None or start >= stop:
            return None
        located = edited.locate(region.shifted(start))
        if self.is_classifier:
            located = Region.span(start, stop, region.label)
        # If the region's words were all erased, the sentence's last word stands for it.
        last_word = Region((stop - start - 1,), region.label)
        [own] = regions_within([located], start, stop) or [last_word]
        renamed = map(self.types.rename, regions_within(found, start, stop))
        judged = (one for one in renamed if not self.has_gold or self.is_judged(one.label))
        return Outcome(Mention(text.part(start, stop), own), tuple(judged))

    def _windows(self, sentences: Iterable[Sentence]) -> dict[int, Window]:
        """By each sentence's identity. One that is not of this corpus is its own window."""
        windows = {id(sentence): Window(sentence) for sentence in sentences}
        rows = {self._rows[key]: key for key in windows if key in self._rows}
        found = self.windows.of(rows).items()
        return windows | {rows[row]: one for row, one in found if one.before or one.after}

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {id(sentence): row for row, sentence in enumerate(self.sentences)}

    @cached_property
    def _unit_words(self) -> int:
        words = sum(len(one.words) for one in self.sentences)
        return int(np.clip(words, *self.thresholds.unit_words))

    @property
    def _repeats(self) -> int:
        return _NOISY_REPEATS if self.model.noise else 1


def tag_corpus(
    model: Model,
    corpus: object,
    *,
    match: MatchOption = True,
    seed: int = 0,
    budget: float = 1,
    progress: bool = True,
) -> TaggedCorpus:
    """Runs a model over a corpus, and matches the model's entity types with the corpus's.

    Args:
        corpus: What `as_documents` takes.
        seed, budget: See `TaggedCorpus`.
        progress: Whether to draw progress bars on standard error.

    Raises:
        InputError: If the model and the corpus have no type in common.
    """
    [tagged] = tag_together([model], corpus, [match], progress=progress)
    tagged.types.check()
    return replace(tagged, seed=seed, budget=budget)


def tag_together(
    models: Sequence[Model], corpus: object, matches: Sequence[MatchOption], progress: bool = True
) -> list[TaggedCorpus]:
    """As `tag_corpus`, for several models. A row is the same sentence for all of them."""
    documents = as_documents(corpus)
    runners = [Runner.of(model, progress=progress) for model in models]
    matched = match_runs(documents, [Run.of(runner, documents) for runner in runners], matches)
    return [
        TaggedCorpus(**vars(one), runner=runner, windows=Windows(runner, places, one.answered))
        for runner, (one, places) in zip(runners, matched, strict=True)
    ]


def _majority(answers: Sequence[tuple[Region, ...] | None]) -> Iterable[Region] | None:
    """The regions in more than half of the answers. `None` if the model failed every time."""
    given = [answer for answer in answers if answer is not None]
    votes = Counter(region for answer in given for region in answer)
    return sorted(one for one, count in votes.items() if 2 * count > len(given)) if given else None


def _in_window(query: Query, window: Window) -> Query:
    def moved(feature: Feature) -> Feature:
        positions = tuple(at + window.before for at in feature.positions)
        edits = tuple(shifted(edit, window.before) for edit in feature.edits)
        return replace(feature, positions=positions, edits=edits)

    features = tuple(map(moved, query.features)) if window.before else query.features
    return Query(window.text, query.region.shifted(window.before), features, query.removed)
