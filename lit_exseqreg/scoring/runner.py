"""The one place where a model is run on many texts: batches, stored answers, failures and noise."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.gradients import GradientQuery, Gradients
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.noise import Scored, read_scored
from lit_exseqreg.scoring.repeatability import check_model
from lit_exseqreg.storage import AnswerStore, key_of
from lit_exseqreg.text.edits import Edited

Item = TypeVar("Item")
Result = TypeVar("Result")

_logger = logging.getLogger(__name__)

# By `Model.is_fast`. A slow model's batches are small, so that a stopped run loses little.
_BATCH_WORDS = {True: 40_000, False: 4_000}
# A run ends once more texts than the first two of these have failed, or than the third in a row.
_TOLERATED_FAILURES, _TOLERATED_SHARE, _TOLERATED_IN_A_ROW = 3, 0.02, 10
# Under a cap on queries as small as this, none is spent on asking twice.
_SMALL_CAP = 100
# Methods that give the same model in another form, whose answers are stored apart.
_VIEWS = ("as_published", "disambiguation", "strict")


class QueryLimitError(InputError):
    """The user's cap on queries is reached. It ends the run, and is no failure of a text."""


class Answer(NamedTuple):
    """A text as the model prepared it, and the regions found in it with their probabilities."""

    sentence: Sentence
    found: Scored


@dataclass
class Ledger:
    """What a runner has done so far.

    Attributes:
        queries: How many edited inputs, or points on a gradient's path, were asked about.
        texts: How many items were given to `Runner.each`.
        words: The length of the distinct sentences that `find_regions` was asked about. It does
            not depend on what was stored, so that a resumed run stops where a whole one would.
        failures: The error message for each text on which the model failed.
        has_forgotten: Whether stored answers were discarded, because the model has changed.
        error: The latest exception that the model itself raised.
        seen: The hashes of the sentences that `words` counts.
    """

    queries: int = 0
    texts: int = 0
    words: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    has_forgotten: bool = False
    error: Exception | None = None
    failed_in_a_row: int = 0
    has_succeeded: bool = False
    is_checked: bool = False
    seen: set[int] = field(default_factory=set, repr=False)


class Runner:
    """Stands in for a model wherever one is taken, and adds what any long run needs.

    Args:
        store: Where the answers are kept. Without one, a runner remembers the regions that the
            model found, but not the probabilities that it gave to `answer`.
        progress: Whether to draw progress bars on standard error.
    """

    def __init__(
        self, model: Model, store: AnswerStore | None = None, *, progress: bool = False
    ) -> None:
        self.model, self.progress, self.ledger = model, progress, Ledger()
        self.store = store or AnswerStore()
        self._stores_probabilities = store is not None and not model.stores_answers
        self._view = ""

    @classmethod
    def of(cls, model: Any, *, progress: bool = False) -> Any:
        """`model` itself if it is a runner, or else a new runner for it."""
        return model if isinstance(model, Runner) else cls(model, progress=progress)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """Makes `isinstance` see what kind of model this stands in for."""
        return self.model.__class__

    def __repr__(self) -> str:
        return f"Runner({self.model!r})"

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.model, name)
        return (lambda: self._with(found(), self.store, name)) if name in _VIEWS else found

    def afresh(self, repeat: int = 0) -> "Runner":
        """A runner that asks the model again. Given a number, it stores its answers under that."""
        return self._with(self.model, self.store.apart(repeat) if repeat else AnswerStore())

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        with self._calling():
            return self.model.prepare(sentences)

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        with self._calling():
            return self.model.predict(sentences)

    def predict_edited(self, sentences: Sequence[Edited]) -> list[Sentence | None]:
        with self._calling(len(sentences)):
            return self.model.predict_edited(sentences)

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        with self._calling(sum(len(query.scales) for query in queries)):
            return self.model.gradients(queries)  # type: ignore[attr-defined]

    def answer(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """As `Model.answer`. With a store, the model is asked only about new removals."""
        with self._calling(sum(len(query.removed) for query in queries)):
            if not self._stores_probabilities:
                return self.model.answer(queries)
            cells = [(query, *row) for query in queries for row in enumerate(self._keys(query))]
            rows = iter(self.store.answers(cells, lambda cell: cell[2], self._answer_rows))
        return [np.array(list(islice(rows, len(query.removed)))) for query in queries]

    probabilities = answer

    def tag_texts(self, texts: Sequence[Sentence]) -> list[Answer | None]:
        """Prepares texts and finds their regions. A text on which the model fails gets `None`."""
        self.check_repeatability(texts)
        return self.each(texts, self._tag, task="tagging")

    def find_regions(
        self, sentences: Sequence[Sentence], task: str, repeat: int = 0
    ) -> list[tuple[Region, ...] | None]:
        """The regions in prepared sentences, or `None` where the model fails.

        Args:
            task: Names the progress bar.
            repeat: A number above 0 asks the model again, whatever it said before.
        """

        def ask(batch: Sequence[Sentence]) -> list[tuple[Region, ...]]:
            with self._calling(repeat=repeat):
                if self.model.stores_answers:
                    return self.model.predict(batch)
                key = partial(self._key, f"regions {repeat}")
                stored = self.store.answers(batch, key, self.model.predict)
            return [tuple(Region(tuple(at), label) for at, label in found) for found in stored]

        new = {hash(one): len(one.words) for one in sentences if hash(one) not in self.ledger.seen}
        self.ledger.seen.update(new)
        self.ledger.words += sum(new.values())
        return self.each(sentences, ask, task=task)

    def each(
        self,
        items: Sequence[Item],
        run: Callable[[Sequence[Item]], Iterable[Result]],
        *,
        sentence: Callable[[Item], Sentence] = lambda item: item,  # type: ignore[assignment,return-value]
        runs: Callable[[Item], int] = lambda _: 1,
        task: str | None = None,
    ) -> list[Result | None]:
        """Runs items through the model in batches. One on which the model fails gets `None`.

        Args:
            run: Gives a result for each item of a batch, by calling this runner's methods.
            sentence: The text of an item, if the items are not sentences.
            runs: About how many edited copies of its text an item has the model read.
            task: Names the progress bar. Without it, none is drawn, and the items are taken to be
                one part of a longer run.

        Raises:
            InputError: If many texts have failed. If all have, the model's own error is raised.
        """

        def words(item: Item) -> int:
            return runs(item) * len(sentence(item).words)

        self.ledger.texts += len(items)
        results: list[Result | None] = []
        failed = len(self.ledger.failures)
        shown, total = bool(self.progress and task), sum(map(words, items))
        with progress_bar(None, "words", shown, total=total, desc=task) as bar:
            for batch in batches(items, words, _BATCH_WORDS[self.model.is_fast]):
                results += self._without_failures(batch, run, sentence)
                bar.update(sum(map(words, batch)))
        if task:
            self.refuse_total_failure()
        for text in islice(self.ledger.failures, failed, None) if self.ledger.has_succeeded else ():
            reason = self.ledger.failures[text]
            _logger.warning("The model failed on %r, which is left out: %.200s", text[:80], reason)
        return results

    def refuse_total_failure(self) -> None:
        """Raises the model's own error, if it has failed on every text so far."""
        if self.ledger.error and not self.ledger.has_succeeded:
            raise self.ledger.error

    def check_repeatability(self, texts: Sequence[Sentence]) -> None:
        """Asks about a few texts twice, if that is not yet done. See `check_model`."""
        model, ledger = self.model, self.ledger
        is_due = model.noise is None or (self.store.path and not ledger.is_checked)
        can_afford = (getattr(model, "max_queries", None) or np.inf) >= _SMALL_CAP
        texts = [one for one in texts if one.words] if is_due else []
        if texts and can_afford and not model.is_repeatable:
            ledger.is_checked = True
            ledger.has_forgotten = check_model(model, self.store, texts, self._tag_sample)

    def _tag_sample(self, texts: Sequence[Sentence], store: AnswerStore) -> list[Scored | None]:
        """Each text's regions by their characters, since `prepare` may cut the words otherwise."""

        def by_characters(answer: Answer) -> Scored:
            if not (self.model.reads_text and self.model.marks_spans):
                return answer.found
            span = answer.sentence.character_span
            return {Region(span(at), label): score for (at, label), score in answer.found.items()}

        answers = self._without_failures(texts, self._with(self.model, store)._tag, None)
        return [answer and by_characters(answer) for answer in answers]

    def _tag(self, texts: Sequence[Sentence]) -> Iterator[Answer]:
        model = self.model

        def tag(new: Sequence[Sentence]) -> Iterator[Answer]:
            ready = model.prepare(new)
            return map(Answer, ready, model.predict_scored(ready))

        def to_store(new: Sequence[Sentence]) -> Iterator[Any]:
            for text, (one, found) in zip(new, tag(new), strict=True):
                cuts = list(chain(*one.offsets)) if len(one.words) > len(text.words) else []
                yield cuts, list(found.items())

        with self._calling():
            if model.stores_answers or not self.store.path:
                return tag(texts)
            stored = self.store.answers(texts, partial(self._key, "tagging"), to_store)
            # Preparing would run a model that reads text, so its stored cuts are made instead.
            ready = [text.split_at(cuts) for text, (cuts, _) in zip(texts, stored, strict=True)]
            ready = ready if model.reads_text else model.prepare(texts)
        return map(Answer, ready, (read_scored(found) for _, found in stored))

    def _without_failures(
        self,
        batch: Sequence[Item],
        run: Callable[[Sequence[Item]], Iterable[Result]],
        sentence: Callable[[Item], Sentence] | None,
    ) -> list[Result | None]:
        """Halves a batch that fails, down to single items. Without `sentence`, none is counted."""
        try:
            results: list[Result | None] = list(run(batch))
            self.ledger.has_succeeded |= bool(sentence)
            self.ledger.failed_in_a_row = 0
            return results
        except Exception as error:
            if error is not self.ledger.error:
                raise
            if len(batch) == 1:
                if sentence:
                    self._count_failure(sentence(batch[0]).text, error)
                return [None]
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [one for half in halves for one in self._without_failures(half, run, sentence)]

    def _count_failure(self, text: str, error: Exception) -> None:
        ledger = self.ledger
        reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        ledger.failures[text] = reason
        ledger.failed_in_a_row += 1
        tolerated = max(_TOLERATED_FAILURES, _TOLERATED_SHARE * ledger.texts)
        if len(ledger.failures) > tolerated or ledger.failed_in_a_row > _TOLERATED_IN_A_ROW:
            if not ledger.has_succeeded:
                raise error
            raise InputError(
                f"the model failed on {len(ledger.failures):,} texts, which is too many to go on. "
                f"The last was {text[:80]!r}: {reason}"
            ) from error

    @contextmanager
    def _calling(self, queries: int = 0, repeat: int = 0) -> Iterator[None]:
        """Surrounds each call of the model, to tell its exceptions from any others."""
        self.ledger.queries += queries
        try:
            with self.store.apart(repeat).activated():
                yield
        except Exception as error:
            self.ledger.error = None if isinstance(error, QueryLimitError) else error
            raise

    def _answer_rows(self, cells: Sequence[tuple[Query, int, bytes]]) -> list[list[float]]:
        """Takes single rows of queries, in order, and asks for each query's rows together."""
        wanted: dict[int, tuple[Query, list[int]]] = {}
        for query, row, _ in cells:
            wanted.setdefault(id(query), (query, []))[1].append(row)
        queries = [query._replace(removed=query.removed[rows]) for query, rows in wanted.values()]
        return [row for rows in self.model.answer(queries) for row in rows.tolist()]

    def _keys(self, query: Query) -> Iterator[bytes]:
        labels = self.model.labels_of(query.sentence, query.region)
        shared = key_of(self._key("", query.sentence).hex(), query.region.positions, labels).hex()
        return (key_of(shared, edits) for edits in query.edits())

    def _key(self, task: str, text: Sentence) -> bytes:
        given = text.words, text.written, text.candidates, text.sentence_starts
        return key_of(self._view, task, *given)

    def _with(self, model: Model, store: AnswerStore, view: str = "") -> "Runner":
        """A runner that adds to the same ledger."""
        other = Runner(model, store, progress=self.progress)
        other.ledger, other._view = self.ledger, self._view + view
        other._stores_probabilities = self._stores_probabilities
        return other
