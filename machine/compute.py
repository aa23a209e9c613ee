"""Where torch computes, and how it does so quickly and repeatably."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

from yoked_core.errors import YokedError

_ONEDNN = torch.backends.mkldnn.is_available()


def choose_device(name: str = "auto") -> str:
    """`auto` takes CUDA or MPS where there is one."""
    present = ["cpu"]
    if torch.backends.mps.is_available():
        present.append("mps")
    if torch.cuda.is_available():
        present += [*(f"cuda:{index}" for index in range(torch.cuda.device_count())), "cuda"]
    if name != "auto" and name not in present:
        raise YokedError(
            f"There is no device '{name}' here. Give --device one of: auto, {', '.join(present)}."
        )
    return present[-1] if name == "auto" else name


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


class QuickLinear(nn.Module):
    """Stands in for a frozen `nn.Linear` on the CPU, with its weights laid out once as oneDNN wants them."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias  # some models read these directly
        self._packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 128) if _ONEDNN else layer.weight

    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self._packed, self.bias)
