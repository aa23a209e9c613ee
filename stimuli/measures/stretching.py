"""Words of any length on one grid, so that many pairs can be aligned as one array."""

import numpy as np


def stretch(frames: np.ndarray, steps: int) -> np.ndarray:
    """(frames, width) to (steps, width), each step the mean of what it covers."""
    edges = np.linspace(0, len(frames), steps + 1)[:, None]
    starts = np.arange(len(frames))
    overlap = np.clip(np.minimum(edges[1:], starts + 1) - np.maximum(edges[:-1], starts), 0, None)
    return (overlap / overlap.sum(axis=1, keepdims=True)).astype(frames.dtype) @ frames
