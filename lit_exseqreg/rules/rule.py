"""One general rule: an action, and the conditions that a span must meet."""

import operator
from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from lit_exseqreg.adapters.spans import Span
from lit_exseqreg.rules.text import SHAPES, Change, TaggedText, shape_of
from lit_exseqreg.text.casing import fold_case

ADD, RETYPE, DROP = "add", "retype", "drop"
SCORE_BELOW = "score_below"
_LENGTHS = ("under three characters", "one word", "two words", "three words", "over three words")

Fact = Callable[[TaggedText, Span], Any]


def _inner_word(tagged: TaggedText, span: Span) -> tuple[int, int]:
    """The offsets of the first inner word without a capital, or (0, 0)."""
    inner = (word for word in tagged.words(span)[1:-1] if not tagged.text[word[0]].isupper())
    return next(inner, (0, 0))


def _length(tagged: TaggedText, span: Span) -> str:
    return _LENGTHS[min(len(tagged.words(span)), 4) if span.end - span.start > 2 else 0]


def _word_facts(name: str, subject: str, place: Fact) -> dict[str, tuple[str, Fact]]:
    """Two conditions on the word that `place` finds: its text, and its shape."""

    def word(tagged: TaggedText, span: Span) -> str:
        start, end = place(tagged, span)
        return tagged.text[start:end]

    return {
        name: (f"{subject} is “{{}}”", lambda tagged, span: fold_case(word(tagged, span), None)),
        f"{name}_shape": (f"{subject} is {{}}", lambda tagged, span: shape_of(word(tagged, span))),
    }


FACTS: dict[str, tuple[str, Fact]] = {
    "type": ("its type is {}", lambda _, span: span.label),
    "shape": ("its shape is {}", TaggedText.shape),
    "length": ("its length is {}", _length),
    **_word_facts("first", "its first word", lambda tagged, span: tagged.words(span)[0]),
    **_word_facts("last", "its last word", lambda tagged, span: tagged.words(span)[-1]),
    **_word_facts("inner", "its first inner word without a capital", _inner_word),
    **_word_facts("before", "the word before it", lambda tagged, span: tagged.before(span.start)),
    **_word_facts("after", "the word after it", lambda tagged, span: tagged.after(span.end)),
    SCORE_BELOW: ("its score is below {}", lambda _, span: span.score),
}
"""For each condition, its wording and how to find its value for a span."""
CHOICES = {name: SHAPES for name in FACTS if name.endswith("shape")} | {"length": _LENGTHS}


def _trim_start(tagged: TaggedText, span: Span) -> Change | None:
    rest = tagged.words(span)[1:]
    return tagged.moved(span, rest[0][0], span.end) if rest else None


def _trim_end(tagged: TaggedText, span: Span) -> Change | None:
    rest = tagged.words(span)[:-1]
    return tagged.moved(span, span.start, rest[-1][1]) if rest else None


def _extend_start(tagged: TaggedText, span: Span) -> Change:
    return tagged.moved(span, max(tagged.before(span.start)[0], tagged.bounds[0]), span.end)


def _extend_end(tagged: TaggedText, span: Span) -> Change:
    return tagged.moved(span, span.start, min(tagged.after(span.end)[1], tagged.bounds[1]))


def _extend_over_capitals(tagged: TaggedText, span: Span) -> Change | None:
    at = bisect_right(tagged.phrases, span.start, key=lambda phrase: phrase[1])
    for start, end in tagged.phrases[at : at + 1]:
        if start < span.end and tagged.text[start].isupper():
            return tagged.moved(span, min(start, span.start), max(end, span.end))
    return None


def _join(tagged: TaggedText, span: Span) -> Change | None:
    start, end = tagged.after(span.end)
    others = () if tagged.text[start:end] in ".!?" else tagged.on(start, tagged.after(end)[1])
    return tagged.moved(span, span.start, max(others[0].end, span.end)) if others else None


def _split(tagged: TaggedText, span: Span) -> Change | None:
    start, end = _inner_word(tagged, span)
    parts = span._replace(end=tagged.before(start)[1]), span._replace(start=tagged.after(end)[0])
    return Change((span,), parts) if end else None


ACTIONS: dict[str, tuple[str, Callable[[TaggedText, Span], Change | None] | None]] = {
    "trim start": ("Remove a span's first word", _trim_start),
    "trim end": ("Remove a span's last word", _trim_end),
    "extend start": ("Extend a span by the word before it", _extend_start),
    "extend end": ("Extend a span by the word after it", _extend_end),
    "extend over capitals": ("Extend a span over nearby capitalised words", _extend_over_capitals),
    "join": ("Join a span with the next one across at most one word", _join),
    "split": ("Split a span at its first inner word without a capital", _split),
    DROP: ("Drop a span", lambda _, span: Change((span,))),
    RETYPE: ("Change a span's type to {}", None),
    ADD: ("Tag a word or a capitalised phrase as {}", None),
}
"""For each action, its wording and its function. Those that set a type have no function."""


@dataclass(frozen=True)
class Rule:
    """Does `action` to each span that meets all the conditions in `when`.

    Attributes:
        to: For `retype` and `add`, the new type.
    """

    action: str
    when: Mapping[str, Any]
    to: str | None = None

    def __str__(self) -> str:
        conditions = " and ".join(FACTS[name][0].format(one) for name, one in self.when.items())
        action = ACTIONS[self.action][0].format(self.to)
        return f"{action} if {conditions}." if conditions else f"{action}."

    def change(self, tagged: TaggedText, span: Span) -> Change | None:
        """What the action would do to a span, if anything, whatever the conditions say."""
        if act := ACTIONS[self.action][1]:
            change = act(tagged, span)
        else:
            old = tagged.on(span.start, span.end) if self.action == ADD else (span,)
            change = Change(old, (Span(span.start, span.end, str(self.to), span.score),))
        return change if change and change.old != change.new else None

    def changes(self, tagged: TaggedText) -> list[Change]:
        spans = tagged.candidates if self.action == ADD else tagged.changeable
        for name, wanted in self.when.items():
            fact, meets = FACTS[name][1], operator.lt if name == SCORE_BELOW else operator.eq
            spans = [span for span in spans if meets(fact(tagged, span), wanted)]
        return [change for span in spans if (change := self.change(tagged, span))]
