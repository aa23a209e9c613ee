"""A lab's own design with one of everything, for people who take it here and people run elsewhere."""

from functools import partial

from tests.factories import make_study
from tests.humanexp.session.designs import enrol_on, step
from yoked_humanexp.design.plan import Item
from yoked_humanexp.schedule.step import numbered
from yoked_humanexp.simulation.sessions import take_headless


def own_study(folder, *, files=False):
    pairs = [
        Item(object=f"object{n}", word=f"word{n}", labels={"shape": ["round", "spiky"][n % 2]})
        for n in range(4)
    ]
    return make_study(folder, files=files, pairs=pairs, shots=[1, 1], block_size=2)


asked = partial(step, speaker=1)  # tests have another speaker than study

STEPS = numbered(
    [
        step("page", text="Welcome"),
        asked("IR", [2, 3], [3], 3, phase="practice", block=9),
        step("study", [0, 1], [1, 0], play="auto", onset_s=0.5, duration_s=4),
        asked("IR", [0, 1], [0], labels={"item": "first guess"}),
        step("study", [0], [0], text="This is a dax."),
        asked("IR", [0, 1, 2, 3], [0], 0, confidence=5, labels={"talker": "new"}),
        asked("AR", [1], [0, 1, 2], 1, feedback="verify", labels={"talker": "old"}),
        asked("match", [1], [1], "yes", visit=2, labels={"file": "C:\\Users\\ann\\list.xlsx"}),
    ]
)


def add_own(study, name, steps=STEPS, **labels):
    session = enrol_on(study, steps, name, **labels)
    take_headless(study, session)
    return session
