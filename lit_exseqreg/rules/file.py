"""A set of rules, and `rules.json`. The file is data: nothing in it is run or compiled."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from lit_exseqreg.adapters.returned_spans import read_spans
from lit_exseqreg.adapters.spans import Span
from lit_exseqreg.core.errors import InputError, check_choice
from lit_exseqreg.core.inputs import record_input
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.rules.rule import ACTIONS, CHOICES, FACTS, SCORE_BELOW, Rule
from lit_exseqreg.rules.text import Change, NameFinder, TaggedText, name_key
from lit_exseqreg.text.casing import fold_case

VERSION = 1


class Gain(NamedTuple):
    """F1 points from 0 to 100, on text that did not choose the rules, with a 95% interval."""

    points: float = 0.0
    low: float = 0.0
    high: float = 0.0

    def to_json(self) -> dict[str, float]:
        return {name: round(value, 2) for name, value in self._asdict().items()}


@dataclass(frozen=True)
class Rules:
    """Corrections to a tagger's answers, which are made in the order of these attributes.

    Attributes:
        earlier: The rules that the model already had when these were learned.
        types: The corpus's name for each of the model's types. `O` drops one. A type that is not
            listed passes through, and no general rule changes it.
        names: The type of each listed name, by its `name_key`. `O` drops the name.
    """

    earlier: "Rules | None" = None
    types: Mapping[str, str] = field(default_factory=dict)
    general: Sequence[Rule] = ()
    names: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | Path) -> "Rules":
        """Reads a `rules.json`, and raises `InputError` for any fault in it."""
        record_input(path, "rules file")
        try:
            return _read(json.loads(Path(path).expanduser().read_bytes()))
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"cannot use the rules in {path}: {error}") from None

    def apply(self, text: str, answer: Any) -> list[Span]:
        """Corrects a pipeline's answer to a text, given in any form that `SpanFunction` reads."""
        if hasattr(answer, "ents") and any(SCORE_BELOW in rule.when for rule in self.general):
            raise InputError(
                "these rules need scores, which a document's ents lack: use "
                "lx.load_model(nlp, rules=path).entities(text)"
            )
        return self.correct(text, read_spans(text, answer))

    def correct(self, text: str, spans: Iterable[Span]) -> list[Span]:
        tagged = self.start(text, self.earlier.correct(text, spans) if self.earlier else spans)
        for rule in self.general:
            tagged = tagged.changed(rule.changes(tagged))
        return list(tagged.changed(self.name_changes(tagged)).spans)

    def labels(self, own: Iterable[str]) -> list[str]:
        """The types that a model with these types has after the rules."""
        own = self.earlier.labels(own) if self.earlier else own
        new = (*self.types.values(), *(rule.to for rule in self.general), *self.names.values())
        return [*(self.types.get(label, label) for label in own), *filter(None, new)]

    def start(
        self, text: str, spans: Iterable[Span], bounds: tuple[int, int] | None = None
    ) -> TaggedText:
        """A text as the first general rule sees it: with the corpus's names for the types."""
        renamed = (Span(a, b, self.types.get(label, label), score) for a, b, label, score in spans)
        # Where two types merge on the same characters, the higher score stands.
        kept = {span[:3]: span for span in sorted(renamed) if span.label != OUTSIDE}
        return TaggedText(text, bounds or (0, len(text)), tuple(kept.values()), self.types.values())

    def name_changes(self, tagged: TaggedText) -> list[Change]:
        """Drops the names that are listed as `O`, and tags the others wherever they stand."""
        changes = [
            Change((span,))
            for span in tagged.changeable
            if self.names.get(name_key(tagged.text[span.start : span.end])) == OUTSIDE
        ]
        tagged = tagged.changed(changes)
        for start, end, name in self._finder.find(tagged):
            old, new = tagged.on(start, end), Span(start, end, self.names[name])
            changes.append(Change(old, old if [one[:3] for one in old] == [new[:3]] else (new,)))
        return changes

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder({name for name, label in self.names.items() if label != OUTSIDE})

    def to_json(self, gains: Sequence[Gain] = (), **totals: Gain) -> str:
        """The file's text. The gains in it are only for its reader."""
        lines = [
            {"says": str(rule), "do": rule.action, "to": rule.to, "when": dict(rule.when)}
            | {"gain": gain and gain.to_json()}
            for rule, gain in zip_longest(self.general, gains)
        ]
        names: dict[str, list[str]] = {}
        for name, label in sorted(self.names.items()):
            names.setdefault(label, []).append(name)
        content = {
            "version": VERSION,
            "gain": {name: gain.to_json() for name, gain in totals.items()} or None,
            "earlier": self.earlier and json.loads(self.earlier.to_json()),
            "types": dict(self.types),
            "rules": list(map(_without_none, lines)),
            "names": names,
        }
        return json.dumps(_without_none(content), ensure_ascii=False, indent=2) + "\n"


def _without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _read(content: Any) -> Rules:
    version = _checked(content, dict, "the file").get("version")
    if version != VERSION:
        is_newer = isinstance(version, int) and version > VERSION
        advice = "upgrade lit-exseqreg" if is_newer else "give the rules.json of a report"
        raise InputError(f"its version is {version!r:.20}, and only {VERSION} is known: {advice}")
    for key in content:
        check_choice("each key", key, ("version", "gain", "earlier", "types", "rules", "names"))
    types = _checked(content.get("types", {}), dict, "types")
    rules = _checked(content.get("rules", []), list, "rules")
    return Rules(
        _read(content["earlier"]) if "earlier" in content else None,
        {ours: _checked(theirs, str, f"the type for {ours}") for ours, theirs in types.items()},
        [_read_rule(rule, f"rule {number}") for number, rule in enumerate(rules, 1)],
        {
            name_key(_checked(name, str, f"each name of {label}")): label
            for label, names in _checked(content.get("names", {}), dict, "names").items()
            for name in _checked(names, list, f"the names of {label}")
        },
    )


def _read_rule(fields: Any, which: str) -> Rule:
    action = _checked(_checked(fields, dict, which).get("do"), str, f"'do' in {which}")
    check_choice(f"'do' in {which}", action, ACTIONS)
    sets_type = ACTIONS[action][1] is None
    for key in fields:
        check_choice(
            f"each key of {which}", key, ["says", "do", "when", "gain"] + ["to"] * sets_type
        )
    when = {}
    for name, value in _checked(fields.get("when", {}), dict, f"'when' in {which}").items():
        check_choice(f"each condition of {which}", name, FACTS)
        _checked(value, float if name == SCORE_BELOW else str, f"{name} in {which}")
        check_choice(f"{name} in {which}", value, CHOICES.get(name, [value]))
        if name == SCORE_BELOW and not 0 <= value <= 1:
            raise InputError(f"{name} in {which} must be from 0 to 1, not {value}")
        when[name] = fold_case(value, None) if f"{name}_shape" in FACTS else value
    to = _checked(fields.get("to"), str, f"'to' in {which}") if sets_type else None
    if to == OUTSIDE:
        raise InputError(f"{which} cannot set the type {OUTSIDE}: use the action drop")
    return Rule(action, when, to)


def _checked(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, int | float if kind is float else kind):
        names = {dict: "an object", list: "a list", str: "a string", float: "a number"}
        raise InputError(f"{what} must be {names[kind]}, not {value!r:.60}")
    return value
