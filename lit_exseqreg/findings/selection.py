"""The order in which findings take their errors, and the order in which they are shown."""

from collections.abc import Sequence
from dataclasses import astuple

from lit_exseqreg.diagnosis.experiments import Diagnosis
from lit_exseqreg.diagnosis.rule_learning import Correction
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings import conventions, corrections, experiments, names, slices, training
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
    accounts, matching = Accounts(entities), entities.matching
    if matching.has_gold and not matching.errors:
        return []
    taught = None if matching.is_classifier or not matching.errors else entities.training
    if taught:
        training.find_differences(accounts, taught)
    if matching.errors and not matching.is_classifier:
        conventions.find_conventions(accounts)
        names.find_contradictions(accounts, {one.error: one.votes for one in diagnosis.doubts})
        names.find_dominant_names(accounts)
        if taught:
            training.find_mixed_labels(accounts, taught)
        names.find_failing_names(accounts)
        corrections.find_threshold(accounts, rules)
    unpriced = [*experiments.find_shortcuts(accounts, diagnosis.shortcuts)]
    if matching.errors:
        slices.find_slices(accounts)
        slices.find_confusion(accounts)
        slices.find_imbalance(accounts)
        experiments.find_causes(accounts, diagnosis.causes)
    probed = experiments.probe_findings(accounts, diagnosis.probes)
    priced = sorted(accounts.findings, key=lambda one: -(one.points or 0))
    priced = [corrections.with_remedy(accounts, one, rules) for one in priced]
    # A shift has no errors of its own, and belongs with the finding that it most likely explains.
    broad = [at for at, one in enumerate(priced) if one.kind in ("balance", "unseen names")]
    if taught and broad and (shift := training.describe_shift(accounts, taught)):
        advice = "Label training data from the kind of text that the model will be given."
        first = priced[broad[0]]
        scores = "Precision is {:.2f} and recall {:.2f}.".format(*astuple(matching.scores()))
        detail = first.detail if first.kind == "balance" else f"{scores} {first.detail}"
        priced[broad[0]] = first._replace(
            title=f"{shift} {first.title}", detail=detail, advice=advice
        )
    overlap = training.find_overlap(accounts) if entities.training else ()
    most = THRESHOLDS.most_unpriced
    return [*priced[: THRESHOLDS.most_findings], *overlap, *unpriced[:most], *[*probed][:most]]
