"""Sentences as LIT datapoints, and back.

LIT lets people edit `text` and copies every other field unchanged. A datapoint's words, analyses
and gold labels therefore travel in a field that LIT does not show, and count only while they
still spell the text.
"""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from lit_nlp.api import components, dataset, dtypes, types

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora import load_corpus
from lit_exseqreg.corpora.typed import rewrite
from lit_exseqreg.text.tokenizer import typed_sentence

TEXT, GOLD, NOTE = "text", "gold", "note"
_ANNOTATION = "annotation"

Datapoint = Mapping[str, Any]


class CorpusDataset(dataset.Dataset):
    """Sentences, with their gold entities and analyses if they have any."""

    def __init__(
        self, corpus: str | Path | Iterable[Sentence | str], notes: Sequence[str] | None = None
    ) -> None:
        """`corpus` is what `load_corpus` takes, or sentences, or texts. `notes` go beside them."""
        items = load_corpus(corpus) if isinstance(corpus, str | Path) else corpus
        sentences = (typed_sentence(item) if isinstance(item, str) else item for item in items)
        self._has_notes = notes is not None
        self._examples = [
            datapoint_of(sentence, notes[row] if notes else "", row)
            for row, sentence in enumerate(sentences)
        ]

    @classmethod
    def init_spec(cls) -> None:
        """No settings, so that a page cannot have the server read a path of its choice."""

    def spec(self) -> types.Spec:
        spec = {TEXT: types.TextSegment(), GOLD: types.MultiSegmentAnnotations(required=False)}
        return spec | {NOTE: types.String(required=False)} if self._has_notes else spec


class DropStaleAnnotation(components.Annotator):
    """Clears the gold entities that LIT shows for a datapoint whose text was edited."""

    def __init__(self) -> None:
        super().__init__("stale annotation", annotator_model=None)

    def annotate(
        self,
        inputs: list[dict[str, Any]],
        dataset: dataset.Dataset,
        dataset_spec_to_annotate: types.Spec | None = None,
    ) -> None:
        for datapoint in inputs:
            if _current_annotation(datapoint) is None:
                datapoint.pop(_ANNOTATION, None)
                datapoint[TEXT] = unicodedata.normalize("NFC", datapoint.get(TEXT) or "")
                datapoint[GOLD], datapoint[NOTE] = [], ""


def sentence_of(datapoint: Datapoint) -> Sentence:
    """The corpus's sentence or, if the text is new or edited, the typed one."""
    return stored_sentence(datapoint) or typed_sentence(datapoint.get(TEXT) or "")


def readable_sentence(datapoint: Datapoint) -> Sentence:
    """Text past a limit is read as empty. The panel says why, which a failure would stop."""
    try:
        return sentence_of(datapoint)
    except InputError:
        return Sentence(())


def stored_sentence(datapoint: Datapoint) -> Sentence | None:
    """The corpus's sentence, unless the text is new or edited."""
    stored = _current_annotation(datapoint)
    return None if stored is None else Sentence.from_json(stored, datapoint[TEXT])


def highlights(
    sentence: Sentence, regions: Iterable[Region], caption: str = "{words} [{label}]"
) -> list[dtypes.AnnotationCluster]:
    """Regions as LIT's Annotated Text shows them."""
    text, offsets = rewrite(sentence, (), "")
    # A browser counts UTF-16 units, of which an emoji has two.
    units = list(accumulate((1 + (character > "\uffff") for character in text), initial=0))
    return [
        dtypes.AnnotationCluster(
            caption.format(words=sentence.text_at(positions), label=label),
            [
                dtypes.SpanLabel(
                    units[offsets[positions[0]][0]], units[offsets[positions[-1]][1]], "", TEXT
                )
            ],
        )
        for positions, label in regions
    ]


def datapoint_of(sentence: Sentence, note: str, row: int = -1) -> dict[str, Any]:
    text, _ = rewrite(sentence, (), "")
    columns = sentence.to_json()
    return {
        TEXT: text,
        NOTE: note,
        GOLD: highlights(sentence, sentence.entities or ()),
        # LIT tells datapoints apart by their content, so the row keeps repeats distinct.
        _ANNOTATION: json.dumps([row, text, *columns], ensure_ascii=False, separators=(",", ":")),
    }


def _current_annotation(datapoint: Datapoint) -> list[Any] | None:
    if not datapoint.get(_ANNOTATION):
        return None
    _, text, *columns = json.loads(datapoint[_ANNOTATION])
    return columns if text == datapoint.get(TEXT) else None
