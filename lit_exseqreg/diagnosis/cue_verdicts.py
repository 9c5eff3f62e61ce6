"""Whether a cue that the model follows is harmful, or a real one such as `Mr.` before a person.

A corpus may share the bad labels that taught the shortcut, so gold labels that agree with a cue do
not clear it. The other mentions of the same names, and the rest of the text, are asked too.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_candidates import Candidate
from lit_exseqreg.diagnosis.cue_kinds import NameWord, Neighbours
from lit_exseqreg.diagnosis.sites import Site, labels_in
from lit_exseqreg.diagnosis.tagged import Outcome, TaggedCorpus, Trial
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS

HARMFUL, SUSPECT, REAL_CUE, NOT_JUDGED = "harmful", "suspect", "real cue", "not judged"
GOLD_LABELS, OTHER_MENTIONS, REST_OF_TEXT = "gold labels", "other mentions", "rest of the text"

_REMOVALS = 24
_FEWEST_CONTRADICTED, _LEAST_CONTRADICTED = 3, 0.25
_ENOUGH_KNOWN_NAMES = 8
_OVERRULING_EFFECT, _LEAST_BASE_RATE, _MOST_AGREEMENT = 0.7, 0.05, 0.4


class Removal(NamedTuple):
    """A site without its cue. It was sampled to stand for `weight` sites of the corpus."""

    site: Site
    outcome: Outcome
    weight: float

    @property
    def is_decided(self) -> bool:
        """Whether the label went with the cue."""
        return self.site.label not in labels_in(self.outcome)


class Judgement(NamedTuple):
    """`decided` and `harm` count sites of the corpus. `harmed` has each one's proper label."""

    verdict: str
    evidence: str
    decided: float
    harm: float
    harmed: list[tuple[str, Removal]]


def judge(case: Candidate, tagged: TaggedCorpus, effect: float) -> Judgement | None:
    """Takes the cue out of its sites, and weighs the answers that it turns out to have decided.

    Returns:
        `None` if it errs too often for a real cue, but on too few names to be sure of that.
    """
    label, elsewhere, removals = case.label, case.elsewhere, _remove(case, tagged)
    decided = [one for one in removals if one.is_decided]
    wrong = [one for one in decided if one.site.gold not in (None, label)]
    right = [one for one in decided if one.site.gold == label]
    known = [one for one in removals if elsewhere[one.site]]
    contradicted = [one for one in decided if elsewhere[one.site] not in (None, label)]
    backed = [one for one in decided if elsewhere[one.site] == label]
    contested = [(rival, one) for one in decided if (rival := case.rival(one.site))]
    total, harm = _mentions(decided), _mentions([one for _, one in contested])

    if _names(backed) >= _names(wrong) > _names(right):
        # The names' other mentions side with the model, so it is these gold labels that are off.
        wrong = []
    if _is_more_than_tolerated(wrong, right):
        return Judgement(HARMFUL, GOLD_LABELS, total, harm, contested)
    least = max(_FEWEST_CONTRADICTED, _names(backed), _LEAST_CONTRADICTED * _names(known))
    if _names(contradicted) >= least:
        # The names that occur nowhere else are taken to fare like those that do.
        harm = total * _mentions(contradicted) / _mentions(contradicted + backed)
        return Judgement(SUSPECT, OTHER_MENTIONS, total, harm, contested)
    typed = [one for one in removals if labels_in(one.outcome) != {OUTSIDE}]
    # Without its neighbour, an unknown name gets a mere guess, which says nothing against `Mr.`.
    is_open = label != OUTSIDE and not isinstance(case.cue, Neighbours | NameWord)
    is_open &= _names(known) < _ENOUGH_KNOWN_NAMES
    if is_open and effect >= _OVERRULING_EFFECT and _is_unrelated(typed, case.base_rate):
        overruled = [(min(labels_in(one.outcome)), one) for one in typed if one.is_decided]
        harm = _mentions([one for _, one in overruled])
        return Judgement(SUSPECT, REST_OF_TEXT, total, harm, overruled)
    if _names(wrong) > THRESHOLDS.tolerated_errors * _names(decided):
        is_enough = _names(wrong) >= THRESHOLDS.fewest_harmed
        return Judgement(SUSPECT, GOLD_LABELS, total, harm, contested) if is_enough else None
    if all(site.gold is None for site in case.sites):
        return Judgement(NOT_JUDGED, "", total, 0, [])
    errors = [(str(one.site.gold), one) for one in wrong]
    return Judgement(REAL_CUE, "", total, _mentions(wrong), errors)


def _remove(case: Candidate, tagged: TaggedCorpus) -> list[Removal]:
    """Contested sites are sampled apart from the others, since they may be few."""
    groups = [
        [site for site in case.sites if bool(case.rival(site)) == is_contested]
        for is_contested in (True, False)
    ]
    rng, removals = np.random.default_rng(tagged.seed), []
    for group in groups:
        sample = [group[at] for at in rng.permutation(len(group))[:_REMOVALS]]
        trials = [Trial(site.mention, case.cue.remove(site)) for site in sample]
        for site, outcome in zip(sample, tagged.run(trials, "shortcuts"), strict=True):
            removals += [Removal(site, outcome, len(group) / len(sample))] if outcome else []
    return removals


def _mentions(removals: Sequence[Removal]) -> float:
    return sum(one.weight for one in removals)


def _names(removals: Sequence[Removal]) -> float:
    """As `_mentions`, but a name counts once, however often it occurs."""
    repeats = Counter(one.site.name for one in removals)
    return sum(one.weight / repeats[one.site.name] for one in removals)


def _is_more_than_tolerated(wrong: Sequence[Removal], right: Sequence[Removal]) -> bool:
    if not wrong:
        return False
    observed = len({one.site.name for one in (*wrong, *right)})
    errors = round(observed * _names(wrong) / (_names(wrong) + _names(right)))
    return (
        scipy.stats.binom.sf(errors - 1, observed, THRESHOLDS.tolerated_errors)
        < THRESHOLDS.harm_significance
    )


def _is_unrelated(removals: Sequence[Removal], base_rate: float) -> bool:
    """Whether, without the cue, the label is hardly commoner than it is for any other entity.

    When a real cue is removed, the model still leans to its label, because the rest of the text
    agrees. If the label only ever occurs with the cue, there is nothing to compare it with.
    """
    if not removals or base_rate < _LEAST_BASE_RATE:
        return False
    observed = len({one.site.name for one in removals})
    kept = observed * _names([one for one in removals if not one.is_decided]) / _names(removals)
    at_most = scipy.stats.beta.ppf(0.9, kept + 1, max(observed - kept, 0) + 1)
    return at_most < base_rate + _MOST_AGREEMENT * (1 - base_rate)
