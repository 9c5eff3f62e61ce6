"""Fine-tuning a Hugging Face encoder as a tagger or a classifier, on a GPU if there is one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

# First, as it explains what to install.
from lit_exseqreg.adapters.hf import HuggingFaceClassifier, HuggingFaceTagger, hub, load_hugging_face
from lit_exseqreg.core.progress import progress_bar

# isort: split
import torch
import transformers

from lit_exseqreg.core.batching import by_length
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts.injection import SYMBOLS, SYNONYMS, TAGGING
from lit_exseqreg.shortcuts.learners import Learner

_BATCH_TEXTS = 16
# Wider models need smaller steps: this is 1e-4 for MiniLM and 5e-5 for BERT-base.
_RATE_TIMES_WIDTH = 0.0384
_WARM_UP = 0.06
_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class TransformerLearner(Learner):
    def __init__(self, source: str, task: str, quick: bool) -> None:
        self.name = source
        self._is_tagger = task == TAGGING
        self.texts = 7_000 if quick else 24_000

    def train(self, sentences: Sequence[Sentence], seed: int) -> Model:
        names = [str(label) for sentence in sentences for _, label in sentence.entities or ()]
        labels = sorted(set(names))
        if self._is_tagger:
            labels = ["O", *(f"{letter}-{name}" for name in labels for letter in "BI")]
        torch.manual_seed(seed)
        used = {word for sentence in sentences for word in sentence.words}
        model = self._start(labels, [one for one in SYMBOLS if one in used or one not in SYNONYMS])
        network, tokenizer = model.encoder.network, model.encoder.tokenizer
        if self._is_tagger:
            texts, targets = [], []
            for s in sentences:
                window = model.encoder.pieces(s.words).leading(model.encoder.budget)
                one = model.encoder.encode(s.words, window)
                tags = [0] * len(s.words)
                for positions, label in s.entities:
                    for at in positions:
                        tags[at] = labels.index(("B-" if at == positions[0] else "I-") + label)
                row = np.full(len(one.ids), -100)
                row[one.starts[:-1]] = tags[: len(window)]
                texts.append(one.ids)
                targets.append(torch.from_numpy(row))
        else:
            texts = [model.encode(sentence).ids for sentence in sentences]
            targets = [torch.tensor([labels.index(name)]) for name in names]
        batches = by_length(list(map(len, texts)), _BATCH_TEXTS, np.random.default_rng(seed))

        rate = _RATE_TIMES_WIDTH / network.config.hidden_size
        # On a processor, updating the word table and drawing dropout masks can be half the work.
        network.get_input_embeddings().requires_grad_(False)
        weights = [weight for weight in network.parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(weights, rate, fused=True)
        schedule = transformers.get_linear_schedule_with_warmup(
            optimizer, round(_WARM_UP * len(batches)), len(batches)
        )
        for batch in progress_bar(batches, "batches", desc="Training"):
            inputs = tokenizer.pad(
                {"input_ids": [texts[row] for row in batch]}, return_tensors="pt"
            )
            inputs["labels"] = torch.nn.utils.rnn.pad_sequence([targets[row] for row in batch], True, -100)
            network(**inputs.to(_DEVICE)).loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        return model

    def save(self, model: Model, folder: Path) -> None:
        encoder = cast(HuggingFaceClassifier, model).encoder
        with hub.quietly():
            encoder.network.save_pretrained(folder)
            encoder.tokenizer.save_pretrained(folder)

    def load(self, folder: Path) -> Model:
        model = load_hugging_face(str(folder))
        cast(HuggingFaceClassifier, model).encoder.network.to(_DEVICE)
        return model

    def _start(self, labels: list[str], symbols: list[str]) -> Any:
        """A new head, and the shortcut's symbols as new entries of the vocabulary."""
        tokenizer = hub.load(transformers.AutoTokenizer, self.name, add_prefix_space=True)
        tokenizer.add_tokens([transformers.AddedToken(one, single_word=True) for one in symbols])
        network: Any = hub.load(
            transformers.AutoModelForTokenClassification if self._is_tagger else transformers.AutoModelForSequenceClassification,
            self.name,
            use_safetensors=True,
            dtype=torch.float32,
            id2label=dict(enumerate(labels)),
            label2id={label: index for index, label in enumerate(labels)},
            ignore_mismatched_sizes=True,
        )
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        table = network.get_input_embeddings().weight.data
        rows = tokenizer.convert_tokens_to_ids(symbols)
        table[rows] = torch.randn(len(rows), table.shape[1]) * table.std()
        return (HuggingFaceTagger if self._is_tagger else HuggingFaceClassifier)(network.to(_DEVICE), tokenizer)
