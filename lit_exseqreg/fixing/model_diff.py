"""What a new model fixed and broke, and whether it has regressed."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from lit_exseqreg.api import Corpus, sentences_for
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_findings import describe_shortcut
from lit_exseqreg.diagnosis.cues import Shortcut, find_shortcuts
from lit_exseqreg.diagnosis.probes import ALL, run_probes
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, tag_corpus
from lit_exseqreg.display import pages
from lit_exseqreg.fixing.answers import (
    BROKEN,
    FIXED,
    Answers,
    Change,
    Span,
    changes,
    corpus_label,
    paired_answers,
    spans_of,
)
from lit_exseqreg.fixing.paired_tests import WORSE, Check, paired_check
from lit_exseqreg.model_loading import ModelLike, as_model
from lit_exseqreg.storage import Output

MAX_DROP = 0.02
JSON_FILE, _ = FILES = ("diff.json", "index.html")
_FORMAT_VERSION = 1
# Added to `max_drop`: another training seed moves these measures further than the overall score.
_TYPE_MARGIN, _PROBE_MARGIN, _SHORTCUT_MARGIN = 0.04, 0.13, 0.38
_CHANGES_SHOWN = 200
_HEADINGS = {
    "score": "Scores",
    "probe": "Probes: the score after one change to every gold region",
    "shortcut": "Shortcuts: how often a planted cue misleads the model (lower is better)",
}


@dataclass(frozen=True, repr=False)
class Diff:
    """Two models on one corpus.

    Attributes:
        checks: The overall score, then each type's, the probes and the shortcuts.
        changes: Each entity that the new model fixed or broke.
        sentences: How many labelled sentences were compared.
        title: Names the models and the corpus on the page.
    """

    checks: Sequence[Check]
    changes: Sequence[Change]
    sentences: int
    is_classifier: bool
    title: str = ""

    @property
    def regressions(self) -> list[Check]:
        return [check for check in self.checks if check.has_regressed]

    @property
    def passed(self) -> bool:
        return not self.regressions

    @property
    def fixed(self) -> list[Change]:
        return [change for change in self.changes if change.change == FIXED]

    @property
    def broken(self) -> list[Change]:
        return [change for change in self.changes if change.change == BROKEN]

    @property
    def sections(self) -> list[tuple[str, list[Check]]]:
        """The checks of each kind that has any, under a heading that says how to read them."""
        groups = groupby(self.checks, key=lambda check: check.kind)
        return [(_HEADINGS[kind], list(checks)) for kind, checks in groups]

    @property
    def verdict(self) -> str:
        """Whether the new model passes, and why."""
        if self.regressions:
            failed = "; ".join(
                f"the shortcut ({one.name})" if one.kind == "shortcut" else one.name
                for one in self.regressions
            )
            return f"The new model regressed on {failed}."
        worse = sum(check.result == WORSE for check in self.checks)
        if not worse:
            return "The new model passes: no measure is clearly worse."
        measures = "1 measure is" if worse == 1 else f"{worse} measures are"
        return f"The new model passes: {measures} worse, but within the allowed margin."

    @property
    def summary(self) -> list[str]:
        """What became of the overall score, and of which answers, in a sentence each."""
        score = self.checks[0]
        counts = Counter((one.change, bool(one.gold)) for one in self.changes)
        lines = [
            f"{score.name} goes from {score.old:.3f} to {score.new:.3f} ({score.description}).",
            f"{'Texts' if self.is_classifier else 'Gold entities'}: "
            f"{counts[FIXED, True]:,} fixed, {counts[BROKEN, True]:,} broken.",
        ]
        if not self.is_classifier:
            gone, new = counts[FIXED, False], counts[BROKEN, False]
            lines.append(f"Spurious entities: {gone:,} gone, {new:,} new.")
        return lines

    def __repr__(self) -> str:
        width = max(len(check.description) for check in self.checks)
        lines = []
        for heading, checks in self.sections:
            lines += [heading, "    old    new  change"]
            lines += (
                f"  {one.old:5.3f}  {one.new:5.3f}  {one.change:+.3f}  "
                f"{one.description:{width}}  {one.name}"
                for one in checks
            )
        return "\n".join([*lines, "", *self.summary, self.verdict])

    def to_dict(self) -> dict[str, Any]:
        """What `diff.json` holds."""
        return {
            "version": _FORMAT_VERSION,
            "passed": self.passed,
            "verdict": self.verdict,
            "fixed": len(self.fixed),
            "broken": len(self.broken),
            **asdict(self),
        }

    def to_html(self) -> str:
        return pages.render("diff.html", diff=self, most=_CHANGES_SHOWN)

    def files(self) -> dict[str, str]:
        """The content of each of `FILES`."""
        return dict(zip(FILES, [json.dumps(self.to_dict(), indent=1), self.to_html()], strict=True))

    def save(self, out: str | Path, *, overwrite: bool = False) -> None:
        """Writes `diff.json` and `index.html` in a folder. An earlier diff's are replaced."""
        with Output.folder(out, overwrite=overwrite) as output:
            output.claim(FILES, output.wrote)
            output.replace_all(self.files())


def diff(
    old: ModelLike,
    new: ModelLike,
    corpus: Corpus,
    *,
    max_drop: float = MAX_DROP,
    title: str = "",
    seed: int = 0,
    progress: bool = True,
) -> Diff:
    """Compares a new model with the one that it would replace.

    Args:
        old, new: Two taggers or two classifiers, or what `load_model` takes.
        corpus: Held-out sentences with gold labels.
        max_drop: By how much F1, or a classifier's accuracy, may fall.
        title: Names the models and the corpus on the page.
        seed: Fixes the samples and edits of the probes and shortcuts.
        progress: Whether to draw progress bars on standard error.

    Returns:
        The comparison. Its `passed` says whether the new model is free of regressions.

    Example:
        assert diff("my-tagger", "my-new-tagger", "test.conll").passed
    """
    if not 0 <= max_drop <= 1:
        raise InputError(f"the allowed drop is a share from 0 to 1, such as 0.02, not {max_drop}")
    models = as_model(old), as_model(new)
    if len({model.is_classifier for model in models}) > 1:
        raise InputError("a tagger cannot be compared with a classifier")
    if not all(model.regions_are_in_input for model in models):
        raise InputError("only taggers and classifiers can be compared")
    sentences = sentences_for(models[0], corpus)
    if all(models[0].gold_regions(sentence) is None for sentence in sentences):
        raise InputError("the data has no gold labels to tell a fix from a break")
    before, after = (tag_corpus(one, sentences, seed=seed, progress=progress) for one in models)
    answers = paired_answers(before, after)
    checks = [
        *_score_checks(answers, before.is_classifier, max_drop),
        *_probe_checks(before, after, max_drop + _PROBE_MARGIN),
        *_shortcut_checks(before, after, max_drop + _SHORTCUT_MARGIN),
    ]
    return Diff(checks, list(changes(answers)), len(answers), before.is_classifier, title)


def _score_checks(answers: Sequence[Answers], is_classifier: bool, allowed: float) -> list[Check]:
    def f1_terms(gold: set[Span], found: set[Span], label: str | None) -> tuple[int, int]:
        gold, found = ({s for s in spans if label in (None, s.label)} for spans in (gold, found))
        return 2 * len(gold & found), len(gold) + len(found)

    def check(name: str, label: str | None, allowed: float) -> Check:
        old = np.array([f1_terms(one.gold, one.old, label) for one in answers])
        new = np.array([f1_terms(one.gold, one.new, label) for one in answers])
        return paired_check("score", name, old, new, allowed=allowed)

    labels = sorted({span.label for one in answers for span in one.gold})
    return [
        check("Accuracy" if is_classifier else "F1", None, allowed),
        *(check(f"F1 of {label}", label, allowed + _TYPE_MARGIN) for label in labels),
    ]


def _probe_checks(old: TaggedCorpus, new: TaggedCorpus, allowed: float) -> Iterator[Check]:
    """Resamples names, as a probe tends to do the same to all the mentions of one."""
    before, after = (
        {p.name: dict(zip(p.keys, p.trials, strict=True)) for p in run_probes(x) if p.label == ALL}
        for x in (old, new)
    )
    measure = "Accuracy" if old.is_classifier else "Recall"
    for name in (name for name in before if name in after):
        if keys := sorted(before[name].keys() & after[name].keys()):
            counts = [
                _grouped((before[name][key].original.text, of[name][key].is_right) for key in keys)
                for of in (before, after)
            ]
            yield paired_check("probe", f"{measure} with {name}", *counts, allowed=allowed)


def _grouped(results: Iterable[tuple[object, bool]]) -> np.ndarray:
    """[groups, 2]: how many of each group's results are true, and how many it has."""
    groups = defaultdict(list)
    for group, result in results:
        groups[group].append(result)
    return np.array([(sum(of_group), len(of_group)) for of_group in groups.values()])


def _shortcut_checks(old: TaggedCorpus, new: TaggedCorpus, allowed: float) -> Iterable[Check]:
    """Each model's serious shortcuts, tried on the other model with the very same sentences."""
    checks: dict[object, Check] = {}
    for own, other in ((new, old), (old, new)):
        regions = sum(map(len, own.references))
        for shortcut in (one for one in find_shortcuts(own) if one.is_serious(regions)):
            label = corpus_label(own, shortcut.label)
            followed = {
                own: [flipped for _, flipped in shortcut.planted],
                other: _follows(other, own, shortcut),
            }
            name = describe_shortcut(replace(shortcut, label=label), own.is_classifier)
            counts = [_grouped(enumerate(followed[one])) for one in (old, new)]
            check = paired_check("shortcut", name, *counts, allowed=allowed, sign=-1)
            checks.setdefault((shortcut.cue, label), check)
    return checks.values()


def _follows(tagged: TaggedCorpus, source: TaggedCorpus, shortcut: Shortcut) -> list[bool]:
    """Whether a model gives the shortcut's label in the sentences that were planted for another."""
    mentions = [mention for mention, _ in shortcut.planted]
    label = corpus_label(source, shortcut.label)
    # The other model's analyses may be its own feature templates.
    sentences = tagged.model.prepare(
        [s if source.reads_morphology else replace(s, candidates=None) for s, _ in mentions]
    )
    followed = []
    for (planted, region), sentence, regions in zip(
        mentions, sentences, tagged.predict(sentences, "shortcuts"), strict=True
    ):
        place = Span(*planted.character_span(region.positions), label)
        found = {span.label for span in spans_of(tagged, sentence, regions) if span.overlaps(place)}
        followed.append(label in (found or {OUTSIDE}))
    return followed
