"""One model's answers on one dataset, matched with the gold labels as `evaluate` matches them."""
# ruff: noqa: B019 - the methods' caches keep nothing alive that the server does not

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.documents import Document, single_documents, texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.diagnosis.training import TrainingData
from lit_exseqreg.diagnosis.windows import Windows
from lit_exseqreg.lit.datapoints import CorpusDataset, Datapoint
from lit_exseqreg.lit.model import our_model, read_datapoint, text_or_empty, unwrap, whole_model
from lit_exseqreg.lit.wording import reason
from lit_exseqreg.matching import Matching, MatchOption, TypeMatch, gold_types, match_types
from lit_exseqreg.matching.tagging import Run, match_runs
from lit_exseqreg.scoring.noise import Noise
from lit_exseqreg.scoring.runner import Answer

# The texts that are tagged before an experiment, if the page's list has not got that far.
_FEWEST_CONTROLS = 60

USER_CHOICES: WeakKeyDictionary[lit_model.Model, tuple[MatchOption, Sequence[Sentence] | None]]
USER_CHOICES = WeakKeyDictionary()
"""For each model on our page, how its types are to be matched, and its training data."""


class DatasetAnswers:
    """Collects answers as the page's list asks for them. Get one from `answers_of`.

    Attributes:
        train: The model's training data, if the user has named it.
        failures: Why the model gave no answer, by the datapoint's id.
    """

    def __init__(self, lit: lit_model.Model, data: dataset.Dataset | None) -> None:
        self._lit, self._examples = lit, data.examples if data else []
        self._ids = {one.get("_id") for one in self._examples} - {None}
        self._match, self.train = USER_CHOICES.get(unwrap(lit), (True, None))
        self.runner = whole_model(lit)
        # A few failures are tolerated in proportion to the dataset, and not to its first rows.
        self.runner.ledger.texts += len(self._examples)
        source: Any = getattr(data, "_base", data)
        is_ours = isinstance(source, CorpusDataset) and len(source) == len(self._examples)
        texts = (text_or_empty(lit, one) for one in self._examples)
        self.documents: list[Document] = source.documents if is_ours else single_documents(texts)
        self._gold_types = gold_types(texts_of(self.documents))
        self._labels = {*self.runner.labels} if self.runner.lists_all_labels else set()
        self._answers: dict[str | None, Answer] = {}
        self.failures: dict[str | None, str] = {}

    def tag(self, datapoints: Sequence[Datapoint]) -> list[Answer | None]:
        """Each datapoint's answer, or `None` if the model fails on it."""
        ids = [one.get("_id") for one in datapoints]
        new = [at for at, one in enumerate(ids) if one not in self._answers]
        found = dict(zip(new, self._ask([datapoints[at] for at in new]), strict=True))
        for at, answer in found.items():
            if answer and ids[at] in self._ids:
                self._answers[ids[at]] = answer
                self.failures.pop(ids[at], None)
                self._labels |= {str(region.label) for region in answer.found}
        return [found[at] if at in found else self._answers[one] for at, one in enumerate(ids)]

    def types(self) -> TypeMatch:
        """The matching so far. It is revised as the answers double, and when all are in."""
        count = len(self._answers)
        is_complete = count + len(self._ids.intersection(self.failures)) >= len(self._ids)
        return self._types(len(self._labels), count if is_complete else -count.bit_length())

    @lru_cache(maxsize=16)
    def _types(self, *revision: int) -> TypeMatch:
        evidence = () if self.runner.is_classifier else list(self._answers.values())
        listed = self.runner.labels if self.runner.lists_all_labels else ()
        labels = [*listed, *sorted(self._labels)]
        return match_types(labels, self._gold_types, evidence, self.option(self._gold_types))

    def option(self, corpus_types: set[str]) -> MatchOption:
        """The user's matches are for all models and datasets. These are the ones that apply."""
        if not isinstance(self._match, Mapping):
            return self._match
        known, pairs = corpus_types | {OUTSIDE}, self._match.items()
        return {own: other for own, other in pairs if own in self._labels and other in known}

    @property
    def has_no_common_type(self) -> bool:
        types = self.types()
        return bool(types.corpus_only and types.model_only and not types.names)

    @property
    def note(self) -> str:
        """How the types are matched, and whether the model's answers vary."""
        types, noise = self.types(), self.runner.noise
        try:
            types.check()
        except InputError as error:
            return reason(error)
        return f"{types} {noise or ''}".strip()

    def matching(self, answers: Sequence[Answer]) -> Matching:
        """Some answers under the dataset's matching. With no type in common, gold is ignored."""
        self._labels |= {str(region.label) for one in answers for region in one.found}
        gold_of = (lambda _: None) if self.has_no_common_type else self.runner.gold_regions
        return Matching(
            sentences=[replace(one, entities=gold_of(one)) for one, _ in answers],
            answered=[one.found for one in answers],
            types=self.types(),
            is_classifier=self.runner.is_classifier,
        )

    def corpus(self, datapoint: Datapoint) -> TaggedCorpus:
        """All that has been tagged, the datapoint included. Experiments draw on it."""
        self.tag([*self._examples[:_FEWEST_CONTROLS], datapoint])
        return self._corpus(len(self._answers))

    @lru_cache(maxsize=4)
    def _corpus(self, count: int) -> TaggedCorpus:
        answers = list(filter(None, (self._answers.get(one["_id"]) for one in self._examples)))
        run = Run(answers, is_classifier=self.runner.is_classifier)
        [(found, places)] = match_runs(single_documents(s for s, _ in answers), [run], [False])
        windows = Windows(self.runner, places, found.answered)
        found = replace(found, types=self.types())
        return TaggedCorpus(**vars(found), runner=self.runner, windows=windows)

    @lru_cache(maxsize=4)
    def training(self, note: str) -> TrainingData | None:
        """The training data, if there is any. `note` changes with the matching of types."""
        return TrainingData(self.train, self.types()) if self.train else None

    def _ask(self, datapoints: Sequence[Datapoint]) -> list[Answer | None]:
        texts, ledger = [text_or_empty(self._lit, one) for one in datapoints], self.runner.ledger
        if our_model(self._lit):
            answers = self.runner.tag_texts(texts)
        else:
            # Someone's LIT model may read more of a datapoint than its text.
            answers = []
            for datapoint, text in zip(datapoints, texts, strict=True):
                own = read_datapoint(self._lit, datapoint)[0] if text.words else self.runner
                own.ledger, own.model.noise = ledger, Noise()
                answers += own.tag_texts([text])
        for datapoint, text, answer in zip(datapoints, texts, answers, strict=True):
            if answer is None:
                self.failures[datapoint.get("_id")] = ledger.failures[text.text]
        return answers


answers_of = lru_cache(maxsize=64)(DatasetAnswers)
"""The one collection for a model and a dataset. Call it during a turn with the model."""
