"""Sending a network's linear layers through oneDNN, without changing the network.

On AMD processors torch's default matrix library runs at under half of oneDNN's rate.
"""

from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

_MOST_PACKED_BYTES = 2 << 30


def has_onednn() -> bool:
    """Other processors have a fast default library, such as Apple's Accelerate."""
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    is_on = torch.backends.mkldnn.is_available() and bool(torch.backends.mkldnn.enabled)
    return is_x86 and is_on and hasattr(torch.ops.mkldnn, "_linear_pointwise")


class PackedWeights:
    """Copies of a network's linear weights in oneDNN's layout. A large network gets none."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._copies: dict[torch.Tensor, tuple[torch.Tensor, torch.Tensor]] = {}

    def current(self, rows: int) -> dict[torch.Tensor, torch.Tensor]:
        """Each weight's copy, for inputs of about `rows` vectors.

        A weight that has changed is packed anew. That is told by a checksum, as torch does not
        count changes made through `.data`.
        """
        layers = (part for part in modules_of(self._network) if isinstance(part, torch.nn.Linear))
        weights = [layer.weight for layer in layers if _is_plain(layer.weight)]
        if not has_onednn() or sum(weight.nbytes for weight in weights) > _MOST_PACKED_BYTES:
            weights = []
        copies = {}
        for weight in weights:
            values = weight.detach().contiguous()
            # One sum for each row, in which every column has its own factor.
            checksum = values @ torch.arange(1.0, values.shape[1] + 1).sin()
            known, copy = self._copies.get(weight, (None, values))
            if known is None or not known.equal(checksum):
                copy = torch.ops.mkldnn._reorder_linear_weight(values, rows)
            copies[weight] = checksum, copy
        self._copies = copies
        return {weight: copy for weight, (_, copy) in copies.items()}


def modules_of(network: Any) -> Iterable[torch.nn.Module]:
    """A network that another runtime runs, such as ONNX Runtime, has none."""
    return network.modules() if isinstance(network, torch.nn.Module) else ()


class FastLinear(TorchFunctionMode):
    """Takes over this thread's calls to `torch.nn.functional.linear` on plain float32 tensors.

    Args:
        needed: Bool [batch, pieces], the pieces whose logits will be read.
        late_weights: The weights of layers whose output at a piece reaches only that piece's
            logits. They are computed at the needed pieces alone.
        filler: What those layers give at the other pieces.
        fused_weights: The weights of layers whose output goes only into a GELU. oneDNN applies it
            while that output is still in the processor's cache.
        packed: Copies of some weights from `PackedWeights`, to use in their place.

    Attributes:
        calls: The weight of each call so far, and whether its input had a vector for each piece.
        before_gelu: The weights of the calls whose output then went into a GELU.
    """

    def __init__(
        self,
        needed: torch.Tensor | None = None,
        late_weights: Container[torch.Tensor] = frozenset(),
        filler: float = 0.0,
        fused_weights: Container[torch.Tensor] = frozenset(),
        packed: Mapping[torch.Tensor, torch.Tensor] | None = None,
    ) -> None:
        super().__init__()
        self._needed, self._late_weights, self._filler = needed, late_weights, filler
        self._packed, self._uses_onednn = packed or {}, has_onednn()
        self._has_repeats = needed is not None
        self._fused_weights = fused_weights if self._uses_onednn else frozenset()
        self._latest: torch.Tensor | None = None
        self.calls: list[tuple[torch.Tensor, bool]] = []
        self.before_gelu: set[torch.Tensor] = set()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is torch.nn.functional.gelu and not kwargs and args[0] is self._latest:
            self.before_gelu.add(weight := self.calls[-1][0])
            return args[0] if weight in self._fused_weights else func(*args)
        if func is not torch.nn.functional.linear or kwargs or not all(map(_is_plain, args)):
            return func(*args, **(kwargs or {}))
        inputs, weight, bias = args[0], args[1], args[2] if len(args) > 2 else None
        is_by_piece = self._needed is not None and inputs.shape[:-1] == self._needed.shape
        self.calls.append((weight, is_by_piece))
        if is_by_piece and weight in self._late_weights:
            outputs = inputs.new_full((*inputs.shape[:-1], len(weight)), self._filler)
            outputs[self._needed] = self._linear(inputs[self._needed], weight, bias)
        elif is_by_piece and self._has_repeats:
            outputs = self._linear_of_distinct(inputs, weight, bias)
        else:
            outputs = self._linear(inputs, weight, bias)
        self._latest = outputs
        return outputs

    def _linear_of_distinct(self, inputs: torch.Tensor, weight: torch.Tensor, bias: Any) -> Any:
        """Until the first attention, masked copies of a text share most of their vectors."""
        rows = inputs.flatten(0, 1)
        _, firsts, copies = np.unique(rows[:, 0].detach(), return_index=True, return_inverse=True)
        self._has_repeats = len(firsts) < len(rows) / 2 and rows[firsts[copies]].equal(rows)
        if not self._has_repeats:
            return self._linear(inputs, weight, bias)
        return self._linear(rows[firsts], weight, bias)[copies].unflatten(0, inputs.shape[:2])

    def _linear(self, inputs: torch.Tensor, weight: torch.Tensor, bias: Any) -> torch.Tensor:
        if not self._uses_onednn or not inputs.numel():
            return torch.nn.functional.linear(inputs, weight, bias)
        if torch.is_grad_enabled():
            return _OneDnnLinear.apply(inputs, weight, bias)
        return _product(
            inputs, self._packed.get(weight, weight), bias, weight in self._fused_weights
        )


class _OneDnnLinear(torch.autograd.Function):
    """A linear layer with a gradient at its input only."""

    @staticmethod
    def forward(
        ctx: Any, inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
    ) -> torch.Tensor:
        ctx.weight = weight
        return _product(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return _product(gradient, ctx.weight.t(), None), None, None


def _product(
    inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None, with_gelu: bool = False
) -> torch.Tensor:
    after, algorithm = ("gelu", "none") if with_gelu else ("none", "")
    return torch.ops.mkldnn._linear_pointwise(
        inputs.contiguous(), weight, bias, after, [], algorithm
    )


def _is_plain(tensor: Any) -> bool:
    """Quantised weights are subclasses of a tensor."""
    is_dense = type(tensor) in (torch.Tensor, torch.nn.Parameter)
    return tensor is None or (is_dense and tensor.dtype == torch.float32 and tensor.is_cpu)
