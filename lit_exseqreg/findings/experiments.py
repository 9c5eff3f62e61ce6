"""Findings that need experiments on the model: shortcuts, causes and probes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.diagnosis import causes, probes
from lit_exseqreg.diagnosis.cue_kinds import NameWord, Tags
from lit_exseqreg.diagnosis.cue_verdicts import (
    GOLD_LABELS,
    NOT_JUDGED,
    OTHER_MENTIONS,
    REST_OF_TEXT,
)
from lit_exseqreg.diagnosis.cue_wording import describe_shortcut
from lit_exseqreg.diagnosis.cues import LearnedCue
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings.accounts import Accounts, commonest, disputed_words, outcome_of
from lit_exseqreg.findings.finding import Estimate, Finding
from lit_exseqreg.matching.errors import BOUNDARY, SPURIOUS, Error

_CLEAR_DIFFERENCE = 0.1
_MORE_NAMES = (
    "Train on more varied names. `lit-exseqreg augment --names CORPUS` swaps real ones in."
)
_MORE_CASES = (
    "If your text is written so, add recased sentences to the training data. "
    "`lit-exseqreg augment --dev SAMPLE` adds them, given a sample of that text."
)
_BETTER_ANALYSES = "Check the analyzer on these words, and use the one that the model trained with."

# What each cause is, the experiment that shows it, and its remedy.
_CAUSES = {
    causes.NAME: (
        "the words themselves, and not their context",
        "other words are tagged right in their place",
        "Add these words to the training data, labelled as this corpus labels them.",
    ),
    causes.CONTEXT: (
        "their context",
        "the same words are tagged right in other sentences",
        "Label more sentences like these, and look for what they share.",
    ),
    causes.CASING: ("letter case", "changing only the case repairs the error", _MORE_CASES),
    causes.MORPHOLOGY: ("their analyses", "deleting the tags repairs the error", _BETTER_ANALYSES),
    causes.WORD: (
        "a single word",
        "erasing one word repairs the error",
        "Look for words that recur in these errors' causes, and add counterexamples for them.",
    ),
}
# Each probe's title, what it does to a name, and its remedy.
_PROBES = {
    probes.LOWER_CASE: ("depends on capital letters", "written in lower case", _MORE_CASES),
    probes.UPPER_CASE: ("is thrown by text in capitals", "written in capitals", _MORE_CASES),
    probes.UNSEEN_NAMES: ("depends on the names themselves", "given made-up names", _MORE_NAMES),
    probes.NO_MORPHOLOGY: ("needs good analyses", "stripped of their tags", _BETTER_ANALYSES),
}
_IF_UNSOUND = (
    "Decide whether the cue really means {label}. If not, correct the training sentences that "
    "have it, and add counterexamples."
)
# What speaks against a cue, and the remedy.
_EVIDENCE = {
    GOLD_LABELS: (
        "and about {harm} of those answers are wrong",
        "Train on examples of the cue with other labels.",
    ),
    OTHER_MENTIONS: (
        "and in about {harm} of them the name has another label where the cue is absent",
        _IF_UNSOUND,
    ),
    REST_OF_TEXT: (
        "and in about {harm} of them the rest of the text points to another label",
        _IF_UNSOUND,
    ),
}
_UNJUDGED = (
    "such as {names}. Without gold labels, whether those are right is not known",
    "Read some of these answers, or label a sample and run the report on that.",
)


def find_shortcuts(
    accounts: Accounts, cues: Sequence[LearnedCue], least_decided: float = 0
) -> None:
    """Prices the serious shortcuts whose harm the gold labels show.

    Args:
        least_decided: Of the errors that have a cue, the share that it must decide.
    """
    for cue, wrong in _notable(accounts, cues):
        # The cue is present in all these errors, but decides only `harm` of them.
        share, own = min((cue.harm or 0) / max(len(wrong), 1), 1), accounts.open_errors(wrong)
        if share >= least_decided and 2 * len(own) > len(wrong):
            words, price = _about_cue(accounts, cue), accounts.price(own, share)
            accounts.add("shortcut", own, **words, price=price, example=cue.examples[0])


def unpriced_cues(accounts: Accounts, cues: Sequence[LearnedCue]) -> Iterator[Finding]:
    """The serious shortcuts whose harm the gold labels do not show, and the cues not judged."""
    for cue in (cue for cue, wrong in _notable(accounts, cues) if not wrong):
        outcome = "are missed" if cue.label == OUTSIDE else f"become {cue.label}"
        title, detail, advice = _about_cue(accounts, cue).values()
        agreement = " The gold labels mostly agree with it, so it may be sound."
        yield Finding(
            "shortcut" if cue.is_harmful else "cue",
            title,
            detail + agreement * (2 * sum(s.gold == cue.label for s in cue.sites) > len(cue.sites)),
            advice,
            example=cue.examples[0],
            share=Estimate(cue.effect, cue.low, cue.high),
            measure=f"of the trials {outcome} when they get this cue",
        )


def _notable(
    accounts: Accounts, cues: Sequence[LearnedCue]
) -> Iterator[tuple[LearnedCue, set[int]]]:
    """Each cue that is worth a finding, with the errors that show its harm, if enough do."""
    matching, numbers = accounts.matching, defaultdict(list)
    for number, error in enumerate(accounts.errors):
        numbers[error.row].append(number)
    regions = sum(map(len, matching.judged_gold if matching.has_gold else matching.predictions))
    for cue in cues:
        is_open = cue.verdict == NOT_JUDGED and not matching.has_gold
        if cue.is_serious(regions) or (is_open and cue.decided >= THRESHOLDS.fewest_harmed):
            wrong = {
                number
                for site in cue.sites
                if site.gold not in (None, cue.label)
                for number in numbers[site.row]
                if accounts.errors[number].region_to_explain.overlaps(site.region)
            }
            is_shown = cue.evidence == GOLD_LABELS or 2 * len(wrong) >= (cue.harm or 0) > 0
            yield cue, wrong if is_shown else set()


def _about_cue(accounts: Accounts, cue: LearnedCue) -> dict[str, str]:
    evidence, advice = _EVIDENCE.get(cue.evidence, _UNJUDGED)
    names = commonest(site.mention.text for site in cue.sites)
    can_augment = cue.is_harmful and not isinstance(cue.cue, Tags | NameWord)
    return {
        "title": describe_shortcut(cue, accounts.matching.is_classifier) + ".",
        "detail": f"Put into {cue.trials} other texts, the cue did this in {cue.effect:.0%}. Here "
        f"it decides about {cue.decided:,} answers, {evidence.format(harm=cue.harm, names=names)}.",
        "advice": advice.format(label=cue.label)
        + " `lit-exseqreg augment` adds them." * can_augment,
    }


def find_causes(accounts: Accounts, found: Mapping[Error, causes.Cause]) -> None:
    """For each cause, the one sort of error that it explains most of, among those that are left."""
    sorts = defaultdict(list)
    for number in accounts.open_errors(range(len(accounts.errors))):
        sorts[_sort(accounts.errors[number], accounts.matching.is_classifier)].append(number)
    for name in _CAUSES:
        options = []
        for sort, numbers in sorts.items():
            examined = [n for n in numbers if accounts.errors[n] in found]
            own = [n for n in examined if found[accounts.errors[n]].name == name]
            # A plainer name mends almost any boundary, which says nothing about what to do.
            is_trivial = name == causes.NAME and accounts.errors[numbers[0]].kind == BOUNDARY
            is_enough = len(examined) == len(numbers) or len(own) >= THRESHOLDS.fewest_sampled
            if own and is_enough and not is_trivial:
                options.append((len(own) * len(numbers) / len(examined), sort, own, len(examined)))
        if options:
            _add_cause(accounts, found, *max(options))


def _add_cause(
    accounts: Accounts,
    found: Mapping[Error, causes.Cause],
    estimate: float,
    sort: str,
    numbers: Sequence[int],
    examined: int,
) -> None:
    """`numbers` have the cause, of the `examined` errors of one sort. They stand for `estimate`."""
    errors, is_sample = [accounts.errors[number] for number in numbers], estimate > len(numbers)
    if (price := accounts.price(numbers, estimate / len(numbers))).low <= 0:
        return
    shown = max(errors, key=lambda one: (found[one].clarity, accounts.fitness(one.row)))
    example, cause = accounts.example(shown), found[shown]
    what, experiment, advice = _CAUSES[cause.name]
    names = f" For example {commonest(map(accounts.text, errors))}."
    if shown.kind == BOUNDARY and any(map(disputed_words, errors)):
        sentences = accounts.matching.sentences
        words = (sentences[one.row].words[at] for one in errors for at in disputed_words(one))
        names = f" The disputed words are most often {commonest(words)}."
    accounts.add(
        "cause",
        numbers,
        title=f"{'About ' * is_sample}{estimate:,.0f} {sort} because of {what}.",
        detail=f"Of {examined:,} such errors that were examined and that no other finding has, "
        f"there are {len(errors):,} where {experiment}."
        + names * (not accounts.matching.is_classifier)
        + " The count and the price are scaled up from that sample." * is_sample,
        advice=advice,
        price=price,
        example=example._replace(note=f"{example.note} {cause.description}", edited=cause.repair),
    )


def probe_findings(accounts: Accounts, results: Sequence[probes.Probe]) -> Iterator[Finding]:
    """The probes that surely lower the recall over all labels, the worst first."""
    tagged, noun = accounts.matching, accounts.noun
    for probe in sorted(results, key=lambda one: one.change):
        is_costly = -probe.change >= THRESHOLDS.least_probe_loss and probe.interval[1] < 0
        if probe.label != probes.ALL or probe.name not in _PROBES or not is_costly:
            continue
        title, change, advice = _PROBES[probe.name]
        right = [trial for trial in probe.trials if trial.was_right]
        is_lost = np.array([not trial.is_right for trial in right])
        score = "Accuracy" if tagged.is_classifier else "Recall"
        yield Finding(
            "probe",
            f"The model {title}: {is_lost.mean():.0%} of the {noun} that it "
            f"{'gets right go wrong' if tagged.has_gold else 'tags get another answer'} "
            f"when {change}.",
            f"{score} on the edited text falls from {probe.before.mean():.2f} to "
            f"{probe.after.mean():.2f}."
            if tagged.has_gold
            else "Measured on the model's own answers, which may be wrong.",
            advice,
            max(probe.lost, key=lambda one: accounts.fitness(one.row)).example,
            Estimate(is_lost.mean(), *mean_interval(is_lost, (one.original.text for one in right))),
            f"of the {len(right):,} {noun} tried",
        )


def names_or_context(results: Sequence[probes.Probe]) -> str | None:
    """Answers "does it read the context, or remember names?", if both probes were run."""
    overall = {probe.name: probe for probe in results if probe.label == probes.ALL}
    pair = [overall.get(name) for name in (probes.UNSEEN_NAMES, probes.NEUTRAL_CONTEXT)]
    kept = [probe.after[probe.before].mean() for probe in pair if probe and probe.before.any()]
    if len(kept) < 2:
        return None
    unseen, alone = kept
    verdict = "The model leans about equally on the names and on their context."
    if unseen - alone >= _CLEAR_DIFFERENCE:
        verdict = "The model reads the context more than it remembers names."
    elif alone - unseen >= _CLEAR_DIFFERENCE:
        verdict = "The model remembers names more than it reads the context."
    return (
        f"{verdict} Of the entities that it finds, it keeps {unseen:.0%} when the name is made up, "
        f"and {alone:.0%} when the name stands alone."
    )


def _sort(error: Error, is_classifier: bool) -> str:
    """What goes wrong in an error, as a phrase that follows a number."""
    label, noun = error.region.label, "texts" if is_classifier else "entities"
    if error.kind == SPURIOUS:
        return f"spans are wrongly tagged {label}"
    return f"{label} {noun} are {outcome_of(error)}"
