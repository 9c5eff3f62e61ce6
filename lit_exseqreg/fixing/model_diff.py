"""What a new model fixed and broke, and whether it has regressed."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from lit_exseqreg.api import Corpus, documents_for
from lit_exseqreg.core.documents import texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, tag_together
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.display import pages
from lit_exseqreg.fixing.changes import BROKEN, FIXED, Change, changes
from lit_exseqreg.fixing.checks import probe_checks, score_checks, shortcut_checks
from lit_exseqreg.fixing.paired_tests import UNDECIDED, WORSE, Check
from lit_exseqreg.matching import MatchOption
from lit_exseqreg.model_loading import ModelLike, as_model
from lit_exseqreg.storage import Output

JSON_FILE, _ = FILES = ("diff.json", "index.html")
_FORMAT_VERSION = 2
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
        notes: How each model's types were matched, and any texts that it failed on.
        newly_failed: The share of texts on which only the new model failed or, if it is larger,
            their share of the gold entities.
    """

    checks: Sequence[Check]
    changes: Sequence[Change]
    sentences: int
    is_classifier: bool
    title: str = ""
    notes: Sequence[str] = ()
    newly_failed: float = 0

    @property
    def regressions(self) -> list[Check]:
        return [check for check in self.checks if check.has_regressed]

    @property
    def passed(self) -> bool:
        return not self.regressions and not self.is_undecided

    @property
    def is_undecided(self) -> bool:
        """Whether no regression was shown, but the data is too little to rule out a large one."""
        overall = self.checks[0]
        is_open = overall.result == UNDECIDED or self.newly_failed > overall.allowed
        return is_open and not self.regressions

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
            return f"The new model regressed on {_names(self.regressions)}."
        overall = self.checks[0]
        if self.newly_failed > overall.allowed:
            return f"No verdict: the new model failed on {self.newly_failed:.0%} of the data."
        if self.is_undecided:
            drop = overall.allowed + THRESHOLDS.drop_to_rule_out
            return (
                f"No verdict: there is too little data to rule out a drop of {drop:.3g} in "
                f"{overall.name}. Compare the models on more labelled text."
            )
        why = "no measure is clearly worse"
        if worse := _names(check for check in self.checks if check.result == WORSE):
            why = f"{worse} got worse, but within the allowed margin"
        unjudged = _names(check for check in self.checks if check.result == UNDECIDED)
        doubt = f" There is too little data to judge the drop in {unjudged}." if unjudged else ""
        return f"The new model passes: {why}.{doubt}"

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
        return [*lines, *self.notes]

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
            "undecided": self.is_undecided,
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
    max_drop: float = 0.02,
    old_match: MatchOption = True,
    new_match: MatchOption = True,
    title: str = "",
    seed: int = 0,
    progress: bool = True,
) -> Diff:
    """Compares a new model with the one that it would replace.

    Args:
        old, new: Two taggers or two classifiers, or what `load_model` takes.
        corpus: Held-out sentences with gold labels.
        max_drop: By how much F1, or a classifier's accuracy, may fall.
        old_match, new_match: Change how each model's types are matched, as in `evaluate`.
        title: Names the models and the corpus on the page.
        seed: Fixes the samples and edits of the probes and shortcuts.
        progress: Whether to draw progress bars on standard error.

    Returns:
        The comparison. Its `passed` says whether the data shows the new model to be free of
        regressions, and is false too where there is too little data to tell.

    Example:
        assert diff("my-tagger", "my-new-tagger", "test.conll").passed
    """
    if not 0 <= max_drop <= 1:
        raise InputError(f"the allowed drop is a share from 0 to 1, such as 0.02, not {max_drop}")
    models = as_model(old), as_model(new)
    if len({model.is_classifier for model in models}) > 1:
        raise InputError("a tagger cannot be compared with a classifier")
    if not all(model.marks_spans or model.is_classifier for model in models):
        raise InputError("only taggers and classifiers can be compared")
    documents = documents_for(models[0], corpus)
    texts = texts_of(documents)
    if all(text.entities is None for text in texts):
        raise InputError("the data has no gold labels to tell a fix from a break")
    first, second = tag_together(models, documents, (old_match, new_match), progress=progress)
    first.types.check()
    before, after = _for_comparing(first, second, seed), _for_comparing(second, first, seed)
    changed = list(changes(before, after))
    checks = [
        *score_checks(before, after, changed, after.types.required, max_drop),
        *probe_checks(before, after, max_drop + THRESHOLDS.probe_margin),
        *shortcut_checks(before, after, max_drop + THRESHOLDS.shortcut_margin),
    ]
    unanswered = dict(after.failures).keys() - dict(before.failures).keys()
    sizes = np.array([(1, len(text.entities or ())) for text in texts])
    shares = sizes[[text.text in unanswered for text in texts]].sum(0) / sizes.sum(0).clip(1)
    sides = {"Old": before, "New": after}
    return Diff(
        checks=checks,
        changes=changed,
        sentences=sum(gold is not None for gold in before.gold),
        is_classifier=before.is_classifier,
        title=title,
        notes=[f"{side} model: {note}" for side, one in sides.items() for note in one.notes],
        newly_failed=float(shares.max()),
    )


def _names(checks: Iterable[Check]) -> str:
    return "; ".join(f"the shortcut ({c.name})" if c.kind == "shortcut" else c.name for c in checks)


def _for_comparing(own: TaggedCorpus, other: TaggedCorpus, seed: int) -> TaggedCorpus:
    """Makes a type count for a model that lacks it, if the other model has it."""
    lacking = tuple(name for name in other.types.shared if name not in own.types.shared)
    types = replace(own.types, required=lacking)
    return replace(own, types=types, seed=seed, budget=THRESHOLDS.diff_budget)
