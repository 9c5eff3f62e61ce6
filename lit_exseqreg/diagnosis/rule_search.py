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

_CONDITIONS = (
    " shape words letters first last inner before after first_shape last_shape before_shape "
    "after_shape shape,before shape,after shape,before_shape shape,after_shape shape,words "
    "shape,letters shape,tagged before,tagged last,after"
)
_TEMPLATES = [
    (*typed, *filter(None, names.split(",")))
    for names in _CONDITIONS.split(" ")
    for typed in ((), ("type",))
]
_SCORED = [(), ("type",), ("shape",), ("words",)]
_SCORES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_FORMS = [(names, np.inf) for names in _TEMPLATES] + [(n, s) for s in _SCORES for n in _SCORED]
_GETTERS = [(number, itemgetter("", *names), s) for number, (names, s) in enumerate(_FORMS)]


class Passage(NamedTuple):
    """An annotated sentence with the model's spans.

    Attributes:
        gold: The start, end and type of each gold entity that counts.
        unknown: The characters of which the annotation does not say if they are an entity.
    """

    row: int
    tagged: TaggedText
    gold: frozenset[tuple[int, int, str]]
    unknown: frozenset[int]

    def counts(self, spans: Iterable[Span]) -> tuple[int, int]:
        """How many of some spans are right, and how many count."""
        right = counted = 0
        for start, end, label, _ in spans:
            if label in self.tagged.types and self.is_known(start, end):
                right, counted = right + ((start, end, label) in self.gold), counted + 1
        return right, counted

    def is_known(self, start: int, end: int) -> bool:
        is_annotated = not self.unknown or self.unknown.isdisjoint(range(start, end))
        return is_annotated or any(a < end and start < b for a, b, _ in self.gold)

    def effect(self, change: Change | None) -> tuple[int, int]:
        """What a change adds to the two `counts`."""
        old, new = map(self.counts, change) if change else ((0, 0), (0, 0))
        return new[0] - old[0], new[1] - old[1]


class RuleSearch:
    """Scores every candidate rule at once. What it finds out about a passage serves all folds."""

    def __init__(self, types: Iterable[str], thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._actions = [Rule(name, {}) for name, (_, act) in ACTIONS.items() if act]
        self._actions += [Rule(name, {}, label) for label in types for name in (RETYPE, ADD)]
        self._conditions: dict[Hashable, int] = defaultdict(count(1).__next__, {None: 0})
        self._names: dict[str, int] = defaultdict(count().__next__)
        self._tables: dict[Hashable, np.ndarray] = {}

    def choose(self, passages: Sequence[Passage]) -> list[tuple[Rule, set[Hashable]]]:
        """The rules in order, each with the places that it changed."""
        chosen: list[tuple[Rule, set[Hashable]]] = []
        while len(chosen) < self._thresholds.most_rules:
            if not (rule := self._best(passages, [rule for rule, _ in chosen])):
                break
            pairs = [(one, rule.changes(one.tagged)) for one in passages]
            chosen.append((rule, {(one.row, c.old or c.new) for one, made in pairs for c in made}))
            passages = [one._replace(tagged=one.tagged.changed(made)) for one, made in pairs]
        return chosen

    def _best(self, passages: Sequence[Passage], taken: Sequence[Rule]) -> Rule | None:
        limits, table = self._thresholds, np.concatenate(list(map(self._table, passages)))
        if not len(table):
            return None
        names, conditions = table[:, 2], table[:, 3 : 3 + len(_FORMS)]
        right, found = table[:, 3 + len(_FORMS) :: 2], table[:, 4 + len(_FORMS) :: 2]
        size = table[:, 1].sum() + sum(len(one.gold) for one in passages)
        f1 = 2 * table[:, 0].sum() / max(size, 1)
        # [sites, actions]: each change's effect on F1, times `size`, and its variance by chance.
        wrong = np.where(found > 0, np.maximum(found - right, 0), 0)
        gains = 2 * right - f1 * found - max(limits.wrong_addition_cost - f1, 0) * wrong
        variances = np.where(found != 0, abs(found) * f1 * (2 - f1), gains**2)
        share = 1 / np.bincount(names)[names][:, None]
        starts = np.arange(len(table) + 1) * len(_FORMS)
        meets = scipy.sparse.csc_array((np.ones(conditions.size), conditions.ravel(), starts))
        used = np.flatnonzero(np.bincount(conditions.ravel())[1:] >= limits.fewest_rule_spans) + 1
        meets = meets[used]
        # [conditions, actions]. As evidence, all the mentions of a name count as one.
        is_sure = meets @ (gains * share) > limits.rule_evidence * np.sqrt(
            meets @ (variances * share)
        )
        scores = np.where(is_sure, meets @ (gains * share**limits.mention_discount), 0)
        keys = list(self._conditions)
        rules = [
            (scores[at, action], self._rule(keys[used[at]], action))
            for at, action in np.argwhere(scores > max(scores.max(initial=0) / 2, 0))
        ]
        ranked = [(s * (1 - limits.condition_cost * len(r.when)), r) for s, r in rules]
        ranked = [(s, r) for s, r in ranked if r not in taken and s > limits.least_rule_gain * size]
        return max(ranked, key=itemgetter(0))[1] if ranked else None

    def _rule(self, key: Any, action: int) -> Rule:
        (names, below), rule = _FORMS[key[0]], self._actions[action]
        when = dict(zip(names, key[1][1:], strict=True))
        if when.get("type") == OUTSIDE:
            del when["type"]
        return Rule(rule.action, when | ({SCORE_BELOW: below} if below < 1 else {}), rule.to)

    def _table(self, passage: Passage) -> np.ndarray:
        """A row for each span or candidate: its `counts`, name, conditions and actions' effects."""
        tagged = passage.tagged
        if (passage.row, tagged.spans) not in self._tables:
            rows = [self._row(passage, span) for span in (*tagged.changeable, *tagged.candidates)]
            width = 3 + len(_FORMS) + 2 * len(self._actions)
            self._tables[passage.row, tagged.spans] = np.array(rows, np.int32).reshape(-1, width)
        return self._tables[passage.row, tagged.spans]

    def _row(self, passage: Passage, span: Span) -> list[int]:
        tagged, is_new, ids = passage.tagged, span.label == OUTSIDE, self._conditions
        facts = {name: fact(tagged, span) for name, (_, fact) in FACTS.items()} | {"": ""}
        name = tagged.text[span.start : span.end].lower()
        # A sign such as "@" is no name, so it is told apart by what it marks.
        name += facts["after"] if facts["shape"] == "a sign" else ""
        row = [*passage.counts([span]), self._names[name]]
        row += [ids[at, get(facts)] if span.score < below else 0 for at, get, below in _GETTERS]
        for rule in self._actions:
            applies = is_new == (rule.action == ADD)
            row += passage.effect(rule.change(tagged, span)) if applies else (0, 0)
        return row
