"""A pipeline's own settings are followed, and one that we cannot follow is refused."""

import copy

import numpy as np
import pytest

from lit_exseqreg import InputError, Sentence, explain, load_corpus, load_model
from lit_exseqreg.text.tokenizer import typed_sentence
from tests.adapters.test_hugging_face_architectures import TEXT, assert_same_entities, pipeline

pytestmark = pytest.mark.filterwarnings("ignore:Tokenizer does not support real words")

TEXTS = [one.text for one in load_corpus("samples:english")[:12]]
LONG = " ".join(TEXTS)


def reading(pieces, network, tokenizer):
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.model_max_length = pieces
    return network, tokenizer


@pytest.mark.parametrize("stride", [None, 0, 7, 30])
@pytest.mark.parametrize(
    ("family", "strategy"), [("bert", "first"), ("bert", "simple"), ("roberta", "average")]
)
def test_a_long_text_gets_the_pipelines_entities(tiny, family, strategy, stride):
    pipe = pipeline(
        "ner", *reading(40, *tiny(family)), aggregation_strategy=strategy, stride=stride
    )
    assert_same_entities(pipe, [LONG, *(LONG[:end] for end in range(35, 100, 8))])


@pytest.mark.parametrize(("family", "strategy"), [("bert", "simple"), ("roberta", "first")])
def test_a_corpus_of_words_gets_the_pipelines_entities(tiny, family, strategy):
    pipe = pipeline("ner", *tiny(family), aggregation_strategy=strategy)
    sentence = Sentence(("We", "met", "ex-Google", "staff", "."))
    theirs = [
        (one["end"], one["entity_group"]) for one in pipe(sentence.text) if one["word"].strip()
    ]
    assert [(one.end, one.label) for one in explain(pipe, [sentence])] == theirs != []


def test_an_entity_is_explained_in_the_chunk_that_gave_it(tiny):
    parts = reading(40, *tiny(labels=["O", "B-PER", "B-LOC"]))
    pipe = pipeline("ner", *parts, aggregation_strategy="simple", stride=20)
    text = " ".join("abcdefghij" * 9)
    theirs = pipe(text)
    for method in ("exseqreg", "grad-l2"):
        ours = explain(pipe, text, method=method, context=1)
        assert [(one.start, one.label) for one in ours] == [
            (one["start"], one["entity_group"]) for one in theirs
        ]
        assert [one.probability for one in ours] == pytest.approx(
            [one["score"] for one in theirs], abs=1e-4
        )
        assert ours[-1].start > 150 and ours[-1].weights.any()


def test_what_a_pipeline_without_a_stride_drops_is_said(tiny, caplog):
    pipe = pipeline("ner", *reading(40, *tiny()), aggregation_strategy="first")
    [one] = explain(pipe, f"{LONG} Zed", span="Zed", label="PER")
    assert one.probability == 0 and "no stride=" in one.obstacle and "no stride=" in caplog.text


def test_a_network_with_relative_positions_reads_a_long_text_whole(tiny):
    settings = {"position_biased_input": False, "relative_attention": True}
    parts = tiny("deberta-v2", max_position_embeddings=40, **settings)
    assert_same_entities(pipeline("ner", *parts, aggregation_strategy="first"), [LONG])


@pytest.mark.parametrize(
    "settings", [{"function_to_apply": "sigmoid"}, {"truncation": True, "max_length": 12}]
)
@pytest.mark.parametrize("contrast", [None, "c"])
def test_a_classifier_keeps_its_pipelines_settings(tiny, settings, contrast):
    parts = tiny("bert", "SequenceClassification", "abc", initializer_range=0.3)
    pipe = pipeline("text-classification", *parts, **settings)
    options = {"label": "a", "contrast": contrast, "baseline": "mask", "steps": 100}
    [one] = explain(pipe, TEXT, method="integrated-gradients", **options)
    masks = " ".join(["[MASK]"] * len(parts[1].tokenize(TEXT)))
    scores = [{s["label"]: s["score"] for s in pipe(text, top_k=None)} for text in (TEXT, masks)]
    before, after = (of["a"] / (of["a"] + of["c"] if contrast else 1) for of in scores)
    assert one.probability == pytest.approx(before, abs=1e-5) and abs(before - after) > 1e-3
    assert one.weights.sum() == pytest.approx(before - after, rel=0.03)


def test_raw_scores_are_refused(tiny):
    parts = tiny("bert", "SequenceClassification", "ab")
    with pytest.raises(InputError, match="no probabilities"):
        load_model(pipeline("text-classification", *parts, function_to_apply="none"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda found: found[1:], "gives nothing and its network gives 0"),
        (lambda found: [one | {"score": one["score"] / 2} for one in found], "a step that we"),
        (lambda found: [one["word"] for one in found], "of its own kind"),
    ],
)
def test_a_pipeline_with_a_step_of_its_own_is_refused(tiny, change, message):
    import transformers

    class Own(transformers.TokenClassificationPipeline):
        def postprocess(self, *arguments, **options):
            return change(super().postprocess(*arguments, **options))

    model = load_model(pipeline("ner", *tiny(), aggregation_strategy="first", pipeline_class=Own))
    for _ in range(2):
        with pytest.raises(InputError, match=message):
            explain(model, TEXT)


def test_the_first_long_text_is_checked_however_late_it_comes(tiny):
    network, tokenizer = reading(90, *tiny())
    tokenizer.truncation_side = "left"
    model = load_model(pipeline("ner", network, tokenizer, aggregation_strategy="first"))
    model.prepare(list(map(typed_sentence, TEXTS)))
    for text in (LONG, TEXT):
        with pytest.raises(InputError, match="a step that we do not know"):
            model.prepare([typed_sentence(text)])


@pytest.mark.parametrize(
    "tags", [["O", "B-X", "I-X", "E-X", "S-X"], [f"LABEL_{at}" for at in range(5)]]
)
def test_tags_that_the_pipeline_cannot_group_pass_the_check(tiny, tags):
    parts = reading(40, *tiny(labels=tags))
    pipe = pipeline("ner", *parts, aggregation_strategy="first", stride=5)
    model = load_model(pipe, labels=["O", "B-X", "I-X", "E-X", "S-X"])
    assert all(model.predict(model.prepare(list(map(typed_sentence, [TEXT, LONG])))))


@pytest.mark.filterwarnings("ignore:.*(deprecated|quantiz)")
@pytest.mark.parametrize("part", ["bert.encoder", "classifier"])
def test_a_quantised_network_runs_texts_alone_and_gives_no_gradients(tiny, monkeypatch, part):
    import torch

    monkeypatch.setattr("lit_exseqreg.adapters.hf.runner._WARM_UP_PIECES", 0)
    network, tokenizer = tiny(labels=["O", "B-PER", "B-LOC"], num_hidden_layers=2)
    network = torch.ao.quantization.quantize_dynamic(network, {part})
    pipe = pipeline("ner", network, tokenizer, aggregation_strategy="first")
    theirs = [one["score"] for text in TEXTS[:4] for one in pipe(text)]
    ours = explain(pipe, TEXTS[:4], context=1)
    assert np.array([one.probability for one in ours]) == pytest.approx(theirs, abs=1e-4)
    with pytest.raises(InputError, match="no gradients"):
        explain(pipe, TEXT, method="grad-l2")
