"""A picture turned, mirrored, scaled and moved in one resampling."""

import numpy as np
from PIL import Image

from yoked_stimuli.backdrop import Colour

_STRIP = 40  # pixels high; thinner strips cost more in calls than they save
_MARGIN = 3  # pixels around an outline, for its gaps and for the reach of resampling


def turn(
    source: Image.Image,
    size: int,
    step: complex,
    centre: tuple[float, float],
    *,
    mirrored: bool,
    resampling: Image.Resampling,
    backdrop: Colour,
    outline: np.ndarray | None = None,
) -> Image.Image:
    """A square of `size` pixels with the middle of the square `source` at `centre`.

    `step` is how far, and in which direction, one pixel to the right in the result goes in the source.
    If all but the backdrop lies within an `outline`, only that part is resampled. The outline is a line of
    points (x + iy) with no gap of over a few pixels.
    """
    cos, sin = step.real, step.imag
    a, b = (-cos, sin) if mirrored else (cos, -sin)
    middle = source.width / 2

    def part(left: int, top: int, right: int, bottom: int) -> Image.Image:
        x, y = centre[0] - left, centre[1] - top
        matrix = (a, b, middle - a * x - b * y, sin, cos, middle - sin * x - cos * y)
        shape = (right - left, bottom - top)
        return source.transform(shape, Image.Transform.AFFINE, matrix, resampling, fillcolor=backdrop)

    if outline is None:
        return part(0, 0, size, size)
    offsets = outline - complex(middle, middle)
    square = Image.new(source.mode, (size, size), backdrop)
    for box in _strips(complex(*centre) + (-offsets.conj() if mirrored else offsets) / step, size):
        square.paste(part(*box), box[:2])
    return square


def _strips(outline: np.ndarray, size: int) -> list[tuple[int, int, int, int]]:
    """Boxes (left, top, right, bottom), one under another, that cover an outline within a square."""
    rows = (np.add.outer([-_MARGIN, _MARGIN], outline.imag).clip(0, size - 1) // _STRIP).astype(int).ravel()
    columns = np.tile(outline.real, 2)
    lefts, rights = np.full(rows.max() + 1, np.inf), np.full(rows.max() + 1, -np.inf)
    np.minimum.at(lefts, rows, columns - _MARGIN)
    np.maximum.at(rights, rows, columns + _MARGIN + 1)
    ends = np.stack([lefts, rights], axis=1).clip(0, size).astype(int).tolist()
    return [
        (left, row * _STRIP, right, min((row + 1) * _STRIP, size))
        for row, (left, right) in enumerate(ends)
        if left < right
    ]
