"""The order in which findings take their errors, and the order in which they are shown."""

from collections.abc import Sequence
from itertools import islice

from lit_exseqreg.diagnosis.experiments import Diagnosis
from lit_exseqreg.diagnosis.rule_learning import Correction
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings import (
    confusions,
    conventions,
    corrections,
    experiments,
    names,
    slices,
    training,
    unlabelled,
)
from lit_exseqreg.findings.accounts import Accounts
from lit_exseqreg.findings.entities import Entities
from lit_exseqreg.findings.finding import Finding


def select_findings(
    entities: Entities, diagnosis: Diagnosis, rules: Sequence[Correction] = ()
) -> list[Finding]:
    """The priced findings, the costliest first, and then those without a price.

    The narrowest explanation of an error takes it. A diagnosis that has run no experiment gives
    the findings that need none.
    """
    accounts, matching, taught = Accounts(entities), entities.matching, entities.training
    if matching.has_gold and not matching.errors:
        return []
    has_names = not matching.is_classifier and getattr(matching, "can_edit", True)
    if matching.errors and has_names:
        _explain_names(accounts, diagnosis, rules)
    if matching.errors:
        experiments.find_shortcuts(accounts, diagnosis.shortcuts, THRESHOLDS.decided_share)
        if has_names:
            confusions.find_confusions(accounts)
        slices.find_slices(accounts)
        experiments.find_shortcuts(accounts, diagnosis.shortcuts)
        slices.find_imbalance(accounts)
        experiments.find_causes(accounts, diagnosis.causes)
    priced = sorted(accounts.findings, key=lambda one: -(one.points or 0))
    if taught and matching.errors and has_names:
        priced = training.with_shift(accounts, taught, priced)
    found = [
        *(corrections.with_remedy(accounts, f, rules) for f in priced[: THRESHOLDS.most_findings]),
        *(training.find_overlap(accounts) if taught else ()),
        *(unlabelled.find_capitals(matching) if has_names and not matching.has_gold else ()),
        *islice(experiments.unpriced_cues(accounts, diagnosis.shortcuts), THRESHOLDS.most_unpriced),
        *islice(experiments.probe_findings(accounts, diagnosis.probes), THRESHOLDS.most_unpriced),
    ]
    if has_names:
        return found
    # `augment` is only for entity taggers, and is always the last sentence of the advice.
    return [one._replace(advice=one.advice.partition(" `lit-exseqreg augment")[0]) for one in found]


def _explain_names(accounts: Accounts, diagnosis: Diagnosis, rules: Sequence[Correction]) -> None:
    taught = accounts.entities.training
    if taught:
        training.find_differences(accounts, taught)
    conventions.find_conventions(accounts)
    names.find_contradictions(accounts, {one.error: one.votes for one in diagnosis.doubts})
    names.find_dominant_names(accounts)
    if taught:
        training.find_mixed_labels(accounts, taught)
    names.find_failing_names(accounts)
    corrections.find_threshold(accounts, rules)
