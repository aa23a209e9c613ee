from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import soundfile
from rapidfuzz.distance import Levenshtein

import yoked_stimuli
from yoked_stimuli.audio import LOUDNESS, loudness
from yoked_stimuli.generate.words import read_word_list, word_families
from yoked_stimuli.generate.words.builtin import BUILTIN_RATE
from yoked_stimuli.generate.words.inventing import BUILTIN_LIST, is_near_english, is_rude
from yoked_stimuli.generate.words.word import sound, syllables
from yoked_stimuli.importing.cells import resolve_cells
from yoked_stimuli.measures.speech import audit_speech, describe

BUILTIN = Path(yoked_stimuli.__file__).parent / "builtin"
FOLDERS = sorted([*(BUILTIN / "words").iterdir(), *(BUILTIN / "practice-words").iterdir()])
SPEAKERS = ("awb", "cori", "john", "ljspeech", "rms", "slt")


def test_the_words_are_trisyllabic_new_and_far_apart():
    words = read_word_list(BUILTIN_LIST)
    assert sorted(word.spelling for word in words) == sorted(folder.name for folder in FOLDERS)
    assert (len(words), len(list((BUILTIN / "practice-words").iterdir()))) == (63, 3)
    assert {syllables(word.phones) for word in words} == {3}
    assert not [word for word in words if is_near_english(word) or is_rude(word)]
    assert min(Levenshtein.distance(sound(a.phones), sound(b.phones)) for a, b in combinations(words, 2)) >= 5


def test_the_recordings_are_complete_even_and_pass_the_audit():
    heard, size = [], 0
    for folder in FOLDERS:
        paths = sorted(folder.iterdir())
        assert [path.name for path in paths] == [
            f"{name}_{take}.flac" for name in SPEAKERS for take in (1, 2)
        ]
        for path in paths:
            samples, rate = soundfile.read(path, dtype="float32")
            assert (rate, samples.ndim) == (BUILTIN_RATE, 1)
            assert loudness(samples, rate) == pytest.approx(LOUDNESS, abs=0.5)
            assert np.abs(samples).max() < 0.99
            heard.append(describe(folder.name, path.stem.split("_")[0], samples, rate))
            size += path.stat().st_size
    audit = audit_speech(heard)
    assert (audit.alike, audit.odd) == ([], [])
    assert size < 16_000_000


def test_a_trial_list_finds_the_minimal_pairs_by_name():
    pairs = word_families([1] * 4, 2, seed=2)
    cells = [
        ("audio", word.spelling + voice) for pair in pairs for word in pair for voice in ("", "/john", "/rms")
    ]
    assert len({source.path for source in resolve_cells(cells, None).found.values()}) == 24
