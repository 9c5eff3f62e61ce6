"""Reading the entities that a user's function returns, in the forms that libraries give them."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lit_exseqreg.adapters.spans import Span
from lit_exseqreg.adapters.token_offsets import folded, occurrences
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora.record_spans import found_strings

# What libraries call a span's fields. Those in characters come first: spaCy's `start` is a token.
_STARTS = ("start_char", "start_position", "start")
_ENDS = ("end_char", "end_position", "end")
_LABELS = ("label_", "label", "entity_group", "entity_type", "tag", "type", "entity", "value")
_SCORES = ("score", "confidence")
_QUOTES = ("text", "word")
# Beside offsets, these may hold a canonical name, and not what the text says.
_NAMES = ("mention", "name", "span", "entity", "value")


class _Mention(NamedTuple):
    """A returned entity. It has offsets, its own text (`quote`), or both."""

    offsets: tuple[int, int] | None
    quote: str
    label: str
    score: float


def read_spans(text: str, answer: Any, absent: Callable[[str], Any] = str) -> list[Span]:
    """The spans in a function's answer for `text`. `absent` is told of strings that it lacks."""
    found = (_mention(one) for one in _listed(answer))
    mentions = [one for one in found if one.label != OUTSIDE]
    spans: list[Span] = []
    shift = 0
    placed = sorted((*at, quote, label, score) for at, quote, label, score in mentions if at)
    for start, end, quote, label, score in placed:
        is_context = quote == text and len(quote) > 2 * (end - start)
        if quote and not is_context and folded(text[start:end]) != folded(quote):
            # Offsets that count other units drift steadily, so expect the last span's shift.
            taken, expected = {span.start for span in spans if span.label == label}, start + shift
            places = [(a in taken, abs(a - expected), a, b) for a, b in occurrences(text, quote)]
            if places:
                shift, (start, end) = min(places)[2] - start, min(places)[2:]
        if not 0 <= start < end <= len(text):
            raise InputError(
                f"the function returned a span from {start} to {end} for {text!r:.80}, which has "
                f"{len(text)} characters: offsets count Python characters, and the end is exclusive"
            )
        spans.append(Span(start, end, label, score))

    strings = [one for one in mentions if not one.offsets]
    scores: dict[Any, float] = {(folded(one.quote), one.label): one.score for one in strings}
    for start, end, name, _ in found_strings(text, [(one.quote, one.label) for one in strings]):
        spans.append(Span(start, end, str(name), scores.get((folded(text[start:end]), name), 1.0)))
    for one in strings:
        if not occurrences(text, one.quote):
            absent(one.quote)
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
    listed = answer.get("entities", answer) if isinstance(answer, Mapping) else answer
    if isinstance(listed, Mapping) and all(isinstance(of, list) for of in listed.values()):
        return [
            {"label": label} | (dict(one) if isinstance(one, Mapping) else {"text": one})
            for label, of_label in listed.items()
            for one in of_label
        ]
    if isinstance(listed, str | Mapping) or not isinstance(listed, Iterable):
        raise InputError(f"the function must return a list of spans, not {answer!r:.80}")
    return listed


def _mention(given: Any) -> _Mention:
    fields = given
    if isinstance(given, tuple | list) and not hasattr(given, "_fields"):
        is_string = [isinstance(one, str) for one in given[:2]] == [True, True]
        fields = dict(
            zip(("text", "label", "score") if is_string else Span._fields, given, strict=False)
        )
    place = getattr(fields, "data_point", fields)  # A label of Flair's points to its span.
    start, end, label = _field(place, _STARTS), _field(place, _ENDS), _field(fields, _LABELS)
    has_offsets = start is not None or end is not None
    quote = _field(place, _QUOTES if has_offsets else _QUOTES + _NAMES)
    quote, score = quote if isinstance(quote, str) else "", _field(fields, _SCORES)
    try:
        offsets = (operator.index(start), operator.index(end)) if has_offsets else None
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
