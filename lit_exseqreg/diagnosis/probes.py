"""Probes: one change made to every name of a corpus, to see how many the model still finds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.diagnosis import mentions
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.text.casing import LOWER, UPPER
from lit_exseqreg.text.edits import Edit
from lit_exseqreg.text.names import Mention

LOWER_CASE, UPPER_CASE = "lower case", "upper case"
UNSEEN_NAMES, NEUTRAL_CONTEXT, NO_MORPHOLOGY = "unseen names", "neutral context", "no morphology"
ALL = "all"

# Each probe runs at most this share of the corpus's word budget.
_SHARE_OF_BUDGET = 0.6


@dataclass(frozen=True)
class Trial:
    """One region under one probe.

    Attributes:
        row: The number of its sentence.
        edited: The region in the changed sentence.
        found: All that the model finds in the changed sentence.
        was_right: Whether the model finds exactly this region in the original sentence.
    """

    row: int
    original: Mention
    edited: Mention
    found: tuple[Region, ...]
    was_right: bool

    @property
    def is_right(self) -> bool:
        return self.edited.region in self.found


@dataclass(frozen=True)
class Probe:
    """What one change did to the regions of one label, or of `ALL`.

    The regions are the gold ones or, if the corpus has none, the model's own.
    """

    name: str
    label: str
    trials: Sequence[Trial]

    @property
    def keys(self) -> list[tuple[int, int, int]]:
        """Each region's sentence and characters, by which two models' trials can be paired."""
        return [
            (one.row, *one.original.sentence.character_span(one.original.region.positions))
            for one in self.trials
        ]

    @cached_property
    def before(self) -> np.ndarray:
        return np.array([trial.was_right for trial in self.trials])

    @cached_property
    def after(self) -> np.ndarray:
        return np.array([trial.is_right for trial in self.trials])

    @property
    def change(self) -> float:
        """The change in the share of regions that are found: in recall, if they are gold."""
        return float(self.after.mean() - self.before.mean())

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% bootstrap interval of `change`."""
        return mean_interval(self.after.astype(float) - self.before)


def run_probes(tagged: TaggedCorpus) -> list[Probe]:
    """Runs every probe that fits the model and changes something, on a sample of the corpus.

    Returns:
        For each probe, its result for `ALL` and then for each label.
    """
    if not tagged.model.regions_are_in_input:
        return []
    rows = [row for row, regions in enumerate(tagged.references) if regions]
    words = int(_SHARE_OF_BUDGET * tagged.word_budget)
    # Counted in the text, as each model may cut words in its own way, and all must get one sample.
    rows = tagged.sample(rows, lambda row: tagged.sentences[row].text.count(" ") + 1, words)
    probes = []
    for name, edits_of in _changes(tagged).items():
        trials = _run(tagged, name, edits_of, rows)
        if any(trial.edited.sentence.text != trial.original.sentence.text for trial in trials) or (
            trials and name == NO_MORPHOLOGY
        ):
            probes.append(Probe(name, ALL, trials))
            for label in sorted({str(trial.original.region.label) for trial in trials}):
                of_label = [trial for trial in trials if trial.original.region.label == label]
                probes.append(Probe(name, label, of_label))
    return probes


def _changes(tagged: TaggedCorpus) -> dict[str, Callable[[Mention], list[Edit]]]:
    def recased(casing: str) -> Callable[[Mention], list[Edit]]:
        return lambda one: mentions.case_edits(
            one.sentence, one.region.positions, casing, tagged.language
        )

    changes = {LOWER_CASE: recased(LOWER), UPPER_CASE: recased(UPPER)}
    if tagged.finds_names:
        inventor, rng = mentions.NameInventor(tagged), np.random.default_rng(tagged.seed)
        changes[UNSEEN_NAMES] = lambda one: inventor.edits(one, rng)
        changes[NEUTRAL_CONTEXT] = mentions.context_edits
    if tagged.reads_morphology:
        changes[NO_MORPHOLOGY] = lambda one: mentions.tag_edits(one.sentence, one.region.positions)
    return changes


def _run(
    tagged: TaggedCorpus, name: str, edits_of: Callable[[Mention], list[Edit]], rows: Sequence[int]
) -> list[Trial]:
    """All the names of a sentence are changed at once, unless each is to stand alone."""

    def groups() -> Iterator[tuple[int, Sentence, Sequence[Region]]]:
        for row in rows:
            regions = tagged.references[row]
            for group in [[one] for one in regions] if name == NEUTRAL_CONTEXT else [regions]:
                yield row, tagged.sentences[row], group

    edited = [
        tagged.model.edit(s, [edit for one in group for edit in edits_of(Mention(s, one))])
        for _, s, group in groups()
    ]
    predictions = tagged.predict([one.sentence for one in edited], name)
    return [
        Trial(
            row=row,
            original=Mention(sentence, region),
            edited=Mention(changed.sentence, changed.locate(region)),
            found=found,
            was_right=region in tagged.predictions[row],
        )
        for (row, sentence, group), changed, found in zip(
            groups(), edited, predictions, strict=True
        )
        for region in group
    ]
