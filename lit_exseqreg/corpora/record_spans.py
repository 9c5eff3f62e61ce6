"""Spans as JSON writes them. Tools differ only in the names and nesting of the fields."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lit_exseqreg.corpora.lines import expected
from lit_exseqreg.corpora.offsets import Span
from lit_exseqreg.corpora.source import Source
from lit_exseqreg.corpora.tags import is_number

_UNIT = "(offset|char|idx|index|pos|position)?"
# For each role, the names that a field may have, best first and without `_` or capitals.
_ROLES = {
    "start": [f"(char)?(start|begin){_UNIT}"],
    "end": [f"(char)?(end|stop){_UNIT}"],
    "range": ["span|offsets?|pos|position"],
    "label": [
        "labels?",
        "(entity)?type",
        "tag(name)?|category|class|.*labels|entitygroup",
        "entity",
    ],
    "quote": ["text", "(entity|span|mention)(text|name)|word|mention|name|surface|entity", "value"],
}
# An annotator's answer, or a span, may keep its content under one of these.
WRAPPERS = ("result", "value", "points", "entities")
_REMARKS = ("choices", "textarea", "rating", "number")


class Mention(NamedTuple):
    """One annotation as the file gives it.

    Attributes:
        ranges: The start and end of each of its parts. None are given for a bare string.
        answer: Prodigy's `accept`, `reject` or `ignore`, if it was given for this span alone.
    """

    ranges: Sequence[Sequence[int]]
    label: Any
    quote: str | None = None
    answer: str | None = None


def roles(span: Mapping[str, Any]) -> dict[str, str]:
    """The key that plays each role in a span."""
    return _roles_among(tuple(key for key, value in span.items() if value is not None))


@functools.lru_cache
def _roles_among(names: tuple[str, ...]) -> dict[str, str]:
    keys = {re.sub("[_ -]", "", str(name)).lower(): name for name in names}
    found = {}
    for role, patterns in _ROLES.items():
        matching = (key for pattern in patterns for key in keys if re.fullmatch(pattern, key))
        if key := next(matching, None):
            found[role] = keys.pop(key)
    return found


def _is_integer(value: object) -> bool:
    return is_number(value) or (isinstance(value, float) and value.is_integer())


def _ranges(value: Any) -> list[tuple[int, int]]:
    """The offsets in `[0, 4]` or `[[0, 4], [9, 12]]`; none for anything else."""
    if not isinstance(value, list | tuple):
        return []
    if len(value) == 2 and all(map(_is_integer, value)):
        return [(int(value[0]), int(value[1]))]
    parts = [_ranges(part) for part in value]
    return [part[0] for part in parts] if all(parts) else []


def wrapper(value: Mapping[str, Any]) -> str | None:
    keys = () if "end" in roles(value) else WRAPPERS
    return next((key for key in keys if isinstance(value.get(key), list | dict)), None)


def as_rows(value: Mapping[str, Any]) -> list[dict[str, Any]] | None:
    """The spans of a Hugging Face dataset, which has one list for each of their fields."""
    lengths = {len(part) if isinstance(part, list) else None for part in value.values()}
    if len(lengths) > 1 or None in lengths or len(roles(value)) < 2 or "label" not in roles(value):
        return None
    return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]


def mentions(value: Any, label: Any = None, quote: str | None = None) -> Iterator[Mention]:
    """Every annotation within a value. `label` and `quote` are the keys that it stood under."""
    if isinstance(value, dict):
        yield from _object_mentions(value, label)
    elif isinstance(value, str) and label is not None:
        yield Mention((), label, value)
    elif not isinstance(value, list | tuple):
        raise expected("a span with a label, and its offsets or its text", value)
    elif label is not None and _ranges(value) and _is_integer(value[0]):
        yield Mention(_ranges(value), label, quote)
    elif len(value) > 2 and (ranges := _ranges(value[:2])):
        yield Mention(ranges, value[2])
    elif len(value) > 2 and isinstance(value[0], str) and (ranges := _ranges(value[1:3])):
        is_quoted = len(value) > 3 and isinstance(value[3], str)  # ["Oslo", 0, 4, "LOC"]
        yield Mention(ranges, value[3], value[0]) if is_quoted else Mention(ranges, value[0])
    else:
        for item in value:
            is_pair = isinstance(item, list | tuple) and list(map(type, item)) == [str, str]
            yield from [Mention((), item[1], item[0])] if is_pair else mentions(item, label, quote)


def _object_mentions(value: dict[str, Any], label: Any) -> Iterator[Mention]:
    keys, key = roles(value), wrapper(value)
    parts = {role: value[name] for role, name in keys.items()}
    if "from_id" in value or (key == "value" and _is_remark(value)):
        return
    if key:
        yield from mentions(value[key], value.get("label", label))
    elif (rows := as_rows(value)) is not None:
        yield from mentions(rows, label)
    elif "end" in parts or _ranges(parts.get("range")):
        ranges = _ranges([parts.get("start"), parts["end"]] if "end" in parts else parts["range"])
        if not ranges:
            raise expected("a span whose start and end are whole numbers", value)
        # Beside offsets, a `value` may be a normalised form of the text.
        is_quote = isinstance(parts.get("quote"), str) and keys["quote"] != "value"
        quote = parts["quote"] if is_quote else None
        yield Mention(ranges, parts.get("label", label), quote or None, value.get("answer"))
    elif isinstance(quote := parts.get("quote", parts.get("range")), str) and len(parts) > 1:
        yield Mention((), parts.get("label", label), quote)
    else:  # The keys are types or, under a type, the texts of its entities.
        for key, inner in value.items():
            if inner is not None:
                yield from mentions(inner, key) if label is None else mentions(inner, label, key)


def _is_remark(result: Mapping[str, Any]) -> bool:
    """Whether one of Label Studio's results describes a span or the text, and labels no span."""
    is_result = "from_name" in result or "choices" in result["value"]
    return result.get("type") in _REMARKS or (is_result and "start" not in result["value"])


def found_strings(
    text: str, strings: Sequence[tuple[str, str]], source: Source | None = None
) -> list[Span]:
    """The spans of entities that are given as a text and a label, and without offsets.

    A string stands for all its occurrences, but those inside a longer entity count only if it has
    no others. If it is listed once for each occurrence, its labels are taken in order.
    """
    labels: dict[str, list[str]] = defaultdict(list)
    for quote, label in strings:
        is_swapped = quote not in text and label in text  # {"Oslo": "LOC"}
        labels[label if is_swapped else quote.strip()].append(quote if is_swapped else label)
    spans, taken = [], bytearray(len(text))
    for quote in sorted(filter(None, labels), key=len, reverse=True):
        pattern = r"\s+".join(map(re.escape, quote.split()))
        matches = [*re.finditer(pattern, text)] or [*re.finditer(f"(?i){pattern}", text)]
        places = [match.span() for match in matches]
        places = [at for at in places if Span(*at, None).fits(text)] or places
        places = [at for at in places if not taken[at[0]]] or places
        if source and not places:
            source.set_aside("string{s} that the text lacks", (quote, *labels[quote]))
        for index, (start, end) in enumerate(places):
            own = labels[quote][index:][:1] if len(labels[quote]) == len(places) else labels[quote]
            spans += [Span(start, end, label) for label in dict.fromkeys(own)]
            taken[start:end] = b"\1" * (end - start)
    return spans
