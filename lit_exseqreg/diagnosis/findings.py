"""What a report opens with: statements about a model, each with its evidence and a remedy."""

from typing import NamedTuple

from lit_exseqreg.core.sentence import Region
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


class Finding(NamedTuple):
    """One statement about a model.

    Attributes:
        title: The statement, in one plain sentence.
        detail: How it was measured.
        measure: What `size` is a share of. It continues the phrase "38% …".
        size: A share from 0 to 1, with its 95% interval from `low` to `high`.
        advice: What to do about it.
        weight: The share of the corpus's entities that it costs, which orders the findings.
    """

    title: str
    detail: str
    measure: str
    size: float
    low: float
    high: float
    example: Example
    advice: str
    weight: float
