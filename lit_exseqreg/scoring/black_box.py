"""The base of models that are known only by their output on whole sentences."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.noise import Scored
from lit_exseqreg.text.edits import Edit, Edited, apply_edits

Output = TypeVar("Output")


class Reading(NamedTuple):
    """A region whose label probabilities are to be read from one of a batch's outputs.

    Attributes:
        output: The output's index in the batch.
        sentence, region: The edited sentence behind that output, and the region's place in it.
        query: The query that asks, with the original sentence and region.
    """

    output: int
    sentence: Sentence
    region: Region
    query: Query


class BlackBox(Model, Generic[Output]):
    """Runs each distinct edited sentence once, and lets it serve every region that asks for it.

    A subclass says how to `run` sentences, how to `decode` regions from an output, and how to
    `read` a region's label probabilities from it.

    Attributes:
        mask: The word that the model is given for a masked one. With `None` it gets the word, and
            `run` must hide the positions in `Edited.masked`.
        batch_words: The most words in one call to `run`.
    """

    mask: str | None = None
    batch_words = 8_000
    _prepared: Mapping[Sentence, Output] = {}

    @abstractmethod
    def run(self, sentences: Sequence[Edited]) -> Sequence[Output]:
        """The model's output for each sentence. None of them is empty."""

    @abstractmethod
    def decode(self, sentence: Sentence, output: Output) -> tuple[Region, ...]:
        """The labelled regions that an output stands for."""

    @abstractmethod
    def read(self, outputs: Sequence[Output], readings: Sequence[Reading]) -> Iterable[np.ndarray]:
        """The float64 probabilities [labels] of each reading's region."""

    def run_and_read(
        self, sentences: Sequence[Edited], readings: Sequence[Reading]
    ) -> Iterable[np.ndarray]:
        """A subclass may run only the parts of the sentences that the readings need.

        It may also return before its work is done: the next batch is started before a row is taken.
        """
        return self.read(self.run(sentences), readings)

    def size_in_batch(self, sentence: Sentence) -> int:
        """How much of `batch_words` one edited copy of the sentence takes up."""
        return len(sentence.words)

    def boundaries(self, output: Output) -> Iterable[int]:
        """For a model that `reads_text`, the offsets at which its entities start and end."""
        return ()

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self._run_and_cut(sentences) if self.reads_text else list(sentences)

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        return self._decode_all(sentences)[1]

    def predict_scored(self, sentences: Sequence[Sentence]) -> list[Scored]:
        outputs, found = self._decode_all(sentences)
        worded = (pair for pair in zip(sentences, found, strict=True) if pair[0].words)
        readings = [
            Reading(at, sentence, region, Query.after(sentence, region))
            for at, (sentence, regions) in enumerate(worded)
            for region in regions
        ]
        rows = self.read(outputs, readings) if readings else ()
        return self._with_scores(sentences, found, iter(rows))

    def predict_edited(self, sentences: Sequence[Edited]) -> list[Sentence | None]:
        found: list[Sentence | None] = []
        for edited, output in zip(sentences, self._run_in_batches(sentences), strict=True):
            cut = self._cut(edited.sentence, output)
            found.append(replace(cut, entities=self.decode(cut, output)))
        return found

    def edit(self, sentence: Sentence, edits: Iterable[Edit]) -> Edited:
        return apply_edits(sentence, edits, mask=self.mask)

    def answer(self, queries: Sequence[Query]) -> list[np.ndarray]:
        return self.probabilities(queries)

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """Takes features of any kind."""
        # Sentences are told apart by identity, as hashing one walks all its analyses.
        sentences = {id(query.sentence): query.sentence for query in queries}
        askers: dict[tuple[int, tuple[Edit, ...]], list[tuple[int, int]]] = {}
        for index, query in enumerate(queries):
            for row, edits in enumerate(query.edits()):
                askers.setdefault((id(query.sentence), edits), []).append((index, row))

        answers = [
            np.empty((len(query.removed), len(self.labels_of(query.sentence, query.region))))
            for query in queries
        ]

        def start(keys: list[tuple[int, tuple[Edit, ...]]]) -> Iterable[Any]:
            edited = [self.edit(sentences[key], edits) for key, edits in keys]
            cells = [(at, *cell) for at, key in enumerate(keys) for cell in askers[key]]
            readings = [self._reading(at, edited[at], queries[index]) for at, index, _ in cells]
            return zip(cells, self.run_and_read(edited, readings), strict=True)

        in_batches = batches(
            askers, lambda key: self.size_in_batch(sentences[key[0]]), self._most_words
        )
        for batch, _next_batch in pairwise(chain(map(start, in_batches), [()])):
            for (_, index, row), probabilities in batch:
                answers[index][row] = probabilities
        return answers

    def _reading(self, output: int, edited: Edited, query: Query) -> Reading:
        return Reading(output, edited.sentence, self.locate(edited, query.region), query)

    def _run_and_cut(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Cuts words where the model's entities end, and keeps the outputs for `predict`."""
        outputs = self._outputs(sentences, known={})
        cut = {one: self._cut(one, output) for one, output in outputs.items()}
        self._prepared = {cut[one]: output for one, output in outputs.items()}
        return [cut.get(sentence, sentence) for sentence in sentences]

    def _cut(self, sentence: Sentence, output: Output) -> Sentence:
        return sentence.split_at(self.boundaries(output)) if self.reads_text else sentence

    def _decode_all(
        self, sentences: Sequence[Sentence]
    ) -> tuple[list[Output], list[tuple[Region, ...]]]:
        """The outputs of the sentences that have words, and the regions of every sentence."""
        # What `prepare` ran is used once only, as the user's model may change between calls.
        known, self._prepared = self._prepared, {}
        outputs = self._outputs(sentences, known)
        found = [self.decode(one, outputs[one]) if one.words else () for one in sentences]
        return [outputs[one] for one in sentences if one.words], found

    def _outputs(
        self, sentences: Sequence[Sentence], known: Mapping[Sentence, Output]
    ) -> dict[Sentence, Output]:
        new = dict.fromkeys(one for one in sentences if one.words and one not in known)
        return {**known, **dict(zip(new, self._run_in_batches(map(Edited, new)), strict=True))}

    def _run_in_batches(self, sentences: Iterable[Edited]) -> Iterator[Output]:
        for batch in batches(sentences, lambda one: len(one.sentence.words), self._most_words):
            yield from self.run(batch)

    @property
    def _most_words(self) -> int:
        return 0 if self.runs_alone else self.batch_words
