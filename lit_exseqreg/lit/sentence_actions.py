"""Compare's requests about one sentence. Each carries the `question`, as `PageQuestion` has it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Sentence, regions_within
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.causes import find_cause
from lit_exseqreg.explaining.explanation import Explanation
from lit_exseqreg.explaining.pipeline import explain_prepared, target_finder
from lit_exseqreg.explaining.request import DISAMBIGUATION
from lit_exseqreg.lit import question_view
from lit_exseqreg.lit.action_call import Call
from lit_exseqreg.lit.answers import DatasetAnswers, answers_of
from lit_exseqreg.lit.entities import Entities, Json
from lit_exseqreg.lit.model import borrow, edited_datapoint, our_model, read_datapoint
from lit_exseqreg.lit.outcomes import (
    can_be_typed,
    describe_move,
    describe_outcome,
    label_title,
    probability_of,
    with_deletions,
)
from lit_exseqreg.lit.questions import (
    ANYTHING,
    PageQuestion,
    corresponding_span,
    is_version_of,
    resolve,
)
from lit_exseqreg.matching import Matching, TypeMatch
from lit_exseqreg.methods import Target
from lit_exseqreg.methods.base import single_removals
from lit_exseqreg.methods.exseqreg_plus.findings import Findings
from lit_exseqreg.scoring.model import Model, Query, tag
from lit_exseqreg.scoring.runner import Answer


class _PreparedCall(NamedTuple):
    model: Model
    question: PageQuestion
    entities: Entities
    analyses: tuple[Analysis, ...] | None


def ask(call: Call) -> Json:
    """The sentence, the question with its defaults filled in, and the tables' columns.

    `like` holds another pane's `text` and `span`, whose counterpart is then asked about, and
    `kinds` the kinds of feature that the user has switched on or off.
    """
    with _prepare_call(call) as (model, question, entities, analyses):
        asked, sentence = question.model_to_ask(model), entities.sentence
        if question.task == DISAMBIGUATION:
            entities = _disambiguated(asked, sentence)
        view = question_view.sentence_view(model, entities, analyses, question.task)
        view["question"] = asdict(question)
        if passage := _passage(call, sentence):
            view["passage"] = passage | {"differs": _differs_from_record(call, entities)}
        if (like := call.options.get("like")) and like["span"]:
            span = corresponding_span(like["text"], like["span"], sentence) or question.span
            question = replace(question, span=span)
            if not span and is_version_of(like["text"], sentence):
                gone = like["text"][slice(*like["span"])]
                return view | {"headline": f"“{gone}” is not in this sentence."}
        resolved = resolve(question, asked, entities, call.defaults.contrast or ANYTHING)
        if resolved is None:
            return view
        tables = question_view.tables_view(
            model,
            sentence,
            resolved,
            analyses,
            switched=call.options.get("kinds", {}),
            only_kind=call.defaults.features,
        )
        return view | question_view.question_view(asked, resolved, entities) | tables


def weights(call: Call) -> Json:
    """One `method`'s row for one `kind` of feature, with what else the method has found."""
    with _prepare_call(call) as (model, question, entities, _):
        sentence, kind = entities.sentence, call.options["kind"]
        request = question.request(sentence, kind, call.options["method"])
        finder = target_finder(model, request)
        [found] = explain_prepared(finder, request, [sentence])
        row = _measured_row(finder.model, question.target(model, sentence, kind), found)
    if not np.isfinite(found.weights).all():
        raise InputError("the model gave numbers that are not finite")
    return row | {"weights": found.weights.tolist(), "statements": list(_statements(call, found))}


def cause(call: Call) -> list[Json]:
    """The cause of the mistake that the question is about, and the training sentences behind it."""
    with _prepare_call(call) as (model, question, entities, _):
        resolved = resolve(question, model, entities)
        if resolved is None or resolved.error is None:
            raise InputError("this is no mistake")
        known, [sentence] = answers_of(call.model, call.dataset), entities.matching.sentences
        corpus = known.corpus(call.inputs[0])
        if not our_model(call.model):
            # Someone's LIT model is adapted for each datapoint, whose other inputs it holds fixed.
            corpus = replace(corpus, runner=model)  # type: ignore[arg-type]
        found = find_cause(corpus, sentence, resolved.error)
    note = "An experiment on the mistake's cause, in which the model is right."
    repair = found.repair and _datapoint(call, found.repair.sentence, note)
    link = "Add a sentence that the model gets right"
    said: Json = {"topic": "cause", "text": found.description, "sentence": repair, "link": link}
    if not (training := known.training(known.note)):
        return [said]
    examples = [
        {"text": one.text, "span": one.character_span(positions), "label": label_title(str(label))}
        for one, (positions, label) in training.behind(sentence, resolved.error)
    ]
    text = "Similar cases that may have taught it this. They were not tested on the model."
    text = text if examples else "No training sentence resembles this mistake."
    return [said, {"topic": "training", "text": text, "examples": examples}]


def remove(call: Call) -> Json:
    """What the model says without some features. `removed` has the kind and the index of each."""
    with _prepare_call(call) as (model, question, entities, _):
        sentence = entities.sentence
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
    # Until a long record's passage has been chosen, the span counts from the record's start.
    at = question.span[0] if question.at is None and question.span else question.at or 0
    with borrow(call.model, call.inputs[0], at=at) as (model, sentence):
        if question.at is None and _passage(call, sentence):
            span = question.span and [one - sentence.document_start for one in question.span]
            question = replace(question, span=span, at=at)
        like = call.options.get("like") or {}
        followed = like.get("span") and corresponding_span(like["text"], like["span"], sentence)
        if model.reads_text:
            sentence = sentence.split_at(followed or question.span or ())
        known = answers_of(call.model, call.dataset)
        # Preparing a sentence adds its labels to a model that does not list them.
        read = _read if model.lists_all_labels else _read.__wrapped__
        yield _PreparedCall(model, question, *read(model, sentence, known, known.note))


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


def _passage(call: Call, sentence: Sentence) -> Json | None:
    """Where a passage lies in its record, in characters. `None` for a text that is shown whole."""
    record = read_datapoint(call.model, call.inputs[0])[1].text
    if len(sentence.text) == len(record):
        return None
    start, end = sentence.document_start, sentence.document_start + len(sentence.text)
    rest = len(record[end:].lstrip())
    following = len(record) - rest if rest else None
    return {"start": start, "end": end, "next": following, "length": len(record)}


def _differs_from_record(call: Call, entities: Entities) -> bool:
    """A passage was only checked to give the record's answer in its middle sentence."""
    [whole], passage = answers_of(call.model, call.dataset).tag(call.inputs), entities.sentence
    if whole is None or call.options["question"].get("task") == DISAMBIGUATION:
        return False
    start = passage.document_start
    inside = whole.sentence.positions_between(start, start + len(passage.text))
    return {*regions_within(whole.found, inside[0], inside[-1] + 1)} != {*entities.predicted}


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


def _statements(call: Call, explanation: Explanation) -> Iterator[Json]:
    """What is enough and what changes the answer. Each is said even if the search found none."""
    if not isinstance(found := explanation.findings, Findings):
        return
    if found.sufficient is not None and explanation.label != OUTSIDE:
        is_smaller = len(found.sufficient) < len(explanation.features)
        nothing = "No smaller set of features that was tried keeps the answer."
        text = found.statements[0] if is_smaller else nothing
        yield {"topic": "enough", "text": text, "found": is_smaller}
    changes = [one for one in (found.counterfactual, found.rewrite) if one]
    # Of two edits to the same features one is enough: the rewrite, unless only the other corrects.
    changes.sort(key=lambda one: one.is_gold)
    for one in {one.features: one for one in changes}.values():
        typed = _datapoint(call, one.sentence, one.statement) if can_be_typed(one.edits) else None
        said = {"topic": "change", "text": one.statement, "found": True}
        yield said | {"gold": one.is_gold, "sentence": typed}
    if not changes:
        outcome = "gives that label" if found.sufficient is None else "changes the answer"
        yield {"topic": "change", "text": f"No edit that was tried {outcome}.", "found": False}


def _datapoint(call: Call, sentence: Sentence, note: str) -> Json | None:
    """An edited sentence to add. A word whose analyses were edited no longer has the labels."""
    if call.options["question"].get("task") == DISAMBIGUATION:
        return None
    return edited_datapoint(call.model, call.inputs[0], sentence, note)
