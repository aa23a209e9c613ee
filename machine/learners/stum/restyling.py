"""The teacher of pre-training's objects, who shows most of them in a shape and finish of their own.

Generated objects are all bright, smooth and on white. To a network that had seen only those, any two
photographs would look much alike, and two on black would look the same.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageEnhance

from yoked_machine.learners.stum.stream import FRAME_SIZE, Frame, Stretch
from yoked_machine.learners.stum.teacher import NamedObject, fixation
from yoked_stimuli.backdrop import distance_from

_RESTYLED = 0.7  # the share of fixations
_BACKDROPS = {255: 0.6, 0: 0.25, 90: 0.05, 130: 0.05, 190: 0.05}  # greys, and their chances
_VISIBLE = 15  # levels of 255 from the backdrop
_SIZE = (FRAME_SIZE, FRAME_SIZE)


def exhibit(objects: Sequence[Sequence[Frame]], seed: int) -> Iterator[Stretch]:
    """An endless and silent stream, from each object's views."""
    random = np.random.default_rng(seed)
    while True:
        views = objects[int(random.integers(len(objects)))]
        shown = restyled(views, random) if random.random() < _RESTYLED else views
        yield fixation(NamedObject(shown, []), random, silent=True)


def restyled(views: Sequence[Frame], random: Generator) -> list[Frame]:
    """The views with one new aspect ratio, size, saturation, darkness, texture and backdrop."""
    across, down = np.exp(random.uniform(-0.25, 0.15) + np.array([1, -1]) * random.uniform(0, 0.5) ** 1.5)
    stretch = (across, 0, FRAME_SIZE * (1 - across) / 2, 0, down, FRAME_SIZE * (1 - down) / 2)
    saturation = float(np.clip(random.uniform(-0.4, 1.5), 0, 1.3))
    levels = (255 * np.linspace(0, 1, 256) ** np.exp(random.uniform(-0.8, 1.2))).astype(int).tolist()
    texture, roughness = _texture(random), random.uniform(0, 0.8) ** 2
    grey = int(random.choice(list(_BACKDROPS), p=list(_BACKDROPS.values())))

    def restyle(view: Frame) -> Frame:
        old = tuple(view[0, 0].tolist())
        image = Image.fromarray(view).transform(
            _SIZE, Image.Transform.AFFINE, stretch, Image.Resampling.BILINEAR, fillcolor=old
        )
        mask = distance_from(image, Image.new("RGB", _SIZE, old)).point(lambda far: 255 * (far > _VISIBLE))
        image = Image.blend(
            ImageEnhance.Color(image).enhance(saturation).point(levels * 3), texture, roughness
        )
        return np.asarray(Image.composite(image, Image.new("RGB", _SIZE, (grey,) * 3), mask))

    return list(map(restyle, views))


def _texture(random: Generator) -> Image.Image:
    """Blotches of any fineness, which are more often grey than coloured."""
    side = int(random.integers(6, 64))
    noise = random.integers(
        256, size=(side, side, 3) if random.random() < 0.3 else (side, side), dtype=np.uint8
    )
    return Image.fromarray(noise).convert("RGB").resize(_SIZE, Image.Resampling.BILINEAR)
