"""Word-level explanation of every entity that BERT finds, against a torch loop, Captum and lime.

Usage: python benchmarks/hugging_face.py [loop | libraries] [SENTENCES]

`loop` takes about a minute, and `libraries` about ten.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any
from unittest import mock

import numpy as np
import torch
from captum.attr import FeatureAblation
from lime.lime_text import LimeTextExplainer
from timing import print_table, timed
from transformers import AutoModelForTokenClassification, AutoTokenizer

import lit_exseqreg as lx
from lit_exseqreg.adapters.hf import fast_linear

NAME = "dslim/bert-base-NER"
BATCH_SIZES = (4, 16, 64)
LIME_SENTENCES = 4

network = AutoModelForTokenClassification.from_pretrained(NAME).eval()
tokenizer = AutoTokenizer.from_pretrained(NAME)


class Rival:
    """What a user of Captum or lime writes: one sentence's entity probabilities from its ids."""

    def __init__(self, entities: Sequence[lx.Explanation]) -> None:
        self.entities, self.words = entities, entities[0].sentence.words
        encoded = tokenizer(list(self.words), is_split_into_words=True, return_tensors="pt")
        self.ids = encoded.input_ids
        # The opening and closing pieces join word 0, and their baseline is themselves.
        self.groups = torch.tensor([[word or 0 for word in encoded.word_ids()]])
        special = torch.tensor([[word is None for word in encoded.word_ids()]])
        self.baseline = torch.where(special, self.ids, tokenizer.mask_token_id)
        self.first_pieces = [encoded.word_ids().index(at) for at in range(len(self.words))]

    @torch.no_grad()
    def probabilities(self, ids: torch.Tensor) -> torch.Tensor:
        """That exactly each entity's words are one entity of its type."""
        rows = network(input_ids=ids).logits[:, self.first_pieces].double().softmax(dim=2)
        rows = torch.nn.functional.pad(rows, (0, 0, 1, 1))
        columns = []
        for entity in self.entities:
            begin, inside = (
                rows[..., network.config.label2id[f"{x}-{entity.label}"]] for x in "BI"
            )
            first, last = entity.region.positions[0] + 1, entity.region.positions[-1] + 1
            opens = begin[:, first] + inside[:, first] * (1 - (begin + inside)[:, first - 1])
            goes_on = inside[:, first + 1 : last + 1].prod(dim=1)
            columns.append(opens * goes_on * (1 - inside[:, last + 1]))
        return torch.stack(columns, dim=1)

    def loop(self) -> np.ndarray:
        """One batch for the sentence and each of its masked copies, shared by all its entities."""
        gone = self.groups == torch.arange(-1, len(self.words))[:, None]
        rows = self.probabilities(torch.where(gone, self.baseline, self.ids))
        return (rows[0] - rows[1:]).T.numpy()

    def ablate(self, batch_size: int, targets: Sequence[int | None]) -> np.ndarray:
        found = [
            FeatureAblation(self.probabilities).attribute(
                self.ids, self.baseline, target, None, self.groups, batch_size
            )
            for target in targets
        ]
        return torch.cat(found)[:, self.first_pieces].numpy()

    def per_entity(self, batch_size: int) -> np.ndarray:
        return self.ablate(batch_size, range(len(self.entities)))

    def all_at_once(self, batch_size: int) -> np.ndarray:
        return self.ablate(batch_size, [None])

    def lime(self) -> None:
        def classify(texts: list[str]) -> np.ndarray:
            gone = torch.tensor([[word == "_" for word in text.split()] for text in texts])
            ids = torch.where(gone[:, self.groups[0]], self.baseline, self.ids)
            return torch.cat([self.probabilities(batch) for batch in ids.split(32)]).numpy()

        explainer = LimeTextExplainer(bow=False, mask_string="_", split_expression=str.split)
        text = " ".join(f"w{position}" for position in range(len(self.words)))
        for label in range(len(self.entities)):
            explainer.explain_instance(text, classify, labels=[label], num_samples=1_000)


def best_matrix_rate() -> float:
    """The most operations a second that torch, NumPy or oneDNN reaches on BERT's largest layer."""
    inputs, weight = torch.randn(2_048, 768), torch.randn(3_072, 768)
    products = [lambda: inputs @ weight.T, lambda: inputs.numpy() @ weight.numpy().T]
    if fast_linear.has_onednn():
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, len(inputs))
        products.append(lambda: fast_linear._product(inputs, packed, None))
    return 2 * len(inputs) * weight.numel() / min(timed(one, 15)[0] for one in products)


def counting_operations(work: Callable[[], Any]) -> tuple[int, Any]:
    """The operations of the linear layers that `work` sends through oneDNN, and its result."""
    operations, product = [], fast_linear._product

    def counted(inputs: torch.Tensor, weight: torch.Tensor, *others: Any) -> torch.Tensor:
        operations.append(2 * inputs.numel() * len(weight))
        return product(inputs, weight, *others)

    with mock.patch.object(fast_linear, "_product", counted):
        result = work()
    return sum(operations), result


def main(rival: str = "loop", count: str = "200") -> None:
    torch.manual_seed(0)
    corpus = lx.load_corpus("en-uner-ewt:test")[::10][: int(count)]
    sentences = [lx.Sentence(sentence.words) for sentence in corpus]
    model = lx.load_model(f"hf:{NAME}", device="cpu")
    tagging, regions = timed(lambda: model.predict(sentences))
    # Every tool is given the entities, and timed on explaining them.
    named = [
        lx.Sentence(sentence.words, entities=found)
        for sentence, found in zip(sentences, regions, strict=True)
        if found
    ]
    explain = partial(lx.explain, model, regions="gold")
    ours, (operations, found) = timed(partial(counting_operations, partial(explain, named)))
    rate, best_rate = operations / ours, best_matrix_rate()
    print(f"{rate / 1e9:.0f} of at best {best_rate / 1e9:.0f} GFLOPS: {rate / best_rate:.0%}")
    rivals = [Rival(list(group)) for _, group in groupby(found, lambda one: one.index)]
    print(f"{len(sentences)} sentences, tagged in {tagging:.1f} s; {len(found)} entities")

    if rival == "loop":
        seconds, effects = timed(lambda: [row for one in rivals for row in one.loop()])
        gap = max(np.abs(one.effects - row).max() for one, row in zip(found, effects, strict=True))
        print(f"EXSEQREG {ours:.1f} s, the loop {seconds:.1f} s: {seconds / ours:.2f} times")
        print(f"The largest difference between their effects is {gap:.0e}.")
        return

    def run(way: str, some: Sequence[Rival], size: int) -> list[np.ndarray]:
        return [row for rival in some for row in getattr(rival, way)(size)]

    best = min(
        BATCH_SIZES, key=lambda size: timed(partial(run, "all_at_once", rivals[::12], size))[0]
    )
    rows = [["EXSEQREG", f"{ours:.1f}", "1", ""]]
    for way, title in [("per_entity", "a call per entity"), ("all_at_once", "a call per sentence")]:
        seconds, effects = timed(partial(run, way, rivals, best))
        gap = max(np.abs(one.effects - row).max() for one, row in zip(found, effects, strict=True))
        title = f"Captum FeatureAblation, {title}, batches of {best}"
        rows.append([title, f"{seconds:.1f}", f"{seconds / ours:.2f}", f"{gap:.0e}"])
    print_table(["Tool", "Seconds", "Time", "Largest difference"], rows)

    subset = slice(None, None, len(named) // LIME_SENTENCES + 1)
    ours, found = timed(partial(explain, named[subset]))
    theirs, _ = timed(lambda: [rival.lime() for rival in rivals[subset]])
    print(
        f"On {len(found)} entities, lime takes {theirs:.0f} s: {theirs / ours:.0f} times EXSEQREG"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
