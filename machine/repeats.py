"""Recognising, with no labels, which exposures show the same item."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def find_repeats(similarity: np.ndarray, threshold: float) -> list[int]:
    """For each exposure, the index of its item's first exposure. `similarity` is (exposures, exposures).

    Like people, a learner knows that items come in cycles, but not how long a cycle is. Each possible
    length is tried, and the grouping whose pairs exceed `threshold` by most in total wins. No repeats
    at all scores zero.
    """
    count = len(similarity)
    best, best_gain = np.arange(count), 0.0
    for length in (length for length in range(2, count) if count % length == 0):
        firsts = np.arange(count) % length
        gain = 0.0
        for start in range(length, count, length):
            cycle = slice(start, start + length)
            members = firsts[:start, None] == np.arange(length)  # (earlier exposures, items)
            gains = (similarity[cycle, :start] - threshold) @ members
            rows, items = linear_sum_assignment(gains, maximize=True)
            firsts[cycle] = items
            gain += gains[rows, items].sum()
        if gain > best_gain:
            best, best_gain = firsts, gain
    return best.tolist()


def centred_cosines(vectors: np.ndarray) -> np.ndarray:
    """Between every two of (count, width) vectors, once their mean is taken away."""
    centred = vectors - vectors.mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    return unit @ unit.T
