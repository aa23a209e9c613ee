"""What pre-training hands to a learner that trains its last layers. Needs no torch."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LastLayer:
    """One branch's batch-norm statistics and linear layer, with the inputs that serve as its negatives."""

    mean: np.ndarray  # (width,)
    variance: np.ndarray  # (width,)
    weight: np.ndarray  # (outputs, width)
    bias: np.ndarray  # (outputs,)
    bank: np.ndarray  # (negatives, width)
