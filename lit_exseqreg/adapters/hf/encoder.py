"""Running a transformers network on pieces. Every forward pass goes through `Encoder.forward`."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import torch

from lit_exseqreg.adapters.hf.pieces import Pieces, PieceTokenizer
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.gradients import (
    MASK,
    NO_FEATURE,
    ZERO,
    GradientQuery,
    Gradients,
    Line,
    along_path,
)
from lit_exseqreg.text.edits import UNKNOWN_SYMBOL, Edit, Edited, ReplaceWords, apply_edits

# Enough for full matrix throughput, and little enough to stay in the processor's cache.
_CPU_BATCH_PIECES = 1_024
_ACCELERATOR_BATCH_PIECES = 32_768
# For networks with relative positions, which state no limit.
_LONGEST_INPUT = 2_048


class Encoder:
    """A network and its tokenizer, which are both left as the user configured them.

    Attributes:
        budget: The most pieces that the network reads, beside the special ones.
    """

    def __init__(self, network: Any, tokenizer: Any, *, joins_pieces: bool = True) -> None:
        self.network = network
        self.tokenizer = tokenizer
        self.pieces = PieceTokenizer(tokenizer, joins_pieces=joins_pieces)
        stated = tokenizer.model_max_length
        positions = getattr(network.config, "max_position_embeddings", None) or -1
        if positions < 0:
            length = min(stated, _LONGEST_INPUT)
        else:
            # RoBERTa's table has two rows that it cannot use, and tokenizers may state no limit.
            length = stated if stated <= positions else positions - 2
        self.budget = length - len(self.pieces.opening) - len(self.pieces.closing)
        # A decoder's classifier, `score`, finds the end of each text in a batch by its padding.
        is_decoder = hasattr(network, "score") and "ForToken" not in type(network).__name__
        self._takes_batches = not is_decoder or network.config.pad_token_id is not None

    def label_names(self, given: Sequence[str] | None) -> list[str]:
        """The names of the network's outputs: those `given`, or else its configuration's."""
        config = self.network.config
        if config.num_labels < 2 or config.problem_type == "regression":
            raise InputError("the model has a regression head, and so no label to explain")
        if config.problem_type == "multi_label_classification":
            raise InputError("the model is multi-label: only a choice of one label is explained")
        if given is None:
            return [name for _, name in sorted(config.id2label.items())]
        names = given.split(",") if isinstance(given, str) else list(map(str, given))
        if len(set(names)) != config.num_labels or len(names) != config.num_labels:
            raise InputError(
                f"the model has {config.num_labels} outputs, but {len(set(names))} labels were "
                "given: name each output once, in order"
            )
        return names

    def edit(self, sentence: Sentence, edits: Iterable[Edit]) -> Edited:
        """Applies edits, with an unknown word spelled as the tokenizer's own."""
        unknown = (self.pieces.unknown_word or "_",)
        spelled = (
            edit._replace(words=unknown)
            if isinstance(edit, ReplaceWords) and edit.words == (UNKNOWN_SYMBOL,)
            else edit
            for edit in edits
        )
        return apply_edits(sentence, spelled)

    def masked(self, pieces: Pieces, edited: Edited) -> Pieces:
        """Each piece of a masked word becomes the mask, so the others keep their positions."""
        if not edited.masked:
            return pieces
        hidden = pieces.overlapping(edited.sentence.offsets[at] for at in edited.masked)
        return pieces._replace(ids=np.where(hidden.any(axis=1), self.pieces.mask, pieces.ids))

    def input_ids(self, pieces: Pieces, window: slice) -> tuple[int, ...]:
        """Some pieces between the special ones. A text without any gets the unknown piece."""
        ids = (*self.pieces.opening, *pieces.ids[window].tolist(), *self.pieces.closing)
        return ids or (self.pieces.unknown,)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """The logits for unpadded ids [batch, pieces] or embeddings [batch, pieces, width]."""
        inputs = inputs.to(self.network.device)
        ones = torch.ones(inputs.shape[:2], dtype=torch.long, device=inputs.device)
        arguments = {"input_ids" if inputs.ndim == 2 else "inputs_embeds": inputs}
        if (types := self.pieces.type_ids(inputs.shape[1])) is not None:
            arguments["token_type_ids"] = ones * torch.tensor(types, device=inputs.device)
        with _without_dropout(self.network):
            output = self.network(**arguments, attention_mask=ones, return_dict=True)
        return output.logits.float().cpu()

    def logits(self, inputs: Sequence[tuple[int, ...]]) -> list[torch.Tensor]:
        """Inputs of equal length share batches, so that nothing is padded or run twice."""
        found: dict[tuple[int, ...], torch.Tensor] = {}
        for _, same_length in groupby(sorted(dict.fromkeys(inputs), key=len), len):
            for batch in batches(same_length, len, self._batch_pieces):
                with torch.no_grad():
                    found |= zip(batch, self.forward(torch.tensor(batch)), strict=True)
        return [found[ids] for ids in inputs]

    @cached_property
    def has_gradients(self) -> bool:
        """Whether the network gives the same logits for embeddings as for ids, differentiably."""
        ids = torch.tensor([self.input_ids(self.pieces(Sentence(("a", "b"))), slice(None))])
        try:
            with torch.inference_mode(False), torch.enable_grad():
                vectors = self._embed(ids[0].tolist())[None].requires_grad_()
                logits = self.forward(vectors)
                torch.autograd.grad(logits.sum(), vectors)
        except (AttributeError, RuntimeError, TypeError, ValueError):
            return False
        return torch.allclose(logits, self.forward(ids), rtol=0.01, atol=0.01)

    def gradients(
        self,
        query: GradientQuery,
        pieces: Pieces,
        window: slice,
        to_scores: Callable[[torch.Tensor], torch.Tensor],
        score_gradient: Callable[[np.ndarray], np.ndarray],
    ) -> Gradients:
        """Carries a gradient from the model's scores back to the embeddings of a window's pieces.

        Args:
            to_scores: Turns a batch's logits into the model's scores.
            score_gradient: Gives the gradient of the query's output at those scores.
        """
        inputs = self._embed(self.input_ids(pieces, window))

        def gradient_at(line: Line) -> np.ndarray:
            with torch.inference_mode(False), torch.enable_grad():
                path = torch.tensor(line.points, dtype=inputs.dtype, requires_grad=True)
                scores = to_scores(self.forward(path))
                slopes = torch.from_numpy(score_gradient(scores.detach().numpy())).float()
                (gradient,) = torch.autograd.grad(scores, path, slopes)
            return gradient.float().sum(dim=0).numpy()

        spans = (query.sentence.character_span(feature.positions) for feature in query.features)
        holds = pieces.overlapping(spans)[window]
        holds = holds[(is_owned := holds.any(axis=1))]
        owners = np.full(len(inputs), NO_FEATURE)
        owners[len(self.pieces.opening) + np.flatnonzero(is_owned)] = 0
        stand_in = self.pieces.mask if query.baseline == MASK else self.pieces.unknown
        baseline = self._embed([stand_in])[0].float().numpy() * (query.baseline != ZERO)
        vectors, most = inputs.float().numpy(), self._batch_pieces // 2
        found = along_path(query.scales, owners, vectors, baseline, gradient_at, most)
        # A piece that spans several words is shared equally among them.
        rows, features = np.nonzero(holds)
        shares = holds.sum(axis=1, keepdims=True)[rows]
        return Gradients(features, found.inputs[rows], found.gradients[rows] / shares)

    @property
    def _batch_pieces(self) -> int:
        if not self._takes_batches:
            return 1
        return _CPU_BATCH_PIECES if self.network.device.type == "cpu" else _ACCELERATOR_BATCH_PIECES

    def _embed(self, ids: Sequence[int]) -> torch.Tensor:
        table = self.network.get_input_embeddings()
        return table(torch.tensor(ids, device=self.network.device)).detach().cpu()


@contextlib.contextmanager
def _without_dropout(network: Any) -> Iterator[None]:
    """A network that is being trained goes back to training afterwards."""
    parts = network.modules() if isinstance(network, torch.nn.Module) else ()
    in_training = [part for part in parts if part.training]
    for part in in_training:
        part.training = False
    try:
        yield
    finally:
        for part in in_training:
            part.training = True
