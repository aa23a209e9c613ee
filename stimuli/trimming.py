"""Where the word is in a recording, among room noise, breaths and the click of the record button."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

FRAME_S = 0.01

_MARGIN_S = 0.02
# These are counts of frames.
_SUSTAINED = 7  # the median of so many is blind to a click
_SYLLABLE = 10
_FRICATIVE = 6
_RELEASE = 2
_ASPIRATION = 6  # between the burst of a stop and its vowel
_CLOSURE = 15  # the silence of a stop, as in "step" or "kept"
_SOFT_EDGE = 27  # of a word's start or end that may be far below its vowels, as an /f/ is
_STEADY = 25
_ROOMY = 50  # with less than this around its body, a word has been cut out already


def trim_silence(samples: np.ndarray, rate: int) -> np.ndarray:
    """The word, with 20 ms to spare at each end."""
    frame, margin = round(FRAME_S * rate), round(_MARGIN_S * rate)
    level = frame_levels(samples, frame)
    audible = np.flatnonzero(level >= _audible_above(level))
    start, end = audible[0], audible[-1]
    first, last = _body(level)
    if first + len(level) - 1 - last >= _ROOMY:
        # A brief sound before a word is a click, but one after it may be the release of a stop.
        start = max(start, first - _soft_edge(_above_room(level[:first][::-1], level), _FRICATIVE))
        end = min(end, last + _soft_edge(_above_room(level[last + 1 :], level), _RELEASE))
    return samples[max(0, start * frame - margin) : (end + 1) * frame + margin]


def longest_silence(samples: np.ndarray, rate: int) -> float:
    """The longest stretch, in seconds, that stays 30 dB under the loudest sound, not counting clicks."""
    level = _sustained(frame_levels(samples, round(FRAME_S * rate)))
    return max((stop - start for start, stop in _runs(level < level.max() - 30)), default=0) * FRAME_S


def frame_levels(samples: np.ndarray, frame: int) -> np.ndarray:
    """Each frame's power in dB."""
    frames = np.pad(samples.astype(np.float64), (0, -len(samples) % frame), mode="reflect").reshape(-1, frame)
    return 10 * np.log10((frames**2).mean(axis=1) + 1e-14)


def _sustained(level: np.ndarray) -> np.ndarray:
    return ndimage.median_filter(level, _SUSTAINED, mode="constant", cval=level.min())


def _quantile(level: np.ndarray, share: float) -> float:
    return float(np.sort(level)[round(share * (len(level) - 1))])  # NumPy's own costs ten times as much


def _runs(mask: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _audible_above(level: np.ndarray) -> float:
    threshold = level.max() - 45  # low enough to keep an /f/
    if len(level) >= _STEADY:
        stretches = sliding_window_view(level, _STEADY)
        room = stretches[stretches.mean(axis=1).argmin()]
        if room.std() < 3 and room.max() < level.max() - 15:  # a steady quarter second is noise, not speech
            threshold = max(threshold, room.mean() + 3 + 3 * room.std())
    return float(min(threshold, level.max() - 10))


def _body(level: np.ndarray) -> tuple[int, int]:
    """The first and last frame of the syllables, and of the consonants that hang on to them."""
    sustained = _sustained(level)
    peak = sustained.max()
    floor = _quantile(sustained, 0.15)
    # A loud room shows as a long stretch at one level on both sides. In a word cut close, it is a consonant.
    near, top = np.abs(sustained - floor) < 4, sustained.argmax()
    in_room = near.sum() >= _ROOMY and min(near[:top].sum(), near[top:].sum()) >= _CLOSURE
    runs = _runs(sustained >= min(max(peak - 30, floor + 6 if in_room else -np.inf), peak - 10))
    loud = [(sustained[start:stop] >= peak - 20).sum() for start, stop in runs]
    syllables = [index for index, frames in enumerate(loud) if frames >= min(_SYLLABLE, max(loud))]
    first, last = syllables[0], syllables[-1]
    while first > 0 and runs[first][0] - runs[first - 1][1] <= _CLOSURE:
        first -= 1
    while last < len(runs) - 1 and runs[last + 1][0] - runs[last][1] <= _CLOSURE + 5:
        last += 1
    return runs[first][0], runs[last][1] - 1


def _soft_edge(above: np.ndarray, shortest: int) -> int:
    """How many of the frames that lead away from the word's body still belong to it.

    `above` marks those that stand out from the room. Beyond a gap, a sound counts if it lasts `shortest`.
    """
    kept = 0
    for start, stop in _runs(above[:_SOFT_EDGE]):
        gap = start - kept
        if gap <= _ASPIRATION or (gap <= _CLOSURE and stop - start >= shortest):
            kept = stop
    return kept


def _above_room(outside: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Which frames on one side of the word's body stand out. A room's noise may differ between the sides."""
    beyond = outside[_SOFT_EDGE:]
    room = _quantile(beyond, 0.6) if len(beyond) >= _CLOSURE else _quantile(level, 0.15)
    return outside >= max(level.max() - 45, room + 4)
