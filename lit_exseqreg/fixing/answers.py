"""Two models' answers in common terms: character offsets, and the corpus's names for the types."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.diagnosis.tagged import TaggedCorpus

FIXED, BROKEN = "fixed", "broken"


class Span(NamedTuple):
    start: int
    end: int
    label: str

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Answers(NamedTuple):
    """A labelled sentence's gold spans, and those of the old and the new model."""

    row: int
    text: str
    gold: set[Span]
    old: set[Span]
    new: set[Span]


@dataclass(frozen=True)
class Change:
    """An entity that only one model gets right, or a spurious one that only one model finds.

    Attributes:
        change: `fixed` or `broken`.
        sentence: Its number in the corpus, from 0.
        start, end: The entity's characters in `text`.
        gold: Empty for a spurious entity.
        old, new: What each model finds there. Empty for nothing.
    """

    change: str
    sentence: int
    text: str
    start: int
    end: int
    gold: str
    old: str
    new: str


def corpus_label(tagged: TaggedCorpus, label: str | None) -> str:
    """The corpus's name for one of the model's types."""
    renamed = tagged.types.renamed
    return next((theirs for theirs, ours in renamed.items() if ours == label), str(label))


def spans_of(tagged: TaggedCorpus, sentence: Sentence, regions: Iterable[Region]) -> set[Span]:
    return {
        Span(*sentence.character_span(positions), corpus_label(tagged, label))
        for positions, label in regions
    }


def paired_answers(old: TaggedCorpus, new: TaggedCorpus) -> list[Answers]:
    """Leaves out the types that the corpus does not mark, and those that neither model has."""
    unscored = {*old.types.corpus_only} & {*new.types.corpus_only}
    unscored |= {*old.types.model_only, *new.types.model_only} if old.types.shared else set()

    def spans(tagged: TaggedCorpus, row: int, regions: Iterable[Region]) -> set[Span]:
        found = spans_of(tagged, tagged.sentences[row], regions)
        return {span for span in found if span.label not in unscored}

    return [
        Answers(
            row=row,
            text=old.sentences[row].text,
            gold=spans(old, row, gold),
            old=spans(old, row, old.predictions[row]),
            new=spans(new, row, new.predictions[row]),
        )
        for row, gold in enumerate(old.gold)
        if gold is not None
    ]


def changes(answers: Sequence[Answers]) -> Iterator[Change]:
    for row, text, gold, old, new in answers:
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
                text=text,
                start=span.start,
                end=span.end,
                gold=span.label if span in gold else "",
                old=_found_at(span, old, text),
                new=_found_at(span, new, text),
            )


def _found_at(span: Span, found: set[Span], text: str) -> str:
    """Such as `LOC`, or `LOC (New York)` where the boundaries differ."""
    return ", ".join(
        one.label if one[:2] == span[:2] else f"{one.label} ({text[one.start : one.end]})"
        for one in sorted(filter(span.overlaps, found))
    )
