"""Compare's requests about one model and one sentence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Sentence, regions_within
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.causes import find_cause
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.pipeline import explain_prepared, target_finder
from lit_exseqreg.explaining.request import DISAMBIGUATION
from lit_exseqreg.lit import question_view, wording
from lit_exseqreg.lit.answers import DatasetAnswers, answers_of
from lit_exseqreg.lit.datapoints import Datapoint
from lit_exseqreg.lit.entities import Entities, Json
from lit_exseqreg.lit.model import edited_datapoint, our_model, read_datapoint, read_passage
from lit_exseqreg.lit.questions import PageQuestion, corresponding_span, is_version_of, resolve
from lit_exseqreg.matching import Matching, TypeMatch
from lit_exseqreg.methods import Target
from lit_exseqreg.methods.base import single_removals
from lit_exseqreg.scoring.model import Model, Query, tag
from lit_exseqreg.scoring.runner import Answer
from lit_exseqreg.text.edits import MaskWord, ReplaceWords


class Pane:
    """Lives for one request, during a turn with the model. Its public methods are the actions.

    Args:
        question: The fields of a `PageQuestion`.
        like: Another pane's `text` and `span`. The words that stand for it here are asked about.
    """

    def __init__(
        self,
        lit: lit_model.Model,
        data: dataset.Dataset,
        datapoint: Datapoint,
        question: Json,
        like: Json | None,
    ) -> None:
        self._lit, self._datapoint, self._known = lit, datapoint, answers_of(lit, data)
        self._like = like if like and like.get("span") else None
        span, at = question.get("span"), question.get("at")
        # Until a long record's passage has been chosen, the span counts from the record's start.
        start = span[0] if at is None and span else at or 0
        model, sentence = read_passage(lit, datapoint, at=start)
        self._record = read_datapoint(lit, datapoint)[1].text
        if at is None and sentence.text != self._record:
            span, at = span and [one - sentence.document_start for one in span], start
        if self._like:
            span = corresponding_span(self._like["text"], self._like["span"], sentence) or span
        if model.reads_text:
            sentence = sentence.split_at(span or ())
        self._model, self._question = model, replace(PageQuestion(**question), span=span, at=at)
        # Preparing a sentence adds its labels to a model that does not list them.
        read = _read if model.lists_all_labels else _read.__wrapped__
        self._entities, self._analyses = read(model, sentence, self._known, self._known.note)
        self._sentence = self._entities.sentence

    def ask(self, settings: Mapping[str, str], kinds: Mapping[str, bool] | None = None) -> Json:
        """The sentence, the question with its defaults filled in, and the tables' columns.

        Args:
            settings: The `Features` and the `Contrast` to start at, if not the usual.
            kinds: The kinds of feature that the user has switched on or off.
        """
        model, question, sentence, like = self._model, self._question, self._sentence, self._like
        asked, entities = question.model_to_ask(model), self._entities
        if question.task == DISAMBIGUATION:
            entities = _disambiguated(asked, sentence)
        view = question_view.sentence_view(model, entities, self._analyses, question)
        if sentence.text != self._record:
            view["passage"] = self._passage()
        if like and not question.span and is_version_of(like["text"], sentence):
            gone = like["text"][slice(*like["span"])]
            return view | {"headline": f"“{gone}” is not in this sentence."}
        if resolved := resolve(question, asked, entities, settings.get("Contrast")):
            view |= question_view.question_view(asked, resolved)
            view |= question_view.tables_view(
                model, resolved, self._analyses, kinds or {}, settings.get("Features")
            )
        return view

    def weights(self, kind: str, method: str) -> Json:
        """One method's row for one kind of feature, with what else the method has found."""
        request = self._question.request(self._sentence, kind, method)
        finder = target_finder(self._model, request)
        [found] = explain_prepared(finder, request, [self._sentence])
        if not np.isfinite(found.weights).all():
            raise InputError("the model gave numbers that are not finite")
        row = _measured_row(finder.model, self._target(kind), found)
        return row | {"weights": found.weights.tolist(), "statements": [*self._statements(found)]}

    def cause(self) -> list[Json]:
        """The cause of the mistake in question, and the training sentences behind it."""
        resolved = resolve(self._question, self._model, self._entities)
        if resolved is None or resolved.error is None:
            raise InputError("this is no mistake")
        corpus, [sentence] = self._known.corpus(self._datapoint), self._entities.matching.sentences
        if not our_model(self._lit):
            # Someone's LIT model is adapted for each datapoint, whose other inputs it holds fixed.
            corpus = replace(corpus, runner=self._model)  # type: ignore[arg-type]
        found = find_cause(corpus, sentence, resolved.error)
        note = "An experiment on the mistake's cause, in which the model is right."
        repair = found.repair and self._to_add(found.repair.sentence, note)
        link = "Add a sentence that the model gets right"
        said: Json = {"topic": "cause", "text": found.description, "sentence": repair, "link": link}
        if not (training := self._known.training(self._known.note)):
            return [said]
        examples = [
            {"text": one.text, "span": one.character_span(at), "label": wording.label_title(label)}
            for one, (at, label) in training.behind(sentence, resolved.error)
        ]
        text = "Similar cases that may have taught it this. They were not tested on the model."
        text = text if examples else "No training sentence resembles this mistake."
        return [said, {"topic": "training", "text": text, "examples": examples}]

    def remove(self, removed: Sequence[tuple[str, int]]) -> Json:
        """What the model says without some features, each given by its kind and its index."""
        sentence, asked = self._sentence, self._question.model_to_ask(self._model)
        targets = {kind: self._target(kind) for kind, _ in removed}
        edits = [edit for kind, at in removed for edit in targets[kind].features[at].edits]
        names = (question_view.quoted_names(targets[kind].features)[at] for kind, at in removed)
        listed, (_, region, _, question) = " and ".join(names), next(iter(targets.values()))
        rows = asked.answer([Query.after(sentence, region, some) for some in ((), edits)])
        before, after = (wording.probability_of(question, row) for [row] in rows)
        moved = wording.describe_move(self._question.favoured, before, after)
        outcome = wording.describe_outcome(asked, sentence, region, edits)
        # A mask cannot be typed, so the sentence to add has a deletion, and an outcome of its own.
        typed = [
            ReplaceWords(edit.position, edit.position + 1) if isinstance(edit, MaskWord) else edit
            for edit in edits
        ]
        change = f"Without {listed}" if typed == edits else f"With {listed} deleted"
        note = f"{change}, {wording.describe_outcome(asked, sentence, region, typed)}."
        edited = self._model.edit(sentence, typed)
        return {
            "text": f"Without {listed}, {moved} and {outcome}.",
            "sentence": None if edited.masked else self._to_add(edited.sentence, note),
            "link": None if typed == edits else "Delete it, and add that sentence",
        }

    def _target(self, kind: str) -> Target:
        finder = target_finder(self._model, self._question.request(self._sentence, kind))
        return next(finder.find([self._sentence])).target

    def _passage(self) -> Json:
        """Where the passage lies in its record, in characters."""
        record, start = self._record, self._sentence.document_start
        end = start + len(self._sentence.text)
        rest = len(record[end:].lstrip())
        # A passage was only checked to give the record's answer in its middle sentence.
        [whole], differs = self._known.tag([self._datapoint]), False
        if whole and self._question.task != DISAMBIGUATION:
            inside = whole.sentence.positions_between(start, end)
            in_record = regions_within(whole.found, inside[0], inside[-1] + 1)
            differs = {*in_record} != {*self._entities.predicted}
        place = {"start": start, "end": end, "next": len(record) - rest if rest else None}
        return place | {"length": len(record), "differs": differs}

    def _statements(self, explanation: Explanation) -> Iterator[Json]:
        """What is enough and what changes the answer. Each is said even if none was found."""
        if (found := explanation.findings) is None:
            return
        if found.sufficient is not None and explanation.label != OUTSIDE:
            is_smaller = len(found.sufficient) < len(explanation.features)
            nothing = "No smaller set of features that was tried keeps the answer."
            text = found.statements[0] if is_smaller else nothing
            yield {"topic": "enough", "text": text, "found": is_smaller}
        changes = [one for one in (found.counterfactual, found.rewrite) if one]
        # Of two edits to the same features we show the rewrite, unless only the other corrects.
        changes.sort(key=lambda one: one.is_gold)
        for one in {one.features: one for one in changes}.values():
            typed = self._to_add(one.sentence, one.statement) if one.can_be_typed else None
            said = {"topic": "change", "text": one.statement, "found": True}
            yield said | {"gold": one.is_gold, "sentence": typed}
        if not changes:
            outcome = "gives that label" if found.sufficient is None else "changes the answer"
            yield {"topic": "change", "text": f"No edit that was tried {outcome}.", "found": False}

    def _to_add(self, sentence: Sentence, note: str) -> Json | None:
        """An edited datapoint. A word whose analyses were edited no longer has the labels."""
        if self._question.task == DISAMBIGUATION:
            return None
        return edited_datapoint(self._lit, self._datapoint, sentence, note)


@lru_cache(maxsize=16)
def _read(
    model: Model, sentence: Sentence, known: DatasetAnswers, note: str
) -> tuple[Entities, tuple[Analysis, ...] | None]:
    """Cached, so that all methods get one sentence. `note` changes with the matching of types."""
    [sentence] = model.prepare([sentence])
    [(found, analyses)] = tag(model, [sentence])
    answer = Answer(sentence, dict.fromkeys(found, 1.0))
    return Entities(known.matching([answer]), model), analyses


def _disambiguated(model: Model, sentence: Sentence) -> Entities:
    """The selected analyses as entities. A word without a gold candidate cannot be judged."""
    [found], gold = model.predict([sentence]), model.gold_regions(sentence)
    judged = {one.positions[0] for one in gold or ()} & {one.positions[0] for one in found}
    text = replace(
        sentence,
        entities=gold and tuple(one for one in gold if one.positions[0] in judged),
        unannotated=frozenset(range(len(sentence.words))) - judged,
    )
    answered = [dict.fromkeys(found, 1.0)]
    return Entities(Matching(sentences=[text], answered=answered, types=TypeMatch({})), model)


def _measured_row(model: Model, target: Target, measured: Explanation) -> Json:
    """The `probability`, and what it is `without` each feature, where that was measured."""
    values = measured.probability - np.append(0, measured.effects)
    cells: list[float | str | None] = [None if np.isnan(one) else one for one in values.tolist()]
    # The methods count a contrast as even when the model gives neither of its labels.
    even = np.flatnonzero(np.isclose(values, 0.5))
    if target.question.contrast and len(even):
        [rows] = model.answer([target.query(single_removals(len(target.features))[even])])
        for at, row in zip(even, rows, strict=True):
            if not target.question.is_defined(row):
                cells[at] = "neither"
    return {"probability": cells[0], "without": cells[1:]}
