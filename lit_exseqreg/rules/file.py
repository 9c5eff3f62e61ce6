"""A set of rules, and `rules.json`. The file is data: nothing in it is run or compiled."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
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
from lit_exseqreg.rules.rule import ACTIONS, ADD, CHOICES, FACTS, RETYPE, SCORE_BELOW, Rule
from lit_exseqreg.rules.text import WORD, Change, NameFinder, TaggedText, name_key
from lit_exseqreg.text.casing import fold_case

VERSION = 1


class Gain(NamedTuple):
    """F1 points from 0 to 100, on text that did not choose the rules, with a 95% interval."""

    points: float = 0.0
    low: float = 0.0
    high: float = 0.0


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

    @property
    def stages(self) -> list["Rules"]:
        """The `earlier` rules from the oldest on, and then these."""
        return [*(self.earlier.stages if self.earlier else ()), self]

    def apply(self, text: str, answer: Any) -> list[Span]:
        """Corrects a pipeline's answer to a text, given in any form that `SpanFunction` reads."""
        general = (rule for stage in self.stages for rule in stage.general)
        if hasattr(answer, "ents") and any(SCORE_BELOW in rule.when for rule in general):
            raise InputError(
                "these rules need scores, which a document's ents lack: use "
                "lx.load_model(nlp, rules=path).entities(text)"
            )
        return self.correct(text, read_spans(text, answer))

    def correct(self, text: str, spans: Iterable[Span]) -> list[Span]:
        tagged = self.tagged_text(
            text, self.earlier.correct(text, spans) if self.earlier else spans
        )
        for rule in self.general:
            tagged = tagged.changed(rule.changes(tagged))
        return list(tagged.changed(self.name_changes(tagged)).spans)

    def labels(self, own: Iterable[str]) -> list[str]:
        """The types that a model with these types has after the rules."""
        own = self.earlier.labels(own) if self.earlier else own
        new = (*self.types.values(), *(rule.to for rule in self.general), *self.names.values())
        return [*(self.types.get(label, label) for label in own), *filter(None, new)]

    def tagged_text(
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
            _without_none(
                says=str(rule), do=rule.action, to=rule.to, when=rule.when, gain=_rounded(gain)
            )
            for rule, gain in zip_longest(self.general, gains)
        ]
        names: dict[str, list[str]] = {}
        for name, label in sorted(self.names.items()):
            names.setdefault(label, []).append(name)
        content = _without_none(
            version=VERSION,
            gain={name: _rounded(gain) for name, gain in totals.items()} or None,
            earlier=self.earlier and json.loads(self.earlier.to_json()),
            types=self.types,
            rules=lines,
            names=names,
        )
        return json.dumps(content, ensure_ascii=False, indent=2, default=dict) + "\n"


def _without_none(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _rounded(gain: Gain | None) -> dict[str, float] | None:
    return {name: round(value, 2) for name, value in gain._asdict().items()} if gain else None


def _read(content: Any) -> Rules:
    version = _checked(content, dict, "the file").get("version")
    if version != VERSION:
        is_newer = isinstance(version, int) and version > VERSION
        advice = "upgrade lit-exseqreg" if is_newer else "give the rules.json of a report"
        raise InputError(f'"version" must be {VERSION}, not {version!r:.20}: {advice}')
    for key in content:
        check_choice("each key", key, ("version", "gain", "earlier", "types", "rules", "names"))
    listed = _checked(content.get("types", {}), dict, "types")
    types = {ours: _checked(theirs, str, f"the type for {ours}") for ours, theirs in listed.items()}
    rules = enumerate(_checked(content.get("rules", []), list, "rules"), 1)
    general = [_read_rule(rule, f"rule {number}", types.values()) for number, rule in rules]
    names: dict[str, str] = {}
    for label, own in _checked(content.get("names", {}), dict, "names").items():
        for name in _checked(own, list, f"the names of {label}"):
            key = name_key(_checked(name, str, f"each name of {label}"))
            if names.setdefault(key, label) != label:
                raise InputError(f"{name!r:.60} is listed under both {names[key]} and {label}")
    return Rules(_read(content["earlier"]) if "earlier" in content else None, types, general, names)


def _read_rule(fields: Any, which: str, types: Collection[str]) -> Rule:
    """Also refuses a condition that no span could meet. `types` are the corpus's, if known."""
    action = _checked(_checked(fields, dict, which).get("do"), str, f"'do' in {which}")
    check_choice(f"'do' in {which}", action, ACTIONS)
    sets_type = action in (ADD, RETYPE)
    keys = ["says", "do", "when", "gain"] + ["to"] * sets_type
    for key in fields:
        check_choice(f"each key of {which}", key, keys)
    # What a rule may add has neither a type nor a score.
    conditions = [name for name in FACTS if action != ADD or name not in ("type", SCORE_BELOW)]
    when = {}
    for name, value in _checked(fields.get("when", {}), dict, f"'when' in {which}").items():
        check_choice(f"each condition of {which}", name, conditions)
        when[name] = _read_condition(name, value, f"{name} in {which}", types)
    to = _checked(fields.get("to"), str, f"'to' in {which}") if sets_type else None
    if to == OUTSIDE:
        raise InputError(f"{which} cannot set the type {OUTSIDE}: use the action drop")
    return Rule(action, when, to)


def _read_condition(name: str, value: Any, what: str, types: Collection[str]) -> Any:
    _checked(value, float if name == SCORE_BELOW else str, what)
    if name == SCORE_BELOW:
        if not 0 <= value <= 1:
            raise InputError(f"{what} must be from 0 to 1, not {value}")
    elif name == "type":
        check_choice(what, value, dict.fromkeys(types or [value]))
    elif name in CHOICES:
        check_choice(what, value, CHOICES[name])
    # `fold_case` turns the letter ʼ into an apostrophe, so a learned word may hold one.
    elif len(WORD.findall(value.replace("'", ""))) > 1:
        raise InputError(f"{what} must be one word or one sign, not {value!r:.60}")
    else:
        return fold_case(value, None)
    return value


def _checked(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, int | float if kind is float else kind):
        names = {dict: "an object", list: "a list", str: "a string", float: "a number"}
        raise InputError(f"{what} must be {names[kind]}, not {value!r:.60}")
    return value
