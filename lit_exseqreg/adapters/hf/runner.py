"""Running a transformers network in batches. Every pass goes through `NetworkRunner.forward`."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from lit_exseqreg.adapters.hf.fast_linear import FastLinear, PackedWeights, modules_of
from lit_exseqreg.adapters.hf.pieces import PieceTokenizer
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.gradients import Gradients

Ids = tuple[int, ...]

# The pieces in a batch, and the share of them that may be padding. A CPU gains nothing from larger
# batches, and spends as long on padding as on text.
_CPU_BATCH_PIECES, _CPU_PADDING = 512, 0.03
_GPU_BATCH_PIECES, _GPU_PADDING = 16_384, 0.3
# The last layer has up to seven linear maps, and a head up to two.
_LATE_CALLS = 9
# Packing the weights and finding the late layers repay their time only after this many pieces,
# and checking the packed weights only in a job of this many.
_WARM_UP_PIECES, _LEAST_JOB_PIECES = 2_000, 100
_QUANTISED = re.compile(r"torch\.ao\..*quantized|torchao")


class Path(NamedTuple):
    """Points on a line of input embeddings, at which the gradient of some output is wanted.

    Attributes:
        inputs, distances: [pieces, width]. A point is `inputs - remaining * distances`.
        holds: Bool [pieces, features], whether a piece has any of a feature's characters.
        to_scores: Turns the points' logits into the model's scores.
        score_gradient: Gives the output's gradient at those scores.
    """

    inputs: torch.Tensor
    distances: torch.Tensor
    remaining: np.ndarray
    holds: np.ndarray
    to_scores: Callable[[torch.Tensor], torch.Tensor]
    score_gradient: Callable[[np.ndarray], np.ndarray]

    def by_feature(self, gradient: np.ndarray) -> Gradients:
        """A piece that spans several words is shared equally among them."""
        pieces, features = np.nonzero(self.holds)
        shares = gradient[pieces] / self.holds.sum(axis=1, keepdims=True)[pieces]
        return Gradients(features, self.distances.float().numpy()[pieces], shares)


class NetworkRunner:
    """Runs a network where it is, and leaves it as it was.

    What an architecture allows, such as padding, is found by trying it on a tiny input.

    Attributes:
        batch_pieces: The most pieces in one forward pass. Running out of memory halves it.
    """

    def __init__(self, network: Any, tokenizer: PieceTokenizer) -> None:
        self._network, self._tokenizer = network, tokenizer
        self._packed, self._cpu_pieces = PackedWeights(network), 0
        is_cpu = network.device.type == "cpu"
        self.batch_pieces = _CPU_BATCH_PIECES if is_cpu else _GPU_BATCH_PIECES
        self.padding_share = _CPU_PADDING if is_cpu else _GPU_PADDING

    def forward(self, rows: list[torch.Tensor], mode: FastLinear | None = None) -> torch.Tensor:
        """The logits for rows of ids [pieces] or embeddings [pieces, width], padded at the end."""
        device, has_ids = self._network.device, rows[0].ndim == 1
        padding = getattr(self._network.config, "pad_token_id", None) if has_ids else 0
        lengths = torch.tensor([len(row) for row in rows])
        inputs = {
            "input_ids" if has_ids else "inputs_embeds": pad_sequence(rows, True, padding or 0),
            "attention_mask": (torch.arange(max(map(len, rows))) < lengths[:, None]).long(),
        }
        if self._tokenizer.takes_type_ids:
            types = [torch.tensor(self._tokenizer.type_ids(len(row))) for row in rows]
            inputs["token_type_ids"] = pad_sequence(types, True)
        inputs = {name: tensor.to(device) for name, tensor in inputs.items()}
        speed_up = (mode or FastLinear()) if device.type == "cpu" else contextlib.nullcontext()
        with without_dropout(self._network), speed_up:
            logits = self._network(**inputs, return_dict=True).logits
        return logits.float().cpu()

    @torch.no_grad()
    def logits(self, needs: Mapping[Ids, Collection[int]]) -> dict[Ids, torch.Tensor]:
        """Each input's logits. A tagger's are valid only at the pieces listed in `needs`."""
        inputs = list(needs)
        found: dict[Ids, torch.Tensor] = {}
        pieces = sum(map(len, inputs)) if self._network.device.type == "cpu" else 0
        self._cpu_pieces += pieces
        is_warm = self._cpu_pieces > _WARM_UP_PIECES and not self.runs_alone
        is_worth_it = is_warm and pieces > _LEAST_JOB_PIECES
        packed = self._packed.current(self.batch_pieces) if is_worth_it else {}
        late = self._late_weights if is_worth_it else frozenset()
        fused = self._fused_weights if is_worth_it else frozenset()

        def run(batch: Sequence[int]) -> None:
            rows = [inputs[at] for at in batch]
            needed = torch.zeros(len(rows), max(map(len, rows)), dtype=torch.bool)
            for of_row, ids in zip(needed.numpy(), rows, strict=True):
                of_row[list(needs[ids])] = True
            mode = FastLinear(needed, late, fused_weights=fused, packed=packed)
            logits = self.forward(list(map(torch.tensor, rows)), mode)
            found.update(zip(rows, logits, strict=True))

        self._in_batches(list(map(len, inputs)), run)
        return found

    def gradients(self, paths: Sequence[Path]) -> list[Gradients]:
        """For each path, the mean of the gradients at its points."""
        points = [(at, float(share)) for at, path in enumerate(paths) for share in path.remaining]
        means = [np.zeros(path.inputs.shape) for path in paths]

        def run(batch: Sequence[int]) -> None:
            chosen = [points[at] for at in sorted(batch)]
            rows = [paths[at].inputs - share * paths[at].distances for at, share in chosen]
            logits = self.forward([row.requires_grad_() for row in rows])
            scores, slopes = [], []
            for at, own in groupby(range(len(chosen)), lambda row: chosen[row][0]):
                scores.append(paths[at].to_scores(logits[list(own)]))
                slope = paths[at].score_gradient(scores[-1].detach().numpy())
                slopes.append(torch.tensor(slope, dtype=torch.float32))
            gradients = torch.autograd.grad(scores, rows, slopes)
            for (at, _), gradient in zip(chosen, gradients, strict=True):
                means[at] += gradient.double().numpy() / len(paths[at].remaining)

        with torch.inference_mode(False), torch.enable_grad():
            self._in_batches([len(paths[at].inputs) for at, _ in points], run)
        return list(map(Path.by_feature, paths, means))

    def embed(self, ids: Sequence[int]) -> torch.Tensor:
        """[pieces, width], the input embeddings."""
        table = self._network.get_input_embeddings()
        return table(torch.tensor(ids, device=self._network.device)).detach().cpu()

    @cached_property
    def has_gradients(self) -> bool:
        """Whether the network gives the same logits for embeddings as for ids, differentiably."""
        # The residual connections would carry a false gradient around the quantised layers.
        for part in modules_of(self._network):
            if any(_QUANTISED.match(type(of).__module__) for of in (part, *part.parameters(False))):
                return False
        ids = self._sample(3)
        try:
            with torch.inference_mode(False), torch.enable_grad():
                vectors = self.embed(ids.tolist()).requires_grad_()
                logits = self.forward([vectors])
                torch.autograd.grad(logits.sum(), vectors)
        except (AttributeError, RuntimeError, TypeError, ValueError):
            return False
        return self._is_same(logits, self.forward([ids]))

    @cached_property
    @torch.no_grad()
    def runs_alone(self) -> bool:
        """Whether an input's logits depend on its batch, as with dynamic quantisation."""
        network, pair = self._network, [self._sample(9), self._sample(9)]
        pair[1][2:-2] = self._tokenizer.unknown
        # A decoder's classifier, `score`, finds the end of each text in a batch by its padding.
        is_decoder = hasattr(network, "score") and "ForToken" not in type(network).__name__
        if is_decoder and network.config.pad_token_id is None:
            return True
        alone = torch.cat([self.forward([ids]) for ids in pair])
        return not self._is_same(self.forward(pair), alone)

    @cached_property
    @torch.no_grad()
    def takes_padding(self) -> bool:
        """Padding at the end changes some networks' logits, such as ConvBERT's and XLNet's."""
        pairs = [[self._sample(3), self._sample(9)]]
        if self.has_gradients:
            pairs.append([self.embed(ids.tolist()) for ids in pairs[0]])
        alone = self.forward(pairs[0][:1])[0]
        return all(self._is_same(self.forward(pair)[0, : len(alone)], alone) for pair in pairs)

    @cached_property
    def _late_weights(self) -> frozenset[torch.Tensor]:
        """The weights of the last layers, which need only be run at the pieces that are read.

        A layer qualifies if filling its output at the other pieces with NaN leaves the needed
        logits finite.
        """
        ids = self._sample(5)
        is_tagger = self.forward([ids]).ndim == 3
        piece = len(ids) // 2 if is_tagger else 0
        needed = (torch.arange(len(ids)) == piece)[None]
        self.forward([ids], mode := FastLinear(needed))
        uses = Counter(weight for weight, _ in mode.calls)
        late: frozenset[torch.Tensor] = frozenset()
        for weight, is_by_piece in mode.calls[-_LATE_CALLS:]:
            if is_by_piece and uses[weight] == 1:
                logits = self.forward([ids], FastLinear(needed, late | {weight}, torch.nan))
                if (logits[needed] if is_tagger else logits).isfinite().all():
                    late |= {weight}
        return late

    @cached_property
    def _fused_weights(self) -> frozenset[torch.Tensor]:
        """The linear layers before a GELU, if applying that at once leaves the logits the same."""
        ids = self._sample(5)
        plain = self.forward([ids], mode := FastLinear())
        fused = self.forward([ids], FastLinear(fused_weights=mode.before_gelu))
        return frozenset(mode.before_gelu if self._is_same(plain, fused) else ())

    def _in_batches(self, lengths: Sequence[int], run: Callable[[Sequence[int]], None]) -> None:
        """Calls `run` with the indices of inputs of like length, until each has been run."""
        order = sorted(range(len(lengths)), key=lambda at: -lengths[at])
        start = 0
        while start < len(order):
            longest, most = lengths[order[start]], self.batch_pieces
            batch = order[start : start + max(most // longest, 1)]
            batch = batch[:1] if len(batch) > 1 and self.runs_alone else batch
            padding = np.cumsum([longest - lengths[at] for at in batch])
            allowed = self.padding_share * most if padding[-1] and self.takes_padding else 0
            batch = batch[: np.searchsorted(padding, allowed, "right")]
            try:
                run(batch)
                start += len(batch)
            except RuntimeError as error:
                # Apple's GPUs raise no error class of their own.
                if "out of memory" not in str(error):
                    raise
                if len(batch) == 1:
                    raise InputError(
                        "the device has too little memory: try --device cpu"
                    ) from error
                self.batch_pieces = len(batch) * longest // 2

    def _sample(self, words: int) -> torch.Tensor:
        ids = self._tokenizer(Sentence(tuple("abcdefghi"[:words]))).ids.tolist()
        return torch.tensor([*self._tokenizer.opening, *ids, *self._tokenizer.closing])

    def _is_same(self, first: torch.Tensor, second: torch.Tensor) -> bool:
        tolerance = 1e-4 if self._network.dtype == torch.float32 else 0.05
        return torch.allclose(first, second, rtol=tolerance, atol=tolerance)


@contextlib.contextmanager
def without_dropout(network: Any) -> Iterator[None]:
    """A network that is being trained goes back to training afterwards."""
    in_training = [part for part in modules_of(network) if part.training]
    for part in in_training:
        part.training = False
    try:
        yield
    finally:
        for part in in_training:
            part.training = True
