import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from yoked_stimuli.builtin import OBJECTS
from yoked_stimuli.images import load_image
from yoked_stimuli.importing.variants import make_variants
from yoked_stimuli.measures.shape import TOO_ALIKE, describe, likeness, likeness_to, nearest_shapes

HOOK = [(60, 50), (140, 50), (140, 80), (90, 80), (90, 150), (60, 150)]
ARROW = [(100, 40), (150, 110), (112, 110), (112, 160), (88, 160), (88, 110), (50, 110)]


def figure(corners, colour="#d04010", backdrop="white"):
    image = Image.new("RGB", (200, 200), backdrop)
    ImageDraw.Draw(image).polygon(corners, colour)
    return image


def alike(first, second):
    return likeness(describe(first), describe(second))


@given(
    degrees=st.floats(0, 360), mirrored=st.booleans(), margin=st.integers(0, 40), shift=st.integers(-15, 15)
)
def test_turn_flip_size_place_and_colour_do_not_count(degrees, mirrored, margin, shift):
    copy = figure(HOOK, "#1030a0").rotate(
        degrees, Image.Resampling.BICUBIC, translate=(shift, 0), fillcolor="white"
    )
    copy = ImageOps.expand(ImageOps.mirror(copy) if mirrored else copy, margin, "white")
    assert alike(figure(HOOK), copy) >= TOO_ALIKE


def test_different_shapes_of_one_colour_are_not_alike():
    assert alike(figure(HOOK), figure(ARROW)) < 0.6


def test_the_backdrop_does_not_count():
    assert alike(figure(HOOK), figure(HOOK, backdrop="black")) >= TOO_ALIKE


def test_what_is_inside_the_outline_counts():
    square = [(40, 40), (160, 40), (160, 160), (40, 160)]
    hooked, pointed = figure(square), figure(square)
    ImageDraw.Draw(hooked).polygon(HOOK, "blue")
    ImageDraw.Draw(pointed).polygon(ARROW, "blue")
    assert alike(hooked, pointed) < TOO_ALIKE


def test_pictures_with_no_backdrop_are_told_apart():
    first, second = (
        Image.fromarray(np.random.default_rng(seed).integers(0, 256, (12, 12, 3), np.uint8)).resize(
            (200, 200)
        )
        for seed in (0, 1)
    )
    assert alike(first, second) < TOO_ALIKE <= alike(first, ImageOps.mirror(first))


def test_a_blank_or_a_speck_has_a_likeness():
    for image in (Image.new("RGB", (200, 200), "white"), figure([(100, 100), (101, 100), (101, 101)])):
        assert 0 <= alike(image, figure(HOOK)) < TOO_ALIKE


def test_many_at_once_agree_with_one_pair_at_a_time():
    hook, arrow = describe(figure(HOOK)), describe(figure(ARROW))
    score = likeness(hook, arrow)
    assert likeness(arrow, hook) == pytest.approx(score, abs=1e-5)
    assert likeness_to(hook, [hook, arrow] * 100) == pytest.approx([1, score] * 100, abs=1e-5)


def test_a_short_list_finds_every_copy_that_comparing_all_pairs_does(monkeypatch):
    monkeypatch.setattr("yoked_stimuli.measures.shape._SHORTLIST", 4)
    pictures = [load_image(path) for path in sorted(OBJECTS.glob("*.png"))]
    copies = [next(make_variants(picture, 1, count=1)).image for picture in pictures[:10]]
    shapes = list(map(describe, pictures + copies))
    every = np.array([likeness_to(shape, shapes) for shape in shapes]) * (1 - np.eye(70))
    flagged = [found for found in nearest_shapes(shapes, list(map(str, range(70)))) if found[2] >= TOO_ALIKE]
    assert [(row, other) for row, other, _ in flagged] == list(map(tuple, np.argwhere(every >= TOO_ALIKE)))
    assert len(flagged) == 20


def test_views_of_one_object_are_not_each_others_nearest():
    hook, arrow = describe(figure(HOOK)), describe(figure(ARROW))
    assert [found[:2] for found in nearest_shapes([hook, hook, arrow], "aab")] == [(0, 2), (1, 2), (2, 0)]
    assert nearest_shapes([hook, hook], "aa") == nearest_shapes([], []) == []


def test_a_recoloured_photograph_is_nearest_to_its_original(shared_data):
    photographs = [load_image(path) for path in sorted((shared_data / "noun").glob("*.jpg"))[:20]]
    shapes = [describe(photograph) for photograph in photographs]
    for index, photograph in enumerate(photographs):
        scores = likeness_to(describe(next(make_variants(photograph, index, count=1)).image), shapes)
        assert scores.argmax() == index
        assert scores.max() >= TOO_ALIKE
