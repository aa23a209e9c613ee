from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile

import yoked_stimuli
from yoked_stimuli.audio import load_audio
from yoked_stimuli.measures import speech
from yoked_stimuli.measures.speech import audit_speech, describe
from yoked_stimuli.measures.warping import FRAMES, warped_distances

FOLDERS = sorted((Path(yoked_stimuli.__file__).parent / "builtin" / "words").iterdir())[:12]
WORDS = [folder.name for folder in FOLDERS]


@pytest.fixture(scope="module")
def clean():
    return [
        describe(folder.name, path.stem.split("_")[0], *soundfile.read(path, dtype="float32"))
        for folder in FOLDERS
        for path in sorted(folder.iterdir())
    ]


def rows_of(utterances, word, speaker):
    return [row for row, one in enumerate(utterances) if (one.word, one.speaker) == (word, speaker)]


def test_warping_equals_the_recurrence_written_plainly():
    features = np.random.default_rng(0).normal(size=(2, FRAMES, 6)).astype(np.float32)
    features /= np.linalg.norm(features, axis=2, keepdims=True)
    cost = 1 - features[0] @ features[1].T

    @cache
    def best(i, j):
        if i < 0 or j < 0:
            return 0 if i == j == -1 else np.inf
        return cost[i, j] + min(
            best(i - 1, j - 1) + cost[i, j],
            best(i - 1, j - 2) + 2 * cost[i, j - 1],
            best(i - 2, j - 1) + 2 * cost[i - 1, j],
        )

    expected = best(FRAMES - 1, FRAMES - 1) / (2 * FRAMES)
    distances = warped_distances(features, np.array([0, 1, 0]), np.array([1, 0, 0]))
    assert distances == pytest.approx([expected, expected, 0], abs=1e-5)


def test_a_clean_set_has_no_faults(clean):
    audit = audit_speech(clean)
    assert (audit.alike, audit.odd) == ([], [])


def test_a_speaker_who_says_the_wrong_word_in_every_take_is_found(clean):
    planted = list(clean)
    rows = rows_of(clean, WORDS[0], "john")
    for row, other in zip(rows, rows_of(clean, WORDS[5], "john"), strict=True):
        planted[row] = replace(clean[other], word=WORDS[0])
    audit = audit_speech(planted)
    assert audit.odd == rows
    assert f"more like '{WORDS[5]}'" in audit.checks[rows[0]].reason


@pytest.mark.parametrize(
    "spoil",
    [
        lambda samples: np.random.default_rng(0).normal(0, 0.05, len(samples)),
        lambda samples: np.sin(np.arange(len(samples)) / 20),
        lambda samples: samples[: len(samples) // 3],
        lambda samples: np.tile(samples, 3),
    ],
    ids=["noise", "hum", "cut off", "said three times"],
)
def test_a_spoilt_recording_is_found(clean, spoil):
    samples, rate = soundfile.read(FOLDERS[3] / "cori_1.flac")
    assert audit_speech([*clean, describe(WORDS[3], "cori", spoil(samples), rate)]).odd == [len(clean)]


def test_one_word_under_two_names_is_found(clean):
    twin = rows_of(clean, WORDS[2], "awb")[0]
    planted = [
        replace(one, word="twin") if row in range(twin, twin + 12, 2) else one
        for row, one in enumerate(clean)
    ]
    assert [{pair.first, pair.second} for pair in audit_speech(planted).alike] == [{"twin", WORDS[2]}]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [slice(0), slice(1), slice(12), slice(0, 24, 12), slice(0, None, 12)])
def test_a_set_with_little_to_compare_raises_no_alarm(clean, rows):
    audit = audit_speech(clean[rows])
    assert (len(audit.checks), audit.alike, audit.odd) == (len(clean[rows]), [], [])


def test_warping_grows_no_faster_than_the_set(clean, monkeypatch):
    warped = []

    def counting(features, first, second):
        warped[-1] += len(first)
        return np.ones(len(first), dtype=np.float32)

    monkeypatch.setattr(speech, "warped_distances", counting)
    for copies in (1, 10):
        warped.append(0)
        audit_speech([replace(one, word=f"{one.word}{n}") for n in range(copies) for one in clean])
    assert warped[1] < 11 * warped[0]


def test_real_voices_raise_few_false_alarms_and_wrong_labels_are_found(shared_data):
    paths = sorted((shared_data / "fsdd").glob("*.wav"))
    real = [describe(*path.stem.split("_")[:2], load_audio(path, 16000), 16000) for path in paths]
    assert len(audit_speech(real).odd) < 0.05 * len(real)
    rows = range(7, 600, 31)
    for row in rows:
        real[row] = replace(real[row], word=str((int(real[row].word) + 1 + row % 9) % 10))
    assert len(set(rows) & set(audit_speech(real).odd)) >= 0.75 * len(rows)
