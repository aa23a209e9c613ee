"""Small studies for tests."""

import json

import numpy as np
import soundfile
from PIL import Image

from yoked_humanexp.creation.studies import write_study
from yoked_humanexp.settings.file import Settings
from yoked_humanexp.simulation.sessions import take_headless, unfinished_simulations
from yoked_humanexp.store.enrolment import enrol
from yoked_humanexp.store.study import Study
from yoked_stimuli.audio import RATE
from yoked_stimuli.manifest import Stimulus, file_hash, write_manifest

COLOURS = ["RGB", "RBG", "GRB", "GBR", "BRG", "BGR"]


def make_stimuli(items=60, variants=10, speakers=6, takes=2, recoloured=True):
    """A manifest with no files behind it."""
    stimuli = []
    for number in range(items + 3):
        common = {"sha256": "", "practice": number >= items}
        for variant in range(variants):
            name = f"i{number}-{variant}"
            colours = COLOURS[variant % 6] if recoloured else ""
            stimuli.append(
                Stimulus(name, "image", f"object{number}", "", file=f"{name}.png", colours=colours, **common)
            )
        for speaker in range(speakers):
            for take in range(takes):
                name = f"a{number}-{speaker}-{take}"
                stimuli.append(
                    Stimulus(name, "audio", f"word{number}", f"voice{speaker}", file=f"{name}.flac", **common)
                )
    return stimuli


def make_study(folder, *, files=False, pairs=None, **design):
    """A study with the given design settings. With `files`, each item is a noise pattern and a 0.1 s tone."""
    settings = Settings.parse({"design": design}, "test")
    items = settings.design.block_size * len(settings.design.shots)
    kinds = max(settings.design.shots) + 2
    stimuli = make_stimuli(items, variants=kinds, speakers=kinds, takes=1) if files else make_stimuli(items)
    (folder / "stimuli").mkdir(parents=True)
    if files:
        stimuli = [_with_file(folder / "stimuli", stimulus) for stimulus in stimuli]
    write_manifest(folder / "stimuli", stimuli)
    write_study(folder, settings, stimuli, pairs)
    return Study(folder)


def add_person(study, participant, list_number=None):
    """A finished session that the study takes for a person's."""
    session = enrol(study, participant, list_number)
    take_headless(study, session)
    return session


def simulate(study, participants):
    for session in unfinished_simulations(study, participants):
        take_headless(study, session)


def rewrite_events(session, change):
    path = session.path / "events.jsonl"
    events = change([json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()])
    path.write_text("".join(json.dumps(event) + "\n" for event in events), encoding="utf-8")


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def edit_settings(study, old, new, file="study.toml"):
    """The study, opened again after the first `old` in one of its files has become `new`."""
    path = study.path / file
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
    return Study(study.path)


def _with_file(folder, stimulus):
    item, variant = map(int, stimulus.stimulus[1:].split("-")[:2])
    path = folder / stimulus.file
    if stimulus.kind == "image":
        pattern = np.random.default_rng(item).integers(0, 240, (4, 4, 3)) + variant
        Image.fromarray(pattern.astype(np.uint8)).resize((64, 64), Image.Resampling.NEAREST).save(path)
    else:
        tone = np.sin(2 * np.pi * (300 + 100 * item + variant) * np.arange(RATE // 10) / RATE)
        soundfile.write(path, 0.2 * tone, RATE)
    return Stimulus(**{**vars(stimulus), "sha256": file_hash(path)})
