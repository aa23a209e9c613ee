"""A lab's own design with one of everything, for people who take it here and people run elsewhere."""

from tests.factories import make_study
from yoked_humanexp.design.plan import Item
from yoked_humanexp.schedule.step import Schedule, Step, numbered
from yoked_humanexp.settings.steps import StepSettings
from yoked_humanexp.simulation.sessions import take_headless
from yoked_humanexp.store.enrolment import create_session


def own_study(folder, *, files=False):
    pairs = [
        Item(object=f"object{n}", word=f"word{n}", labels={"shape": ["round", "spiky"][n % 2]})
        for n in range(4)
    ]
    return make_study(folder, files=files, pairs=pairs, shots=[1, 1], block_size=2)


def step(task, images, audio, answer=None, *, settings=None, **more):
    """Stimuli are given by their items' numbers. Tests have another speaker."""
    kind = "i{}-0" if task == "IR" else "a{}-1-0"
    return Step(
        task=task,
        images=tuple(f"i{n}-0" for n in images),
        audio=tuple(f"a{n}-{int(task != 'study')}-0" for n in audio),
        answer=kind.format(answer) if isinstance(answer, int) else answer,
        settings=StepSettings(**settings or {}),
        **more,
    )


STEPS = numbered(
    [
        Step(task="page", text="Welcome"),
        step("IR", [2, 3], [3], 3, phase="practice", block=9),
        step("study", [0, 1], [1, 0], settings={"play": "auto", "onset_s": 0.5, "duration_s": 4}),
        step("IR", [0, 1], [0], labels={"item": "first guess"}),
        step("study", [0], [0], text="This is a dax."),
        step("IR", [0, 1, 2, 3], [0], 0, settings={"confidence": 5}, labels={"talker": "new"}),
        step("AR", [1], [0, 1, 2], 1, settings={"feedback": "verify"}, labels={"talker": "old"}),
        step("match", [1], [1], "yes", visit=2, labels={"file": "C:\\Users\\ann\\list.xlsx"}),
    ]
)


def enrol_own(study, name, steps=STEPS, **labels):
    schedule = Schedule(list_number=1, steps=steps, labels=labels)
    return create_session(study, study.path / "sessions" / name, "human", schedule)


def add_own(study, name, steps=STEPS, **labels):
    session = enrol_own(study, name, steps, **labels)
    take_headless(study, session)
    return session
