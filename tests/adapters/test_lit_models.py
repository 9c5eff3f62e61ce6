import json

import pytest
from lit_nlp import dev_server
from lit_nlp.api import dataset, model, types
from lit_nlp.components.core import default_interpreters
from werkzeug.test import Client

from lit_exseqreg import explain
from lit_exseqreg.adapters.lit_models import adapt
from lit_exseqreg.lit import interpreters
from tests.toys import rule_scores, rule_tagger

TEXT = "we met Ada in Bern"


class Fake(model.Model):
    def __init__(self, inputs, outputs, function):
        self._inputs, self._outputs, self._function = inputs, outputs, function

    def input_spec(self):
        return self._inputs

    def output_spec(self):
        return self._outputs

    def predict(self, inputs):
        return map(self._function, inputs)


def tagger(inputs, tokens_of, plain=str):
    def predict(example):
        tokens = tokens_of(example)
        rows = rule_scores(list(map(plain, tokens)))
        return {"pieces": tokens, "tags": [list(row.items()) for row in rows]}

    outputs = {"pieces": types.Tokens(), "tags": types.TokenTopKPreds(align="pieces")}
    return Fake(inputs, outputs, predict)


def pair_classifier():
    def predict(example):
        words = example.get("cached") or example["second"].split()
        same = 0.9 if set(example["first"].split()) & set(words) else 0.2
        return {"p": [1 - same, same]}

    inputs = {
        "first": types.TextSegment(),
        "second": types.TextSegment(),
        "cached": types.Tokens(parent="second", required=False),
    }
    return Fake(inputs, {"p": types.MulticlassPreds(vocab=["apart", "same"])}, predict)


def sub_words(example):
    pieces = example["s"].replace("Bern", "Be ##rn").replace("met", "[UNK]").split()
    return ["[CLS]", *pieces, "[SEP]"]


@pytest.mark.parametrize(
    ("lit_model", "example"),
    [
        (tagger({"t": types.Tokens()}, lambda example: example["t"]), {"t": TEXT.split()}),
        (tagger({"s": types.TextSegment()}, lambda example: example["s"].split()), {"s": TEXT}),
        (tagger({"s": types.TextSegment()}, sub_words), {"s": TEXT}),
    ],
)
def test_a_tagger_is_found_by_type_however_it_tokenises(lit_model, example):
    ours, expected = explain(*adapt(lit_model, example)), explain(rule_tagger(), TEXT)
    assert [one.title for one in ours] == [one.title for one in expected]
    assert ours[1].effects == pytest.approx(expected[1].effects)


def test_a_classifier_is_perturbed_in_all_its_texts_and_not_through_stale_tokens():
    example = {"first": "red fox", "second": "a fox", "cached": ["a", "fox"]}
    [one] = explain(*adapt(pair_classifier(), example))
    assert one.label == "same" and one.effects == pytest.approx([0, 0.7, 0, 0.7])
    [plus] = explain(*adapt(pair_classifier(), example), method="exseqreg-plus")
    assert [found[:3] for found in plus.findings.interactions] == [(1, 3, "together")]


def test_an_existing_app_keeps_its_defaults_and_gains_what_fits():
    text = {"first": types.TextSegment()}
    models = {
        "pairs": pair_classifier(),
        "score": Fake(text, {"y": types.RegressionScore()}, lambda _: {"y": 1}),
        "hard": Fake(text, {"y": types.SequenceTags(align="first")}, lambda _: {"y": []}),
    }
    spec = {**text, "second": types.TextSegment()}
    data = dataset.Dataset(spec, [{"first": "red fox", "second": "a fox"}])
    flags = {"client_root": "."}
    app = dev_server.Server(
        models, {"data": data}, interpreters=interpreters(models), server_type="external", **flags
    ).serve()
    client = Client(app)
    info = client.post("/get_info").json
    assert set(info["interpreters"]) > set(default_interpreters(models))
    offered = {name: set(about["interpreters"]) for name, about in info["models"].items()}
    assert {"EXSEQREG", "Occlusion", "LIME", "LIME (regions)"} <= offered["pairs"]
    assert "Grad x Input" not in offered["pairs"]
    assert "EXSEQREG" not in offered["score"] | offered["hard"]

    [datapoint] = client.post("/get_dataset?dataset_name=data").json
    config = {"Scale": "raw", "_salience_target": {"field": "p", "index": 0}}
    [rows] = client.post(
        "/get_interpretations?model=pairs&dataset_name=data&interpreter=Occlusion",
        data=json.dumps({"inputs": [datapoint["id"]], "config": config}),
    ).json
    assert next(iter(rows.values()))["salience"] == pytest.approx([0, -0.7, 0, -0.7])
