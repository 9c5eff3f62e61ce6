"""Reading the entities that a user's function returns, in the forms that libraries give them."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from lit_exseqreg.adapters.spans import Span
from lit_exseqreg.adapters.token_offsets import folded, occurrences
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora.offsets import Span as CorpusSpan
from lit_exseqreg.corpora.record_spans import found_strings

# What libraries call a span's fields. Those in characters come first: spaCy's `start` is a token.
_STARTS = ("start_char", "start_position", "start")
_ENDS = ("end_char", "end_position", "end")
_LABELS = ("label_", "label", "entity_group", "entity_type", "tag", "type")
# "heading" is the key that an entity is listed under, as in {"LOC": [...]}.
_FALLBACK_LABELS = ("heading", "category", "entity", "value")
_LISTS = ("entities", "spans", "ents")
_SCORES = ("score", "confidence")
_QUOTES = ("text", "word")
# Beside offsets, these may hold a canonical name, and not what the text says.
_NAMES = ("mention", "name", "span", "entity", "value")


class _Mention(NamedTuple):
    """A returned entity. It has offsets, its own text (`quote`), or both."""

    offsets: tuple[int, ...]
    quote: str
    label: str
    score: float


def read_spans(text: str, answer: Any, on_absent: Callable[[str], Any] = str) -> list[Span]:
    """The spans in a function's answer for `text`.

    An entity that is not in the text is left out, and `on_absent` is called with its string.
    """
    mentions = [one for one in map(_mention, _listed(answer)) if one.label != OUTSIDE]
    placed = _at_offsets(text, [one for one in mentions if one.offsets], on_absent)
    return placed + _at_strings(text, [one for one in mentions if not one.offsets], on_absent)


def _at_offsets(text: str, mentions: list[_Mention], on_absent: Callable[[str], Any]) -> list[Span]:
    """A span whose quote is not at its offsets is moved to the quote's nearest occurrence."""
    spans: list[Span] = []
    shift = 0
    for offsets, quote, label, score in sorted(mentions):
        start, end = offsets
        is_context = quote == text and len(quote) > 2 * (end - start)
        if quote and not is_context and folded(text[start:end]) != folded(quote):
            # Offsets that count other units drift steadily, so expect the last span's shift.
            taken, expected = {span.start for span in spans if span.label == label}, start + shift
            places = [(a in taken, abs(a - expected), a, b) for a, b in occurrences(text, quote)]
            if places:
                shift, (start, end) = min(places)[2] - start, min(places)[2:]
            elif _is_made_up(quote, text, start, end):
                on_absent(quote)
                continue
        if not 0 <= start < end <= len(text):
            raise InputError(
                f"the function returned a span from {start} to {end} for {text!r:.80}, which has "
                f"{len(text)} characters: offsets count Python characters, and the end is "
                'exclusive. If yours count otherwise, return each span\'s "text" too'
            )
        spans.append(Span(start, end, label, score))
    return spans


def _is_made_up(quote: str, text: str, start: int, end: int) -> bool:
    """A quote that the text lacks may still be a canonical name, or a piece such as `##ez`."""
    held = folded(text[start:end])
    is_piece = "[UNK]" in quote or (held != "" and held in folded(quote))
    return not is_piece and not _is_whole(text, start, end)


def _is_whole(text: str, start: int, end: int) -> bool:
    return CorpusSpan(start, end, None).fits(text)


def _at_strings(text: str, mentions: list[_Mention], on_absent: Callable[[str], Any]) -> list[Span]:
    """A string that is listed once for each of its occurrences gives each its own score."""
    strings, scores = [], defaultdict(list)
    for _, quote, label, score in mentions:
        whole = (text[a:b] for a, b in occurrences(text, quote) if _is_whole(text, a, b))
        spellings = list(dict.fromkeys(whole))
        if quote in spellings or (not spellings and quote in text):
            spellings = [quote]
        if not spellings:
            on_absent(quote)
        strings += [(spelling, label) for spelling in spellings]
        scores[folded(quote), label].append(score)
    places = defaultdict(list)
    for start, end, name, _ in dict.fromkeys(found_strings(text, strings)):
        places[folded(text[start:end]), str(name)].append((start, end))
    spans = []
    for key, found in places.items():
        own = scores[key] if len(scores[key]) == len(found) else [max(scores[key])] * len(found)
        spans += [Span(*at, key[1], score) for at, score in zip(found, own, strict=True)]
    return spans


def spans_of_doc(doc: Any, *, with_groups: bool = True) -> list[Span]:
    """A spaCy document's `ents`, and the labelled spans of its groups with any scores they have."""
    found = {(one.start_char, one.end_char, one.label_): 1.0 for one in doc.ents}
    for group in doc.spans.values() if with_groups else ():
        for one, score in zip(group, group.attrs.get("scores", [1] * len(group)), strict=True):
            if one.label_:
                found[one.start_char, one.end_char, one.label_] = float(score)
    return [Span(*key, score) for key, score in found.items()]


def _listed(answer: Any) -> Iterable[Any]:
    """The entities of a document of spaCy, Stanza or Flair, or of a language model's JSON."""
    if hasattr(answer, "ents"):
        return spans_of_doc(answer) if hasattr(answer, "spans") else answer.ents
    if hasattr(answer, "get_labels"):
        return answer.get_labels()
    listed = _field(answer, _LISTS)
    listed = answer if listed is None else listed
    if isinstance(listed, Mapping) and all(isinstance(of, list | None) for of in listed.values()):
        return [
            {"heading": label} | (dict(one) if isinstance(one, Mapping) else {"text": one})
            for label, of_label in listed.items()
            for one in of_label or ()
        ]
    if isinstance(listed, str | Mapping) or not isinstance(listed, Iterable):
        raise InputError(f"the function must return a list of spans, not {answer!r:.80}")
    return listed


def _mention(given: Any) -> _Mention:
    fields = given
    if isinstance(given, tuple | list) and not hasattr(given, "_fields"):
        is_string = [isinstance(one, str) for one in given[:2]] == [True, True]
        names = ("text", "label", "score") if is_string else Span._fields
        if is_string and len(given) == 4:
            names = ("text", "label", "start", "end")
        fields = dict(zip(names, given, strict=False))
    place = getattr(fields, "data_point", fields)  # A label of Flair's points to its span.
    start, end = _field(place, _STARTS), _field(place, _ENDS)
    label = _field(fields, _LABELS + _FALLBACK_LABELS)
    label = label.value if isinstance(label, Enum) and isinstance(label.value, str) else label
    has_offsets = start is not None or end is not None
    quote = _field(place, _QUOTES if has_offsets else _QUOTES + _NAMES)
    quote, score = quote if isinstance(quote, str) else "", _field(fields, _SCORES)
    try:
        offsets = (operator.index(start), operator.index(end)) if has_offsets else ()
        score = 1.0 if score is None else float(score)
        if label is None or not (offsets or quote not in ("", label)):
            raise ValueError("a field is missing")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"the function returned {given!r:.120}, but a span needs a start and an end as whole "
            "numbers (or else its text), a label, and optionally a score"
        ) from error
    # Scores in 32 bits may pass 1 by rounding.
    if not 0 <= score <= 1 + 1e-5:
        raise InputError(f"the function returned the score {score}, which is not from 0 to 1")
    return _Mention(offsets, quote, str(label), min(score, 1.0))


def _field(given: Any, names: Sequence[str]) -> Any:
    values = (
        given.get(n) if isinstance(given, Mapping) else getattr(given, n, None) for n in names
    )
    return next((value for value in values if value is not None), None)
