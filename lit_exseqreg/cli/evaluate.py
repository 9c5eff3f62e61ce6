"""Scores a model's entities, labels or analyses against a corpus."""

import json
from dataclasses import replace

from lit_exseqreg import api
from lit_exseqreg.cli import running, shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.core.documents import texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.evaluation import Evaluation
from lit_exseqreg.matching.tagging import match_predictions
from lit_exseqreg.scoring.model import selects_analyses


def define(parser: Parser) -> None:
    parser.value("model", shared.MODEL_HELP)
    text = "In place of --model, a corpus with another system's tags for the same words."
    parser.value("predictions", text, metavar="CORPUS")
    parser.value("data", shared.DATA_HELP)
    parser.switch("json", "Print JSON, and not a table.")
    parser.switch("without_tags", "Remove every morphological tag first.")
    parser.switch("as_typed", "Ignore the corpus's candidates, and analyse its words anew.")
    text = "Ignore entities whose tags break the scheme, such as those that open with I-."
    parser.switch("strict", text)
    running.define_match(parser)
    running.define_cache(parser)
    shared.define_loading(parser)
    shared.define_reading(parser)


def run(flags: Flags) -> None:
    if ("model" in flags) == ("predictions" in flags):
        raise InputError("give either --model or --predictions")
    as_json = flags.json
    evaluation = _score_model(flags) if "model" in flags else _score_predictions(flags)
    print(json.dumps(evaluation.to_dict(), ensure_ascii=False) if as_json else evaluation)


def _score_model(flags: Flags) -> Evaluation:
    model, documents = shared.model_and_documents(flags, flags.required("data"))
    gold, chosen = list(documents), flags.given(["without_tags", "strict"])
    have_candidates = [bool(text.candidates) for text in texts_of(gold)]
    if flags.as_typed:
        if not selects_analyses(model):
            raise InputError("--as-typed has no effect: this model reads no morphological tags")
        if not any(have_candidates):
            raise InputError(
                "--as-typed has no effect: the corpus has no candidates, so its words are "
                "analysed anyway"
            )
        gold = [replace(d, texts=tuple(replace(t, candidates=None) for t in d.texts)) for d in gold]
    elif "analyzer" in flags and all(have_candidates):
        raise InputError("--analyzer has no effect on a corpus with candidates: add --as-typed")
    match = running.match_option(flags)
    with running.running(flags, model, flags.model) as runner:
        shared.refuse_unused(flags)
        return api.evaluate(runner, gold, match=match, **chosen)


def _score_predictions(flags: Flags) -> Evaluation:
    gold = list(shared.read_documents(flags, flags.required("data")))
    predicted = list(shared.read_documents(flags, flags.predictions))
    match = running.match_option(flags)
    shared.refuse_unused(flags, "with --predictions")
    return Evaluation.of(match_predictions(gold, predicted, match))
