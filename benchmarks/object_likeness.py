"""How easy sets of objects are to tell apart by shape, with the built-in set first.

python benchmarks/object_likeness.py [FOLDER]...
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from yoked_stimuli import builtin
from yoked_stimuli.images import load_image
from yoked_stimuli.importing.layouts import by_name, find_images
from yoked_stimuli.importing.variants import make_variants
from yoked_stimuli.measures.shape import TOO_ALIKE, describe, likeness_to


def overlap_of_silhouettes(pictures: list[Image.Image]) -> np.ndarray:
    """A second opinion, not the measure that chose the objects: best-turn intersection over union."""
    turned = []
    for picture in pictures:
        mask = Image.fromarray(255 * (np.asarray(picture).min(axis=2) < 225).astype(np.uint8)).resize(
            (48, 48)
        )
        both = (mask, mask.transpose(Image.Transpose.FLIP_LEFT_RIGHT))
        turned.append([np.ravel(one.rotate(degrees)) > 127 for one in both for degrees in range(0, 360, 10)])
    masks = np.array(turned, np.float32)  # (object, turn, pixel)
    shared = masks @ masks[:, 0].T
    return (shared / (masks.sum(axis=2)[..., None] + masks[:, 0].sum(axis=1) - shared)).max(axis=1)


def row(name: str, paths: list[Path]) -> str:
    pictures = [load_image(path) for path in paths]
    variants = [next(make_variants(picture, seed, count=1)).image for seed, picture in enumerate(pictures)]
    shapes, itself = [describe(picture) for picture in pictures], np.eye(len(paths))
    others = np.array([likeness_to(shape, shapes) for shape in shapes]) * (1 - itself)
    copies = np.array([likeness_to(describe(variant), shapes) for variant in variants])
    cells = [
        name,
        len(paths),
        f"{np.median(others.max(axis=1)):.2f}",
        f"{others.max():.2f}",
        (others >= TOO_ALIKE).sum() // 2,
        f"{copies.diagonal().min():.2f}",
        f"{np.median((overlap_of_silhouettes(variants) - itself).max(axis=1)):.2f}",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


if __name__ == "__main__":
    print(
        "| Set | Objects | Nearest neighbour, median | Most alike pair | Pairs too alike "
        "| Own variant, lowest | Silhouette overlap with nearest, median |\n" + "| --- " * 7 + "|"
    )
    print(row("built-in", [source.path for folder in builtin.ALL_OBJECTS for source in find_images(folder)]))
    for folder in map(Path, sys.argv[1:]):
        print(row(folder.name, [views[0].path for views in by_name(find_images(folder)).values()]))
