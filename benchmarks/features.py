"""Features for a new stimulus set, beside calling the stock models file by file on all cores.

Both sides read the files and load their models. The stock Whisper encoder is given the same 2 s
window as ours, not its usual 30 s, so that the answers can be compared. The ceiling is the ratio if our
linear layers ran at this processor's best float32 rate and nothing else took any time.
"""

import argparse
import os
import tempfile
import time
import timeit
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import torch
import transformers
from PIL import Image

import yoked
from yoked import Encoder
from yoked_humanexp.store.study import Study
from yoked_machine.compute import FrozenLinear, one_thread
from yoked_machine.features.cache import FeatureCache, Input
from yoked_machine.features.inputs import study_input
from yoked_machine.features.settings import EncoderSettings


def stock_images(encoder: Encoder, inputs: list[Input]) -> Iterator[np.ndarray]:
    model = transformers.AutoModel.from_pretrained(encoder.folder)
    mean, deviation = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    for each in inputs:
        pixels = torch.tensor(np.asarray(Image.fromarray(each.read()).resize((224, 224))))
        yield model(((pixels / 255 - mean) / deviation).permute(2, 0, 1)[None]).pooler_output[0].numpy()


def stock_audio(encoder: Encoder, inputs: list[Input]) -> Iterator[np.ndarray]:
    prepare = transformers.AutoFeatureExtractor.from_pretrained(encoder.folder)
    model = transformers.AutoModel.from_pretrained(encoder.folder).encoder
    model.config.max_source_positions = 100
    model.embed_positions = torch.nn.Embedding.from_pretrained(model.embed_positions.weight[:100])
    for each in inputs:
        samples = each.read()
        mel = prepare(samples, sampling_rate=16000, max_length=32000, return_tensors="pt").input_features
        layer = model(mel, output_hidden_states=True).hidden_states[encoder.layer]
        yield layer[0, : -(-len(samples) // 320)].numpy()


def linear_operations(encoder: Encoder, stimulus: Input) -> int:
    counts = []

    def count(layer: torch.nn.Module, inputs: tuple[torch.Tensor], outputs: torch.Tensor) -> None:
        if isinstance(layer, FrozenLinear):
            counts.append(2 * inputs[0].numel() * outputs.shape[-1])

    with torch.nn.modules.module.register_module_forward_hook(count):
        encoder.load("cpu")(stimulus.read())
    return sum(counts)


def best_rate(size: int = 384, products: int = 200) -> float:
    """Operations a second with every core on a product that fits its cache, in the best of ten tries."""
    cores, square = joblib.cpu_count(), torch.randn(size, size)
    layer = FrozenLinear(square, None)

    def multiply(_core: int) -> None:
        torch.set_num_threads(1)
        for _ in range(products):
            layer(square)

    with one_thread(), ThreadPoolExecutor(cores) as pool:
        seconds = min(timeit.repeat(lambda: list(pool.map(multiply, range(cores))), number=1, repeat=10))
    return cores * products * 2 * size**3 / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=300, help="of each kind")
    given = parser.parse_args()
    totals = np.zeros(2)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["YOKED_CACHE"] = folder
        study = Study(yoked.init(Path(folder) / "study"))
        everything = [study_input(s, study.stimulus_path(s.stimulus)) for s in study.stimuli.values()]
        for kind, stock in (("image", stock_images), ("audio", stock_audio)):
            encoder = EncoderSettings().encoders(Path())[kind]
            inputs = [each for each in everything if each.kind == kind][: given.files]
            operations = linear_operations(encoder, inputs[0])  # imports and the disk cache are now warm
            with torch.inference_mode():
                next(stock(encoder, inputs))
            start = time.perf_counter()
            with torch.inference_mode():
                expected = list(stock(encoder, inputs))
            middle = time.perf_counter()
            cache = FeatureCache(encoder, "cpu")
            cache.fill(inputs)
            seconds = np.array([middle - start, time.perf_counter() - middle])
            totals += seconds
            error = max(
                np.linalg.norm(cache.read(each) - want) / np.linalg.norm(want)
                for each, want in zip(inputs, expected, strict=True)
            )
            print(
                f"{kind}: stock {seconds[0]:.1f} s, ours {seconds[1]:.1f} s, "
                f"ratio {seconds[0] / seconds[1]:.2f}, largest relative difference {error:.1e}"
            )
            rate = best_rate()
            print(
                f"  {operations / 1e9:.1f} GFLOP each at {rate / 1e9:.0f} GFLOP/s "
                f"is a ceiling of {seconds[0] * rate / (operations * len(inputs)):.2f}"
            )
    print(f"{totals[0] / totals[1]:.2f}")


if __name__ == "__main__":
    main()
