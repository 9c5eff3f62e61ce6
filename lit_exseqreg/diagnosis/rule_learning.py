"""Learning rules from a model's errors, and measuring them on text that did not choose them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lit_exseqreg.adapters.spans import Span
from lit_exseqreg.core.sentence import Region
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.core.statistics import interval, resampled_totals
from lit_exseqreg.diagnosis.rule_search import Passage, RuleSearch
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS, Thresholds
from lit_exseqreg.matching import Matching, f1_of
from lit_exseqreg.rules import CorrectedModel, Gain, Rule, Rules
from lit_exseqreg.rules.model import spans_of
from lit_exseqreg.rules.rule import DROP, SCORE_BELOW
from lit_exseqreg.rules.text import Change, NameFinder, name_key


class RegionChange(NamedTuple):
    """One change to a sentence's regions, by the corpus's names, and whether it raises F1."""

    row: int
    before: tuple[Region, ...]
    after: tuple[Region, ...]
    is_fix: bool


class Correction(NamedTuple):
    """One general rule or, without `rule`, the name lists.

    Attributes:
        kind: `trim`, `extend`, `join`, `split`, `threshold`, `drop`, `retype`, `add` or `names`.
        gain: What it adds to the corrections before it.
        changes: All that it does to the corpus, after the corrections before it.
    """

    kind: str
    description: str
    gain: Gain
    changes: Sequence[RegionChange]
    rule: Rule | None = None


@dataclass(frozen=True)
class LearnedRules:
    """`general` is the gain of the general rules, and `total` that with the name lists too."""

    rules: Rules
    corrections: Sequence[Correction] = ()
    general: Gain = Gain()  # noqa: RUF009
    total: Gain = Gain()  # noqa: RUF009

    def to_json(self) -> str:
        """The text of `rules.json`."""
        gains = [one.gain for one in self.corrections if one.rule]
        return self.rules.to_json(gains, rules=self.general, with_names=self.total)


def learn_rules(matching: Matching) -> LearnedRules:
    """Finds the corrections that raise F1 on held-out text. It never asks the model.

    The whole search is repeated without each fold, and what it finds is scored on that fold.
    """
    limits: Thresholds = getattr(matching, "thresholds", THRESHOLDS)
    types = matching.types
    # A type that is left out must be dropped if the corpus has one of the same name.
    left_out = {name: OUTSIDE for name in types.model_only if types.corpus_label(name) != name}
    model = getattr(matching, "model", None)
    rules = Rules(
        model.rules if isinstance(model, CorrectedModel) else None, {**types.names, **left_out}
    )
    if matching.is_classifier or not types.names or not matching.errors:
        return LearnedRules(rules)
    passages = list(_passages(matching, rules))
    study = _CrossValidation(matching, passages, limits)
    # Rules that drop spans vary most between documents, and may hide the gain of the others.
    general, gains = study.general_rules() or study.general_rules(without=DROP) or ((), ())
    general_gain = study.gain_so_far()
    names, names_gain = study.name_lists()
    rules = replace(rules, general=general, names=names)
    corrections = _corrections(matching, passages, rules, [*gains, names_gain])
    return LearnedRules(rules, list(corrections), general_gain, study.gain_so_far())


def _corrections(
    matching: Matching, passages: Sequence[Passage], rules: Rules, gains: Sequence[Gain]
) -> Iterator[Correction]:
    """Applies the general rules and then the name lists, and tells what each changes."""
    for rule, gain in zip([*rules.general, None], gains, strict=True):
        changes_in = rule.changes if rule else rules.name_changes
        made = [(one, changes_in(one.tagged)) for one in passages]
        changes = [
            _in_regions(matching, one, c) for one, own in made for c in own if c.old != c.new
        ]
        passages = [one.changed(own) for one, own in made]
        if rule:
            is_threshold = rule.action == DROP and SCORE_BELOW in rule.when
            kind = "threshold" if is_threshold else rule.action.split()[0]
            yield Correction(kind, str(rule), gain, changes, rule)
        elif rules.names:
            description = f"Tag or drop {len(rules.names):,} listed names."
            yield Correction("names", description, gain, changes)


class _Step(NamedTuple):
    """A rule that was learned without a fold.

    Attributes:
        like: The number of the chosen rule that does the same to most of the same spans, if any.
    """

    fold: int
    rule: Rule
    like: int | None


class _CrossValidation:
    """Corrects each fold with what was learned from the others: rules, then names."""

    def __init__(self, matching: Matching, passages: list[Passage], limits: Thresholds) -> None:
        self._passages, self._limits = passages, limits
        self._search = RuleSearch(matching.types.shared, limits)
        self._units = [one.unit for one in passages]
        self._folds = _folds(matching, passages, limits.rule_folds)
        self._corrected, self._plain = passages, _counts(passages)
        # The counts after the corrections that were accepted so far.
        self._counts = self._plain
        self._lessons = [_sparing_other_types(matching, one) for one in passages]

    def general_rules(self, without: str = "") -> tuple[list[Rule], list[Gain]] | None:
        """Chooses rules on all folds, and keeps those that gain on held-out ones.

        Args:
            without: An action to skip.
        """
        search, sample = partial(self._search.choose, without=without), self._sample()
        chosen, steps = search([self._lessons[at] for at in sample]), []
        for fold in set(self._folds) if chosen else ():
            learning = [self._lessons[at] for at in sample if self._folds[at] != fold]
            for rule, places in search(learning) if learning else ():
                shared = [len(places & own) * (one.action == rule.action) for one, own in chosen]
                like = int(np.argmax(shared)) if 2 * max(shared) > len(places) else None
                steps.append(_Step(fold, rule, like))
        _, effects = self._apply(steps)
        kept, gains, counts = [], [], self._plain
        for number, (rule, _) in enumerate(chosen):
            gain = self._gain(counts, counts + effects[number])
            is_sure = gain.points >= self._limits.large_rule_points or (
                gain.low > 0 and rule.action != DROP
            )
            if is_sure and gain.points > self._limits.least_rule_points[1]:
                kept.append(rule)
                gains.append(gain)
                counts = counts + effects[number]
            elif gain.points > 0:
                # The total counts what removed rules lost, but not what they gained.
                steps = [step for step in steps if step.like != number]
        return (kept, gains) if kept and self._accept(self._apply(steps)[0]) else None

    def _apply(self, steps: Iterable[_Step]) -> tuple[list[Passage], dict[int | None, np.ndarray]]:
        """The corrected passages, and what the steps like each chosen rule add to `_counts`."""
        corrected = list(self._passages)
        effects: dict[int | None, np.ndarray] = defaultdict(lambda: np.zeros_like(self._plain))
        for fold, rule, like in steps:
            for at in np.flatnonzero(self._folds == fold):
                old = corrected[at]
                corrected[at] = new = old.changed(rule.changes(old.tagged))
                if new is not old:
                    effects[like][at, ::2] += old.effect(Change(old.tagged.spans, new.tagged.spans))
        return corrected, effects

    def name_lists(self) -> tuple[dict[str, str], Gain]:
        events = list(_name_events(self._lessons))
        corrected, before = list(self._corrected), self._counts
        for fold in set(self._folds):
            lists = Rules(names=self._names(e for at, e in events if self._folds[at] != fold))
            for at in np.flatnonzero(self._folds == fold):
                corrected[at] = corrected[at].changed(lists.name_changes(corrected[at].tagged))
        names = self._names(event for _, event in events) if self._accept(corrected) else {}
        return names, self._gain(before, self._counts)

    def gain_so_far(self) -> Gain:
        return self._gain(self._plain, self._counts)

    def _accept(self, corrected: list[Passage]) -> bool:
        """Keeps some corrections if their gain is more than chance would give."""
        counts = _counts(corrected)
        gains = _resampled_gains(self._counts, counts, self._units)
        is_clear = bool(gains[0] > self._limits.step_evidence * gains.std())
        if is_clear:
            self._corrected, self._counts = corrected, counts
        return is_clear

    def _gain(self, before: np.ndarray, after: np.ndarray) -> Gain:
        """The interval is for as much new text, which varies as much as this did: hence √2.

        Whole folds are resampled too, as neighbouring documents tend to share their names.
        """
        gains = [_resampled_gains(before, after, groups) for groups in (self._units, self._folds)]
        points = float(gains[0][0])
        reach = max(high - low for low, high in map(interval, gains)) / 2 * 2**0.5
        return Gain(points, points - reach, points + reach)

    def _sample(self) -> list[int]:
        """The passages from which general rules are chosen: all, unless the corpus is large."""
        order = np.random.default_rng(0).permutation(len(self._passages))
        sizes = [len((one := self._passages[at]).tagged.spans) + len(one.gold) + 1 for at in order]
        return sorted(order[: np.searchsorted(np.cumsum(sizes), self._limits.rule_sample) + 1])

    def _names(self, events: Iterable[tuple[str, str, bool]]) -> dict[str, str]:
        """Lists a name under its usual gold type, if the model ever misses that."""
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        wrong: Counter[tuple[str, str]] = Counter()
        for (name, label, is_wrong), times in Counter(events).items():
            seen[name][label] += times
            wrong[name, label] += times * is_wrong
        names = {}
        for name, labels in seen.items():
            label = max(sorted(labels), key=lambda one: (labels[one], one != OUTSIDE))
            # A name is dropped only if the model gives it wrongly twice, and is seldom right.
            right = sum(labels[one] - wrong[name, one] for one in labels if one != OUTSIDE)
            least_wrong = max(2, 3 * right + 1) if label == OUTSIDE else 1
            if wrong[name, label] >= least_wrong and 2 * labels[label] >= labels.total():
                names[name] = label
        return names


def _name_events(passages: Sequence[Passage]) -> Iterator[tuple[int, tuple[str, str, bool]]]:
    """For each mention of any name: the name, its gold type, and whether the model differs."""
    finder = NameFinder({name_key(p.tagged.text[a:b]) for p in passages for a, b, _ in p.gold})
    for at, one in enumerate(passages):
        gold = {(start, end): label for start, end, label in sorted(one.gold)}
        said = {span[:2]: span.label for span in one.tagged.changeable}
        for start, end in {*said, *(found[:2] for found in finder.find(one.tagged))}:
            label = gold.get((start, end), OUTSIDE)
            if one.is_known(start, end):
                is_wrong = said.get((start, end), OUTSIDE) != label
                yield at, (name_key(one.tagged.text[start:end]), label, is_wrong)


def _passages(matching: Matching, rules: Rules) -> Iterator[Passage]:
    """Each annotated sentence within its record, where a rule will see the words around it."""
    for row, sentence in enumerate(matching.sentences):
        if sentence.entities is None:
            continue
        texts = matching.documents[row].texts if matching.documents else ()
        whole = texts[0] if len(texts) == 1 and texts[0].sentence_starts else sentence
        shift = sentence.document_start - whole.document_start
        said = spans_of(sentence, matching.answered[row], shift)
        tagged = rules.tagged_text(whole.text, said, (shift, shift + len(sentence.text)))
        gold = spans_of(sentence, dict.fromkeys(matching.judged_gold[row], 1), shift)
        unknown = (shift + c for at in sentence.unannotated for c in range(*sentence.offsets[at]))
        wider = (Region(at, name) for at, _ in sentence.entities for name in matching.types.shared)
        uncounted = spans_of(
            sentence, {r: 1 for r in wider if not matching.is_known(row, r)}, shift
        )
        right, neither = (frozenset(one[:3] for one in spans) for spans in (gold, uncounted))
        yield Passage(row, matching.units[row], tagged, right, frozenset(unknown), neither)


def _sparing_other_types(matching: Matching, passage: Passage) -> Passage:
    """A span on a gold entity of a type that the model lacks is no reason to drop such spans."""
    sentence, said = matching.sentences[passage.row], {one[:2] for one in passage.tagged.spans}
    others = {one: 1 for one in sentence.entities or () if not matching.is_judged(one.label)}
    found = (one for one in spans_of(sentence, others, passage.tagged.bounds[0]) if one[:2] in said)
    return passage._replace(unknown=passage.unknown.union(*(range(*one[:2]) for one in found)))


def _folds(matching: Matching, passages: Sequence[Passage], count: int) -> np.ndarray:
    """Runs of whole documents or, if there are too few of those, of `Matching.units`."""
    documents = [id(matching.documents[one.row]) for one in passages if matching.documents]
    units = [one.unit for one in passages]
    groups = np.array(documents if len(set(documents)) >= count else units)
    numbers = np.cumsum(np.diff(groups, prepend=groups[0]) != 0)
    return numbers * count // (numbers[-1] + 1)


def _counts(passages: Sequence[Passage]) -> np.ndarray:
    """[passages, 3]: the right, gold and predicted entities, as in `Matching.counts`."""
    counts = ((one, *one.counts(one.tagged.spans)) for one in passages)
    return np.array([(right, len(one.gold), found) for one, right, found in counts])


def _resampled_gains(
    before: np.ndarray, after: np.ndarray, groups: Iterable[Hashable]
) -> np.ndarray:
    totals = resampled_totals(np.hstack([before, after]), groups)
    return 100 * (f1_of(totals[:, 3:]) - f1_of(totals[:, :3]))


def _in_regions(matching: Matching, passage: Passage, change: Change) -> RegionChange:
    sentence, shift = matching.sentences[passage.row], passage.tagged.bounds[0]

    def regions(spans: Iterable[Span]) -> tuple[Region, ...]:
        located = ((sentence.positions_between(a - shift, b - shift), t) for a, b, t, _ in spans)
        return tuple(sorted(Region(*one) for one in located))

    right, counted = passage.effect(change)
    is_fix = right > 0 or (right == 0 and counted < 0)
    return RegionChange(passage.row, regions(change.old), regions(change.new), is_fix)
