"""Finding a model's shortcuts without being told what to look for.

1. Counting proposes cues that go with a predicted label, or with its errors.
2. Each is put into a few sentences that lack it, and those that change an answer are tested on
   other sentences. A cue is confirmed if it brings the label about, and a control edit does not.
3. A confirmed cue is taken out of the sentences that have it, which shows where it decided the
   answer. The corpus then says whether those answers are wrong.

Only predicted labels are used, so any model will do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from typing import ClassVar

import numpy as np
import scipy

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_candidates import Candidate, SiteIndex
from lit_exseqreg.diagnosis.cue_hosts import HostPool
from lit_exseqreg.diagnosis.cue_kinds import Casing, Cue, Host
from lit_exseqreg.diagnosis.cue_verdicts import (
    HARMFUL,
    NOT_JUDGED,
    SUSPECT,
    Removal,
    judge,
)
from lit_exseqreg.diagnosis.examples import Example
from lit_exseqreg.diagnosis.sites import Site, find_sites, labels_in
from lit_exseqreg.diagnosis.tagged import Outcome, TaggedCorpus, Trial
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.text.casing import LOWER

# Each site counts its sentence's words. A corpus with more is sampled.
_COUNTED_WORDS, _LONGEST_TEXT = 600_000, 1_000
_SCREENED_AT_ONCE = 8
_EXAMPLE_WORDS = 10


@dataclass(frozen=True)
class LearnedCue:
    """A cue that was shown to bring a label about.

    Attributes:
        feature, kind, place: The cue, such as `in`, `word`, `just before`.
        verdict: `harmful`, `suspect`, `real cue` or, where no gold label can clear it,
            `not judged`.
        evidence: What speaks against the cue: `gold labels`, `other mentions` of the same names,
            or the `rest of the text`. Empty for a real cue.
        regions: How many regions of the corpus have the cue and get the label.
        decided: About how many of those lose the label when the cue is taken out.
        harm: About how many of those the evidence gives another label. `None` if not judged.
        effect: The share of the `trials` in which planting the cue brought the label about
            where a control edit did not. Its 95% interval is from `low` to `high`.
        harmed: The sites that the evidence gives another label, each after that label.
        hosts: The sites that it was planted at.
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
    harm: int | None
    effect: float
    low: float
    high: float
    trials: int
    examples: tuple[Example, ...] = field(repr=False)
    cue: Cue = field(repr=False)
    sites: Sequence[Site] = field(repr=False)
    harmed: Sequence[tuple[str, Site]] = field(repr=False)
    hosts: Sequence[Host] = field(repr=False)

    @property
    def is_harmful(self) -> bool:
        return self.verdict in (HARMFUL, SUSPECT)

    def is_serious(self, regions: int) -> bool:
        """Whether it is surely harmful, or a suspect that harms many `regions` or most trials."""
        is_costly = (self.harm or 0) >= max(
            THRESHOLDS.serious_share * regions, THRESHOLDS.fewest_harmed
        )
        is_large = is_costly or self.effect >= THRESHOLDS.serious_effect
        return self.verdict == HARMFUL or (self.is_harmful and is_large)


def find_shortcuts(tagged: TaggedCorpus) -> list[LearnedCue]:
    """The cues that the model follows: the harmful ones by their harm, and then the real ones."""
    if not (tagged.finds_names or tagged.is_classifier):
        return []
    sites = [site for site in find_sites(tagged) if len(site.folded) <= _LONGEST_TEXT]
    counted = tagged.sample(sites, lambda site: len(site.folded), _COUNTED_WORDS)
    windows = tagged.windows.of(site.row for site in counted)
    index = SiteIndex([one for one in counted if len(windows[one.row].text.words) <= _LONGEST_TEXT])
    scale = len(sites) / max(len(index.sites), 1)
    # Nearly all words in lower case are rightly no entity. The casing probe measures the others.
    candidates = (
        one
        for one in index.candidates(with_tags=tagged.reads_morphology)
        if (one.cue, one.label) != (Casing(LOWER), OUTSIDE)
    )
    leading = list(islice(candidates, THRESHOLDS.screened_cues))
    ledger, budget = tagged.runner.ledger, tagged.words_for(THRESHOLDS.cue_budget)
    start = ledger.words
    ruled = {site for one in leading if one.rules_from_afar for site in one.sites}
    pool = HostPool(index.sites, tagged.seed, avoided=ruled)
    found: list[LearnedCue] = []
    # That a word is no entity needs no explaining, unless the corpus says that it is one.
    cases = (one for one in leading if one.label != OUTSIDE or one.contested)
    screened = _screened(cases, pool, tagged, start + THRESHOLDS.screening_share * budget)
    for case, hosts in screened[: THRESHOLDS.tested_cues]:
        found += filter(None, [_tested(case, pool, hosts, tagged, scale)])
        if ledger.words >= start + budget:
            break
    return _without_repeats([one for one in found if one.is_harmful or one.label != OUTSIDE])


def _screened(
    candidates: Iterator[Candidate], pool: HostPool, tagged: TaggedCorpus, until: float
) -> list[tuple[Candidate, list[Host]]]:
    """The candidates that change some answer, with their hosts. The most harmful may come first.

    Args:
        until: It stops when the runner has been asked about this many words.
    """
    promising: list[tuple[float, Candidate, list[Host]]] = []
    while tagged.runner.ledger.words < until and (
        cases := [*islice(candidates, _SCREENED_AT_ONCE)]
    ):
        count = THRESHOLDS.screening_hosts
        plans = [(one.cue, pool.draw(one.cue, one.label, one.contested, count)) for one in cases]
        for case, (_, hosts), outcomes in zip(cases, plans, _planted(tagged, plans), strict=True):
            if flips := int(_gives(case.label, outcomes).sum()):
                at_stake = len(case.contested) + len(case.sites) / 4
                # One more flip is assumed, as a few hosts give only a rough idea of the effect.
                promising.append(((flips + 1) ** 2 * at_stake, case, hosts))
    return [(case, hosts) for _, case, hosts in sorted(promising, key=lambda one: -one[0])]


def _tested(
    case: Candidate, pool: HostPool, screening: Sequence[Host], tagged: TaggedCorpus, scale: float
) -> LearnedCue | None:
    """The cue, if planting it does more than its controls and it can be judged.

    Args:
        screening: The hosts that chose it. Its luck there must not count towards confirming it.
        scale: How many sites of the corpus each counted one stands for.
    """
    cue, label, most = case.cue, case.label, THRESHOLDS.testing_hosts
    fresh = pool.draw(cue, label, case.contested, most, {host.site.row for host in screening})
    # Each cue is looked at twice, and the second look is spared if the first is not promising.
    needed = THRESHOLDS.cue_significance / (2 * THRESHOLDS.tested_cues)
    for hosts in (fresh[: most // 2], fresh):
        [planted] = _planted(tagged, [(cue, hosts)])
        flips, controls, chance = _gives(label, planted), [], 0.0
        if _chance_of_lead(flips, np.zeros_like(flips)) >= THRESHOLDS.cue_significance:
            return None
        for control in cue.controls():
            controls.append(_gives(label, _planted(tagged, [(control, hosts)])[0]))
            chance = max(chance, _chance_of_lead(flips, controls[-1]))
            if chance >= THRESHOLDS.cue_significance:
                return None
        if chance < needed:
            break
    else:
        return None
    # Where the control edit gives the label too, the cue has nothing left to show.
    shown = flips[~controls[0]]
    interval = scipy.stats.binomtest(int(shown.sum()), len(shown)).proportion_ci(method="wilson")
    if (judgement := judge(case, tagged, shown.mean())) is None:
        return None
    changed = compress(zip(hosts, planted, strict=True), flips & ~controls[0])
    feature, kind, place = cue.columns
    return LearnedCue(
        label=label,
        feature=feature,
        kind=kind,
        place=place,
        verdict=judgement.verdict,
        evidence=judgement.evidence,
        regions=round(scale * len(case.sites)),
        decided=round(scale * judgement.decided),
        harm=None if judgement.verdict == NOT_JUDGED else round(scale * judgement.harm),
        effect=float(shown.mean()),
        low=float(interval.low),
        high=float(interval.high),
        trials=len(shown),
        examples=_examples(label, judgement.harmed, [(h.site, one) for h, one in changed if one]),
        cue=cue,
        sites=case.sites,
        harmed=[(rival, one.site) for rival, one in judgement.harmed],
        hosts=[*screening, *hosts],
    )


def _planted(
    tagged: TaggedCorpus, plans: Sequence[tuple[Cue, Sequence[Host]]]
) -> list[list[Outcome | None]]:
    """For each cue, the outcomes of planting it at its hosts, from one run of the model."""
    trials = [Trial(host.site.mention, cue.plant(host)) for cue, hosts in plans for host in hosts]
    outcomes = iter(tagged.run(trials, "shortcuts"))
    return [list(islice(outcomes, len(hosts))) for _, hosts in plans]


def _gives(label: str, outcomes: Sequence[Outcome | None]) -> np.ndarray:
    return np.array([label in labels_in(outcome) for outcome in outcomes], bool)


def _examples(
    label: str, harmed: Sequence[tuple[str, Removal]], planted: Sequence[tuple[Site, Outcome]]
) -> tuple[Example, ...]:
    """A sentence of the corpus that the cue harms, and others that it changes when put in."""

    def example(site: Site, outcome: Outcome, note: str) -> Example:
        return Example(site.row, site.region, note, outcome.mention)

    def readable(site: Site) -> int:
        return abs(len(site.folded) - _EXAMPLE_WORDS)

    repaired = [one for rival, one in harmed if labels_in(one.outcome) == {rival}]
    natural = [
        example(
            site, outcome, f"{label} as written, but {min(labels_in(outcome))} without the cue."
        )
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


def _without_repeats(shortcuts: Sequence[LearnedCue]) -> list[LearnedCue]:
    """Of cues that act at mostly the same sites, only the one that explains most is kept."""
    kept: list[LearnedCue] = []

    def strength(one: LearnedCue) -> tuple[bool, float]:
        return one.is_harmful, one.effect * ((one.harm or 0) if one.is_harmful else one.regions)

    for one in sorted(shortcuts, key=strength, reverse=True):
        own = {site for _, site in one.harmed} if one.is_harmful else set(one.sites)
        covered = {site for other in kept if other.label == one.label for site in other.sites}
        if 2 * len(own & covered) <= len(own):
            kept.append(one)
    return sorted(kept, key=lambda one: (-one.is_harmful * (one.harm or 0), -one.decided))


def _chance_of_lead(flips: np.ndarray, control: np.ndarray) -> float:
    """A sign test's p-value for a cue outdoing a control. It is 1 if the lead is small."""
    wins, losses = int((flips & ~control).sum()), int((control & ~flips).sum())
    is_large = wins - losses > THRESHOLDS.least_cue_effect * len(flips)
    return scipy.special.bdtr(losses, wins + losses, 0.5) if is_large else 1
