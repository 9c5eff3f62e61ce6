"""One model's answers on one dataset, matched with the gold labels as `evaluate` matches them."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.documents import Document, single_documents
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.diagnosis.windows import Windows
from lit_exseqreg.lit.datapoints import CorpusDataset, Datapoint, sentence_or_empty
from lit_exseqreg.lit.failures import reason
from lit_exseqreg.lit.model import our_model, read_datapoint, taking_turns, unwrap, whole_model
from lit_exseqreg.matching import Matching, MatchOption, TypeMatch, gold_types, match_types
from lit_exseqreg.matching.tagging import Run, match_runs
from lit_exseqreg.scoring.runner import Answer, Runner

# The texts that are tagged before an experiment, if the page's list has not got that far.
_FEWEST_CONTROLS = 60

MATCH_OPTIONS: WeakKeyDictionary[lit_model.Model, MatchOption] = WeakKeyDictionary()
"""How the user wants each model's types to be matched, where that is not the default."""


class DatasetAnswers:
    """Collects answers as the page's list asks for them. Get one from `answers_of`.

    Attributes:
        failures: Why the model gave no answer, by the datapoint's id.
    """

    def __init__(self, lit: lit_model.Model, data: dataset.Dataset | None) -> None:
        self._lit, self._data, self._examples = lit, data, data.examples if data else []
        self._ids = {one.get("_id") for one in self._examples} - {None}
        self._answers: dict[str | None, Answer] = {}
        self.failures: dict[str | None, str] = {}
        self.runner = Runner.of(whole_model(lit))
        # A few failures are tolerated in proportion to the dataset, and not to its first rows.
        self.runner.ledger.texts += len(self._examples)
        self._said: set[str] = set()
        self._types: tuple[object, TypeMatch] | None = None

    @cached_property
    def documents(self) -> list[Document]:
        """The dataset's records, with their ids and metadata if it has kept those."""
        source = getattr(self._data, "_base", None)
        if isinstance(source, CorpusDataset) and len(source) == len(self._examples):
            return source.documents
        return single_documents(self._text(one) for one in self._examples)

    @property
    def is_complete(self) -> bool:
        return all(one in self._answers or one in self.failures for one in self._ids)

    def tag(self, datapoints: Sequence[Datapoint]) -> list[Answer | None]:
        """Each datapoint's answer, or `None` if the model fails on it."""
        ids = [one.get("_id") for one in datapoints]
        new = [at for at, one in enumerate(ids) if one not in self._answers]
        with taking_turns(self._lit):
            found = dict(zip(new, self._ask([datapoints[at] for at in new]), strict=True))
        for at, answer in found.items():
            if answer and ids[at] in self._ids:
                self._answers[ids[at]] = answer
                self.failures.pop(ids[at], None)
                self._said |= {str(region.label) for region in answer.found}
        return [found[at] if at in found else self._answers[one] for at, one in enumerate(ids)]

    def types(self, also_said: Iterable[Region] = ()) -> TypeMatch:
        """The matching so far. It is revised as the answers double, and when all are in."""
        model = self.runner
        listed = model.labels if model.lists_all_labels else ()
        labels = (*listed, *sorted(self._said | {str(one.label) for one in also_said}))
        key = frozenset(labels), len(self._answers).bit_length(), self.is_complete
        if self._types is None or self._types[0] != key:
            answers = list(self._answers.values())
            theirs = self._gold_types | gold_types(one.sentence for one in answers)
            evidence = () if model.is_classifier else answers
            self._types = key, match_types(labels, theirs, evidence, self.option(labels, theirs))
        return self._types[1]

    def option(self, labels: Iterable[str], theirs: Iterable[str]) -> MatchOption:
        """The user's choices are for all models and datasets. These are the ones that apply."""
        chosen, ours, known = MATCH_OPTIONS.get(unwrap(self._lit), True), {*labels}, {*theirs}
        if not isinstance(chosen, Mapping):
            return chosen
        return {own: to for own, to in chosen.items() if own in ours and to in known | {OUTSIDE}}

    @property
    def note(self) -> str:
        """How the types are matched, in a line."""
        types, noise = self.types(), self.runner.noise
        try:
            types.check()
        except InputError as error:
            return reason(error)
        return " ".join(map(str, [types, *[noise] * bool(noise and noise.share)])).strip()

    def matching(self, answers: Sequence[Answer]) -> Matching:
        """Some answers under the dataset's matching. With no type in common, gold is ignored."""
        types = self.types(region for one in answers for region in one.found)
        is_foreign = types.corpus_only and types.model_only and not types.names
        return Matching(
            sentences=[replace(s, entities=None) if is_foreign else s for s, _ in answers],
            answered=[one.found for one in answers],
            types=types,
            is_classifier=self.runner.is_classifier,
        )

    def corpus(self) -> TaggedCorpus:
        """All that has been tagged so far, where experiments find other names and sentences."""
        self.tag(self._examples[:_FEWEST_CONTROLS])
        return self._corpus(len(self._answers))

    @lru_cache(maxsize=4)  # noqa: B019 - the instances live as long as the server
    def _corpus(self, count: int) -> TaggedCorpus:
        answers = [
            self._answers[id] for one in self._examples if (id := one["_id"]) in self._answers
        ]
        run = Run(answers, is_classifier=self.runner.is_classifier)
        [(found, places)] = match_runs(single_documents(s for s, _ in answers), [run], [False])
        windows = Windows(self.runner, places, found.answered)
        return TaggedCorpus(
            **vars(replace(found, types=self.types())), runner=self.runner, windows=windows
        )

    @cached_property
    def _gold_types(self) -> set[str]:
        return gold_types(text for one in self.documents for text in one.texts)

    def _text(self, datapoint: Datapoint) -> Sentence:
        if our_model(self._lit):
            return sentence_or_empty(datapoint)
        try:
            return read_datapoint(self._lit, datapoint)[1]
        except InputError:
            return Sentence(())

    def _ask(self, datapoints: Sequence[Datapoint]) -> list[Answer | None]:
        texts, ledger = list(map(self._text, datapoints)), self.runner.ledger
        if our_model(self._lit):
            answers = self.runner.tag_texts(texts)
        else:
            # Someone's LIT model may read more of a datapoint than its text.
            answers = []
            for datapoint, text in zip(datapoints, texts, strict=True):
                own = read_datapoint(self._lit, datapoint)[0] if text.words else self.runner
                own.ledger, own.model.noise = ledger, self.runner.noise
                answers += own.tag_texts([text])
                self.runner.model.noise = own.noise
        for datapoint, text, answer in zip(datapoints, texts, answers, strict=True):
            if answer is None:
                self.failures[datapoint.get("_id")] = ledger.failures[text.text]
        is_judged = self.runner.regions_are_in_input
        return [
            one._replace(sentence=replace(one.sentence, entities=None))
            if one and not is_judged
            else one
            for one in answers
        ]


_lock = threading.Lock()
_answers_of = lru_cache(maxsize=64)(DatasetAnswers)


def answers_of(lit: lit_model.Model, data: dataset.Dataset | None) -> DatasetAnswers:
    """The one collection for this model and dataset, whichever thread asks first."""
    with _lock:
        return _answers_of(lit, data)
