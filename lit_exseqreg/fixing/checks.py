"""What `diff` measures of two models: their scores, the probes and each one's shortcuts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import scipy

from lit_exseqreg.diagnosis.cue_hosts import HostPool
from lit_exseqreg.diagnosis.cue_kinds import Host, Tags
from lit_exseqreg.diagnosis.cue_wording import describe_shortcut
from lit_exseqreg.diagnosis.cues import LearnedCue, find_shortcuts
from lit_exseqreg.diagnosis.probes import ALL, probed_rows, run_probes
from lit_exseqreg.diagnosis.sites import find_sites, labels_in
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, Trial
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.fixing.changes import BROKEN, FIXED, Change
from lit_exseqreg.fixing.paired_tests import REGRESSED, Check, paired_check
from lit_exseqreg.matching import Matching


def score_checks(
    old: Matching, new: Matching, changed: Sequence[Change], lost: Sequence[str], allowed: float
) -> Iterator[Check]:
    """The overall score, and then each type's.

    Args:
        changed: The answers that differ between the two.
        lost: The corpus's types that only the old model has.
    """
    labels = sorted({str(one.label) for gold in old.judged_gold for one in gold})
    for label in (None, *labels):
        keeps = None if label is None else lambda _, one, label=label: one.label == label
        sides = [matching.counts(keeps) for matching in (old, new)]
        terms = np.column_stack([c for n in sides for c in (2 * n[:, 0], n[:, 1] + n[:, 2])])
        check = paired_check(
            "score",
            f"F1 of {label}" if label else "Accuracy" if old.is_classifier else "F1",
            terms,
            old.units,
            allowed=allowed + THRESHOLDS.type_margin * bool(label),
            to_rule_out=None if label else allowed + THRESHOLDS.drop_to_rule_out,
        )
        own = [one for one in changed if label in (None, one.gold)]
        is_gone = check.new == 0 and (label in lost or (not label and check.old >= 0.5))
        if -check.change > check.allowed and (is_gone or _has_collapsed(check, own)):
            check = replace(check, result=REGRESSED)
        yield check


def _has_collapsed(check: Check, changed: Sequence[Change]) -> bool:
    """Whether half of a score is lost, on more names than chance explains, in however few texts."""
    names = Counter(change for change, _ in {(c.change, c.text[c.start : c.end]) for c in changed})
    chance = scipy.special.bdtr(names[FIXED], names[FIXED] + names[BROKEN], 0.5)
    least = THRESHOLDS.vanished_significance if check.new == 0 else THRESHOLDS.diff_significance
    return check.new <= check.old / 2 and chance < least


def probe_checks(old: TaggedCorpus, new: TaggedCorpus, allowed: float) -> Iterator[Check]:
    """Resamples names, as a probe tends to do the same to all the mentions of one."""
    rows = probed_rows(old)
    before, after = (
        {p.name: dict(zip(p.keys, p.trials, strict=True)) for p in probes if p.label == ALL}
        for probes in (run_probes(old, rows), run_probes(new, rows))
    )
    measure = "Accuracy" if old.is_classifier else "Recall"
    for name in (name for name in before if name in after):
        if keys := sorted(before[name].keys() & after[name].keys()):
            counts = [(before[name][key].is_right, 1, after[name][key].is_right, 1) for key in keys]
            names = (before[name][key].original.text for key in keys)
            title = f"{measure} with {name}"
            yield paired_check("probe", title, np.array(counts), names, allowed=allowed)


def shortcut_checks(old: TaggedCorpus, new: TaggedCorpus, allowed: float) -> list[Check]:
    """Tries each model's serious shortcuts on both, in sentences that did not choose them."""
    checks: dict[object, Check] = {}
    both_read_tags = old.reads_morphology and new.reads_morphology
    for own in (new, old):
        regions = sum(map(len, own.references))
        for one in find_shortcuts(own):
            is_testable = both_read_tags or not isinstance(one.cue, Tags)
            if not (one.is_serious(regions) and is_testable) or (one.cue, one.label) in checks:
                continue
            if hosts := _fresh_hosts(one, own, old if own is new else new):
                counts = np.hstack([_followed(one, hosts, model) for model in (old, new)])
                title = describe_shortcut(one, own.is_classifier)
                names = (host.site.name for host in hosts)
                check = paired_check("shortcut", title, counts, names, allowed=allowed)
                checks[one.cue, one.label] = check
    return list(checks.values())


def _fresh_hosts(shortcut: LearnedCue, own: TaggedCorpus, other: TaggedCorpus) -> list[Host]:
    """Sites that the cue was not confirmed at, in sentences that both models cut alike."""
    used = {(host.site.row, host.site.start) for host in shortcut.hosts}
    sites = [
        site
        for site in find_sites(own)
        if (site.row, site.start) not in used
        and site.sentence.words == other.sentences[site.row].words
    ]
    pool = HostPool(sites, own.seed + 1)
    return pool.draw(shortcut.cue, shortcut.label, shortcut.harmed, THRESHOLDS.testing_hosts)


def _followed(shortcut: LearnedCue, hosts: Sequence[Host], tagged: TaggedCorpus) -> np.ndarray:
    """[hosts, 2]: whether the cue gave its label, and whether the control edit left room to."""
    hosts = [h._replace(site=replace(h.site, sentence=tagged.sentences[h.site.row])) for h in hosts]
    cue, control_cue = shortcut.cue, shortcut.cue.controls()[0]
    trials = [
        Trial(host.site.mention, one.plant(host)) for host in hosts for one in (cue, control_cue)
    ]
    outcomes = tagged.run(trials, "shortcuts")
    planted, control = np.reshape([shortcut.label in labels_in(o) for o in outcomes], (-1, 2)).T
    counts = ~control & np.reshape([one is not None for one in outcomes], (-1, 2)).all(axis=1)
    return np.column_stack([planted & counts, counts])
