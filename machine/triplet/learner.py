"""The paper's transfer learning, as a participant."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from machine.protocol import Effort, Exposure, Percept
from machine.repeats import centred_cosines, find_repeats
from machine.triplet.recipe import TripletSettings
from machine.triplet.sampling import draw_batches
from machine.triplet.transfer import Transfer
from machine.triplet.weights import KINDS, LastLayer
from stimuli.manifest import Kind

_SAME_ITEM = 0.35  # the mean of the picture's and the word's centred cosine


class TripletLearner:
    def __init__(
        self, layers: Mapping[Kind, LastLayer], settings: TripletSettings, seed: int, device: str
    ) -> None:
        self._layers, self._settings, self._device = layers, settings, device
        self._random = np.random.default_rng(seed)
        self._weights = {kind: self._tensor(layer.weight) for kind, layer in layers.items()}
        self._biases = {kind: self._tensor(layer.bias) for kind, layer in layers.items()}
        self._means = {kind: self._tensor(layer.mean) for kind, layer in layers.items()}
        self._scales = {kind: (self._tensor(layer.variance) + 1e-5).rsqrt() for kind, layer in layers.items()}
        self._embedded: dict[Percept, np.ndarray] = {}

    def learn(self, exposures: Sequence[Exposure], repeats: Sequence[int] | None = None) -> list[Effort]:
        tables = [self._table(kind, [getattr(exposure, kind) for exposure in exposures]) for kind in KINDS]
        if repeats is None:
            alike = np.mean(
                [centred_cosines(table[: len(exposures)].cpu().numpy()) for table in tables], axis=0
            )
            repeats = find_repeats(alike, _SAME_ITEM)
        settings = self._settings
        transfer = Transfer(
            tables,
            [self._weights[kind] for kind in KINDS],
            [self._biases[kind] for kind in KINDS],
            margin=settings.margin,
            learning_rate=settings.learning_rate,
            dropout=settings.dropout,
        )
        efforts = []
        for index in range(len(exposures)):
            for_one = draw_batches(
                self._random,
                index,
                repeats,
                [table.shape for table in tables],
                steps=settings.epochs * settings.batches,
                triplets=settings.batch_size // 2,
                dropout=settings.dropout,
            )
            efforts.append(transfer.train(for_one)[1])
        self._embedded.clear()
        return efforts

    def score(self, query: Percept, options: Sequence[Percept]) -> list[float]:
        """Equation 1."""
        return [-float(np.square(self._embed(query) - self._embed(option)).sum()) for option in options]

    def _table(self, kind: Kind, studied: Sequence[Percept]) -> Tensor:
        """The normalised inputs: the studied stimuli, then the bank.

        Each part is centred on its own mean. A new set of stimuli is otherwise alike in being new, and
        training on one of its items would draw all the others along.
        """
        bank = self._tensor(self._layers[kind].bank) - self._means[kind]
        features = self._tensor(np.stack([percept.features[kind] for percept in studied]))
        self._means[kind] = features.mean(0)
        return torch.cat([features - self._means[kind], bank]) * self._scales[kind]

    def _embed(self, percept: Percept) -> np.ndarray:
        if percept not in self._embedded:
            kind = percept.kind
            inputs = (self._tensor(percept.features[kind]) - self._means[kind]) * self._scales[kind]
            output = functional.linear(inputs, self._weights[kind], self._biases[kind])
            self._embedded[percept] = functional.normalize(output, dim=0).cpu().numpy()
        return self._embedded[percept]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=self._device).float()
