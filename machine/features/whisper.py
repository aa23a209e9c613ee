"""The frames of one layer of Whisper's encoder, for one recording."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from torch import Tensor
from torch.nn import functional
from torchaudio.transforms import MelSpectrogram

from yoked_core.errors import YokedError
from yoked_machine.compute import FrozenLinear
from yoked_machine.features.transformer import Checkpoint, Layer, run_layers
from yoked_machine.protocol import SAMPLE_RATE

FRAME = 320  # samples
_LEAST_FRAMES = 100  # a recording is padded to 2 s, and not to Whisper's usual 30


def load_whisper(
    weights: Path, config: Mapping[str, Any], depth: int, device: str
) -> Callable[[Tensor], Tensor]:
    """A function from (samples,) on the processor to (frames, width), the output of `depth` layers."""
    saved = Checkpoint(weights, ("model.encoder.", "encoder."), device)
    spectrogram = MelSpectrogram(
        SAMPLE_RATE,
        400,
        hop_length=FRAME // 2,
        n_mels=config["num_mel_bins"],
        norm="slaney",
        mel_scale="slaney",
    )
    convolutions = [
        FrozenLinear(kernel.flatten(1), bias)
        for kernel, bias in (saved.affine("conv1"), saved.affine("conv2"))
    ]
    positions = saved["embed_positions.weight"]
    layers = [
        Layer(
            [saved.affine(f"{layer}.self_attn_layer_norm"), saved.affine(f"{layer}.final_layer_norm")],
            [saved.affine(f"{layer}.self_attn.{part}_proj") for part in ("q", "k", "v", "out")],
            [saved.affine(f"{layer}.fc1"), saved.affine(f"{layer}.fc2")],
            heads=config["encoder_attention_heads"],
            epsilon=1e-5,
        )
        for layer in (f"layers.{number}" for number in range(depth))
    ]

    def frames(samples: Tensor) -> Tensor:
        length = math.ceil(len(samples) / FRAME)
        if length > len(positions):
            seconds, most = (count * FRAME / SAMPLE_RATE for count in (length, len(positions)))
            raise YokedError(f"A recording lasts {seconds:.1f} s, and Whisper takes at most {most:g} s.")
        padded = min(max(length + 10, _LEAST_FRAMES), len(positions))
        mel = spectrogram(functional.pad(samples, (0, padded * FRAME - len(samples))))[:, :-1]
        decades = mel.clamp(min=1e-10).log10()
        stream = ((decades.maximum(decades.max() - 8) + 4) / 4).T.to(device)
        for stride, convolution in enumerate(convolutions, 1):  # each of width 3
            windows = functional.pad(stream, (0, 0, 1, 1)).unfold(0, 3, stride)
            stream = functional.gelu(convolution(windows.flatten(1)))
        return run_layers(layers, stream + positions[:padded], length)

    return frames
