"""Probes: one change made to every name of a corpus, to see how many the model still finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress

import numpy as np

from lit_exseqreg.core.sentence import Region, outermost
from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.diagnosis.examples import Example, describe_regions
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, Trial
from lit_exseqreg.text.casing import LOWER, UPPER
from lit_exseqreg.text.names import Mention
from lit_exseqreg.text.transforms import DropTags, Isolate, Recase, Transform

LOWER_CASE, UPPER_CASE = "lower case", "upper case"
UNSEEN_NAMES, NEUTRAL_CONTEXT, NO_MORPHOLOGY = "unseen names", "neutral context", "no morphology"
ALL = "all"


@dataclass(frozen=True)
class Probed:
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

    @property
    def example(self) -> Example:
        now = describe_regions(self.edited.sentence, self.found, self.edited.region)
        note = f"Before the change: {self.original.region.label}. After it: {now}."
        return Example(self.row, self.original.region, note, self.edited)


@dataclass(frozen=True)
class Probe:
    """What one change did to the regions of one label, or of `ALL`.

    The regions are the gold ones or, if the corpus has none, the model's own.
    """

    name: str
    label: str
    trials: Sequence[Probed]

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

    @cached_property
    def lost(self) -> list[Probed]:
        """The trials in which the region is found before the change, and not after it."""
        return list(compress(self.trials, self.before & ~self.after))

    @property
    def change(self) -> float:
        """The change in the share of regions that are found: in recall, if they are gold."""
        return float(self.after.mean() - self.before.mean())

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% bootstrap interval of `change`. Mentions of one name are drawn together."""
        names = (trial.original.text for trial in self.trials)
        return mean_interval(self.after.astype(float) - self.before, names)


def probed_rows(tagged: TaggedCorpus) -> list[int]:
    """A sample of the sentences that have regions, within a probe's budget."""
    rows = [row for row, regions in enumerate(tagged.references) if regions]
    return tagged.affordable(rows, int, int, tagged.words_for(tagged.thresholds.probe_budget))


def run_probes(tagged: TaggedCorpus, rows: Sequence[int] | None = None) -> list[Probe]:
    """Runs every probe that fits the model and changes something, on `rows` or else on a sample.

    Returns:
        For each probe, its result for `ALL` and then for each label.
    """
    if not tagged.can_edit:
        return []
    rows = probed_rows(tagged) if rows is None else rows
    probes = []
    for name, transform in _transforms(tagged).items():
        trials = _run(tagged, name, transform, rows)
        if any(trial.edited.sentence.text != trial.original.sentence.text for trial in trials) or (
            trials and name == NO_MORPHOLOGY
        ):
            probes.append(Probe(name, ALL, trials))
            for label in sorted({str(trial.original.region.label) for trial in trials}):
                of_label = [trial for trial in trials if trial.original.region.label == label]
                probes.append(Probe(name, label, of_label))
    return probes


def _transforms(tagged: TaggedCorpus) -> dict[str, Transform]:
    transforms: dict[str, Transform] = {
        LOWER_CASE: Recase(LOWER, tagged.language),
        UPPER_CASE: Recase(UPPER, tagged.language),
    }
    if tagged.finds_names:
        transforms[UNSEEN_NAMES] = tagged.inventor.drawing_from(np.random.default_rng(tagged.seed))
        transforms[NEUTRAL_CONTEXT] = Isolate()
    if tagged.reads_morphology:
        transforms[NO_MORPHOLOGY] = DropTags()
    return transforms


def _run(
    tagged: TaggedCorpus, name: str, transform: Transform, rows: Sequence[int]
) -> list[Probed]:
    """All the names of a sentence are changed at once, unless each is to stand alone."""
    is_alone = isinstance(transform, Isolate)
    planned: list[tuple[int, Trial]] = []
    for row in rows:
        # A name inside another cannot be changed without changing that one too.
        mentions = [
            Mention(tagged.sentences[row], one) for one in outermost(tagged.references[row])
        ]
        edits = list(map(transform.edits, mentions))
        together = list(chain.from_iterable(edits))
        for mention, own in zip(mentions, edits, strict=True):
            # A pronoun or a role word has no unseen form, and says nothing about names.
            if own or name != UNSEEN_NAMES:
                planned.append((row, Trial(mention, own if is_alone else together, is_alone)))
    outcomes = tagged.run([trial for _, trial in planned], name)
    return [
        Probed(row, trial.mention, *outcome, trial.mention.region in tagged.predictions[row])
        for (row, trial), outcome in zip(planned, outcomes, strict=True)
        if outcome is not None
    ]
