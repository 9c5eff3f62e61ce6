"""Finding a model's shortcuts without being told what to look for.

1. Counting proposes cues that go with a predicted label, or with its errors.
2. Each is put into sentences that lack it. It is confirmed if it brings the label about, and a
   control edit does not.
3. A confirmed cue is taken out of the sentences that have it, which shows where it decided the
   answer. The corpus then says whether those answers are wrong.

Only predicted labels are used, so any model will do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from typing import ClassVar

import numpy as np
from scipy import stats

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_candidates import SiteIndex
from lit_exseqreg.diagnosis.cue_experiments import Experiments, Outcome, gives, plantings
from lit_exseqreg.diagnosis.cue_hosts import HostPool
from lit_exseqreg.diagnosis.cue_kinds import Casing, Cue
from lit_exseqreg.diagnosis.cue_verdicts import HARMFUL, REAL_CUE, Case, Removal, judge
from lit_exseqreg.diagnosis.findings import Example
from lit_exseqreg.diagnosis.sites import Site, find_sites
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.text.casing import LOWER
from lit_exseqreg.text.names import Mention

# How many words may be run through the model, in the unit of `TaggedCorpus.word_budget`.
_WORD_BUDGETS = 4
_SCREENING_SHARE = 0.35
# Each site counts its sentence's words. A corpus with more is sampled.
_COUNTED_WORDS, _LONGEST_TEXT = 600_000, 1_000
_MOST_SCREENED, _SCREENED_AT_ONCE, _FEW_HOSTS = 160, 8, 10
_MOST_TESTED, _HOSTS = 48, 48
_LEAST_EFFECT, _SIGNIFICANCE = 0.15, 0.01
_SERIOUS_SHARE, _SERIOUS_HARM, _SERIOUS_EFFECT = 0.01, 6, 0.5
_EXAMPLE_WORDS = 10


@dataclass(frozen=True)
class Shortcut:
    """A cue that was shown to bring a label about.

    Attributes:
        feature, kind, place: The cue, such as `in`, `word`, `just before`.
        verdict: `harmful`, `suspect` or `real cue`.
        evidence: What speaks against the cue: `gold labels`, `other mentions` of the same names,
            or the `rest of the text`. Empty for a real cue.
        regions: How many regions of the corpus have the cue and get the label.
        decided: About how many of those lose the label when the cue is taken out.
        harm: About how many of those the evidence gives another label.
        effect: The share of the `trials` in which planting the cue brought the label about
            where a control edit did not. Its 95% interval is from `low` to `high`.
        harmed: The sites that the evidence gives another label, each after that label.
        planted: The trials' sentences with the cue in them, and whether each got the label.
    """

    COLUMNS: ClassVar = (
        *("label", "feature", "kind", "place", "verdict", "evidence", "regions", "decided"),
        *("harm", "effect", "low", "high", "trials"),
    )

    label: str
    feature: str
    kind: str
    place: str
    verdict: str
    evidence: str
    regions: int
    decided: int
    harm: int
    effect: float
    low: float
    high: float
    trials: int
    examples: tuple[Example, ...] = field(repr=False)
    cue: Cue = field(repr=False)
    sites: Sequence[Site] = field(repr=False)
    harmed: Sequence[tuple[str, Site]] = field(repr=False)
    planted: Sequence[tuple[Mention, bool]] = field(repr=False)

    @property
    def is_harmful(self) -> bool:
        return self.verdict != REAL_CUE

    def is_serious(self, regions: int) -> bool:
        """Whether it is surely harmful, or a suspect that harms many `regions` or most trials."""
        is_costly = self.harm >= max(_SERIOUS_SHARE * regions, _SERIOUS_HARM)
        is_large = is_costly or self.effect >= _SERIOUS_EFFECT
        return self.verdict == HARMFUL or (self.is_harmful and is_large)


def find_shortcuts(tagged: TaggedCorpus) -> list[Shortcut]:
    """The cues that the model follows: the harmful ones by their harm, and then the real ones."""
    if not (tagged.finds_names or tagged.is_classifier):
        return []
    budget = _WORD_BUDGETS * tagged.word_budget
    sites = [site for site in find_sites(tagged) if len(site.folded) <= _LONGEST_TEXT]
    index = SiteIndex(tagged.sample(sites, lambda site: len(site.folded), _COUNTED_WORDS))
    scale = len(sites) / max(len(index.sites), 1)
    # Nearly all words in lower case are rightly no entity. The casing probe measures the others.
    candidates = (
        one
        for one in index.candidates(with_tags=tagged.reads_morphology)
        if (one.cue, one.label) != (Casing(LOWER), OUTSIDE)
    )
    leading = list(islice(candidates, _MOST_SCREENED))
    experiments = Experiments(tagged)
    pool = HostPool(index.sites, tagged.seed, avoided=index.ruled_sites(leading))
    found: list[Shortcut] = []
    cases = (Case.of(candidate, index) for candidate in leading)
    for case in _screened(cases, pool, experiments, _SCREENING_SHARE * budget)[:_MOST_TESTED]:
        found += filter(None, [_tested(case, pool, experiments, scale)])
        if experiments.words_run >= budget:
            break
    # That a word is no entity needs no explaining, unless it is one.
    return _without_repeats([one for one in found if one.is_harmful or one.label != OUTSIDE])


def _screened(
    candidates: Iterator[Case], pool: HostPool, experiments: Experiments, budget: float
) -> list[Case]:
    """The candidates that change some answer, those that may do most harm first."""
    promise: list[tuple[float, Case]] = []
    while experiments.words_run < budget and (cases := [*islice(candidates, _SCREENED_AT_ONCE)]):
        trials = [
            plantings(one.cue, pool.draw(one.cue, one.label, one.contested, _FEW_HOSTS))
            for one in cases
        ]
        for case, outcomes in zip(cases, experiments.run(trials), strict=True):
            if flips := int(gives(case.label, outcomes).sum()):
                at_stake = len(case.contested) + len(case.sites) / 4
                promise.append((flips**2 * at_stake, case))
    return [case for _, case in sorted(promise, key=lambda one: -one[0])]


def _tested(case: Case, pool: HostPool, experiments: Experiments, scale: float) -> Shortcut | None:
    """The shortcut, if planting the cue does more than its controls and it can be judged.

    Args:
        scale: How many sites of the corpus each counted one stands for.
    """
    cue, label = case.cue, case.label
    hosts = pool.draw(cue, label, case.contested, _HOSTS)
    [planted] = experiments.run([plantings(cue, hosts)])
    flips = gives(label, planted)
    if flips.sum() <= _LEAST_EFFECT * len(hosts):
        return None
    outcomes = experiments.run([plantings(control, hosts) for control in cue.controls()])
    controls = [gives(label, of_control) for of_control in outcomes] or [np.zeros_like(flips)]
    if not all(_exceeds(flips, control) for control in controls):
        return None
    # Where the control edit gives the label too, the cue has nothing left to show.
    shown = flips[~controls[0]]
    interval = stats.binomtest(int(shown.sum()), len(shown)).proportion_ci(method="wilson")
    if (judgement := judge(case, experiments, shown.mean())) is None:
        return None
    changed = [(host.site, one) for host, one in zip(hosts, planted, strict=True)]
    feature, kind, place = cue.columns
    return Shortcut(
        label=label,
        feature=feature,
        kind=kind,
        place=place,
        verdict=judgement.verdict,
        evidence=judgement.evidence,
        regions=round(scale * len(case.sites)),
        decided=round(scale * judgement.decided),
        harm=round(scale * judgement.harm),
        effect=float(shown.mean()),
        low=float(interval.low),
        high=float(interval.high),
        trials=len(shown),
        examples=_examples(label, judgement.harmed, list(compress(changed, flips & ~controls[0]))),
        cue=cue,
        sites=case.sites,
        harmed=[(rival, one.site) for rival, one in judgement.harmed],
        planted=[(one.mention, label in one.labels) for one in compress(planted, ~controls[0])],
    )


def _examples(
    label: str, harmed: Sequence[tuple[str, Removal]], planted: Sequence[tuple[Site, Outcome]]
) -> tuple[Example, ...]:
    """A sentence of the corpus that the cue harms, and others that it changes when put in."""

    def example(site: Site, outcome: Outcome, note: str) -> Example:
        return Example(site.row, site.region, note, outcome.mention)

    def readable(site: Site) -> int:
        return abs(len(site.folded) - _EXAMPLE_WORDS)

    repaired = [one for rival, one in harmed if one.outcome.labels == {rival}]
    natural = [
        example(site, outcome, f"{label} as written, but {min(outcome.labels)} without the cue.")
        for site, outcome, _ in sorted(repaired, key=lambda one: readable(one.site))[:1]
    ]
    made = [
        example(site, outcome, f"{site.label} as written, but {label} with the cue.")
        for site, outcome in sorted(planted, key=lambda one: readable(one[0]))
    ]
    by_row: dict[int, Example] = {}
    for one in natural + made:
        by_row.setdefault(one.row, one)
    return tuple(by_row.values())[:3]


def _without_repeats(shortcuts: Sequence[Shortcut]) -> list[Shortcut]:
    """Of cues that act at mostly the same sites, only the one that explains most is kept."""
    kept: list[Shortcut] = []

    def strength(one: Shortcut) -> tuple[bool, float]:
        return one.is_harmful, one.effect * (one.harm if one.is_harmful else one.regions)

    for one in sorted(shortcuts, key=strength, reverse=True):
        own = {site for _, site in one.harmed} if one.is_harmful else set(one.sites)
        covered = {site for other in kept if other.label == one.label for site in other.sites}
        if 2 * len(own & covered) <= len(own):
            kept.append(one)
    return sorted(kept, key=lambda one: (-one.is_harmful * one.harm, -one.decided))


def _exceeds(flips: np.ndarray, control: np.ndarray) -> bool:
    """By a sign test on the hosts where only one of the two edits changed the answer."""
    wins, losses = int((flips & ~control).sum()), int((control & ~flips).sum())
    is_large = wins - losses >= _LEAST_EFFECT * len(flips)
    return is_large and stats.binom.sf(wins - 1, wins + losses, 0.5) < _SIGNIFICANCE
