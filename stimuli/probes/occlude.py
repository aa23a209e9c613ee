"""An object partly hidden behind grey squares."""

import numpy as np
from PIL import Image

from yoked_stimuli.backdrop import distance_from, find_backdrop
from yoked_stimuli.images import GREY

_SQUARES = 20  # a side


def degrade(image: Image.Image, share: float, rng: np.random.Generator) -> Image.Image:
    """Squares fall at random until `share` of the object is hidden, or of the picture if it shows a scene.

    They fall on the backdrop too, since squares on the object alone would draw its outline.
    """
    pixels = np.array(image)
    rows, columns = (np.arange(side) * _SQUARES // side for side in pixels.shape[:2])
    # When each pixel's square falls, (height, width).
    order = np.argsort(rng.random(_SQUARES**2))[rows[:, None] * _SQUARES + columns]
    last = np.quantile(order[_object(image)], share) if share < 1 else order.max()
    pixels[order <= last] = GREY
    return Image.fromarray(pixels)


def _object(image: Image.Image) -> np.ndarray:
    if backdrop := find_backdrop(image):
        distance = np.asarray(distance_from(image, backdrop.picture(image.size)))
        if (mask := distance > 2 * backdrop.tolerance).any():
            return mask
    return np.ones((image.height, image.width), dtype=bool)
