"""Counts the written sentences in which our entities differ from those of transformers' pipeline.

One trained tagger is checked, and a small random network behind each of several real tokenizers.

Usage: python benchmarks/pipeline_agreement.py [SENTENCES]
"""

import sys
import warnings
from typing import Any

import torch
import transformers
from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.text.tokenizer import typed_sentence

TRAINED = "dslim/bert-base-NER"
TOKENIZERS = (
    "google-bert/bert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "openai-community/gpt2",
    "answerdotai/ModernBERT-base",
)


def random_network(tokenizer: Any) -> Any:
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=12,
        num_hidden_layers=1,
        intermediate_size=8,
        initializer_range=0.5,
        id2label=dict(enumerate(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])),
    )
    return transformers.BertForTokenClassification(config).eval()


def count(pipeline: Any, texts: list[str]) -> list[str]:
    """The pipeline's entities, and the sentences that differ. Spaces at an edge do not count."""
    model = lx.load_model(pipeline)
    sentences = model.prepare(list(map(typed_sentence, texts)))
    entities = differing = 0
    for text, sentence, regions in zip(texts, sentences, model.predict(sentences), strict=True):
        theirs = [
            (start := text.index(name, one["start"]), start + len(name), one["entity_group"])
            for one in pipeline(text)
            if (name := text[one["start"] : one["end"]].strip())
        ]
        entities += len(theirs)
        differing += theirs != [(*sentence.character_span(at), label) for at, label in regions]
    return [f"{entities:,}", f"{differing} of {len(texts):,}"]


def main(limit: str = "2001") -> None:
    warnings.filterwarnings("ignore", "Tokenizer does not support real words")
    texts = [sentence.text for sentence in lx.load_corpus("en-uner-ewt:dev")[: int(limit)]]
    rows = []
    for name in (TRAINED, *TOKENIZERS):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        network = name if name == TRAINED else random_network(tokenizer)
        options = {"tokenizer": tokenizer, "aggregation_strategy": "first", "device": "cpu"}
        rows.append([name, *count(transformers.pipeline("ner", network, **options), texts)])
    print_table(["Tokenizer", "Entities", "Sentences that differ"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
