"""The base of models that answer a text with a list of spans."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.matching import same_type
from lit_exseqreg.scoring.black_box import BlackBox, Reading
from lit_exseqreg.storage import AnswerStore, key_of
from lit_exseqreg.text.edits import Edited

PLAIN_MASK = "unk"
"""A removed word, in plain letters that a model's own tokenizer will leave in one piece."""


class Span(NamedTuple):
    """An entity by its character offsets. The score is 1 for a model that gives none."""

    start: int
    end: int
    label: str
    score: float = 1.0


class SpanModel(BlackBox[Sequence[Span]]):
    """A label's probability is the score of exactly that span, and zero if it is not returned.

    Spans may overlap or nest, and one may have several labels. The labels need not be known in
    advance: `prepare` adds those of the sentences that it is given. One that turns up only in an
    edited sentence counts as `O`, so that the columns of an answer never move.
    """

    reads_text = True
    scores_only_answers = True
    stores_answers = True
    mask: str | None = PLAIN_MASK

    def __init__(self, labels: Iterable[str] | None = None) -> None:
        self.labels = (OUTSIDE,)
        self.lists_all_labels = labels is not None
        self.add_labels(labels or ())
        self._own_labels = set(self.labels)

    @abstractmethod
    def find_spans(self, sentences: Sequence[Sentence]) -> Iterable[Sequence[Span]]:
        """The entities in each sentence's text."""

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        ready = self._run_and_cut(sentences)
        self._learn_labels([span.label for spans in self._prepared.values() for span in spans])
        return ready

    def _learn_labels(self, given: Sequence[str]) -> None:
        """Adds the model's labels. Its PER replaces a PERSON that came only from a corpus."""
        self._own_labels.update(given)
        new = [label for label in given if label not in self.labels]
        self.labels = tuple(
            label if label in self._own_labels else same_type(label, new) or label
            for label in self.labels
        )
        self.add_labels(new)

    def run(self, sentences: Sequence[Edited]) -> list[Sequence[Span]]:
        texts = [edited.sentence for edited in sentences]
        stored = AnswerStore.active().answers(texts, self.key, self.find_spans)
        return [[Span(*span) for span in spans] for spans in stored]

    def key(self, sentence: Sentence) -> bytes:
        """The cache key of a sentence: its text, and its words if the model is given those."""
        return key_of(sentence.text, None if self.reads_text else sentence.words)

    def boundaries(self, output: Sequence[Span]) -> list[int]:
        return [at for span in output for at in (span.start, span.end)]

    def decode(self, sentence: Sentence, output: Sequence[Span]) -> tuple[Region, ...]:
        regions = {Region(sentence.positions_between(*span[:2]), span.label) for span in output}
        return tuple(sorted(region for region in regions if region.positions))

    def read(
        self, outputs: Sequence[Sequence[Span]], readings: Sequence[Reading]
    ) -> Iterator[np.ndarray]:
        for at, sentence, region, _ in readings:
            scores = _scores_of(outputs[at], sentence, region)
            row = np.array([scores.get(label, 0.0) for label in self.labels])
            row[-1] = max(1 - row[:-1].sum(), 0)
            yield row

    def span_scores(self, sentence: Sentence, region: Region) -> dict[str, float]:
        [spans] = self.run([Edited(sentence)])
        return _scores_of(spans, sentence, region)


def _scores_of(spans: Iterable[Span], sentence: Sentence, region: Region) -> dict[str, float]:
    """The best score of each label, among the spans that hold exactly the region's words."""
    start, end = sentence.character_span(region.positions)
    scores: dict[str, float] = {}
    for span in spans:
        covers = span.start <= start and end <= span.end
        if covers and sentence.positions_between(span.start, span.end) == region.positions:
            scores[span.label] = max(scores.get(span.label, 0.0), span.score)
    return scores
