"""Compare's requests about one sentence. Each carries the `question`, as `PageQuestion` has it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np
from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.causes import find_cause
from lit_exseqreg.explaining.pipeline import target_finder
from lit_exseqreg.explaining.request import DISAMBIGUATION
from lit_exseqreg.lit import question_view
from lit_exseqreg.lit.action_call import Call
from lit_exseqreg.lit.answer_cache import CachedAnswers
from lit_exseqreg.lit.corpus_actions import experiment_corpus
from lit_exseqreg.lit.entities import Entities, Json
from lit_exseqreg.lit.gold import unshared_types, with_models_types
from lit_exseqreg.lit.model import borrow, edited_datapoint, our_model, whole_model
from lit_exseqreg.lit.outcomes import (
    can_be_typed,
    describe_move,
    describe_outcome,
    probability_of,
    with_deletions,
)
from lit_exseqreg.lit.questions import ANYTHING, PageQuestion, corresponding_span, resolve
from lit_exseqreg.matching.errors import TYPE
from lit_exseqreg.methods import Target
from lit_exseqreg.methods.base import Effects, single_removals
from lit_exseqreg.methods.exseqreg_plus.findings import Findings
from lit_exseqreg.scoring.model import Model, Query, tag
from lit_exseqreg.scoring.runner import Runner


class _PreparedCall(NamedTuple):
    model: Model
    sentence: Sentence
    question: PageQuestion


def ask(call: Call) -> Json:
    """The sentence, the question with its defaults filled in, and the tables' columns.

    `like` holds another pane's `text` and `span`, whose counterpart is then asked about, and
    `kinds` the kinds of feature that the user has switched on or off.
    """
    with _prepare_call(call) as (model, sentence, question):
        [tagging] = tag(model, [sentence])
        asked = question.model_to_ask(model)
        if question.task == DISAMBIGUATION:
            entities = Entities.of(asked, sentence, asked.predict([sentence])[0], ())
            # A word whose gold analysis is not among its candidates cannot be judged.
            entities = entities._replace(errors=[e for e in entities.errors if e.kind == TYPE])
        else:
            unshared = unshared_types(model, call.dataset)
            entities = Entities.of(model, sentence, tagging.entities, unshared)
        view = question_view.sentence_view(model, entities, tagging.analyses, question.task)
        resolved = resolve(question, asked, entities, call.defaults.contrast or ANYTHING)
        if resolved is None:
            return view | {"question": asdict(question)}
        tables = question_view.tables_view(
            model,
            sentence,
            resolved,
            tagging.analyses,
            switched=call.options.get("kinds", {}),
            only_kind=call.defaults.features,
        )
        return view | question_view.question_view(asked, resolved, entities) | tables


def weights(call: Call) -> Json:
    """One `method`'s row for one `kind` of feature, with what else the method has found."""
    with _prepare_call(call) as (model, sentence, question):
        request = question.request(sentence, call.options["kind"], call.options["method"])
        finder = target_finder(model, request)
        target = next(finder.find([sentence])).target
        asked = finder.model
        if _is_cacheable(call, model) and not request.method.needs_gradients:
            key = (call.model, question.task, question.published)
            asked = cast(Model, CachedAnswers(asked, key))
        [result] = request.method.attribute(asked, [target])
        measured = _measured_row(asked, target, result.measured) if result.measured else {}
    if not np.isfinite(result.weights).all():
        raise InputError("the model gave numbers that are not finite")
    row: Json = {"weights": result.weights.tolist(), **measured}
    if isinstance(result.findings, Findings):
        row["statements"] = list(_statements(call, target, question.label, result.findings))
    return row


def cause(call: Call) -> Json:
    """The cause of the mistake that the question is about."""
    with _prepare_call(call) as (model, sentence, question):
        [predicted] = model.predict([sentence])
        entities = Entities.of(model, sentence, predicted, unshared_types(model, call.dataset))
        resolved = resolve(question, model, entities)
        if resolved is None or resolved.error is None:
            raise InputError("this is no mistake")
        corpus = experiment_corpus(call.model, call.dataset)
        if corpus.runner.model is not model:
            # Someone's LIT model is adapted for each datapoint, whose other inputs it holds fixed.
            corpus = replace(corpus, runner=Runner(model))
        found = find_cause(corpus, sentence, resolved.error)
    note = "An experiment on the mistake's cause, in which the model is right."
    repair = found.repair and _datapoint(call, found.repair.sentence, note)
    return {
        "topic": "cause",
        "text": found.description,
        "sentence": repair,
        "link": "Add a sentence that the model gets right",
    }


def remove(call: Call) -> Json:
    """What the model says without some features. `removed` has the kind and the index of each."""
    with _prepare_call(call) as (model, sentence, question):
        targets = {
            kind: question.target(model, sentence, kind) for kind, _ in call.options["removed"]
        }
        edits, names = [], []
        for kind, index in call.options["removed"]:
            edits += targets[kind].features[index].edits
            names.append(question_view.quoted_names(targets[kind].features)[index])
        asked, target = question.model_to_ask(model), next(iter(targets.values()))
        queries = [Query.after(sentence, target.region, some) for some in ((), edits)]
        rows = np.concatenate(asked.answer(queries))
        before, after = (probability_of(target.question, row) for row in rows)
        outcome = describe_outcome(asked, sentence, target.region, edits)
        # A mask cannot be typed, so the sentence to add has a deletion, and an outcome of its own.
        typed, listed = with_deletions(edits), " and ".join(names)
        change = f"Without {listed}" if can_be_typed(edits) else f"With {listed} deleted"
        note = f"{change}, {describe_outcome(asked, sentence, target.region, typed)}."
        edited = model.edit(sentence, typed)
    moved = describe_move(question.favoured, before, after)
    return {
        "text": f"Without {listed}, {moved} and {outcome}.",
        "sentence": None if edited.masked else _datapoint(call, edited.sentence, note),
        "link": None if can_be_typed(edits) else "Delete it, and add that sentence",
    }


@contextmanager
def _prepare_call(call: Call) -> Iterator[_PreparedCall]:
    """Takes a turn with the model, and prepares the sentence for the question."""
    question = PageQuestion(**call.options["question"])
    with borrow(call.model, call.inputs[0]) as (model, sentence):
        if (like := call.options.get("like")) and like["span"]:
            span = corresponding_span(like["text"], like["span"], sentence)
            question = replace(question, span=span or question.span)
        if question.span and model.reads_text:
            sentence = sentence.split_at(question.span)
        if _is_cacheable(call, model):
            prepared = _prepared(call.model, sentence, call.dataset)
        else:
            prepared = with_models_types(model.prepare([sentence])[0], model, call.dataset)
        yield _PreparedCall(model, prepared, question)


def _is_cacheable(call: Call, model: Model) -> bool:
    """False if the model learns labels as it goes, or may read more of a datapoint than text."""
    return our_model(call.model) is not None and model.lists_all_labels


@lru_cache(maxsize=16)
def _prepared(lit: lit_model.Model, sentence: Sentence, data: dataset.Dataset) -> Sentence:
    """Every method then gets the very same sentence, which our tagger need not read again."""
    model = whole_model(lit)
    return with_models_types(model.prepare([sentence])[0], model, data)


def _measured_row(model: Model, target: Target, measured: Effects) -> Json:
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


def _statements(call: Call, target: Target, label: str | None, found: Findings) -> Iterator[Json]:
    """What is enough and what changes the answer. Each is said even if the search found none."""
    if found.sufficient is not None and label != OUTSIDE:
        is_smaller = len(found.sufficient) < len(target.features)
        nothing = "No part of them that was tried keeps the answer by itself."
        text = found.statements[0] if is_smaller else nothing
        yield {"topic": "enough", "text": text, "found": is_smaller}
    changes = [one for one in (found.counterfactual, found.rewrite) if one]
    for change in {one.features: one for one in changes}.values():
        text = change.statement
        sentence = _datapoint(call, change.sentence, text) if can_be_typed(change.edits) else None
        yield {
            "topic": "change",
            "text": text,
            "found": True,
            "gold": change.is_gold,
            "sentence": sentence,
        }
    if not changes:
        yield {"topic": "change", "text": "No removal that was tried changes it.", "found": False}


def _datapoint(call: Call, sentence: Sentence, note: str) -> Json | None:
    """An edited sentence to add. A word whose analyses were edited no longer has the labels."""
    if call.options["question"].get("task") == DISAMBIGUATION:
        return None
    return edited_datapoint(call.model, call.inputs[0], sentence, note)
