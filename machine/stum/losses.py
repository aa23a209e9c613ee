"""The paper's equations 1 to 4."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

UNRELATED = 2**0.5  # the distance between unit vectors at a right angle
NEAREST = 1e-3
MARGIN = 1.1
PUSH = 0.95  # the weight of all negatives, where all positives weigh 1

TimeCue = Callable[[Tensor], Tensor]
"""Equation 1's H: from seconds between two inputs to the distance wanted, NaN where there is none."""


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


def time_cue_terms(distance: Tensor, gap_s: Tensor, cue: TimeCue) -> Tensor:
    """Each pair's term of equation 3, which is 0 where H is undefined.

    H's unit is the distance between unrelated features. Centred unit vectors are that far apart on average,
    so the paper's "1 outside the window" could not be met if it were taken as a plain length.
    """
    wanted = torch.as_tensor(cue(gap_s), dtype=distance.dtype)
    return (distance / UNRELATED - wanted.nan_to_num()).abs() * wanted.isfinite()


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


def window_cue(gap_s: Tensor) -> Tensor:
    """The paper's example of H: 0 near the anchor, 1 beyond any one fixation."""
    return torch.where(gap_s <= 1, 0.0, torch.where(gap_s > 4, 1.0, torch.nan))


def ramp_cue(gap_s: Tensor) -> Tensor:
    """A graded H: 0 up to 2 s, rising to 1 at 6 s."""
    return ((gap_s - 2) / 4).clamp(0, 1)


TIME_CUES: dict[str, TimeCue] = {"window": window_cue, "ramp": ramp_cue}
