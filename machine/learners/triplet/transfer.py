"""Training the two last layers on triplets, with the gradient of equations 1 and 2 written out.

Autograd and a general triplet loss spend most of a step on bookkeeping, on distances that no triplet uses
and on gradients that are zero. The tests hold every loss and update here to that plain loop.
"""

from collections.abc import Sequence

import numpy as np

from yoked_machine.learners.triplet import kernels
from yoked_machine.learners.triplet.branch import Branch
from yoked_machine.learners.triplet.sampling import Batches
from yoked_machine.protocol import Effort

_BETAS, _EPSILON = (0.9, 0.999), 1e-8  # torch's defaults for Adam


class Transfer:
    def __init__(
        self, branches: Sequence[Branch], *, margin: float, learning_rate: float, dropout: float
    ) -> None:
        """The branches' weights and biases are trained in place."""
        self._branches, self._margin, self._learning_rate = branches, margin, learning_rate
        self._kept, self._steps = 1 - dropout, 0
        # A bias is trained as one row of weights, on inputs that are the outputs' gradients.
        self._layers = [
            [(part, np.zeros_like(part), np.zeros_like(part)) for part in (each.weight, each.bias[None])]
            for each in branches
        ]

    def train(self, batches: Batches) -> tuple[np.ndarray, Effort]:
        """Take every step on one screen. Returns each step's loss, and the effort.

        The pair counts as learnt at the first step at which it is nearer than every negative drawn.
        """
        hinges = np.zeros(batches.positives.shape, self._branches[0].weight.dtype)
        for step in range(batches.rows.shape[1]):
            inputs = [
                kernels.drop_out(branch.table, rows[step], masks[step])
                for branch, rows, masks in zip(self._branches, batches.rows, batches.kept, strict=True)
            ]
            # Only an output's direction counts, so the bias is scaled down where dropout scales inputs up.
            image, audio = (
                (branch.weight, branch.bias * self._kept, its)
                for branch, its in zip(self._branches, inputs, strict=True)
            )
            gradients = kernels.triplet_gradients(
                image, audio, batches.positives[:, step], self._margin, hinges[:, step]
            )
            constants = self._next_constants().astype(hinges.dtype)
            for (weight, bias), its, (used, slopes) in zip(self._layers, inputs, gradients, strict=True):
                kernels.descend(weight, its, used, slopes, constants)
                kept = np.full((len(used), 1), self._kept, hinges.dtype)
                kernels.descend(bias, slopes, np.arange(len(used)), kept, constants)
        losses = hinges.mean((0, 2))
        learnt = np.flatnonzero(hinges.max((0, 2)) < self._margin).tolist()
        return losses, Effort(float(losses[0]), learnt[0] if learnt else None)

    def _next_constants(self) -> np.ndarray:
        """Adam in the quicker order that ends section 2 of Kingma and Ba (2015)."""
        self._steps += 1
        first, second = _BETAS
        correction = (1 - second**self._steps) ** 0.5
        rate = self._learning_rate * correction / (1 - first**self._steps)
        return np.array([1 - first, 1 - second, rate, _EPSILON * correction])
