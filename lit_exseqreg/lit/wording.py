"""The page's wording of a model's answers, of probabilities and of failures."""

import logging
from collections.abc import Sequence

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.methods.exseqreg_plus.wording import describe_answer
from lit_exseqreg.methods.findings import entities_over
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.question import Question
from lit_exseqreg.text.edits import Edit

_logger = logging.getLogger(__name__)


def describe_outcome(
    model: Model, sentence: Sentence, region: Region, edits: Sequence[Edit]
) -> str:
    """The model's answer for a region after some edits, as in "the model finds “Sami” as PER"."""
    labels = model.labels_of(sentence, region)
    edited = model.edit(sentence, edits)
    has_entities = OUTSIDE in labels and model.marks_spans
    tagged = model.predict_edited([edited])[0] if has_entities else None
    if tagged:
        return describe_answer(OUTSIDE, entities_over(sentence, region, edited, tagged))
    [[row]] = model.answer([Query.after(sentence, region, edits)])
    return describe_answer(labels[row.argmax()], None)


def label_title(label: str | None) -> str:
    return "not an entity" if label == OUTSIDE else str(label)


def probability_of(question: Question, row: np.ndarray) -> float | None:
    """The question's probability, or `None` if the model rules out both sides of its contrast."""
    if not question.is_defined(row):
        return None
    # A contrast's probability is never quite zero, as it guards against dividing by zero.
    return float(question.probability(row[None])[0]) if row[[*question.favoured]].any() else 0.0


def describe_move(label: str, before: float | None, after: float | None) -> str:
    """How a label's probability changes, as in "LOC goes from 0.63 to 0.06"."""
    if after is None:
        return "neither label has any probability"
    new = format_probability(after)
    if before is None:
        return f"{label} has {new}"
    old = format_probability(before)
    return f"{label} stays at {new}" if old == new else f"{label} goes from {old} to {new}"


def format_probability(probability: float) -> str:
    """Two digits, without rounding to 0 or 1 what is neither."""
    if 0 < probability < 0.005:
        return "<0.01"
    return ">0.99" if 0.995 <= probability < 1 else f"{probability:.2f}"


def reason(error: Exception) -> str:
    """The error as a sentence. One that is not the user's mistake is also logged in full."""
    if isinstance(error, InputError):
        message = str(error)
        return f"{message[:1].upper()}{message[1:]}."
    _logger.error("a request failed", exc_info=error)
    return f"Failed with {type(error).__name__}: {error!s:.200}. The server's log has the details."
