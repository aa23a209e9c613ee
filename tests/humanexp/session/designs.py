"""Small schedules on a test study's stimuli, and ways through them with no window."""

from contextlib import contextmanager

from yoked_humanexp.schedule.step import Schedule, Step, numbered
from yoked_humanexp.session.screens import list_screens
from yoked_humanexp.settings.steps import StepSettings
from yoked_humanexp.settings.wording import read_wording
from yoked_humanexp.simulation.sessions import simulated_visit
from yoked_humanexp.store.enrolment import create_session
from yoked_humanexp.tasks.catalogue import TASKS
from yoked_humanexp.tasks.controls import Controls
from yoked_humanexp.view.widgets import Control


def step(task, pictures=(), words=(), answer=None, speaker=0, **more):
    """Pictures and words are the numbers of items, and so is the answer of IR and AR."""
    settings = {name: more.pop(name) for name in list(more) if name in StepSettings.model_fields}
    images, audio = tuple(f"i{n}-0" for n in pictures), tuple(f"a{n}-{speaker}-0" for n in words)
    if isinstance(answer, int):
        answer = f"i{answer}-0" if task == "IR" else f"a{answer}-{speaker}-0"
    return Step(
        task=task, images=images, audio=audio, answer=answer, settings=StepSettings(**settings), **more
    )


def enrol_on(study, steps, participant="p1", source="human", **labels):
    schedule = Schedule(list_number=1, steps=numbered(steps), labels=labels)
    with study.locked():
        return create_session(study, study.path / "sessions" / participant, source, schedule)


def kind(screen):
    """The task of a step, or else the screen's kind."""
    return screen.step.task if screen.kind == "step" else screen.kind


def places(shown):
    """The boxes of a step's controls, under their targets."""
    controls = Controls(shown, shown.options, str, lambda _: "ready", lambda _: True)
    return {w.target: w.box for w in TASKS[shown.task].show(shown, controls) if isinstance(w, Control)}


def screens_of(study, folder):
    wording = read_wording(study.path / "wording.toml")
    return list_screens(folder.schedule, study.settings.session, wording, folder.read_record())


@contextmanager
def sitting(study, folder):
    """A session and its simulated events."""
    with simulated_visit(study, folder, read_wording(study.path / "wording.toml"), {}) as visit:
        yield visit


def skip_to(study, folder, wanted):
    """Take screens up to the first that is wanted, by a test or by its kind, and return that one."""
    is_wanted = wanted if callable(wanted) else lambda screen: kind(screen) == wanted
    with sitting(study, folder) as (session, events):
        while not is_wanted(session.screen):
            session.handle(next(events))
        return session.screen


def every_setting():
    """Two visits that use each step setting."""
    timed = {"play": "auto", "onset_s": 0.2, "isi_s": 0.1, "duration_s": 2.5, "iti_s": (0.1, 0.3)}
    drill = {"phase": "drill", "criterion": 1, "max_repeats": 2, "feedback_s": 0.3}
    drill |= {"shuffle": ("steps", "positions")}
    return [
        step("page", text="Welcome to our lab."),
        step("study", (0, 1, 2), (2, 0, 1), fixation=True, **timed),
        step("study", (0, 1), (1, 0), **timed | {"iti_s": 0}),
        step("study", (2,), text="Here is another."),
        step("page", text="Rest.", duration_s=0.5),
        step("IR", (0, 1, 2), (0,), 0, feedback="correct", confidence=5, **drill),
        step("AR", (1,), (0, 1, 2), 1, feedback="correct", **drill),
        step("IR", (1, 2), (2,), 2, feedback="verify", play="auto", duration_s=1.2, confidence=3, **drill),
        step("match", (0,), (1,), "no", keys=("f", "j"), play="auto", visit=2, min_gap_h=12, max_gap_h=36),
        step("IR", (0, 2), (2,), 2, for_children=True, feedback="verify", feedback_s=0.3, visit=2),
        step("IR", (0, 2), (1,), visit=2),
    ]
