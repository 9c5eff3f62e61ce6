"""Fine-tuning a Hugging Face encoder as a tagger or a classifier, on a GPU if there is one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

# First, as it explains what to install.
from lit_exseqreg.adapters.hf import (
    HuggingFaceClassifier,
    HuggingFaceTagger,
    hub,
    load_hugging_face,
)
from lit_exseqreg.core.progress import progress_bar

# isort: split
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from lit_exseqreg.core.batching import by_length
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts.injection import SYMBOLS, SYNONYMS, TAGGING
from lit_exseqreg.shortcuts.learners import Learner

Adapter = HuggingFaceTagger | HuggingFaceClassifier

_BATCH_TEXTS = 16
# Wider models need smaller steps: this is 1e-4 for MiniLM and 5e-5 for BERT-base.
_RATE_TIMES_WIDTH = 0.0384
# Few of a tagger's tokens carry the rule, so it learns it more slowly than a classifier.
_TAGGER_RATE_FACTOR, _TAGGER_TEXTS_FACTOR = 3, 2
_WARM_UP = 0.06
_NO_LOSS = -100
_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class TransformerLearner(Learner):
    """Fine-tunes the encoder `source` with a new head for the `task`."""

    def __init__(self, source: str, task: str, quick: bool) -> None:
        self.name = source
        self._is_tagger = task == TAGGING
        self.texts = (7_000 if quick else 24_000) * (_TAGGER_TEXTS_FACTOR if self._is_tagger else 1)

    def train(self, sentences: Sequence[Sentence], seed: int) -> Model:
        labels = sorted({str(label) for one in sentences for _, label in one.entities or ()})
        if self._is_tagger:
            labels = [OUTSIDE, *(f"{letter}-{name}" for name in labels for letter in "BI")]
        words = {word for sentence in sentences for word in sentence.words}
        torch.manual_seed(seed)
        model = self._untrained(labels, [s for s in SYMBOLS if s in words or s not in SYNONYMS])
        examples = [_example(model, sentence, labels) for sentence in sentences]
        lengths = [len(ids) for ids, _ in examples]
        batches = by_length(lengths, _BATCH_TEXTS, np.random.default_rng(seed))

        network, tokenizer = model.network, model.tokenizer
        rate = _RATE_TIMES_WIDTH / network.config.hidden_size
        rate *= _TAGGER_RATE_FACTOR if self._is_tagger else 1
        # On a processor, updating the word table and drawing dropout masks can be half the work.
        network.eval().get_input_embeddings().requires_grad_(False)
        weights = [weight for weight in network.parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(weights, rate, fused=True)
        schedule = transformers.get_linear_schedule_with_warmup(
            optimizer, round(_WARM_UP * len(batches)), len(batches)
        )
        for batch in progress_bar(batches, "batches", desc="Training"):
            ids, targets = zip(*(examples[row] for row in batch), strict=True)
            inputs = tokenizer.pad({"input_ids": ids}, return_tensors="pt", padding_side="right")
            inputs["labels"] = pad_sequence(list(map(torch.tensor, targets)), True, _NO_LOSS)
            network(**inputs.to(_DEVICE)).loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        return model

    def save(self, model: Model, folder: Path) -> None:
        encoder = cast(Adapter, model)
        with hub.quietly():
            encoder.network.save_pretrained(folder)
            encoder.tokenizer.save_pretrained(folder)

    def load(self, folder: Path) -> Model:
        model = load_hugging_face(str(folder))
        cast(Adapter, model).network.to(_DEVICE)
        return model

    def _untrained(self, labels: list[str], symbols: list[str]) -> Adapter:
        """The encoder with a new head, and the symbols as new entries of its vocabulary."""
        tokenizer = hub.load_tokenizer(self.name)
        tokenizer.add_tokens([transformers.AddedToken(one, single_word=True) for one in symbols])
        network: Any = hub.load(
            transformers.AutoModelForTokenClassification
            if self._is_tagger
            else transformers.AutoModelForSequenceClassification,
            self.name,
            weights_only=True,
            dtype=torch.float32,
            id2label=dict(enumerate(labels)),
            label2id={label: index for index, label in enumerate(labels)},
            ignore_mismatched_sizes=True,
        )
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        table = network.get_input_embeddings().weight.data
        rows = tokenizer.convert_tokens_to_ids(symbols)
        table[rows] = torch.randn(len(rows), table.shape[1]) * table.std()
        adapter = HuggingFaceTagger if self._is_tagger else HuggingFaceClassifier
        return adapter(network.to(_DEVICE), tokenizer)


def _example(model: Adapter, sentence: Sentence, labels: list[str]) -> tuple[list[int], list[int]]:
    """The input ids, and a text's class or the IOB2 tag of each word's first piece."""
    entities = sentence.entities or ()
    pieces = model.pieces(sentence)
    ids = list(model.input_ids(pieces))
    if isinstance(model, HuggingFaceClassifier):
        return ids, [labels.index(str(entities[0].label))]
    tags = {
        sentence.offsets[at][0]: labels.index(f"{'B' if at == positions[0] else 'I'}-{name}")
        for positions, name in entities
        for at in positions
    }
    tags |= {sentence.offsets[at][0]: _NO_LOSS for at in sentence.unannotated}
    targets = [_NO_LOSS] * len(ids)
    for piece in pieces.starts[:-1]:
        if piece < model.budget:
            targets[len(model.pieces.opening) + piece] = tags.get(pieces.offsets[piece, 0], 0)
    return ids, targets
