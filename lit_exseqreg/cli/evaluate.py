"""Scores a model's entities, labels or analyses against a corpus."""

import json
from dataclasses import replace

from lit_exseqreg import api
from lit_exseqreg.cli import options
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Switch
from lit_exseqreg.core.documents import texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.evaluation import Evaluation
from lit_exseqreg.matching.tagging import match_predictions
from lit_exseqreg.scoring.model import selects_analyses

FLAGS = {
    "model": Flag(options.MODEL_HELP),
    "predictions": options.PREDICTIONS,
    "data": Flag(options.DATA_HELP),
    "json": options.JSON,
    "without_tags": Switch("Remove every morphological tag first."),
    "as_typed": Switch("Ignore the corpus's candidates, and analyse its words anew."),
    "strict": Switch("Ignore entities whose tags break the scheme, as by opening with I-."),
    **options.RUNNING,
    **options.READING_ANY,
}


def run(command: Command) -> None:
    command.require_either("model", "predictions")
    as_json = command.json
    evaluation = _score_model(command) if "model" in command else _score_predictions(command)
    print(json.dumps(evaluation.to_dict(), ensure_ascii=False) if as_json else evaluation)


def _score_model(command: Command) -> Evaluation:
    model, documents = command.model_and_documents([command.required("data")])
    gold, chosen = list(documents), command.given("without_tags", "strict", "match")
    have_candidates = [bool(text.candidates) for text in texts_of(gold)]
    if command.as_typed:
        if not selects_analyses(model):
            raise InputError("--as-typed has no effect: this model reads no morphological tags")
        if not any(have_candidates):
            raise InputError("--as-typed has no effect: the corpus has no candidates to ignore")
        gold = [replace(d, texts=tuple(replace(t, candidates=None) for t in d.texts)) for d in gold]
    elif "analyzer" in command and all(have_candidates):
        raise InputError("--analyzer has no effect on a corpus with candidates: add --as-typed")
    runner = command.runner(model, command.model, None)
    command.refuse_unused()
    return api.evaluate(runner, gold, **chosen)


def _score_predictions(command: Command) -> Evaluation:
    gold = list(command.read_documents(command.required("data")))
    predicted, match = list(command.read_documents(command.predictions)), command.given("match")
    command.refuse_unused("with --predictions")
    return Evaluation.of(match_predictions(gold, predicted, **match))
