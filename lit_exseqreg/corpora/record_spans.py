"""Spans as JSON writes them. Tools differ only in the names and nesting of the fields."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora.lines import shown
from lit_exseqreg.corpora.offsets import DISCONTINUOUS, Span
from lit_exseqreg.corpora.source import Source
from lit_exseqreg.corpora.tags import is_number

_UNIT = "(offset|char|idx|index|pos|position)?"
# For each role, the names that a field may have, best first and without `_` or capitals.
_ROLES = {
    "start": [f"(char)?(start|begin){_UNIT}"],
    "end": [f"(char)?(end|stop){_UNIT}"],
    "range": ["span|offsets?|pos|position"],
    "label": ["labels?", "(entity)?type", "entitygroup", "tag|category|class|.*labels", "entity"],
    "quote": ["text", "word|mention|name|entity"],
}


def _roles(span: Mapping[str, Any]) -> dict[str, str]:
    """The key that plays each role in a span."""
    return _roles_among(tuple(key for key, value in span.items() if value is not None))


@functools.lru_cache
def _roles_among(names: tuple[str, ...]) -> dict[str, str]:
    keys = {re.sub("[_ -]", "", str(name)).lower(): name for name in names}
    roles = {}
    for role, patterns in _ROLES.items():
        found = (key for pattern in patterns for key in keys if re.fullmatch(pattern, key))
        if key := next(found, None):
            roles[role] = keys.pop(key)
    return roles


def _unwrapped(span: Any) -> list[Any]:
    """Label Studio keeps a span's fields under `value`, and Dataturks under `points`."""
    if isinstance(span, dict) and isinstance(span.get("value"), dict):
        return [span["value"]]
    if isinstance(span, dict) and isinstance(points := span.get("points"), list) and points:
        return [{"label": span.get("label")} | p if isinstance(p, dict) else p for p in points]
    return [span]


def is_span(value: Any) -> bool:
    for span in _unwrapped(value):
        if isinstance(span, dict):
            roles = _roles(span)
            return "label" in roles and ("range" in roles or {"start", "end"} <= roles.keys())
        if isinstance(span, list | tuple) and len(span) >= 3:
            kinds = [type(part) for part in span[:3]]
            return kinds in ([int, int, str], [str, int, int], [int, int, int])
    return False


def parse_spans(value: Any, label_name: Callable[[object], str], source: Source) -> Iterator[Span]:
    """The spans that one item of a record's list stands for: one for each of its labels."""
    for span in _unwrapped(value):
        if isinstance(span, dict):
            if span.get("answer") in ("reject", "ignore"):
                source.note("set aside {} rejected span{s}")
                continue
            parts = {role: span[key] for role, key in _roles(span).items()}
            offsets = [parts.get("start"), parts["end"]] if "end" in parts else parts.get("range")
            labels, quote = parts.get("label"), parts.get("quote")
        elif isinstance(span, list | tuple) and len(span) >= 3:
            labels, *offsets = span[:3] if not is_number(span[0]) else (span[2], *span[:2])
            quote = None
        else:
            offsets = labels = quote = None
        if isinstance(offsets, list) and offsets and all(isinstance(o, list) for o in offsets):
            if len(offsets) > 1:
                source.note(DISCONTINUOUS)
                continue
            offsets = offsets[0]
        if not isinstance(offsets, list) or len(offsets) != 2 or not all(map(_is_integer, offsets)):
            raise InputError(
                f"expected a span with a start, an end and a label, not {shown(value)}"
            )
        labels = labels if isinstance(labels, list) else [] if labels in (None, "") else [labels]
        source.note("set aside {} span{s} without a label", not labels)
        quoted = quote if isinstance(quote, str) and quote else None
        for name in map(label_name, labels):
            if name != OUTSIDE:  # Some files list the text between entities too.
                yield Span(int(offsets[0]), int(offsets[1]), name, quoted)


def _is_integer(value: object) -> bool:
    return is_number(value) or (isinstance(value, float) and value.is_integer())


def render_span(example: Any, span: Span, label: object, words: range, number: int) -> Any:
    """A span in the shape of `example`. `words` are its positions, and `number` is its id."""
    if not isinstance(example, dict):
        offsets = [span.start, span.end]
        return [*offsets, label] if is_number(example[0]) else [label, *offsets]
    if isinstance(example.get("value"), dict):
        kept = {key: example[key] for key in ("from_name", "to_name", "type") if key in example}
        return kept | {"value": render_span(example["value"], span, label, words, number)}
    if isinstance(example.get("points"), list):
        point = render_span(example["points"][0], span, label, words, number)
        return {"label": [label], "points": [point]}
    keys = _roles(example)
    old = {role: example[key] for role, key in keys.items()}
    is_inclusive = all(type(old.get(role)) is int for role in ("start", "end")) and (
        len(str(old.get("quote", ""))) == old["end"] - old["start"] + 1 > 1
    )
    is_nested = isinstance(old.get("range"), list) and isinstance(old["range"][0], list)
    values = {
        "start": span.start,
        "end": span.end - is_inclusive,
        "range": [[span.start, span.end]] if is_nested else [span.start, span.end],
        "label": [label] if isinstance(old.get("label"), list) else label,
        "quote": span.quote,
    }
    extras = {"id": number, "token_start": words[0], "token_end": words[-1]}
    rendered = {key: extras[key] for key in extras if key in example}
    return rendered | {key: values[role] for role, key in keys.items()}
