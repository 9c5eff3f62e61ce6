"""Scores a model's entities, labels or analyses against a corpus."""

import json
from dataclasses import replace

from lit_exseqreg import api
from lit_exseqreg.cli import shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.evaluation import Evaluation, score_predictions
from lit_exseqreg.scoring.model import selects_analyses


def define(parser: Parser) -> None:
    parser.value("model", shared.MODEL_HELP)
    text = "In place of --model, a corpus with another system's tags for the same words."
    parser.value("predictions", text, metavar="CORPUS")
    parser.value("data", shared.DATA_HELP)
    parser.switch("json", "Print JSON, and not a table.")
    parser.switch("without_tags", "Remove every morphological tag first.")
    parser.switch("as_typed", "Ignore the corpus's candidates, and analyse its words anew.")
    shared.define_loading(parser)
    shared.define_reading(parser)


def run(flags: Flags) -> None:
    if ("model" in flags) == ("predictions" in flags):
        raise InputError("give either --model or --predictions")
    as_json = flags.json
    evaluation = _score_model(flags) if "model" in flags else _score_predictions(flags)
    print(json.dumps(evaluation.to_dict(), ensure_ascii=False) if as_json else evaluation)


def _score_model(flags: Flags) -> Evaluation:
    model, sentences = shared.model_and_sentences(flags, flags.required("data"))
    gold, without_tags = list(sentences), bool(flags.without_tags)
    if flags.as_typed:
        if not selects_analyses(model):
            raise InputError("--as-typed has no effect: this model reads no morphological tags")
        if not any(sentence.candidates for sentence in gold):
            raise InputError(
                "--as-typed has no effect: the corpus has no candidates, so its words are "
                "analysed anyway"
            )
        gold = [replace(sentence, candidates=None) for sentence in gold]
    elif "analyzer" in flags and all(sentence.candidates for sentence in gold):
        raise InputError("--analyzer has no effect on a corpus with candidates: add --as-typed")
    shared.refuse_unused(flags)
    return api.evaluate(model, gold, without_tags=without_tags)


def _score_predictions(flags: Flags) -> Evaluation:
    gold = list(shared.read_corpus(flags, flags.required("data")))
    predicted = list(shared.read_corpus(flags, flags.predictions))
    shared.refuse_unused(flags, "with --predictions")
    return score_predictions(gold, predicted)
