"""The paper's transfer step as a plain PyTorch and pytorch-metric-learning loop."""

from itertools import chain

import torch
from pytorch_metric_learning import distances, losses, reducers
from torch.nn import Parameter

from yoked import Effort


class PlainTransfer:
    """Takes what `Transfer` takes. With `once`, a stimulus in many triplets is embedded once."""

    def __init__(self, branches, *, margin, learning_rate, dropout, once=False):
        self.branches, self.dropout, self.once = branches, dropout, once
        self.layers = [[Parameter(torch.from_numpy(part)) for part in (b.weight, b.bias)] for b in branches]
        self.optimiser = torch.optim.Adam(chain(*self.layers), lr=learning_rate, fused=True)
        self.loss = losses.TripletMarginLoss(
            margin, distance=distances.LpDistance(power=2), reducer=reducers.MeanReducer()
        )

    def train(self, batches):
        steps = torch.stack([self.step(batches, step) for step in range(batches.rows.shape[1])])
        return steps, Effort(float(steps[0]), None)

    def step(self, batches, step):
        rows, triplets = batches.rows.shape[2], batches.positives.shape[2]
        each = torch.arange(triplets)
        embedded, roles = [], []
        for branch, (stored, layer) in enumerate(zip(self.branches, self.layers, strict=True)):
            inputs = (
                torch.from_numpy(stored.table)[batches.rows[branch, step]]
                * torch.from_numpy(batches.kept[branch][step])
                / (1 - self.dropout)
            )
            role = torch.stack(
                [0 * each, torch.from_numpy(batches.positives[branch, step]), rows - triplets + each]
            )
            if not self.once:
                inputs, role = inputs[role.flatten()], torch.arange(3 * triplets).view(3, triplets)
            embedded.append(torch.nn.functional.linear(inputs, *layer))
            roles.append(role + branch * len(inputs))
        image, audio = roles
        indices = (
            torch.cat([image[0], audio[0]]),
            torch.cat([audio[1], image[1]]),
            torch.cat([audio[2], image[2]]),
        )
        loss = self.loss(torch.cat(embedded), indices_tuple=indices)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return loss.detach()
