"""Choosing general rules by Brill's method: take the rule that repairs most, apply it, repeat."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import scipy

from lit_exseqreg.adapters.spans import Span
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.thresholds import Thresholds
from lit_exseqreg.rules.rule import ACTIONS, ADD, FACTS, RETYPE, SCORE_BELOW, Rule
from lit_exseqreg.rules.text import Change, TaggedText

# The conditions that a rule may combine, each with or without a type. Ties go to the earliest.
_CONDITIONS = (
    "first last inner before after shape length first_shape last_shape before_shape after_shape "
    "shape,before shape,after shape,before_shape shape,after_shape shape,length last,after type"
)
_TEMPLATES = [
    tuple(dict.fromkeys((*typed, *names.split(","))))
    for names in _CONDITIONS.split()
    for typed in ((), ("type",))
]
# Those that it may combine with `score_below`, and the thresholds that are tried.
_WITH_SCORE = [(), ("type",), ("shape",), ("length",)]
_SCORES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
# A form is the names of a rule's conditions, and its threshold.
_FORMS = [(names, np.inf) for names in _TEMPLATES] + [(n, s) for s in _SCORES for n in _WITH_SCORE]
# Each gets a form's values from a span's facts. The fact "" is there so that none gets nothing.
_GETTERS = [(number, itemgetter("", *names), s) for number, (names, s) in enumerate(_FORMS)]
# A span's row is kept while no span changes within this many characters of it.
_NEAR = 30
# The columns of a row that come before its conditions.
_HEAD = 4


class Passage(NamedTuple):
    """An annotated sentence with the model's spans.

    Attributes:
        row, unit: As in `Matching`.
        gold: The start, end and type of each gold entity that counts.
        unknown: The characters of which the annotation does not say if they are an entity.
        uncounted: The spans that are neither right nor wrong, such as LOC on the corpus's GPE.
    """

    row: int
    unit: int
    tagged: TaggedText
    gold: frozenset[tuple[int, int, str]]
    unknown: frozenset[int]
    uncounted: frozenset[tuple[int, int, str]] = frozenset()

    def counts(self, spans: Iterable[Span]) -> tuple[int, int]:
        """How many of some spans are right, and how many count."""
        right = counted = 0
        for start, end, label, _ in spans:
            is_judged = label in self.tagged.types and (start, end, label) not in self.uncounted
            if is_judged and self.is_known(start, end):
                right, counted = right + ((start, end, label) in self.gold), counted + 1
        return right, counted

    def is_known(self, start: int, end: int) -> bool:
        """Whether the annotation shows if these characters are an entity."""
        is_annotated = not self.unknown or self.unknown.isdisjoint(range(start, end))
        return is_annotated or any(a < end and start < b for a, b, _ in self.gold)

    def changed(self, changes: Sequence[Change]) -> "Passage":
        return self._replace(tagged=self.tagged.changed(changes)) if changes else self

    def effect(self, change: Change) -> tuple[int, int]:
        """What a change adds to the two `counts`."""
        old, new = map(self.counts, change)
        return new[0] - old[0], new[1] - old[1]


class RuleSearch:
    """Scores every candidate rule at once. What it finds out about a passage serves all folds."""

    def __init__(self, types: Iterable[str], thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._actions = [Rule(name, {}) for name, (_, act) in ACTIONS.items() if act]
        self._actions += [Rule(name, {}, label) for label in types for name in (RETYPE, ADD)]
        self._conditions: dict[Hashable, int] = defaultdict(count(1).__next__, {None: 0})
        self._names: dict[str, int] = defaultdict(count().__next__)
        self._rows: dict[Hashable, np.ndarray] = {}
        self._tables: dict[Hashable, np.ndarray] = {}

    def choose(self, passages: Sequence[Passage], without: str) -> list[tuple[Rule, set[Hashable]]]:
        """The rules in order, with the places that each changed. `without` is an action to skip."""
        chosen: list[tuple[Rule, set[Hashable]]] = []
        while len(chosen) < self._thresholds.most_rules:
            if not (rule := self._best(passages, [rule for rule, _ in chosen], without)):
                break
            pairs = [(one, rule.changes(one.tagged)) for one in passages]
            chosen.append((rule, {(one.row, c.old or c.new) for one, made in pairs for c in made}))
            passages = [one.changed(made) for one, made in pairs]
        return chosen

    def _best(
        self, passages: Sequence[Passage], taken: Sequence[Rule], without: str
    ) -> Rule | None:
        """The best rule among those whose gain is clear over both names and documents."""
        limits, table = self._thresholds, np.concatenate(list(map(self._table, passages)))
        if not len(table):
            return None
        is_right, counts, units, names = table[:, :_HEAD].T
        conditions, effects = np.hsplit(table[:, _HEAD:], [len(_FORMS)])
        right, found, is_changed = effects[:, ::3], effects[:, 1::3], effects[:, 2::3]
        size = counts.sum() + sum(len(one.gold) for one in passages)
        f1 = 2 * is_right.sum() / max(size, 1)
        # [spans, actions]: each change's effect on F1, times `size`, and its variance by chance.
        wrong = np.where(found > 0, np.maximum(found - right, 0), 0)
        gains = 2 * right - f1 * found - max(limits.wrong_addition_cost - f1, 0) * wrong
        gains -= limits.futile_change_cost * is_changed * (gains == 0)
        variances = np.where(found != 0, abs(found) * f1 * (2 - f1), gains**2)
        # [conditions, spans]: whether a span meets a set of conditions. Number 0 stands for none.
        starts = np.arange(len(table) + 1) * len(_FORMS)
        meets = scipy.sparse.csc_array((np.ones(conditions.size), conditions.ravel(), starts))
        used = np.flatnonzero(np.bincount(conditions.ravel())[1:] >= limits.fewest_rule_names) + 1
        meets = meets[used]
        # [conditions, actions]. As evidence, all the mentions of a name count as one.
        share = 1 / np.bincount(names)[names][:, None]
        evidence, spread = meets @ (gains * share), np.sqrt(meets @ (variances * share))
        is_general = meets @ ((gains > 0) * share) >= limits.fewest_rule_names
        scores = meets @ (gains * share**limits.mention_discount)
        scores[:, [one.action == without for one in self._actions]] = 0
        keys, ranked = list(self._conditions), []
        is_sure = is_general & (evidence > limits.rule_evidence * spread)
        for at, action in np.argwhere(
            is_sure & (100 * scores > limits.least_rule_points[0] * size)
        ):
            rule = self._rule(keys[used[at]], action)
            score = scores[at, action] * (1 - limits.condition_cost * max(len(rule.when), 1))
            ranked.append((-score, keys[used[at]][0], used[at], action, rule))
        for _, form, condition, action, rule in sorted(ranked):
            by_unit = np.bincount(units, gains[:, action] * (conditions[:, form] == condition))
            if rule not in taken and by_unit.sum() > limits.rule_evidence * np.linalg.norm(by_unit):
                return rule
        return None

    def _rule(self, key: Any, action: int) -> Rule:
        (names, below), rule = _FORMS[key[0]], self._actions[action]
        when = dict(zip(names, key[1][1:], strict=True))
        if when.get("type") == OUTSIDE:
            del when["type"]
        return Rule(rule.action, when | ({SCORE_BELOW: below} if below < 1 else {}), rule.to)

    def _table(self, passage: Passage) -> np.ndarray:
        """A `_row` for each span that a rule may change or add."""
        tagged = passage.tagged
        if (passage.row, tagged.spans) not in self._tables:
            rows = [self._row(passage, span) for span in (*tagged.changeable, *tagged.candidates)]
            width = _HEAD + len(_FORMS) + 3 * len(self._actions)
            self._tables[passage.row, tagged.spans] = np.array(rows, np.int32).reshape(-1, width)
        return self._tables[passage.row, tagged.spans]

    def _row(self, passage: Passage, span: Span) -> np.ndarray:
        """Its `counts`, unit and name; the conditions that it meets; and each action's `effect`."""
        tagged, is_new, ids = passage.tagged, span.label == OUTSIDE, self._conditions
        near = (
            o for o in tagged.spans if span.start - _NEAR < o.end and o.start < span.end + _NEAR
        )
        key = passage.row, span, *(tagged.on(span.start, span.end) if is_new else near)
        if key in self._rows:
            return self._rows[key]
        facts = {name: fact(tagged, span) for name, (_, fact) in FACTS.items()} | {"": ""}
        name = tagged.text[span.start : span.end].lower()
        # A sign such as "@" is no name, so it is told apart by what it marks.
        name += facts["after"] if facts["shape"] == "a sign" else ""
        row = [*passage.counts([] if is_new else [span]), passage.unit, self._names[name]]
        row += [ids[at, get(facts)] if span.score < below else 0 for at, get, below in _GETTERS]
        for rule in self._actions:
            change = rule.change(tagged, span) if is_new == (rule.action == ADD) else None
            row += (*passage.effect(change), 1) if change else (0, 0, 0)
        return self._rows.setdefault(key, np.array(row, np.int32))
