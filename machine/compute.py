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
    """A linear layer whose weights, on the processor, are laid out once for oneDNN.

    oneDNN could add a GELU in the same call, but with AVX2 that takes five times as long as a separate one.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._packed, self._bias = _ONEDNN and weight.is_cpu, bias
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, 128) if self._packed else weight

    def forward(self, inputs: Tensor) -> Tensor:
        return (linear if self._packed else functional.linear)(inputs, self._weight, self._bias)
