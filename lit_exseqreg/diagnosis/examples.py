"""A region of a corpus shown as evidence, and what a set of labels says about it."""

from collections.abc import Sequence
from typing import NamedTuple

from lit_exseqreg.core.sentence import Region, Sentence, overlapping
from lit_exseqreg.matching import Matching
from lit_exseqreg.text.names import Mention


class Example(NamedTuple):
    """A region of one of the corpus's sentences.

    Attributes:
        row: The number of the sentence.
        note: What the model does there, in plain words.
        edited: A changed copy of the sentence, shown beneath it.
    """

    row: int
    region: Region
    note: str
    edited: Mention | None = None


def describe_regions(
    sentence: Sentence, regions: Sequence[Region], asked: Region, pattern: str = "“{}” as {}"
) -> str:
    """What some regions say of the words of `asked`: a label, other words, or "no entity"."""
    return (
        ", ".join(
            str(label) if at == asked.positions else pattern.format(sentence.text_at(at), label)
            for at, label in overlapping(regions, asked)
        )
        or "no entity"
    )


def describe_answer(matching: Matching, row: int, asked: Region) -> str:
    """What the model really answered there, and the corpus's name for the type if it differs."""
    renamed = matching.types.renamed
    said = [
        Region(at, f"{label} (read as {renamed[label]})" if label in renamed else label)
        for at, label in matching.said(row, asked)
    ]
    return describe_regions(matching.sentences[row], said, asked)
