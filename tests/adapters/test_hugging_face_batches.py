"""The fast ways of running a network, against one plain forward pass for each input."""

import numpy as np
import pytest

from lit_exseqreg import InputError, explain, load_corpus

FAMILIES = ["bert", "roberta", "deberta-v2", "modernbert", "xlnet", "gpt2", "convbert", "albert"]
HEADS = ["TokenClassification", "SequenceClassification"]
SENTENCES = load_corpus("samples:english")[:4]


def adapted(network, tokenizer):
    from lit_exseqreg.adapters.hf import HuggingFaceClassifier, HuggingFaceTagger

    is_tagger = "ForToken" in type(network).__name__
    return (HuggingFaceTagger if is_tagger else HuggingFaceClassifier)(network, tokenizer)


def numbers(model):
    options = {"positions": [1, 2], "label": model.labels[0], "output": "logit", "steps": 2}
    found = explain(model, SENTENCES, method="integrated-gradients", baseline="mask", **options)
    return np.concatenate([[one.probability, *one.effects, *one.weights] for one in found])


def batch_shapes(network):
    shapes = []
    network.register_forward_pre_hook(
        lambda _, __, inputs: shapes.append(inputs["attention_mask"].sum(dim=1).tolist()),
        with_kwargs=True,
    )
    return shapes


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("family", FAMILIES)
def test_padding_onednn_and_skipped_pieces_change_nothing(tiny, monkeypatch, family, head):
    parts = tiny(family, head, num_hidden_layers=2)
    with monkeypatch.context() as patch:
        patch.setattr("lit_exseqreg.adapters.hf.fast_linear.has_onednn", lambda: False)
        plain = adapted(*parts)
        plain.runner.batch_pieces = 1
        expected = numbers(plain)
    monkeypatch.setattr("lit_exseqreg.adapters.hf.runner._WARM_UP_PIECES", 0)
    fast = adapted(*parts)
    fast.runner.padding_share = 1
    assert np.abs(expected).max() > 0.01
    assert numbers(fast) == pytest.approx(expected, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("head", HEADS)
def test_berts_last_layer_is_skipped_but_for_its_keys_and_values(tiny, head):
    network, tokenizer = tiny("bert", head, num_hidden_layers=2)
    late = adapted(network, tokenizer).runner._late_weights
    names = [name for name, weight in network.named_parameters() if weight in late]
    assert [name.removeprefix("bert.encoder.layer.1.") for name in names[:4]] == [
        "attention.self.query.weight",
        "attention.output.dense.weight",
        "intermediate.dense.weight",
        "output.dense.weight",
    ]


def test_repeated_vectors_are_multiplied_once_and_a_gelu_is_fused(tiny, monkeypatch):
    from lit_exseqreg.adapters.hf import fast_linear

    monkeypatch.setattr("lit_exseqreg.adapters.hf.runner._WARM_UP_PIECES", 0)
    model, calls, product = adapted(*tiny(num_hidden_layers=2)), [], fast_linear._product
    explain(model, SENTENCES[0], positions=[1])

    def recorded(inputs, weight, bias, with_gelu):
        calls.append((inputs[..., 0].numel(), with_gelu))
        return product(inputs, weight, bias, with_gelu)

    monkeypatch.setattr(fast_linear, "_product", recorded)
    monkeypatch.setattr(fast_linear, "has_onednn", lambda: True)
    model.runner.batch_pieces = 10_000
    explain(model, SENTENCES[0], positions=[1], method="occlusion")
    (query, _), _, _, (after_attention, _), (_, is_fused), *_ = calls[-13:]
    assert query < after_attention / 2 and is_fused


def test_different_lengths_and_gradient_queries_share_batches(tiny):
    network, tokenizer = tiny()
    model = adapted(network, tokenizer)
    model.runner.batch_pieces, model.runner.padding_share = 32_768, 0.3
    numbers(model)
    shapes = batch_shapes(network)
    numbers(model)
    # Choosing the regions' tokens, the gradients and the effects.
    assert len(shapes) == 3 and all(len(set(lengths)) > 1 for lengths in shapes)


def test_running_out_of_memory_halves_the_batch(tiny):
    import torch

    network, tokenizer = tiny()
    expected, room = numbers(adapted(network, tokenizer)), [150]

    def allocate(_, __, inputs):
        if inputs["attention_mask"].numel() > room[0]:
            raise torch.OutOfMemoryError("CUDA out of memory")

    network.register_forward_pre_hook(allocate, with_kwargs=True)
    model = adapted(network, tokenizer)
    assert numbers(model) == pytest.approx(expected, rel=1e-3, abs=1e-4)
    assert 50 < model.runner.batch_pieces <= 150
    room[0] = 20
    with pytest.raises(InputError, match="too little memory"):
        numbers(model)


@pytest.mark.parametrize("change", ["one value", "rows", "columns"])
def test_a_retrained_network_is_seen_to_change(tiny, monkeypatch, change):
    monkeypatch.setattr("lit_exseqreg.adapters.hf.runner._WARM_UP_PIECES", 0)
    network, tokenizer = tiny()
    model = adapted(network, tokenizer)
    before = numbers(model)
    weight = network.bert.encoder.layer[0].output.dense.weight.data
    if change == "one value":
        weight[0, 0] += 1
    else:
        weight.copy_(weight.flip(int(change == "columns")))
    assert numbers(model) == pytest.approx(numbers(adapted(network, tokenizer)))
    assert numbers(model) != pytest.approx(before, abs=1e-3)
