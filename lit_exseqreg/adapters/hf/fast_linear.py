"""Sending a network's linear layers through oneDNN, without changing the network.

On AMD processors torch's default matrix library runs at under half of oneDNN's rate. The weights
are not packed in advance: that gains 5% at most, doubles the memory, and would miss retraining.
"""

from collections.abc import Callable, Container
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def has_onednn() -> bool:
    """Other processors have a fast default library, such as Apple's Accelerate."""
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    is_on = torch.backends.mkldnn.is_available() and bool(torch.backends.mkldnn.enabled)
    return is_x86 and is_on and hasattr(torch.ops.mkldnn, "_linear_pointwise")


class FastLinear(TorchFunctionMode):
    """Takes over this thread's calls to `torch.nn.functional.linear` on plain float32 tensors.

    Args:
        needed: Bool [batch, pieces], the pieces whose logits will be read.
        late_weights: The weights of layers whose output at a piece reaches only that piece's
            logits. They are computed at the needed pieces alone.
        filler: What those layers give at the other pieces.

    Attributes:
        calls: The weight of each call so far, and whether its input had a vector for each piece.
    """

    def __init__(
        self,
        needed: torch.Tensor | None = None,
        late_weights: Container[torch.Tensor] = frozenset(),
        filler: float = 0.0,
    ) -> None:
        super().__init__()
        self._needed, self._late_weights, self._filler = needed, late_weights, filler
        self._uses_onednn = has_onednn()
        self.calls: list[tuple[torch.Tensor, bool]] = []

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is not torch.nn.functional.linear or kwargs or not all(map(_is_plain, args)):
            return func(*args, **(kwargs or {}))
        inputs, weight, bias = args[0], args[1], args[2] if len(args) > 2 else None
        linear = _OneDnnLinear.apply if self._uses_onednn and inputs.numel() else func
        is_by_piece = self._needed is not None and inputs.shape[:-1] == self._needed.shape
        self.calls.append((weight, is_by_piece))
        if not is_by_piece or weight not in self._late_weights:
            return linear(inputs, weight, bias)
        outputs = inputs.new_full((*inputs.shape[:-1], len(weight)), self._filler)
        outputs[self._needed] = linear(inputs[self._needed], weight, bias)
        return outputs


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


def _product(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")


def _is_plain(tensor: Any) -> bool:
    """Quantised weights are subclasses of a tensor."""
    is_dense = type(tensor) in (torch.Tensor, torch.nn.Parameter)
    return tensor is None or (is_dense and tensor.dtype == torch.float32 and tensor.is_cpu)
