"""Shortcuts in plain words, for the top of a report."""

from collections.abc import Sequence

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_kinds import Casing, ContextWords, Ending, NameWord, Tags
from lit_exseqreg.diagnosis.cue_verdicts import GOLD_LABELS, OTHER_MENTIONS, REST_OF_TEXT
from lit_exseqreg.diagnosis.cues import LearnedCue
from lit_exseqreg.diagnosis.findings import Finding
from lit_exseqreg.diagnosis.tagged import TaggedCorpus

_MOST_FINDINGS = 2

_EVIDENCE = {
    GOLD_LABELS: "about {harm} of those answers are wrong",
    OTHER_MENTIONS: "in about {harm} of them the name has another label where the cue is absent",
    REST_OF_TEXT: "in about {harm} of them the rest of the text points to another label",
}
_ADVICE = {
    GOLD_LABELS: "Train on examples of the cue with other labels, as `lit-exseqreg augment` adds.",
    OTHER_MENTIONS: "Check the labels of the training sentences that have the cue. Then add "
    "examples of it with other labels, as `lit-exseqreg augment` does.",
    REST_OF_TEXT: "Decide whether the cue really means {label}. If not, correct the training "
    "sentences that have it, and add counterexamples with `lit-exseqreg augment`.",
}


def shortcut_findings(tagged: TaggedCorpus, shortcuts: Sequence[LearnedCue]) -> list[Finding]:
    """A finding for each of the most harmful shortcuts."""
    regions = max(sum(map(len, tagged.references)), 1)
    things = "texts" if tagged.is_classifier else "names"
    serious = [one for one in shortcuts if one.is_serious(regions)]
    return [
        Finding(
            title=describe_shortcut(one, tagged.is_classifier) + ".",
            detail=f"The cue decides about {one.decided} answers in this corpus, and "
            f"{_EVIDENCE[one.evidence].format(harm=one.harm)}. It was put into {one.trials} other "
            f"{'texts' if tagged.is_classifier else 'sentences'}, and set against a control edit.",
            measure=f"of other {things} {_outcome(one, 'are')} when they get this cue",
            size=one.effect,
            low=one.low,
            high=one.high,
            example=one.examples[0],
            advice=_ADVICE[one.evidence].format(label=one.label),
            weight=one.harm / regions,
        )
        for one in serious[:_MOST_FINDINGS]
    ]


def describe_shortcut(shortcut: LearnedCue, is_classifier: bool) -> str:
    """The rule that the model follows, such as `A name with “in” just before it becomes ORG`."""
    cue, feature = shortcut.cue, f"“{shortcut.feature}”"
    if isinstance(cue, Casing):
        condition = f"in {shortcut.feature}"
    elif isinstance(cue, Ending):
        condition = f"that ends in {feature}"
    elif isinstance(cue, NameWord):
        condition = f"whose {'last' if cue.is_last else 'first'} word is {feature}"
    elif isinstance(cue, Tags):
        condition = f"with the {shortcut.kind} {_listed(cue.tags, cue.ordered)}"
    elif isinstance(cue, ContextWords):
        where = "" if is_classifier else " in its sentence"
        condition = f"with {_listed(cue.words, cue.ordered)}{where}"
    else:
        condition = f"with {feature} {shortcut.place}{' of' * shortcut.place.endswith('side')} it"
    return (
        f"A {'text' if is_classifier else 'name'} {condition} tends to {_outcome(shortcut, 'be')}"
    )


def _outcome(shortcut: LearnedCue, verb: str) -> str:
    return f"{verb} missed" if shortcut.label == OUTSIDE else f"become {shortcut.label}"


def _listed(items: Sequence[str], ordered: bool) -> str:
    return (" before " if ordered else " and ").join(f"“{item}”" for item in items)
