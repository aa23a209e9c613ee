"""A cheap first pass that picks the few candidates worth a full comparison."""

import numpy as np

_ROWS = 256  # compared at a time, so that memory grows with the set and not with its square


def shortlist(
    points: np.ndarray, owners: np.ndarray, candidates: np.ndarray, candidate_owners: np.ndarray, count: int
) -> np.ndarray:
    """For each point, the `count` candidates with the largest dot product, in no order.

    Candidates with the point's own owner are taken only when there are too few others.
    """
    nearest = np.empty((len(points), count), dtype=int)
    for start in range(0, len(points), _ROWS):
        part = slice(start, start + _ROWS)
        remoteness = -points[part] @ candidates.T
        remoteness[owners[part, None] == candidate_owners] = np.inf
        nearest[part] = np.argpartition(remoteness, count - 1)[:, :count]
    return nearest
