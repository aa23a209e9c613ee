"""Cepstra of a spoken word, and distances between them by dynamic time warping."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from yoked_core.vectors import unit
from yoked_stimuli.audio import resample
from yoked_stimuli.measures.stretching import stretch

FRAMES = 40  # every word is stretched to this many, so that thousands of pairs are warped as one array
STEP_S = 0.01

_RATE = 16000
_WINDOW = 400
_BANDS = 30
_CEPSTRA = 10
_RANGE_DB = 60  # below this a band holds the recording room's noise, not the word
_EDGE_DB = 38
_PAIRS_AT_ONCE = 1024
# The low cepstra say most about the sound, and the high ones about the voice.
_WEIGHTS = np.tile(np.maximum(np.arange(_CEPSTRA), 1) ** -0.4, 2).astype(np.float32)
_FEWEST_WORDS = 4  # with fewer, a speaker's mean is mostly the words and not the voice


def cepstra(samples: np.ndarray, rate: int) -> tuple[np.ndarray, float]:
    """Mel cepstra with their slopes, (FRAMES, coefficients), and the seconds that the word lasts."""
    sound = resample(samples, rate, _RATE)
    sound = np.pad(sound, (_WINDOW // 2, _WINDOW))
    sound = sound[1:] - 0.9 * sound[:-1]
    frames = sliding_window_view(sound, _WINDOW)[:: round(STEP_S * _RATE)] * np.hanning(_WINDOW)
    bands = np.abs(fft.rfft(frames, 512)) ** 2 @ _mel_filters() + 1e-12
    level = 10 * np.log10(bands.sum(axis=1))
    sounding = np.flatnonzero(level > level.max() - _EDGE_DB)
    bands = bands[max(0, sounding[0] - 1) : sounding[-1] + 2]
    values = fft.dct(np.log(bands + bands.max() * 10 ** (-_RANGE_DB / 10)), norm="ortho")[:, :_CEPSTRA]
    values = stretch(values, FRAMES)
    return np.hstack([values, np.gradient(values, axis=0)]).astype(np.float32), len(bands) * STEP_S


def without_voice(features: np.ndarray, speakers: Sequence[int], words: Sequence[int]) -> np.ndarray:
    """`features` (recordings, FRAMES, coefficients) standardised within speaker, in frames of unit length."""
    rows, said = defaultdict(list), defaultdict(set)
    for row, (speaker, word) in enumerate(zip(speakers, words, strict=True)):
        rows[speaker].append(row)
        said[speaker].add(word)
    result = _standardise(features)
    for speaker, own in rows.items():
        if len(said[speaker]) >= _FEWEST_WORDS:
            result[own] = _standardise(features[own])
    result *= _WEIGHTS
    return unit(result)


def warped_distances(features: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each pair of rows, the mean cosine distance between frames along their best alignment."""
    distances = np.empty(len(first), dtype=np.float32)
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        cost = 1 - features[first[part]] @ features[second[part]].transpose(0, 2, 1)
        distances[part] = _align(np.ascontiguousarray(cost.transpose(1, 2, 0)))
    return np.maximum(distances, 0)


def _standardise(features: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance, and partly decorrelated: whitening in full would raise the noise."""
    scaled = (features - features.mean(axis=(0, 1))) / (features.std(axis=(0, 1)) + 1e-6)
    variances, axes = np.linalg.eigh(np.cov(scaled.reshape(-1, scaled.shape[2]).T))
    return scaled @ ((axes * np.maximum(variances, 0.01) ** -0.3) @ axes.T).astype(np.float32)


def _align(cost: np.ndarray) -> np.ndarray:
    """Symmetric warping of `cost` (frames, frames, pairs) at between half and twice the pace."""
    two_back, one_back, row = np.full((3, FRAMES + 2, cost.shape[2]), np.inf, dtype=np.float32)
    one_back[1] = 0  # column j is at j + 2
    for i in range(FRAMES):
        best = one_back[1:-1] + cost[i]
        np.minimum(best[1:], one_back[1:-2] + 2 * cost[i, :-1], out=best[1:])
        np.minimum(best, two_back[1:-1] + 2 * cost[i - 1], out=best)
        row[:2], row[2:] = np.inf, best + cost[i]
        two_back, one_back, row = one_back, row, two_back
    return one_back[-1] / (2 * FRAMES)


@cache
def _mel_filters() -> np.ndarray:
    corners = 700 * (np.geomspace(1 + 100 / 700, 1 + 7000 / 700, _BANDS + 2) - 1)
    hertz = fft.rfftfreq(512, 1 / _RATE)
    return np.stack([np.interp(hertz, corners[n : n + 3], [0, 1, 0]) for n in range(_BANDS)], axis=1)
