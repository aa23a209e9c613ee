"""How torch computes quickly and repeatably.

The two oneDNN operators are private to torch, so pyproject.toml bounds its version.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

_ONEDNN = torch.backends.mkldnn.is_available()


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums depend on how threads split them. With one a job, answers do not depend on the workers."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear` without gradients, by oneDNN, which is twice as fast as MKL on AMD processors."""
    if _ONEDNN and inputs.is_cpu and inputs.dtype == torch.float32:
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return functional.linear(inputs, weight, bias)


class FrozenLinear(nn.Module):
    """A linear layer, with or without a GELU. On the processor its weights are laid out once for oneDNN."""

    def __init__(self, weight: Tensor, bias: Tensor | None, *, gelu: bool = False) -> None:
        super().__init__()
        self._gelu, self._packed, self._bias = gelu, _ONEDNN and weight.is_cpu, bias
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, 128) if self._packed else weight

    def forward(self, inputs: Tensor) -> Tensor:
        if self._packed:
            then: tuple[str, list[float], str] = ("gelu", [], "none") if self._gelu else ("none", [], "")
            return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, *then)
        outputs = functional.linear(inputs, self._weight, self._bias)
        return functional.gelu(outputs) if self._gelu else outputs
