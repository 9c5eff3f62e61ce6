import numpy as np
import pytest

from lit_exseqreg import InputError, Sentence, evaluate, explain, load_corpus, load_model

NER = "dslim/bert-base-NER"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORDS = ("Mary", "Jordan", "left", "Tampere", "for", "Tampere")


@pytest.fixture(scope="module")
def bert(hugging_face):
    return hugging_face(NER)


@pytest.fixture(scope="module")
def parts(bert):
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    network = AutoModelForTokenClassification.from_pretrained(NER).eval()
    return network, AutoTokenizer.from_pretrained(NER)


@pytest.fixture(scope="module")
def reference(parts):
    """The pieces of `WORDS`, the word of each, and the PER probability of the first two words."""
    import torch

    network, tokenizer = parts
    encoded = tokenizer(list(WORDS), is_split_into_words=True, return_tensors="pt")
    words = [len(WORDS) if word is None else word for word in encoded.word_ids()]
    (first, second, third), index = map(words.index, range(3)), network.config.label2id

    def probability(**inputs):
        logits = network(**inputs).logits
        rows = logits.double().softmax(dim=2)
        opens = rows[:, first, index["B-PER"]] + rows[:, first, index["I-PER"]]
        return opens * rows[:, second, index["I-PER"]] * (1 - rows[:, third, index["I-PER"]])

    return encoded.input_ids, torch.tensor([words]), probability


def test_pieces_merge_into_words_and_repeated_words_stay_distinct(bert):
    found = explain(bert, Sentence(WORDS))
    assert [(one.text, one.label) for one in found] == [
        ("Mary Jordan", "PER"),
        ("Tampere", "LOC"),
        ("Tampere", "LOC"),
    ]
    assert tuple(feature.name for feature in found[0].features) == WORDS
    assert [one.effects.argmax() for one in found[1:]] == [3, 5]


def test_effects_equal_captums(bert, parts, reference):
    from captum.attr import FeatureAblation

    ids, words, probability = reference
    expected = FeatureAblation(lambda ids: probability(input_ids=ids)).attribute(
        ids, baselines=parts[1].mask_token_id, feature_mask=words
    )
    by_word = [expected[words == word][0].item() for word in range(len(WORDS))]
    [one] = explain(bert, Sentence(WORDS), positions=[0, 1])
    assert np.abs(by_word).max() > 1e-3
    assert one.effects == pytest.approx(by_word, abs=1e-5)


def test_gradient_methods_equal_captums(bert, parts, reference):
    from captum.attr import InputXGradient, IntegratedGradients, Saliency

    ids, words, probability = reference
    inputs = parts[0].get_input_embeddings()(ids).detach().requires_grad_()

    def forward(vectors):
        return probability(inputs_embeds=vectors)

    def by_word(values):
        return np.bincount(words[0], values[0].sum(dim=1).detach())[: len(WORDS)]

    baseline = inputs * (words == len(WORDS))[:, :, None]
    expected = {
        "grad-l2": by_word(Saliency(forward).attribute(inputs) ** 2) ** 0.5,
        "grad-x-input": by_word(InputXGradient(forward).attribute(inputs)),
        "integrated-gradients": by_word(
            IntegratedGradients(forward).attribute(
                inputs, baseline, n_steps=8, method="riemann_middle"
            )
        ),
    }
    for method, theirs in expected.items():
        steps = {"steps": 8} if method == "integrated-gradients" else {}
        [one] = explain(bert, Sentence(WORDS), positions=[0, 1], method=method, **steps)
        assert one.weights == pytest.approx(theirs, abs=1e-3 * np.abs(theirs).max())
        assert one.weights.any()


def test_a_name_may_be_part_of_a_word(bert):
    texts = ["Protesters at the anti-Trump rally met ex-Google staff.", "Ask @Google about #Paris"]
    found = [(one.text, one.start) for one in explain(bert, texts, method="grad-l2")]
    assert {("Trump", 23), ("Google", 42), ("Google", 5)} <= set(found)


def test_lime_and_evaluation_work(bert):
    [one] = explain(bert, "She lives in Lisbon", method="lime", samples=32)
    assert one.features[one.weights.argmax()].name == "Lisbon"
    assert evaluate(bert, load_corpus("samples:english")[:15]).entities.f1 > 0.8


def test_odd_words_keep_their_places(bert):
    words = ("[SEP]", "\u200b", "🙂\ud83d", "in", "Lisbon")
    assert bert.predict([Sentence(words), Sentence(())])[0][-1] == ((4,), "LOC")


@pytest.fixture(scope="module")
def short_sighted(parts):
    """A small random network that reads 24 pieces."""
    import torch
    from transformers import BertConfig, BertForTokenClassification

    from lit_exseqreg.adapters.hf import HuggingFaceTagger

    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=parts[1].vocab_size,
        hidden_size=12,
        num_hidden_layers=1,
        intermediate_size=12,
        max_position_embeddings=26,
        initializer_range=0.5,
        id2label=parts[0].config.id2label,
    )
    return HuggingFaceTagger(BertForTokenClassification(config), parts[1])


@pytest.mark.parametrize("position", [0, 77, 149, 299])
@pytest.mark.parametrize("method", ["exseqreg", "grad-x-input"])
def test_a_long_text_is_explained_in_a_window_around_the_region(short_sighted, position, method):
    [long] = explain(short_sighted, Sentence(WORDS * 50), positions=[position], method=method)
    window = [feature.positions[0] for feature in long.features]
    assert window == list(range(window[0], window[-1] + 1)) and 8 < len(window) <= 22
    assert window[0] <= max(position - 2, 0) and window[-1] >= min(position + 2, 299)
    alone = Sentence(tuple(feature.name for feature in long.features))
    [short] = explain(short_sighted, alone, positions=[position - window[0]], method=method)
    assert np.abs(short.weights).max() > 1e-3
    assert long.probability == pytest.approx(short.probability, abs=1e-6)
    assert long.weights == pytest.approx(short.weights, abs=1e-5)


def test_a_real_model_finds_a_name_beyond_its_length(bert):
    words = ("It", "rained", ".") * 190 + ("She", "lives", "in", "Lisbon", ".")
    assert bert.predict([Sentence(words)]) == [(((573,), "LOC"),)]


def test_a_sequence_classifier_is_one_region(hugging_face):
    for method in ("exseqreg", "integrated-gradients"):
        [one] = explain(hugging_face(SENTIMENT), "The soup was awful.", method=method)
        assert (one.label, one.region.positions) == ("NEGATIVE", (0, 1, 2, 3, 4))
        assert one.features[one.weights.argmax()].name == "awful"


def test_other_architectures_are_refused(bert):
    with pytest.raises(InputError, match="not a token or sequence classifier"):
        load_model("hf:google-t5/t5-small")


def test_a_translations_choice_rests_on_the_source_word(bert):
    from lit_exseqreg.adapters.hf import Translation

    choice = Translation(
        "google-t5/t5-small",
        "{} {} schläft.",
        [("Der", "Hund"), ("Die", "Katze")],
        prefix="translate English to German: ",
    )
    [one] = explain(choice, "The cat is sleeping.")
    assert (one.label, one.region.positions) == ("Die … Katze", (0, 1))
    assert one.features[one.effects.argmax()].name == "cat"
    assert "<mark>" not in one._repr_html_()
    [plus] = explain(choice, "The dog is sleeping.", method="exseqreg-plus", budget=20)
    assert plus.features[plus.weights.argmax()].name == "dog"
    assert plus.findings.counterfactual.label == "Die … Katze"
