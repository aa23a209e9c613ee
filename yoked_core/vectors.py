"""Scaling feature vectors, so that the product of two is their cosine."""

import numpy as np
from numpy.typing import ArrayLike


def unit(vectors: ArrayLike) -> np.ndarray:
    """Each vector along the last axis, scaled to length one. A vector of zeros stays as it is."""
    vectors = np.asarray(vectors)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
