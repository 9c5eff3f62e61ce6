"""The results of a diagnosis as tables."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.diagnosis.cues import LearnedCue
from lit_exseqreg.diagnosis.experiments import Diagnosis
from lit_exseqreg.diagnosis.probes import Probe
from lit_exseqreg.findings import Finding
from lit_exseqreg.matching import Matching
from lit_exseqreg.matching.errors import BOUNDARY, Error
from lit_exseqreg.text.names import Mention

NOT_EXAMINED = "not examined"
NO_ENTITY, WRONG_BOUNDARY = "no entity", "wrong boundary"

_Teachers = Mapping[object, Sequence[Mention]]
_EXCERPT_WORDS = 25
_ERROR = ["sentence", "start", "end", "kind", "gold", "predicted", "gold_text", "predicted_text"]
_ERROR += ["answered", "text"]


def findings_table(findings: Sequence[Finding]) -> pd.DataFrame:
    columns = ["title", "kind", "points", "points_low", "points_high", "errors"]
    columns += ["size", "low", "high", "measure", "detail", "advice", "sentence"]
    rows = [
        [
            *(one.title, one.kind, *(one.price or [np.nan] * 3), len(one.errors), *one.share),
            *(one.measure, one.detail, one.advice, one.example.row),
        ]
        for one in findings
    ]
    return pd.DataFrame(rows, columns=columns)


def shortcuts_table(shortcuts: Iterable[LearnedCue], teachers: _Teachers) -> pd.DataFrame:
    rows = [
        [*(getattr(one, name) for name in one.COLUMNS), _texts(teachers, (one.cue, one.label))]
        for one in shortcuts
    ]
    return pd.DataFrame(rows, columns=[*LearnedCue.COLUMNS, "training_sentences"])


def errors_table(
    diagnosis: Diagnosis, findings: Sequence[Finding], teachers: _Teachers
) -> pd.DataFrame:
    numbers = {error: number for number, one in enumerate(findings, 1) for error in one.errors}
    tagged = diagnosis.tagged
    doubts = {doubt.error: doubt.score for doubt in diagnosis.doubts}
    rows = []
    for error in tagged.errors:
        cause, favouring = diagnosis.causes.get(error), diagnosis.favouring.get(error, ())
        rows.append(
            {
                **_error_cells(tagged, error),
                "finding": numbers.get(error, 0),
                "training_sentences": _texts(teachers, error),
                "cause": cause.name if cause else NOT_EXAMINED,
                "experiment": cause.description if cause else "",
                "repair": excerpt(*cause.repair) if cause and cause.repair else "",
                "favoured_by": ", ".join(f"{one.name} ({size:+.1f})" for one, size in favouring),
                "doubt": doubts.get(error, np.nan),
                "shared_type": all(
                    tagged.is_judged(r.label) for r in (error.gold, error.predicted) if r
                ),
            }
        )
    more = ["cause", "experiment", "repair", "favoured_by", "doubt", "shared_type", "finding"]
    return pd.DataFrame(rows, columns=[*_ERROR, *more, "training_sentences"])


def doubtful_labels_table(diagnosis: Diagnosis) -> pd.DataFrame:
    more = ["score", "margin", "votes_for_model", "votes_for_gold"]
    rows = [
        _error_cells(diagnosis.tagged, doubt.error)
        | dict(zip(more, (doubt.score, doubt.margin, *doubt.votes), strict=True))
        for doubt in diagnosis.doubts
        if doubt.is_probable
    ]
    return pd.DataFrame(rows, columns=[*_ERROR, *more])


def confusion_table(tagged: Matching) -> pd.DataFrame:
    """A row for each gold label, and a column for each predicted one, on exactly the same words."""
    counts = Counter(
        (one.label, one.label)
        for gold, predicted in zip(tagged.gold, tagged.predictions, strict=True)
        for one in {*(gold or ())} & {*predicted}
    )
    counts.update(map(confusion_cell, tagged.errors))
    labels = sorted({str(label) for pair in counts for label in pair} - {NO_ENTITY, WRONG_BOUNDARY})
    has_spans = bool(counts) and not tagged.is_classifier
    columns = [*labels, *[WRONG_BOUNDARY, NO_ENTITY] * has_spans]
    rows = [
        [gold, *(counts[gold, c] for c in columns)] for gold in labels + [NO_ENTITY] * has_spans
    ]
    return pd.DataFrame([row for row in rows if any(row[1:])], columns=["gold", *columns])


def confusion_cell(error: Error) -> tuple[str | None, str | None]:
    gold, said = (one.label if one else NO_ENTITY for one in (error.gold, error.predicted))
    return gold, WRONG_BOUNDARY if error.kind == BOUNDARY else said


def probes_table(probes: Sequence[Probe]) -> pd.DataFrame:
    columns = ["probe", "label", "regions", "before", "after", "change", "low", "high"]
    rows = [
        [p.name, p.label, len(p.trials), p.before.mean(), p.after.mean(), p.change, *p.interval]
        for p in probes
    ]
    return pd.DataFrame(rows, columns=columns)


def excerpt_parts(sentence: Sentence, region: Region) -> tuple[str, str, str]:
    """The text before a region, its own, and that after it, each cut to a readable length."""
    first, last, final = region.positions[0], region.positions[-1], len(sentence.words) - 1
    left, right = max(first - _EXCERPT_WORDS, 0), min(last + _EXCERPT_WORDS, final)
    if last - first > 3 * _EXCERPT_WORDS:
        last = right = first + 3 * _EXCERPT_WORDS
    start, end = sentence.character_span((first, last))
    opening, close = sentence.character_span((left, right))
    text = sentence.text
    before, after = (
        "… " * (left > 0) + text[opening:start],
        text[end:close] + " …" * (right < final),
    )
    return before, text[start:end], after


def excerpt(sentence: Sentence, region: Region) -> str:
    return "".join(excerpt_parts(sentence, region))


def _error_cells(tagged: Matching, error: Error) -> dict[str, Any]:
    sentence = tagged.sentences[error.row]
    start, end = sentence.character_span(error.region.positions)
    cells = {"sentence": error.row, "start": start, "end": end, "kind": error.kind}
    for side, region in (("gold", error.gold), ("predicted", error.predicted)):
        cells[side] = region.label if region else ""
        cells[f"{side}_text"] = excerpt_parts(sentence, region)[1] if region else ""
    said = tagged.said(error.row, error.region_to_explain)
    cells["answered"] = ", ".join(dict.fromkeys(str(one.label) for one in said))
    return cells | {"text": excerpt(sentence, error.region)}


def _texts(teachers: _Teachers, taught: object) -> tuple[str, ...]:
    return tuple(one.sentence.text for one in teachers.get(taught, ()))
