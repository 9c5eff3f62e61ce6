"""Tiny, randomly initialised transformers, with small tokenizers of each family."""

import functools
import string

import pytest

WORDS = ["a", "the", "in", "met", "at", "of", "and", "to", "is", "We", "we", "was"]
TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
ENCODER = {**SIZES, "intermediate_size": 16, "initializer_range": 0.5}
# For each model type: its tokenizer's class, and its configuration.
ARCHITECTURES = {
    "bert": ("BertTokenizer", ENCODER),
    "albert": ("BertTokenizer", {**ENCODER, "embedding_size": 8}),
    "convbert": ("BertTokenizer", {**ENCODER, "embedding_size": 16}),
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
    from tokenizers.pre_tokenizers import ByteLevel

    @functools.cache
    def tokenizer_of(class_name):
        """Its vocabulary is written out, as training one gives another on every run."""
        tokenizer_class = getattr(transformers, class_name)
        empty = tokenizer_class()
        kind = type(empty.backend_tokenizer.model).__name__
        special = sorted(empty.get_vocab(), key=empty.get_vocab().get)
        letters, settings = list(string.printable.strip()), {}
        if kind == "WordPiece":
            pieces = [*letters, *(f"##{letter}" for letter in letters), *WORDS]
        elif kind == "Unigram":
            pieces = ["▁", *letters, *(f"▁{word}" for word in WORDS)]
        else:
            settings["merges"] = [("Ġ", letter) for letter in string.ascii_letters]
            pieces = [*sorted(ByteLevel.alphabet()), *map("".join, settings["merges"])]
        pieces = list(dict.fromkeys(special + pieces))
        if kind == "Unigram":
            return tokenizer_class(vocab=[(piece, -1.0) for piece in pieces])
        return tokenizer_class(vocab={piece: at for at, piece in enumerate(pieces)}, **settings)

    def build(model_type="bert", head="TokenClassification", labels=TAGS, **settings):
        class_name, sizes = ARCHITECTURES[model_type]
        tokenizer = tokenizer_of(class_name)
        config = transformers.AutoConfig.for_model(
            model_type,
            vocab_size=400,
            id2label=dict(enumerate(labels)),
            **sizes | settings,
        )
        torch.manual_seed(0)
        return getattr(transformers, f"AutoModelFor{head}").from_config(config).eval(), tokenizer

    return build
