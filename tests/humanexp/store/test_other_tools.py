"""People who were run in another tool are looked after like anyone else."""

import shutil

import numpy as np
import pytest
import soundfile
from PIL import Image

import yoked
from tests.factories import add_person, contents
from tests.humanexp.store.rooms import counted, room
from yoked_humanexp.store.study import Study


def import_people(study, people, shade=0):
    """Each studies one of two pictures and is asked for it."""
    folder = study.with_name(f"{study.name}-files")
    folder.mkdir(exist_ok=True)
    for number, name in enumerate(("cup", "fan")):
        pixels = np.random.default_rng(number + shade).integers(0, 255, (64, 64, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(folder / f"{name}.png")
    soundfile.write(folder / "dax.wav", 0.2 * np.sin(np.arange(8000) / 5), 16000)
    rows = (f"{name},study,cup,dax,,\n{name},IR,cup;fan,dax,cup,cup\n" for name in people)
    (folder / "log.csv").write_text("participant,task,images,audio,answer,response\n" + "".join(rows))
    yoked.import_sessions(study, folder / "log.csv")
    return Study(study)


@pytest.fixture
def elsewhere(tmp_path):
    return import_people(tmp_path / "elsewhere", ["A", "B", "C"])


def test_they_merge_with_their_stimuli_and_leave_the_design_as_it_is(small_study, elsewhere):
    add_person(small_study, "P1")
    yoked.exclude(elsewhere.path, "B", reason="slept")
    yoked.merge(small_study.path, elsewhere.path)
    study = Study(small_study.path)
    study.check_stimuli(study.session("A").schedule.stimuli)
    add_person(study, "P2")
    assert counted(study) == ["A", "C", "P1", "P2"]
    assert yoked.merge(study.path, elsewhere.path) == []


def test_importing_in_two_rooms_adds_nobody_twice(tmp_path, elsewhere):
    other = import_people(tmp_path / "other", ["C", "D"])
    assert yoked.merge(elsewhere.path, other.path) == ["D: added."]


def test_a_withdrawal_outlasts_a_merge_and_another_import(elsewhere):
    backup = room(elsewhere)
    said = []
    yoked.withdraw(elsewhere.path, "A", confirm=said.append)
    assert "delete their rows" in said[0]
    yoked.merge(elsewhere.path, backup.path)
    assert counted(import_people(elsewhere.path, ["A", "B", "C"])) == ["B", "C"]
    assert [name for name, data in contents(elsewhere.path / "sessions/A").items() if data] == [
        "withdrawn.json"
    ]


def test_other_files_under_the_same_names_are_never_taken_for_ours(tmp_path, elsewhere):
    other = import_people(tmp_path / "other", ["D"], shade=5)
    yoked.merge(elsewhere.path, other.path)
    study = Study(elsewhere.path)
    for session in study.sessions():
        seen = other if session.participant == "D" else elsewhere
        assert all(study.stimuli[s].sha256 == seen.stimuli[s].sha256 for s in session.schedule.stimuli)


def test_a_folder_copied_in_without_its_stimuli_counts_once_a_merge_brings_them(small_study, elsewhere):
    shutil.copytree(elsewhere.path / "sessions/A", small_study.path / "sessions/A")
    assert yoked.status(small_study.path).sessions[0].state == "other design"
    yoked.merge(small_study.path, elsewhere.path)
    assert counted(Study(small_study.path)) == ["A", "B", "C"]


def test_status_invents_no_time_and_names_an_emptied_log(elsewhere):
    elsewhere.session("B").log.write_bytes(b"")
    first, second, _ = yoked.status(elsewhere.path).sessions
    assert (first.state, first.duration_s, first.accuracy) == ("finished", None, 1)
    assert second.state == "damaged"
