"""Weights on disk, as float16 safetensors."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from yoked_core.atomic import write_bytes
from yoked_core.errors import YokedError


def write_weights(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    halved = {name: one.half() if one.is_floating_point() else one for name, one in tensors.items()}
    write_bytes(path, save({name: one.detach().cpu().contiguous() for name, one in halved.items()}, metadata))


def read_weights(path: Path, remedy: str) -> dict[str, Tensor]:
    try:
        tensors = load(path.read_bytes())
    except FileNotFoundError as error:
        raise YokedError(f"{path} is missing. {remedy}") from error
    except SafetensorError as error:
        raise YokedError(f"{path} is damaged. {remedy}") from error
    return {name: one.float() if one.is_floating_point() else one for name, one in tensors.items()}
