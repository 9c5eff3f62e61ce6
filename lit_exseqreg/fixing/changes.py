"""The single answers that a new model fixed or broke."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.matching import Matching

FIXED, BROKEN = "fixed", "broken"


class _Span(NamedTuple):
    """A region by its characters, since two models may cut a sentence's words differently."""

    start: int
    end: int
    label: str

    def overlaps(self, other: "_Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Change:
    """An entity that only one model gets right, or a spurious one that only one model finds.

    Attributes:
        change: `fixed` or `broken`.
        sentence: Its number in the corpus, from 0.
        start, end: The entity's characters in `text`.
        gold: Empty for a spurious entity.
        old, new: What each model answers there, by its own names for the types. Empty for nothing.
    """

    change: str
    sentence: int
    text: str
    start: int
    end: int
    gold: str
    old: str
    new: str


def changes(before: Matching, after: Matching) -> Iterator[Change]:
    """Takes two matchings with the same rows."""
    for row, sentence in enumerate(before.sentences):
        gold = _spans(sentence, before.judged_gold[row])
        old, new = (_spans(m.sentences[row], m.judged_predictions[row]) for m in (before, after))
        for span in sorted(old ^ new):
            if span in gold:
                is_fixed = span in new
            elif not any(map(span.overlaps, gold | (new if span in old else old))):
                is_fixed = span in old
            else:
                continue
            yield Change(
                change=FIXED if is_fixed else BROKEN,
                sentence=row,
                text=sentence.text,
                start=span.start,
                end=span.end,
                gold=span.label if span in gold else "",
                old=_found_at(span, before, row),
                new=_found_at(span, after, row),
            )


def _spans(sentence: Sentence, regions: Iterable[Region]) -> set[_Span]:
    return {_Span(*sentence.character_span(at), str(label)) for at, label in regions}


def _found_at(span: _Span, matching: Matching, row: int) -> str:
    """Such as `LOC`, or `LOC (New York)` where the boundaries differ."""
    sentence = matching.sentences[row]
    return ", ".join(
        one.label if one[:2] == span[:2] else f"{one.label} ({sentence.text[one.start : one.end]})"
        for one in sorted(filter(span.overlaps, _spans(sentence, matching.answered[row])))
    )
