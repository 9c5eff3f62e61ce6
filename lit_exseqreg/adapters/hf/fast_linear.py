"""Sending a network's linear layers through oneDNN, without changing the network.

On AMD processors torch's default matrix library runs at under half of oneDNN's rate.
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
        fused_weights: The weights of layers whose output goes only into a GELU. oneDNN applies it
            while that output is still in the processor's cache.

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
    ) -> None:
        super().__init__()
        self._needed, self._late_weights, self._filler = needed, late_weights, filler
        self._uses_onednn = has_onednn()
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
        else:
            outputs = self._linear(inputs, weight, bias)
        self._latest = outputs
        return outputs

    def _linear(self, inputs: torch.Tensor, weight: torch.Tensor, bias: Any) -> torch.Tensor:
        if not self._uses_onednn or not inputs.numel():
            return torch.nn.functional.linear(inputs, weight, bias)
        if torch.is_grad_enabled():
            # Slower than `_product`, but torch can differentiate it.
            bias = bias if bias is None else bias.detach()
            return torch.nn.functional.linear(inputs.to_mkldnn(), weight.detach(), bias).to_dense()
        return _product(inputs, weight, bias, weight in self._fused_weights)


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
