"""From the results of the experiments to the few findings that matter most."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import scipy

from lit_exseqreg.core.sentence import Region, Sentence, overlapping
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis import causes, probes
from lit_exseqreg.diagnosis.cue_findings import shortcut_findings
from lit_exseqreg.diagnosis.cue_kinds import Casing
from lit_exseqreg.diagnosis.experiments import Diagnosis
from lit_exseqreg.diagnosis.findings import Example, Finding
from lit_exseqreg.diagnosis.probes import Probe
from lit_exseqreg.matching.errors import MISSED, TYPE, Error
from lit_exseqreg.text.casing import UPPER

MOST_FINDINGS = 5

_FEWEST_ERRORS, _LEAST_SHARE_OF_ERRORS = 3, 0.08
_LEAST_UNEXPLAINED = 0.5
# A confirmed shortcut is the most specific thing that can be known, and the easiest to act on.
_SHORTCUT_WEIGHT = 3
# A probe's loss happens only on text of that kind, so it counts for less than a real error.
_PROBE_WEIGHT = 0.25
# A confusion says what goes wrong but not why, and its errors are also counted under their causes.
_CONFUSION_WEIGHT = 0.7
_CLEAR_DIFFERENCE = 0.1
_EXAMPLE_WORDS, _NAMES_LISTED = 12, 3

_AUGMENT = "`lit-exseqreg augment` writes such sentences."
_MORE_NAMES = f"Train on more varied names, or swap names between training sentences. {_AUGMENT}"
_MORE_CASES = f"If your text is written so, add recased sentences to the training data. {_AUGMENT}"
_BETTER_ANALYSES = "Check the analyzer on these words, and use the one that the model trained with."

# Each cause's title, the experiment behind it, and its remedy.
_CAUSES = {
    causes.NAME: (
        "The model gets some names wrong wherever they stand.",
        "Other words are tagged right in their place, and they stay wrong in other sentences.",
        _MORE_NAMES,
    ),
    causes.CONTEXT: (
        "Some contexts mislead the model, whichever name stands in them.",
        "Other words fail in the same place, and these are tagged right in other sentences.",
        "Label more sentences like these, and look for a shared cue under Shortcuts.",
    ),
    causes.COMBINATION: (
        "Some errors are close calls, which either another name or another sentence repairs.",
        "Neither the words nor their context is enough to cause the error.",
        "More training data from this kind of text helps most here.",
    ),
    causes.CASING: (
        "Unusual letter case causes errors.",
        "Changing only the case repairs them.",
        _MORE_CASES,
    ),
    causes.MORPHOLOGY: (
        "Morphological analyses mislead the model.",
        "Deleting the tags of the words repairs these errors.",
        _BETTER_ANALYSES,
    ),
    causes.WORD: (
        "Some errors hang on a single word.",
        "Erasing one word repairs each of them.",
        "Look for words that recur in the table of errors, and add counterexamples for them.",
    ),
    causes.NO_CAUSE: (
        "Many errors survive every edit that was tried.",
        "No single change repairs them, so the model is far from the right answer.",
        "Check that the model was trained for this kind of text and these labels.",
    ),
}
_CAUSE_PHRASES = {
    causes.NAME: "the name",
    causes.CONTEXT: "the context",
    causes.COMBINATION: "one name in one sentence",
    causes.CASING: "letter case",
    causes.MORPHOLOGY: "the tags",
    causes.WORD: "one word",
    causes.NO_CAUSE: "unknown causes",
}


class _ProbeWording(NamedTuple):
    """`change` is what the probe does to a name, and `cause` the same fault seen in errors."""

    title: str
    change: str
    advice: str
    cause: str


_PROBES = {
    probes.LOWER_CASE: _ProbeWording(
        "The model depends on capital letters.",
        "written in lower case",
        _MORE_CASES,
        causes.CASING,
    ),
    probes.UPPER_CASE: _ProbeWording(
        "The model is thrown by text in capitals.",
        "written in capitals",
        _MORE_CASES,
        causes.CASING,
    ),
    probes.UNSEEN_NAMES: _ProbeWording(
        "The model relies on names that it knows.",
        "replaced by made-up names",
        _MORE_NAMES,
        causes.NAME,
    ),
    probes.NO_MORPHOLOGY: _ProbeWording(
        "The model needs good morphological analyses.",
        "stripped of their tags",
        _BETTER_ANALYSES,
        causes.MORPHOLOGY,
    ),
}


def main_findings(diagnosis: Diagnosis) -> list[Finding]:
    """At most five findings, the costliest first. No fault and no sentence appears twice."""
    cues = diagnosis.shortcuts
    if any(probe.name == probes.UPPER_CASE for probe in _costly_probes(diagnosis)):
        cues = [one for one in cues if (one.cue, one.label) != (Casing(UPPER), OUTSIDE)]
    shortcuts = shortcut_findings(diagnosis.tagged, cues)
    writer = _Writer(diagnosis, shown={finding.example.row for finding in shortcuts})
    others = [*writer.faults(), *writer.confusion(), *writer.doubtful_labels()]
    others.sort(key=lambda finding: -finding.weight)
    weighted = [(_SHORTCUT_WEIGHT * finding.weight, finding) for finding in shortcuts]
    weighted += [(finding.weight, finding) for finding in others[: MOST_FINDINGS - len(shortcuts)]]
    return [finding for _, finding in sorted(weighted, key=lambda pair: -pair[0])]


def names_or_context(results: Sequence[Probe]) -> str | None:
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


def describe_regions(
    sentence: Sentence, regions: Sequence[Region], asked: Region, pattern: str = "“{}” as {}"
) -> str:
    """What some regions say of the words of `asked`: a label, other words, or "no entity"."""
    return (
        ", ".join(
            str(label) if at == asked.positions else pattern.format(sentence.text_at(at), label)
            for at, label in overlapping(regions, asked)
        )
        or "no entity"
    )


def _costly_probes(diagnosis: Diagnosis) -> list[Probe]:
    """The probes that surely lower the recall over all labels, and have a remedy."""
    overall = (one for one in diagnosis.probes if one.label == probes.ALL and one.name in _PROBES)
    return [
        one
        for one in overall
        if -one.change >= diagnosis.tagged.thresholds.least_probe_loss and one.interval[1] < 0
    ]


class _Writer:
    """Words the findings, and gives each an example that no other has."""

    def __init__(self, diagnosis: Diagnosis, shown: set[int]) -> None:
        self._diagnosis, self._tagged, self._shown = diagnosis, diagnosis.tagged, shown
        other_regions = "texts" if self._tagged.is_classifier else "words"
        self._noun = "entities" if self._tagged.finds_names else other_regions
        self._regions = max(sum(map(len, self._tagged.references)), 1)

    def faults(self) -> Iterator[Finding]:
        """A cause of errors and the probes of the same fault make one finding between them."""
        costly = _costly_probes(self._diagnosis)
        for cause in _CAUSES:
            related = (probe for probe in costly if _PROBES[probe.name].cause == cause)
            found = [*self._cause(cause), *map(self._probe, related)]
            if found:
                first, *rest = sorted(found, key=lambda finding: -finding.weight)
                also = ", and ".join(f"{one.size:.0%} {one.measure}" for one in rest)
                yield first._replace(detail=f"{first.detail} Also, {also}.") if rest else first

    def confusion(self) -> Iterator[Finding]:
        errors = self._tagged.errors
        pairs = Counter(error.labels for error in errors if error.kind == TYPE)
        (said, right), count = next(iter(pairs.most_common(1)), (("", ""), 0))
        if count < max(_FEWEST_ERRORS, _LEAST_SHARE_OF_ERRORS * len(errors)):
            return
        confused = [one for one in errors if one.kind == TYPE and one.labels == (said, right)]
        total = sum(one.label == right for gold in self._tagged.gold for one in gold or ())
        weight = _CONFUSION_WEIGHT * count / self._regions
        advice = (
            f"Check that its training data draws the line between {right} and {said} "
            "where this corpus does, and add examples near that line."
        )
        yield _share_finding(
            len(confused),
            total,
            self._clear_example(confused),
            title=f"The model takes {right} for {said}.",
            detail="This is its commonest confusion of labels.",
            measure=f"of the {total:,} {self._noun} labelled {right} get {said}",
            advice=advice,
            weight=weight,
        )

    def doubtful_labels(self) -> Iterator[Finding]:
        errors = [doubt.error for doubt in self._diagnosis.doubts if doubt.is_probable]
        if len(errors) >= _FEWEST_ERRORS:
            total = len(self._tagged.errors)
            yield _share_finding(
                len(errors),
                total,
                self._example(
                    next((e for e in errors if e.row not in self._shown), errors[0]), None
                ),
                title="Some errors are probably in the gold labels.",
                detail="The model is sure, and elsewhere the corpus labels these words its way.",
                measure=f"of the {total:,} errors look like wrong labels",
                advice="Review those under Doubtful labels before you change the model.",
                weight=len(errors) / self._regions,
            )

    def _cause(self, name: str) -> Iterator[Finding]:
        found = self._diagnosis.causes
        examined = [error for error in self._tagged.errors if error in found]
        errors = [error for error in examined if found[error].name == name]
        if len(errors) < _FEWEST_ERRORS:
            return
        share, total = len(errors) / len(examined), len(self._tagged.errors)
        if share >= (_LEAST_UNEXPLAINED if name == causes.NO_CAUSE else _LEAST_SHARE_OF_ERRORS):
            title, detail, advice = _CAUSES[name]
            if name == causes.NAME:
                detail += self._commonest_names(errors)
            which = f"{len(examined):,} errors" + (" examined" if len(examined) < total else "")
            yield _share_finding(
                len(errors),
                len(examined),
                self._clear_example(errors),
                title=title,
                detail=detail,
                measure=f"of the {which} are due to {_CAUSE_PHRASES[name]}",
                advice=advice,
                weight=share * total / self._regions,
            )

    def _commonest_names(self, errors: Sequence[Error]) -> str:
        sentences = self._tagged.sentences
        counts = Counter(sentences[one.row].text_at(one.region.positions) for one in errors)
        listed = [f"“{name}” ({n})" for name, n in counts.most_common(_NAMES_LISTED) if n > 1]
        return f" Most often: {', '.join(listed)}." if listed else ""

    def _probe(self, probe: Probe) -> Finding:
        """Its size is a share of the right answers, since only those can be lost."""
        lost = [trial for trial in probe.trials if trial.was_right and not trial.is_right]
        title, change, advice, _ = _PROBES[probe.name]
        row = self._fresh_row(trial.row for trial in lost)
        trial = next(trial for trial in lost if trial.row == row)
        now = describe_regions(trial.edited.sentence, trial.found, trial.edited.region)
        note = f"Before the change: {trial.original.region.label}. After it: {now}."
        score = "Accuracy" if self._tagged.is_classifier else "Recall"
        detail = f"{score} falls from {probe.before.mean():.2f} to {probe.after.mean():.2f}."
        loss = "are lost" if self._tagged.finds_names else "lose their label"
        which = " that it gets right" if self._tagged.has_gold else ""
        return _share_finding(
            len(lost),
            int(probe.before.sum()),
            Example(row, trial.original.region, note, trial.edited),
            title=title,
            detail=detail if self._tagged.has_gold else "Measured on the model's own predictions.",
            measure=f"of the {self._noun}{which} {loss} when {change}",
            advice=advice,
            weight=_PROBE_WEIGHT * -probe.change,
        )

    def _clear_example(self, errors: Sequence[Error]) -> Example:
        """An entity with the right boundaries and the clearest cause is the easiest to follow."""
        found = self._diagnosis.causes
        repaired = [error for error in errors if error in found and found[error].repair] or errors
        clear = [error for error in repaired if error.kind in (MISSED, TYPE)] or repaired
        clear = [error for error in clear if error.row not in self._shown] or clear
        clarity = {error: found[error].clarity if error in found else 0 for error in clear}
        clearest = max(clarity.values())
        clear = [error for error in clear if clarity[error] == clearest]
        row = self._fresh_row(error.row for error in clear)
        error = next(error for error in clear if error.row == row)
        return self._example(error, found.get(error))

    def _example(self, error: Error, cause: causes.Cause | None) -> Example:
        row, region, sentence = error.row, error.region, self._tagged.sentences[error.row]
        gold = describe_regions(sentence, self._tagged.gold[row] or (), region)
        said = describe_regions(sentence, self._tagged.predictions[row], region)
        note = f"Gold: {gold}. Model: {said}."
        if cause is None:
            return Example(row, region, note)
        return Example(row, region, f"{note} {cause.description}", cause.repair)

    def _fresh_row(self, rows: Iterable[int]) -> int:
        """A sentence of a comfortable length, and if possible one that is not shown yet."""

        def unfitness(row: int) -> tuple[bool, int]:
            return row in self._shown, abs(len(self._tagged.sentences[row].words) - _EXAMPLE_WORDS)

        row = min(rows, key=unfitness)
        self._shown.add(row)
        return row


def _share_finding(
    count: int,
    total: int,
    example: Example,
    *,
    title: str,
    detail: str,
    measure: str,
    advice: str,
    weight: float,
) -> Finding:
    low, high = scipy.stats.binomtest(count, total).proportion_ci(method="wilson")
    return Finding(
        title=title,
        detail=detail,
        measure=measure,
        size=count / total,
        low=low,
        high=high,
        example=example,
        advice=advice,
        weight=weight,
    )
