import pickle

import numpy as np
import pytest
from PIL import ImageOps

from yoked_core.errors import YokedError
from yoked_core.vectors import unit
from yoked_machine.learners.stum.pretrained import read_heads
from yoked_machine.learners.stum.recipe import StumSettings, stum_recipe
from yoked_machine.protocol import Percept, Screen
from yoked_stimuli.audio import load_audio
from yoked_stimuli.builtin import OBJECTS, WORDS
from yoked_stimuli.images import load_image
from yoked_stimuli.importing.layouts import by_name, find_audio, find_images
from yoked_stimuli.importing.variants import make_variants


def test_the_shipped_weights_name_new_variants_in_a_new_voice_after_one_exposure(tmp_path):
    recipe = stum_recipe(StumSettings(), tmp_path)
    assert recipe.files[0].stat().st_size <= 15e6
    extract = {kind: extractor.load("cpu") for kind, extractor in recipe.features.items()}

    def percept(kind, data):
        return Percept(kind, np.empty(0), {kind: extract[kind](data)})

    pictures = [
        [percept("image", np.asarray(v.image)) for v in make_variants(load_image(source.path), 0, 2, 160)]
        for source in find_images(OBJECTS)[:10]
    ]
    words = [
        [percept("audio", load_audio(source.path, 16000)) for source in (sources[-3], sources[-1])]
        for sources in list(by_name(find_audio(WORDS)).values())[:10]
    ]
    learner = pickle.loads(pickle.dumps(recipe.load()))(0, "cpu")
    for picture, word in zip(pictures, words, strict=True):
        learner.study(Screen((picture[0],), (word[0],), ((0.5, 2),), 4))
    answers = [np.argmax(learner.score(picture[1], [word[1] for word in words], 0)) for picture in pictures]
    assert np.mean(np.equal(answers, range(10))) >= 0.7


def test_the_shipped_weights_see_an_object_alike_in_every_variant_and_tell_grey_ones_on_black_apart(tmp_path):
    recipe = stum_recipe(StumSettings(), tmp_path)
    see, centre = recipe.features["image"].load("cpu"), read_heads(recipe.files[0])["image"].mean
    pictures = [ImageOps.invert(load_image(one.path).convert("L")) for one in find_images(OBJECTS)[:8]]
    seen = [[see(np.asarray(v.image)) for v in make_variants(one, 0, 2, 160)] for one in pictures]
    first, second = unit(np.array(seen) - centre).transpose(1, 0, 2)
    cosines = first @ second.T
    assert cosines.diagonal().min() > 0.9
    assert cosines[~np.eye(8, dtype=bool)].mean() < 0.6


def test_wrong_weights_are_named(tmp_path):
    with pytest.raises(YokedError, match=r"absent\.safetensors is missing"):
        stum_recipe(StumSettings(weights="absent.safetensors"), tmp_path)
    (tmp_path / "other.safetensors").write_bytes(b"\x02" + bytes(7) + b"{}")
    with pytest.raises(YokedError, match="does not hold a pre-trained STUM"):
        stum_recipe(StumSettings(weights="other.safetensors"), tmp_path).load()
