"""Tiny, randomly initialised transformers, with tokenizers trained on the sample sentences."""

import functools

import pytest

from lit_exseqreg import load_corpus

TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
ENCODER = {**SIZES, "intermediate_size": 16, "initializer_range": 0.5}
# For each model type: its tokenizer's class, and its configuration.
ARCHITECTURES = {
    "bert": ("BertTokenizer", ENCODER),
    "roberta": ("RobertaTokenizer", ENCODER),
    "xlm-roberta": ("XLMRobertaTokenizer", ENCODER),
    "deberta-v2": ("DebertaV2Tokenizer", ENCODER),
    "modernbert": ("GPT2Tokenizer", {**ENCODER, "pad_token_id": 0, "initializer_range": 2.0}),
    "xlnet": ("XLNetTokenizer", {**SIZES, "d_head": 8, "d_inner": 16, "initializer_range": 0.5}),
    "gpt2": ("GPT2Tokenizer", {**SIZES, "initializer_range": 0.5}),
    "qwen2": ("Qwen2Tokenizer", {**ENCODER, "num_key_value_heads": 2}),
}


@pytest.fixture(scope="session")
def tiny(needs_hugging_face):
    """Builds a network and a tokenizer of one of `ARCHITECTURES`."""
    import torch
    import transformers

    texts = [sentence.text for sentence in load_corpus("samples:english")]

    @functools.cache
    def tokenizer_of(class_name):
        empty = getattr(transformers, class_name)()
        return empty.train_new_from_iterator(texts, vocab_size=400, show_progress=False)

    def build(model_type="bert", head="TokenClassification", labels=TAGS, **settings):
        class_name, sizes = ARCHITECTURES[model_type]
        tokenizer = tokenizer_of(class_name)
        config = transformers.AutoConfig.for_model(
            model_type,
            vocab_size=len(tokenizer),
            id2label=dict(enumerate(labels)),
            **sizes | settings,
        )
        torch.manual_seed(0)
        return getattr(transformers, f"AutoModelFor{head}").from_config(config).eval(), tokenizer

    return build
