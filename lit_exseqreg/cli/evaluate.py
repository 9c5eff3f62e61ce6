"""Scores a model's entities and analyses against a corpus."""

import json
from dataclasses import replace

from absl import flags

from lit_exseqreg import api
from lit_exseqreg.cli import shared
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.evaluation import Evaluation, score
from lit_exseqreg.scoring.model import Tagging


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, shared.MODEL_HELP, values)
    flags.DEFINE_string("data", None, shared.DATA_HELP, values)
    flags.DEFINE_string(
        "predictions",
        None,
        "Another system's tags for the same words, in place of --model.",
        values,
    )
    flags.DEFINE_bool("json", False, "Print JSON, and not a table.", values)
    flags.DEFINE_bool("without-tags", False, "Remove every morphological tag first.", values)
    flags.DEFINE_bool(
        "as-typed", False, "Ignore the corpus's candidates, and analyse its words anew.", values
    )
    shared.define_reading(values)


def run(values: flags.FlagValues) -> None:
    if (values.model is None) == (values.predictions is None):
        raise InputError("give either --model or --predictions")
    gold = list(shared.read_corpus(values, shared.required(values, "data")))
    if values.predictions:
        evaluation = _score_file(gold, list(shared.read_corpus(values, values.predictions)))
    else:
        if values["as-typed"].value:
            gold = [replace(sentence, candidates=None) for sentence in gold]
        model = shared.load_model(values, values.model)
        evaluation = api.evaluate(model, gold, without_tags=bool(values["without-tags"].value))
    print(
        json.dumps(evaluation.to_dict(), ensure_ascii=False) if values.json else _table(evaluation)
    )


def _score_file(gold: list[Sentence], predicted: list[Sentence]) -> Evaluation:
    if len(gold) != len(predicted):
        raise InputError(f"the data has {len(gold)} sentences and the predictions {len(predicted)}")
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=True), 1):
        if len(truth.words) != len(guess.words):
            raise InputError(f"sentence {number} has other words in the predictions: {guess.text}")
        if truth.entities is None or guess.entities is None:
            raise InputError(f"sentence {number} has no entity tags in one of the two files")
    return score(gold, [Tagging(sentence.entities or (), None) for sentence in predicted])


def _table(evaluation: Evaluation) -> str:
    lines = []
    if evaluation.entities:
        rows = [*evaluation.per_label.items(), ("all", evaluation.entities)]
        width = max(len(label) for label, _ in rows)
        lines.append(f"{'':{width}}  precision  recall      F1     gold")
        lines += [
            f"{label:{width}}  {s.precision:9.4f}  {s.recall:6.4f}  {s.f1:6.4f}{s.gold_entities:9,}"
            for label, s in rows
        ]
    if evaluation.disambiguation_accuracy is not None:
        lines.append(
            f"disambiguation accuracy {evaluation.disambiguation_accuracy:.4f} "
            f"({evaluation.tag_accuracy:.4f} whatever the root)"
        )
    return "\n".join(lines)
