"""A function from text to spans as a model: a library, a language model or a web service."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lit_exseqreg.adapters.functions import versioned
from lit_exseqreg.adapters.returned_spans import read_spans
from lit_exseqreg.adapters.spans import PLAIN_MASK, Span, SpanModel
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError, check_at_least
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.scoring.runner import QueryLimitError
from lit_exseqreg.storage import AnswerStore

_logger = logging.getLogger(__name__)


class SpanFunction(SpanModel):
    """A function that takes a text and returns its entities, which may overlap or nest.

    A label's probability is the score of exactly that span: 1 without scores, and 0 when the span
    is not returned. No text is sent twice while a batch of sentences is explained.

    Args:
        predict: Takes a string and returns a list of `{"start", "end", "label"}` with an optional
            `"score"` from 0 to 1. Offsets count Python characters, and `end` is exclusive. Tuples
            in that order work too, and so do the results of Presidio, Flair, Stanza and spaCy.
            A span with a `"text"` is moved to that text, and then needs no offsets.
        labels: All the entity types. By default they are learnt from the answers.
        batch_size: If given, `predict` takes a list of at most this many texts, and returns a list
            of entities for each.
        max_queries: The most texts that `predict` may ever be sent. The cost of explaining is then
            stated on standard error first, and a step that may pass the cap is refused.
        removed_word: What stands in for a removed word.
        version: Any name that you change whenever the model does. `--cache` needs it.

    Attributes:
        queries: How many texts `predict` has been sent.

    Example:
        >>> def cities(text):
        ...     found = re.finditer("(?<=in )[A-Z][a-z]+", text)
        ...     return [{"start": m.start(), "end": m.end(), "label": "LOC"} for m in found]
        >>> lx.explain(lx.SpanFunction(cities), "She lives in Porto.")
    """

    def __init__(
        self,
        predict: Callable[[Any], Any],
        *,
        labels: Sequence[str] | None = None,
        batch_size: int | None = None,
        max_queries: int | None = None,
        removed_word: str = PLAIN_MASK,
        version: str | None = None,
    ) -> None:
        if not callable(predict):
            raise InputError(f"SpanFunction takes a function, not a {type(predict).__name__}")
        if not removed_word.strip():
            raise InputError(
                'removed_word cannot be blank; to leave words out, use stand_in="erase"'
            )
        check_at_least("batch_size", batch_size, 1)
        check_at_least("max_queries", max_queries, 1)
        super().__init__(labels)
        self.mask, self.queries, self.max_queries = removed_word, 0, max_queries
        self._predict, self._batch_size = predict, batch_size
        self.fingerprint, self._has_warned = versioned(version, predict, removed_word), False

    def expect_queries(self, count: Callable[[], int]) -> None:
        if self.max_queries is not None and (most := count()):
            self._check_cap(most, "up to ")
            print(f"The next step takes up to {most:,} queries; {self._left}.", file=sys.stderr)

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        if self.max_queries is not None:
            edited = (self.edit(one.sentence, edits) for one in queries for edits in one.edits())
            keys = {self.key(one.sentence) for one in edited}
            self._check_cap(len(keys) - len(AnswerStore.active().find(keys)))
        return super().probabilities(queries)

    def find_spans(self, sentences: Sequence[Sentence]) -> Iterator[list[Span]]:
        """Yields each answer as it comes, so that a later failure does not lose it."""
        self._check_cap(len(sentences))
        for batch in batches((one.text for one in sentences), lambda _: 1, self._batch_size or 1):
            self.queries += len(batch)
            answers = list(self._predict(batch)) if self._batch_size else [self._predict(*batch)]
            if len(answers) != len(batch):
                raise InputError(f"the function gave {len(answers)} answers to {len(batch)} texts")
            for text, answer in zip(batch, answers, strict=True):
                yield read_spans(text, answer, self._warn_once)

    def _warn_once(self, absent: str) -> None:
        if not self._has_warned:
            _logger.warning("Entities that are not in their text, as %.80r, are left out.", absent)
        self._has_warned = True

    @property
    def _left(self) -> str:
        left = (self.max_queries or 0) - self.queries
        return f"{left:,} of max_queries={self.max_queries:,} are left"

    def _check_cap(self, cost: int, bound: str = "") -> None:
        if self.max_queries is not None and self.queries + cost > self.max_queries:
            raise QueryLimitError(
                f"this takes {bound}{cost:,} queries, and only {self._left}: raise the cap, or "
                "ask for less with context=, budget=, samples= or fewer texts"
            )
