"""Turning, mirroring and recolouring a picture, which stand in for the views that a stream lacks."""

import cmath
import math
from collections.abc import Sequence
from itertools import permutations

import numpy as np
from numpy.random import Generator
from PIL import Image

from yoked_machine.learners.stum.stream import FRAME_SIZE, Frame
from yoked_stimuli.turning import turn

_CENTRE = complex(FRAME_SIZE, FRAME_SIZE) / 2
_SCALES = (0.93, 1.15)
_ORDERS = list(permutations(range(3)))
_ANGLES = 24


def turned(frame: Frame, random: Generator) -> Frame:
    """The frame at any angle, perhaps mirrored, a little moved and scaled, its channels in any order."""
    step = cmath.rect(random.uniform(*_SCALES), random.uniform(0, 2 * math.pi))
    centre = _CENTRE + complex(*random.uniform(-4, 4, 2))
    return _posed(frame, step, centre, random.random() < 0.5, _ORDERS[int(random.integers(len(_ORDERS)))])


def all_round(frame: Frame) -> list[Frame]:
    """The frame at evenly spaced angles. Each order of its channels comes as often mirrored as not."""
    frames = []
    for number in range(_ANGLES):
        lap, place = divmod(number, len(_ORDERS))
        step = cmath.rect(sum(_SCALES) / 2, 2 * math.pi * number / _ANGLES)
        frames.append(_posed(frame, step, _CENTRE, (lap + place) % 2 == 1, _ORDERS[place]))
    return frames


def _posed(frame: Frame, step: complex, centre: complex, mirrored: bool, order: Sequence[int]) -> Frame:
    channels = turn(
        Image.fromarray(frame),
        FRAME_SIZE,
        step,
        (centre.real, centre.imag),
        mirrored=mirrored,
        resampling=Image.Resampling.NEAREST,
        backdrop=tuple(frame[0, 0].tolist()),
    ).split()
    return np.asarray(Image.merge("RGB", [channels[i] for i in order]))
