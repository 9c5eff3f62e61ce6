"""Running a transformer encoder on windows of words, some of them masked."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch

from lit_exseqreg.adapters.hf.pieces import Pieces
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import MASK, UNKNOWN
from lit_exseqreg.scoring.gradient_path import NO_FEATURE, Line, along_path
from lit_exseqreg.scoring.model import LOGIT, ZERO, GradientQuery, Gradients

# Enough for full matrix throughput, and little enough to stay in the processor's cache.
_BATCH_PIECES = 1_024
_ACCELERATOR_BATCH_PIECES = 32_768
_USUAL_LENGTH = 512


class Input(NamedTuple):
    ids: list[int]
    starts: list[int]  # where each of the window's words begins in `ids`, and last where they end


class Encoder:
    """Each piece of a removed word becomes the mask token, so the others keep their positions."""

    def __init__(self, network: Any, tokenizer: Any, labels: Sequence[str] | None) -> None:
        self.label_names = labels or [name for _, name in sorted(network.config.id2label.items())]
        if not tokenizer.is_fast:
            raise InputError("the tokenizer must be a fast one, which maps pieces to words")
        self.network = network.eval()
        self.tokenizer = tokenizer
        self._mask = tokenizer.convert_tokens_to_ids(tokenizer.mask_token or tokenizer.unk_token)
        self._baselines = {MASK: self._mask, UNKNOWN: tokenizer.unk_token_id}
        probe = tokenizer(["a"], is_split_into_words=True)
        inner = [index for index, word in enumerate(probe.word_ids()) if word is not None]
        self._opening = probe["input_ids"][: inner[0]]
        self._closing = probe["input_ids"][inner[-1] + 1 :]

        positions = getattr(network.config, "max_position_embeddings", _USUAL_LENGTH)
        # RoBERTa's table has two rows that it cannot use, and tokenizers may state no limit.
        stated = tokenizer.model_max_length
        length = stated if stated <= positions else positions - 2
        self.budget = length - len(self._opening) - len(self._closing)
        self.pieces = lru_cache(maxsize=4_096)(
            lambda words: Pieces(tokenizer, words, longest_word=self.budget // 4)
        )

    @property
    def _batch_pieces(self) -> int:
        return _BATCH_PIECES if self.network.device.type == "cpu" else _ACCELERATOR_BATCH_PIECES

    def encode(self, words: tuple[str, ...], window: range, removed: Collection[int] = ()) -> Input:
        pieces = self.pieces(words)
        starts = pieces.starts[window.start : window.stop + 1]
        ids = self._opening + pieces.ids[starts[0] : starts[-1]] + self._closing
        starts = [start - starts[0] + len(self._opening) for start in starts]
        for position in removed:
            if position in window:
                start, end = starts[position - window.start], starts[position - window.start + 1]
                ids[start:end] = [self._mask] * (end - start)
        return Input(ids, starts)

    def logits(self, inputs: Sequence[Input]) -> list[np.ndarray]:
        """Inputs of equal length share batches, so that nothing is padded or run twice."""
        keys = [tuple(one.ids) for one in inputs]
        found: dict[tuple[int, ...], np.ndarray] = {}
        for _, same_length in groupby(sorted(set(keys), key=len), len):
            for batch in batches(same_length, len, self._batch_pieces):
                with torch.inference_mode():
                    ids = torch.tensor(batch, device=self.network.device)
                    logits = self.network(input_ids=ids, attention_mask=torch.ones_like(ids)).logits
                found |= zip(batch, logits.float().cpu().numpy(), strict=True)
        return [found[key] for key in keys]

    def gradients(
        self,
        query: GradientQuery,
        window: range,
        label_scores: Callable[[torch.Tensor, Input], torch.Tensor],
    ) -> Gradients:
        """At the pieces' embeddings. `label_scores` turns a batch's logits into [batch, labels]."""
        encoded = self.encode(query.sentence.words, window)
        owners = np.full(len(encoded.ids), NO_FEATURE)
        for index, feature in enumerate(query.features):
            word = feature.positions[0] - window.start
            owners[encoded.starts[word] : encoded.starts[word + 1]] = index

        def gradient_at(line: Line) -> np.ndarray:
            path = torch.from_numpy(line.points).to(self.network.device, self.network.dtype)
            with torch.enable_grad():
                logits = self.network(inputs_embeds=path.requires_grad_()).logits
                scores = label_scores(logits, encoded).cpu().double()
                outputs = scores if query.output == LOGIT else scores.softmax(dim=1)
                (gradient,) = torch.autograd.grad(outputs[:, query.label].sum(), path)
            return gradient.sum(dim=0).float().cpu().numpy()

        inputs = self._embed(encoded.ids)
        is_zero = query.baseline == ZERO
        baseline = np.zeros(1) if is_zero else self._embed([self._baselines[query.baseline]])[0]
        most = self._batch_pieces // 2
        return along_path(query.scales, owners, inputs, baseline, gradient_at, most)

    def _embed(self, ids: list[int]) -> np.ndarray:
        vectors = self.network.get_input_embeddings()(torch.tensor(ids, device=self.network.device))
        return vectors.detach().float().cpu().numpy()
