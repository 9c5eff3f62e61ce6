"""The base of Hugging Face taggers and classifiers: their labels, inputs and gradients."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers

from lit_exseqreg.adapters.hf.pieces import Pieces, PieceTokenizer
from lit_exseqreg.adapters.hf.runner import NetworkRunner, Path
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.gradients import MASK, ZERO, GradientQuery
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.text.edits import UNKNOWN_SYMBOL, Edit, Edited, ReplaceWords, apply_edits

# For networks with relative positions, which state no limit.
_LONGEST_INPUT = 2_048


class Encoder(Model):
    """A network and its tokenizer, which are both left as the user configured them.

    Attributes:
        budget: The most pieces that the network reads, beside the special ones.
        named_with: For `hf:NAME`, the options that it was loaded with.
    """

    named_with: str | None = None

    def __init__(self, network: Any, tokenizer: Any, *, joins_pieces: bool) -> None:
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
        self.runner = NetworkRunner(network, self.pieces)

    @cached_property
    def fingerprint(self) -> str | None:  # type: ignore[override]
        """A hash of the weights and settings. A user's own network has none: its code may vary."""
        if self.named_with is None:
            return None
        settings = transformers.__version__, self.network.config.to_json_string(), self.budget
        pieces = self.tokenizer.backend_tokenizer.to_str(), self.tokenizer.special_tokens_map
        digest = hashlib.sha256(repr((settings, pieces, self.named_with)).encode())
        for weight in self.network.state_dict().values():
            digest.update(weight.cpu().contiguous().numpy())
        return digest.hexdigest()

    @property
    def has_gradients(self) -> bool:
        return self.runner.has_gradients

    @property
    def runs_alone(self) -> bool:
        return self.runner.runs_alone

    @runs_alone.setter
    def runs_alone(self, value: bool) -> None:
        self.runner.runs_alone = value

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

    def masked(self, pieces: Pieces, edited: Edited) -> Pieces:
        """Each piece of a masked word becomes the mask, so the others keep their positions."""
        if not edited.masked:
            return pieces
        hidden = pieces.overlapping(edited.sentence.offsets[at] for at in edited.masked)
        return pieces._replace(ids=np.where(hidden.any(axis=1), self.pieces.mask, pieces.ids))

    def input_ids(self, pieces: Pieces) -> tuple[int, ...]:
        """The pieces that fit, between the special ones. With none at all, the unknown piece."""
        ids = (*self.pieces.opening, *pieces.ids[: self.budget].tolist(), *self.pieces.closing)
        return ids or (self.pieces.unknown,)

    def path(
        self,
        query: GradientQuery,
        pieces: Pieces,
        to_scores: Callable[[torch.Tensor], torch.Tensor],
        score_gradient: Callable[[np.ndarray], np.ndarray],
    ) -> Path:
        """The way from a query's baseline to its `pieces`. Those outside the features are fixed."""
        inputs = self.runner.embed(self.input_ids(pieces))
        spans = (query.sentence.character_span(one.positions) for one in query.features)
        holds = np.zeros((len(inputs), len(query.features)), bool)
        holds[len(self.pieces.opening) :][: len(pieces.ids)] = pieces.overlapping(spans)
        stand_in = self.pieces.mask if query.baseline == MASK else self.pieces.unknown
        baseline = 0 if query.baseline == ZERO else self.runner.embed([stand_in])
        distances = (inputs - baseline) * torch.tensor(holds.any(axis=1, keepdims=True))
        return Path(inputs, distances, 1 - query.scales, holds, to_scores, score_gradient)
