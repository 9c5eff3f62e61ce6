"""Sentences as LIT datapoints, and back.

LIT lets people edit `text` and copies every other field unchanged. A datapoint's words, analyses
and gold labels therefore travel in a field that LIT does not show, and count only while they
still spell the text.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from lit_nlp.api import components, dataset, dtypes, types

from lit_exseqreg.core.documents import texts_of
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora import as_documents

TEXT, GOLD, NOTE = "text", "gold", "note"
_ANNOTATION = "annotation"

Datapoint = Mapping[str, Any]


class _Annotation(NamedTuple):
    """What a datapoint knows beyond its text.

    Attributes:
        row: Its place in its corpus. LIT merges equal datapoints, so this keeps repeats apart.
        columns: The sentence, as `Sentence.to_json` gives it.
    """

    row: int | None
    text: str
    is_written: bool
    columns: list[Any]
    unannotated: Sequence[int] = ()
    sentence_starts: Sequence[int] = ()


class CorpusDataset(dataset.Dataset):
    """A corpus's texts, each record whole, with their gold entities and analyses if they have any.

    Args:
        corpus: What `load_corpus` takes, or sentences, or texts.
        notes: A remark for each text, which the page shows beside it.
    """

    def __init__(
        self, corpus: str | Path | Iterable[Sentence | str], notes: Sequence[str] | None = None
    ) -> None:
        self._has_notes = notes is not None
        self.documents = as_documents(corpus)
        self._examples = [
            datapoint_of(sentence, notes[row] if notes else "", row)
            for row, sentence in enumerate(texts_of(self.documents))
        ]

    @classmethod
    def init_spec(cls) -> None:
        """No settings, so that a page cannot have the server read a path of its choice."""

    def spec(self) -> types.Spec:
        spec = {TEXT: types.TextSegment(), GOLD: types.MultiSegmentAnnotations(required=False)}
        return spec | {NOTE: types.String(required=False)} if self._has_notes else spec


class DropStaleAnnotation(components.Annotator):
    """Clears the gold entities and the note of a datapoint whose text was edited."""

    def __init__(self) -> None:
        super().__init__("stale annotation", annotator_model=None)

    def annotate(
        self,
        inputs: list[dict[str, Any]],
        dataset: dataset.Dataset,
        dataset_spec_to_annotate: types.Spec | None = None,
    ) -> None:
        for datapoint in inputs:
            if _ANNOTATION in datapoint and _annotation(datapoint) is None:
                del datapoint[_ANNOTATION]
                datapoint[GOLD], datapoint[NOTE] = [], ""


def datapoint_of(sentence: Sentence, note: str, row: int | None = None) -> dict[str, Any]:
    """A sentence as a datapoint. `row` is its place in its corpus, if it has one."""
    marks = sorted(sentence.unannotated), sentence.sentence_starts
    stored = _Annotation(
        row, sentence.text, sentence.written is not None, sentence.to_json(), *marks
    )
    return {
        TEXT: sentence.text,
        NOTE: note,
        GOLD: highlights(sentence, sentence.entities or ()),
        _ANNOTATION: json.dumps(stored, ensure_ascii=False, separators=(",", ":")),
    }


def stored_sentence(datapoint: Datapoint) -> Sentence | None:
    """The sentence that the datapoint was made from, unless its text is new or edited."""
    stored = _annotation(datapoint)
    if stored is None:
        return None
    sentence = Sentence.from_json(stored.columns, stored.text if stored.is_written else None)
    unannotated, starts = frozenset(stored.unannotated), tuple(stored.sentence_starts)
    return replace(sentence, unannotated=unannotated, sentence_starts=starts)


def corpus_row(datapoint: Datapoint) -> int | None:
    """The datapoint's place in its corpus. `None` for one that was added or edited."""
    stored = _annotation(datapoint)
    return None if stored is None else stored.row


def highlights(
    sentence: Sentence, regions: Iterable[Region], caption: str = "{words} [{label}]"
) -> list[dtypes.AnnotationCluster]:
    """Regions as LIT's Annotated Text shows them."""
    # A browser counts UTF-16 units, of which an emoji has two.
    units = list(accumulate((1 + (letter > "\uffff") for letter in sentence.text), initial=0))
    clusters = []
    for positions, label in regions:
        start, end = sentence.character_span(positions)
        title = caption.format(words=sentence.text_at(positions), label=label)
        span = dtypes.SpanLabel(start=units[start], end=units[end], label="", align=TEXT)
        clusters.append(dtypes.AnnotationCluster(title, [span]))
    return clusters


def _annotation(datapoint: Datapoint) -> _Annotation | None:
    if not datapoint.get(_ANNOTATION):
        return None
    stored = _Annotation(*json.loads(datapoint[_ANNOTATION]))
    return stored if stored.text == datapoint.get(TEXT) else None
