"""STUM as a participant: its last layers learn online from one person's timeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from machine.branches import Branches
from machine.compute import linear
from machine.protocol import Effort, Exposure, Percept
from machine.stum.losses import Pairs, balanced_sum, contrastive_terms, distances
from machine.stum.timeline import rivals, ticks
from machine.triplet.weights import LastLayer
from stimuli.manifest import Kind

_BUFFER = 60  # earlier fixations that can be recalled
_RECALLED = 15


@dataclass(frozen=True)
class Regime:
    margin: float
    learning_rate: float
    dropout: float
    rows: int  # embedded by each branch in a step; pre-training stimuli fill what the fixations leave
    steps: int | None = None  # on each exposure; otherwise its timeline decides


class StumLearner:
    def __init__(self, layers: Mapping[Kind, LastLayer], regime: Regime, seed: int, device: str) -> None:
        self._layers, self._regime, self._device = layers, regime, device
        self._random = np.random.default_rng(seed)

    def learn(self, exposures: Sequence[Exposure]) -> list[Effort]:
        branches = self._branches = Branches(self._layers, exposures, self._device)
        apart = rivals(branches.studied)
        named = np.array([bool(exposure.plays) for exposure in exposures])
        trained = [*branches.weights, *branches.biases]
        optimiser = torch.optim.Adam(trained, self._regime.learning_rate, fused=True)
        efforts = []
        for present, exposure in enumerate(exposures):
            steps = []
            for voiced in ticks(exposure, self._regime.steps):
                seen = self._recall(present)
                heard = seen[named[seen] & (voiced | (seen != present))]
                steps.append((voiced, *self._step(branches, apart, seen, heard)))
                optimiser.step()
            efforts.append(_effort(steps))
        return efforts

    def score(self, query: Percept, options: Sequence[Percept]) -> list[float]:
        return (-self._branches.distances(query, options)).tolist()

    def _recall(self, present: int) -> np.ndarray:
        """The present fixation, then some from the buffer."""
        past = self._random.permutation(np.arange(max(0, present - _BUFFER), present))
        return np.array([present, *past[: min(_RECALLED, self._regime.rows // 2)]])

    def _step(
        self, branches: Branches, apart: np.ndarray, seen: np.ndarray, heard: np.ndarray
    ) -> tuple[float, bool]:
        """Set the gradients. Returns the present fixation's loss, and if its pair is the nearest."""
        rows, inputs = [], []
        for table, studied in zip(branches.tables, (seen, heard), strict=True):
            banked = self._random.integers(len(apart), len(table), self._regime.rows - len(studied))
            rows.append(np.concatenate([studied, banked]))
            inputs.append(self._thin(table[torch.from_numpy(rows[-1])]))
        layers = list(zip(inputs, branches.weights, branches.biases, strict=True))
        raw = torch.cat([linear(*layer) for layer in layers])
        raw.requires_grad_()
        pairs, of_present = _pairs(np.concatenate(rows), apart, seen[0], self._device)
        distance = distances(functional.normalize(raw), pairs)
        terms = contrastive_terms(distance, pairs.together, self._regime.margin)
        # What is before the eye counts as much as all that is recalled.
        present_loss = balanced_sum(terms[of_present], pairs.together[of_present])
        (slopes,) = torch.autograd.grad(present_loss + balanced_sum(terms, pairs.together), raw)
        for (one, weight, bias), slope in zip(layers, slopes.chunk(2), strict=True):
            weight.grad = linear(slope.T.contiguous(), one.T.contiguous())
            bias.grad = slope.sum(dim=0)
        distance, together = distance.detach()[of_present], pairs.together[of_present]
        learnt = bool(together.any() and distance[together].max() < distance[~together].min())
        return present_loss.item(), learnt

    def _thin(self, inputs: Tensor) -> Tensor:
        """Dropout, from the learner's own random numbers."""
        kept = self._random.random(inputs.shape, np.float32) >= self._regime.dropout
        return inputs * torch.from_numpy(kept).to(self._device) / (1 - self._regime.dropout)


def _pairs(rows: np.ndarray, apart: np.ndarray, present: int, device: str) -> tuple[Pairs, Tensor]:
    """The pairs among a step's rows of the tables, and which of them involve the present fixation.

    Pre-training stimuli, whose rows come after the exposures', lie in the distant past of all of them.
    """
    count = len(apart)
    moment = np.minimum(rows, count)
    relation = np.ones((count + 1, count + 1), bool)
    relation[:count, :count] = apart | np.eye(count, dtype=bool)
    relation[count, count] = False
    first, second = np.nonzero(np.triu(relation[moment[:, None], moment], 1))
    fields = (
        first,
        second,
        moment[first] == moment[second],
        (moment[first] == present) | (moment[second] == present),
    )
    one, other, together, of_present = (torch.from_numpy(field).to(device) for field in fields)
    return Pairs(one, other, together), of_present


def _effort(steps: Sequence[tuple[bool, float, bool]]) -> Effort:
    """From each step's (voiced, loss, learnt). Counting starts when the word is first heard."""
    since = next((number for number, (voiced, _, _) in enumerate(steps) if voiced), 0)
    learnt_at = (number for number, (_, _, learnt) in enumerate(steps[since:]) if learnt)
    return Effort(steps[since][1], next(learnt_at, None))
