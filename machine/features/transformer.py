"""The transformer layers that DINOv2 and Whisper share, frozen and laid out for speed.

The default encoders run on these and not on transformers' classes, which are slower and take
several seconds to import. The tests hold them to the stock models.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from yoked_core.errors import YokedError
from yoked_machine.compute import FrozenLinear


class Checkpoint:
    """A model.safetensors whose tensors are read one at a time, by their names within the encoder."""

    def __init__(self, path: Path, prefixes: Sequence[str], device: str) -> None:
        self._path, self._prefixes, self._device = path, prefixes, device
        try:
            self._file = safe_open(path, framework="pt")
        except SafetensorError as error:
            raise YokedError(f"{path} is damaged ({error}). Delete it, and download it again.") from error
        self._names = set(self._file.keys())

    def __contains__(self, name: str) -> bool:
        return any(prefix + name in self._names for prefix in self._prefixes)

    def __getitem__(self, name: str) -> Tensor:
        for prefix in self._prefixes:
            if prefix + name in self._names:
                return self._file.get_tensor(prefix + name).to(self._device, torch.float32)
        raise YokedError(f"{self._path} has no tensor {name}. It does not fit the config.json beside it.")

    def affine(self, name: str, scale: str = "") -> tuple[Tensor, Tensor]:
        """A layer's weight and bias, each multiplied by the tensor `scale` if one is named."""
        weight = self[f"{name}.weight"]
        bias = self[f"{name}.bias"] if f"{name}.bias" in self else weight.new_zeros(len(weight))
        return (weight * self[scale][:, None], bias * self[scale]) if scale else (weight, bias)


class Layer:
    """Self-attention and then a GELU network, each on a normalised input and added to the stream.

    Each argument is a weight with its bias.
    """

    def __init__(
        self,
        norms: Sequence[tuple[Tensor, Tensor]],
        attention: Sequence[tuple[Tensor, Tensor]],  # query, key, value and output
        network: Sequence[tuple[Tensor, Tensor]],
        *,
        heads: int,
        epsilon: float,
    ) -> None:
        self._norms, self._heads, self._epsilon = norms, heads, epsilon
        weights, biases = zip(*attention[:3], strict=True)
        self._project = FrozenLinear(torch.cat(weights), torch.cat(biases))
        self._merge = FrozenLinear(*attention[3])
        self._widen = FrozenLinear(*network[0])
        self._narrow = FrozenLinear(*network[1])

    def __call__(self, stream: Tensor, kept: int | None = None) -> Tensor:
        """(tokens, width) to (kept, width). The tokens after the first `kept` are only attended to."""
        projected = self._project(self._normalise(stream, 0))
        queries, keys, values = projected.view(1, len(stream), 3, self._heads, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(queries[:, :, :kept], keys, values)
        stream = stream[:kept] + self._merge(attended[0].transpose(0, 1).flatten(1))
        return stream.add_(self._narrow(functional.gelu(self._widen(self._normalise(stream, 1)))))

    def _normalise(self, stream: Tensor, which: int) -> Tensor:
        return functional.layer_norm(stream, stream.shape[1:], *self._norms[which], self._epsilon)


def run_layers(layers: Sequence[Layer], stream: Tensor, kept: int) -> Tensor:
    for layer in layers[:-1]:
        stream = layer(stream)
    return layers[-1](stream, kept)
