import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from lit_nlp import dev_server
from lit_nlp.api import dataset, dtypes, model, types
from lit_nlp.components.core import default_interpreters
from werkzeug.test import Client

from lit_exseqreg import InputError, explain
from lit_exseqreg.adapters.lit_models import adapt, is_explainable
from lit_exseqreg.adapters.token_offsets import locate_tokens
from lit_exseqreg.lit import interpreters, page_options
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


@pytest.mark.parametrize(
    ("text", "tokens", "expected"),
    [
        ("Émile Zola é", "[CLS] emile zo ##la e [SEP]", "Émile|Zo|+la|é"),
        ("E\u0301mile cafe\u0301", "emile cafe", "E\u0301mile|cafe\u0301"),
        ("to Paris, now.", "to Paris, now.", "to|Paris,|now."),
        ("to Paris, now.", "to Paris now", "to|Paris|now"),
        ("a 🙂 ☃ b", "a [UNK] [UNK] b", "a|🙂|☃|b"),
        ('say "Bern"', "say `` Bern ''", 'say|"|Bern|"'),
        ("in Bern.", "<s> ▁in ▁Be rn . </s>", "in|Be|+rn|."),
        ("in 2010 or 0", "in 0 or 0", "in|2010|or|0"),
        ("住在北京", "住 在 北京", "住|在|北京"),
    ],
)
def test_tokens_are_found_in_the_text(text, tokens, expected):
    found = locate_tokens(text, tokens.split())
    assert "|".join("+" * one.is_subword + text[one.start : one.end] for one in found) == expected


def test_a_word_that_holds_punctuation_is_one_entity():
    splitter = tagger({"s": types.TextSegment()}, lambda example: example["s"].split())
    assert [one.text for one in explain(splitter, "we met Ada, in Bern.")] == ["Ada,", "Bern."]
    [part] = explain(splitter, "we met Ada, in Bern.", span="Ada", label="PER")
    assert part.probability == 0 and "'Ada,'" in part.remark


@pytest.mark.parametrize("as_published", [False, True])
def test_tags_outside_the_top_one_are_learnt_as_they_appear(as_published):
    def predict(example):
        tags = ["B-RIVER" if token == "Aare" else "O" for token in example["t"]]
        return {"words": example["t"], "top": [[(tag, 0.8)] for tag in tags]}

    outputs = {"words": types.Tokens(), "top": types.TokenTopKPreds(align="words")}
    lit_model = Fake({"t": types.Tokens()}, outputs, predict)
    [one] = explain(lit_model, "by the Aare", label="RIVER", as_published=as_published)
    assert one.effects == pytest.approx([0, 0, 1])
    [other] = explain(lit_model, "by the Aare", label="LAKE", as_published=as_published)
    assert other.probability < 1e-9


def tags_after_in(tokens):
    return ["B-LOC" if before == "in" else "O" for before in ["", *tokens[:-1]]]


def spans_after_in(tokens):
    return [
        dtypes.SpanLabel(at + 1, at + 2, "LOC") for at, t in enumerate(tokens[:-1]) if t == "in"
    ]


@pytest.mark.parametrize("kind", [types.TextSegment(), types.Tokens()])
@pytest.mark.parametrize(
    ("output", "function"),
    [(types.SequenceTags, tags_after_in), (types.SpanLabels, spans_after_in)],
)
def test_taggers_without_scores_are_explained(kind, output, function):
    def predict(example):
        tokens = example["x"] if isinstance(kind, types.Tokens) else example["x"].split()
        return {"tokens": tokens, "lemmas": tokens, "y": function(tokens)}

    outputs = {"lemmas": types.SequenceTags(align="tokens"), "y": output(align="tokens")}
    lit_model = Fake({"x": kind}, {"tokens": types.Tokens(), **outputs}, predict)
    [one] = explain(lit_model, TEXT)
    assert (one.text, one.label, one.effects.tolist()) == ("Bern", "LOC", [0, 0, 0, 1, 0])


@pytest.mark.parametrize(
    ("offer", "is_tagger"),
    [
        (lambda token: [token, "the", "it"], False),
        (lambda token: ["word", "thing", token[::-1]], False),
        (lambda token: ["O", "B-PER"], True),
        (lambda token: ["PROPN", "NOUN"] if token.istitle() else ["VERB", "NOUN"], True),
        (lambda token: ["shore", "lender"], True),
    ],
)
def test_a_language_model_is_not_taken_for_a_tagger(offer, is_tagger):
    def predict(example):
        tokens = example["s"].split()
        return {"t": tokens, "top": [[(name, 0.3) for name in offer(token)] for token in tokens]}

    outputs = {"t": types.Tokens(), "top": types.TokenTopKPreds(align="t")}
    lit_model = Fake({"s": types.TextSegment()}, outputs, predict)
    assert is_explainable(lit_model) == is_tagger
    if not is_tagger:
        with pytest.raises(InputError, match="a LIT model needs"):
            explain(lit_model, TEXT)


def test_a_model_that_cannot_take_concurrent_calls_gets_none():
    running, most = [], []

    def slow_tokens(example):
        running.append(example)
        time.sleep(0.002)
        most.append(len(running))
        running.pop()
        return example["s"].split()

    lit_model = tagger({"s": types.TextSegment()}, slow_tokens)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: explain(*adapt(lit_model, {"s": TEXT})), range(3)))
    assert all(found) and max(most) == 1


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


def test_a_model_with_fields_of_its_own_is_served_on_plain_texts():
    theirs = tagger({"t": types.Tokens()}, lambda example: example["t"])
    options = page_options({"theirs": theirs}, {"texts": [TEXT]})
    served, texts = options["models"]["theirs"], options["datasets"]["texts"]
    assert served.is_compatible_with_dataset(texts)
    [rows] = options["interpreters"]["Occlusion"].run(texts.examples, served)
    assert any(title.startswith("Bern [LOC") for title in rows)


def test_tags_are_learnt_when_the_sample_sentence_has_the_same_top_two_at_every_word():
    def predict(example):
        tokens = example["s"].split()
        top = [("B-RIVER", "O") if token == "Aare" else ("O", "B-LOC") for token in tokens]
        return {"words": tokens, "top": [[(best, 0.9), (other, 0.1)] for best, other in top]}

    outputs = {"words": types.Tokens(), "top": types.TokenTopKPreds(align="words")}
    [one] = explain(Fake({"s": types.TextSegment()}, outputs, predict), "the Aare flows")
    assert (one.text, one.label, one.probability) == ("Aare", "RIVER", pytest.approx(0.9))
