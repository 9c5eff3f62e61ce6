"""Tiny random networks of each family, against transformers' own pipelines."""

import numpy as np
import pytest

from lit_exseqreg import InputError, Sentence, compare, explain, load_model
from lit_exseqreg.text.tokenizer import typed_sentence

pytestmark = pytest.mark.filterwarnings("ignore:Tokenizer does not support real words")

FAMILIES = ["bert", "roberta", "xlm-roberta", "deberta-v2", "modernbert", "xlnet", "gpt2", "qwen2"]
TEXT = "We met Ada Byron in Porto, briefly."
HARD_TEXTS = [
    "Protesters at the anti-Trump rally met ex-Google staff.",
    " Ask  @Google about #Paris\nor E\u0301mile 🙂, who's [SEP] in 北京 ",
]


def pipeline(task, network, tokenizer, **options):
    import transformers

    return transformers.pipeline(task, model=network, tokenizer=tokenizer, **options)


def assert_same_entities(pipe, texts):
    """The pipeline's offsets may take in a space beside the entity; ours never do."""
    model = load_model(pipe)
    sentences = model.prepare(list(map(typed_sentence, texts)))
    ours = [
        [(*sentence.character_span(positions), label) for positions, label in regions]
        for sentence, regions in zip(sentences, model.predict(sentences), strict=True)
    ]
    theirs = [
        [
            (start := text.index(name, one["start"]), start + len(name), one["entity_group"])
            for one in pipe(text)
            if (name := text[one["start"] : one["end"]].strip())
        ]
        for text in texts
    ]
    assert ours == theirs and any(ours)


@pytest.fixture(scope="module")
def web_texts(corpora_folder):
    [path] = (corpora_folder / "en-uner-ewt").glob("*dev*")
    lines = path.read_text("utf-8").splitlines()
    return [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]


@pytest.mark.parametrize("family", FAMILIES)
def test_entities_are_the_pipelines(tiny, web_texts, family):
    pipe = pipeline("ner", *tiny(family), aggregation_strategy="first")
    assert_same_entities(pipe, HARD_TEXTS + web_texts[::25])


def test_a_trained_taggers_entities_are_the_pipelines(hugging_face, web_texts):
    encoder = hugging_face("dslim/bert-base-NER")
    pipe = pipeline("ner", encoder.network, encoder.tokenizer, aggregation_strategy="first")
    assert_same_entities(pipe, HARD_TEXTS + web_texts[::100])


@pytest.mark.parametrize("strategy", ["simple", "average", "max"])
def test_a_pipeline_keeps_its_own_settings(tiny, strategy):
    pipe = pipeline("ner", *tiny(), aggregation_strategy=strategy, ignore_labels=["O", "PER"])
    assert_same_entities(pipe, HARD_TEXTS)
    assert explain(pipe, TEXT, method="grad-l2")[0].weights.any()


@pytest.mark.parametrize("family", FAMILIES)
def test_a_corpus_sentence_is_read_as_words_with_spaces_before_them(tiny, family):
    network, tokenizer = tiny(family)
    words = ("We", "met", "Ada", "(", "ex-Google", ")", ".")
    pieces = load_model(pipeline("ner", network, tokenizer)).pieces(Sentence(words))
    spaced = tokenizer(" " + " ".join(words), add_special_tokens=False)
    assert pieces.ids.tolist() == spaced.input_ids and len(pieces.tokens) == len(words)


@pytest.mark.parametrize("family", FAMILIES)
def test_removal_and_gradients_work_in_every_family(tiny, family):
    model = load_model(pipeline("ner", *tiny(family)))
    for options in ({}, {"stand_in": "unknown"}, {"method": "grad-x-input"}):
        [one] = explain(model, TEXT, span="Byron", label="PER", **options)
        assert np.isfinite(one.weights).all() and one.weights[:4].all()


@pytest.mark.parametrize("family", ["bert", "xlnet", "gpt2"])
def test_a_classifier_reads_the_written_text(tiny, family):
    parts = tiny(family, "SequenceClassification", ["bad", "good"])
    pipe, text = pipeline("text-classification", *parts), "I don't like it, really."
    [one], [theirs] = explain(pipe, text), pipe(text)
    assert (one.label, one.probability) == (theirs["label"], pytest.approx(theirs["score"], 1e-4))
    assert explain(pipe, text, method="integrated-gradients", steps=2)[0].weights.any()


def test_integrated_gradients_add_up_when_words_share_a_piece(tiny):
    import torch

    network, tokenizer = tiny("bert", "SequenceClassification", ["a", "b"], initializer_range=0.2)
    pipe, text = pipeline("text-classification", network, tokenizer), "It isn't"
    [one] = explain(pipe, text, method="integrated-gradients", baseline="mask", steps=200)
    ids = tokenizer(text, return_tensors="pt").input_ids
    ids[0, 1:-1] = tokenizer.mask_token_id
    with torch.no_grad():
        masked = network(ids).logits.softmax(dim=1)[0, "ab".index(one.label)].item()
    assert abs(one.probability - masked) > 1e-3
    assert one.weights.sum() == pytest.approx(one.probability - masked, rel=0.02)


@pytest.mark.parametrize("method", ["exseqreg", "grad-l2"])
def test_a_span_inside_one_of_the_models_words_has_no_probability(tiny, method):
    pipe = pipeline("ner", *tiny("roberta"))
    [whole] = explain(pipe, TEXT, span="Porto,", label="LOC", method=method)
    [part] = explain(pipe, TEXT, span="Porto", label="LOC", method=method)
    assert whole.probability > 0 and whole.obstacle is None
    assert part.probability == 0 and not part.weights.any()
    assert "it can label 'Porto,', but never 'Porto'" in part.remark


def test_the_users_network_and_tokenizer_are_left_as_they_were(tiny):
    from lit_exseqreg.adapters.hf import HuggingFaceTagger

    network, tokenizer = tiny("roberta", hidden_dropout_prob=0.5)
    expected = explain(HuggingFaceTagger(network, tokenizer), TEXT, method="grad-l2")
    tokenizer("a", truncation=True, max_length=4)
    settings = tokenizer.backend_tokenizer.to_str()
    found = explain(HuggingFaceTagger(network.train(), tokenizer), TEXT, method="grad-l2")
    assert repr(found) == repr(expected) and found
    assert all(part.training for part in network.modules())
    assert all(weight.grad is None for weight in network.parameters())
    assert tokenizer.backend_tokenizer.to_str() == settings


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_a_long_text_without_spaces_is_read_in_windows(tiny, family):
    pipe = pipeline("ner", *tiny(family, max_position_embeddings=40))
    [one] = explain(pipe, "我住在北京。" * 100 + " in Porto", span="Porto", label="LOC")
    assert one.probability > 0 and one.effects.any()


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        (["score"], {}, "regression head"),
        (["x", "y"], {"problem_type": "regression"}, "regression head"),
        (["x", "y"], {"problem_type": "multi_label_classification"}, "multi-label"),
    ],
)
def test_heads_that_choose_no_label_are_refused(tiny, labels, settings, message):
    parts = tiny("bert", "SequenceClassification", labels, **settings)
    with pytest.raises(InputError, match=message):
        load_model(pipeline("text-classification", *parts))


def test_a_network_that_takes_no_embeddings_is_explained_without_gradients(tiny):
    import transformers

    tokenizer = tiny("roberta")[1]
    sizes = {
        f"{part}_{size}": 2 for part in ("encoder", "decoder") for size in ("layers", "ffn_dim")
    }
    config = transformers.BartConfig(vocab_size=400, d_model=16, num_labels=2, **sizes)
    pipe = pipeline(
        "text-classification", transformers.BartForSequenceClassification(config), tokenizer
    )
    with pytest.raises(InputError, match="no gradients"):
        explain(pipe, TEXT, method="grad-l2")
    methods = compare(pipe, [Sentence(("We", "met"))]).index
    assert "exseqreg" in methods and "grad-l2" not in methods
