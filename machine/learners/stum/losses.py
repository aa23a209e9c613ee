"""Distances, and the contrastive loss on them: the paper's equations 2 and 4."""

from dataclasses import dataclass

import torch
from torch import Tensor

NEAREST = 1e-3
MARGIN = 1.1
PUSH = 0.95  # the weight of all negatives, where all positives weigh 1


@dataclass(frozen=True)
class Pairs:
    """Which rows of a batch's features are compared. Every field is [pairs]."""

    first: Tensor
    second: Tensor
    together: Tensor  # within one time window: equation 4's Z = 0


def distances(features: Tensor, pairs: Pairs) -> Tensor:
    """Equation 2, for unit-length `features` [rows, FEATURES]. One product serves all pairs."""
    return distance_at((features @ features.T)[pairs.first, pairs.second])


def distance_at(cosines: Tensor) -> Tensor:
    """Between unit vectors. It stops at NEAREST, since the root has no slope at 0."""
    return (2 - 2 * cosines).clamp(min=NEAREST**2).sqrt()


def contrastive_terms(distance: Tensor, together: Tensor, margin: float = MARGIN) -> Tensor:
    """Each pair's term of equation 4."""
    return torch.where(together, distance, (margin - distance).clamp(min=0))


def softmax_loss(features: Tensor, pairs: Pairs, temperature: float) -> Tensor:
    """InfoNCE (van den Oord et al. 2018): each row must pick out its own time window among all other rows."""
    together = pairs.together & (pairs.first != pairs.second)  # one frame can be drawn twice
    first, second = pairs.first[together], pairs.second[together]
    logits = (features @ features.T / temperature).fill_diagonal_(-1e4).log_softmax(dim=1)
    return -(logits[first, second] + logits[second, first]).sum() / len(features)


def balance(terms: Tensor, together: Tensor, push: float = PUSH) -> Tensor:
    """Each term's weight. Along the last axis, a side's weight is shared by its terms that are not yet 0.

    A batch of all pairs is nearly all negatives, most of them long since far enough, and a plain mean would
    drown the few that still matter. Those few include the same object met again, which time cannot tell
    from another, so together they must weigh less than the positives, or an object is torn apart.
    """
    active = terms.detach().sign()
    near = active * together
    pulled, pushed = (side / side.sum(-1, keepdim=True).clamp(min=1) for side in (near, active - near))
    return pulled + push * pushed
