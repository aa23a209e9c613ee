"""The rules of one visit. Events go in, a view comes out, and what happens is logged.

A front end only draws the view and reports input, so a person at the window and a simulated person with no
window go through the same rules.
"""

import math
from collections import deque
from collections.abc import Mapping
from random import Random
from typing import Any, Literal

from yoked_humanexp.session.log import FORMAT, EventLog
from yoked_humanexp.session.record import Record, ScreenRecord
from yoked_humanexp.session.scenes.forms import Questions
from yoked_humanexp.session.scenes.scene import DOUBLE_CLICK_S, LEAVING_KEYS, Interval, Outcome, Scene
from yoked_humanexp.session.screens import Screen, deciding, final_questions, list_screens, places
from yoked_humanexp.session.staging import Setup
from yoked_humanexp.view.events import Away, Event, Key, Press, Shown, Tick
from yoked_humanexp.view.view import View
from yoked_humanexp.view.widgets import Bar, Box, Symbol, Widget

Ending = Literal["finished", "visit over", "interrupted", "declined"]

_LINGER_S = 0.2  # a choice stays marked for this much of the blank that follows
_PAINT_S = 0.03  # a picture, on a slow computer
_SAME_PLACE = 12  # between the two clicks of a double click, on the canvas
_FIXATION = Symbol(Box.centred(376, 48, 48), "fixation")


class Session:
    """A `Program` that starts at the first unfinished screen. Call `open` before anything else."""

    def __init__(self, setup: Setup, log: EventLog, record: Record) -> None:
        self.setup, self.record, self._log = setup, record, log
        self._list_screens()
        self.index = max((i for i, s in enumerate(self.screens) if record.is_done(s.key)), default=-1) + 1
        if self.index == len(self.screens) and not record.finished:  # they were switched off in between
            self.screens.append(final_questions(self.screens[-1].step))
            self._numbers[self.screens[-1].key] = self.index
        self.screen = self.screens[min(self.index, len(self.screens) - 1)]
        self.ending: Ending | None = "finished" if record.finished else None
        self._interludes: deque[Scene] = deque()  # unlogged scenes that come before the screen's own
        self._question: Scene | None = None  # the interlude that asks whether to stop
        self._timed: tuple[str, float] | None = None  # the key and onset of what the clock just ended
        self._last_press: Press | None = None  # that ended a screen
        self._coming: list[Widget] | None = None
        self._onset = self._noted_at = 0.0

    def open(self, uid: str, environment: Mapping[str, Any]) -> None:
        self._append(
            "opened", format=FORMAT, uid=uid, environment=environment, wording=self.setup.wording.shown()
        )
        self._screen_scene = self._scene_of(self.screen)
        if self.index:  # no clock runs until the person is back in their seat
            self._interludes.append(self._welcome())

    @property
    def scene(self) -> Scene:
        return self._interludes[0] if self._interludes else self._screen_scene

    @property
    def in_interlude(self) -> bool:
        return bool(self._interludes)

    @property
    def over(self) -> bool:
        return self.ending is not None and not self._interludes

    @property
    def due(self) -> float:
        return self.scene.due

    @property
    def view(self) -> View:
        scene = self.scene
        header = self._header(self.screen)
        if self._interludes:
            header = header[:1] if isinstance(scene, Interval) else []
        if self._coming is None:
            self._coming = self._next_widgets()
        words = self._screen_scene.words + self._next_screen().step.audio
        widgets = [*header, *scene.widgets()]
        return View(scene, widgets, scene.sound, scene.pointer, self._coming, words, scene.fixed)

    def handle(self, event: Event) -> None:
        if self.over:
            return None
        if isinstance(event, Away):
            return self._pause(event.at, event.cause)
        if isinstance(event, Key) and event.name in LEAVING_KEYS:
            return self._pause(event.at, event.name)
        if isinstance(event, Press) and self._is_double_click(event):
            return None
        scene = self.scene
        if isinstance(event, Shown):
            self._log_flip(event.at)
        elif not self._interludes and event.at >= scene.onset:
            self._log_input(event)
        scene.handle(event)
        if outcome := scene.outcome:
            scene.hide()
            self._last_press = event if isinstance(event, Press) else self._last_press
            self._coming = None
            if self._interludes:
                self._leave_interlude(outcome)
            else:
                self._finish(outcome)
        return None

    # The log

    def _append(self, event: str, **fields: object) -> None:
        self.record.add(self._log.append(event, **fields))

    def _note(self, event: str, at: float, /, **fields: object) -> None:
        self._noted_at = max(self._noted_at, at)
        t = round(max(0.0, at - self._onset), 4)
        self.record.add(self._log.append(event, screen=self.screen.key, t=t, **fields))

    def _log_flip(self, at: float) -> None:
        if self._timed:
            (key, onset), self._timed = self._timed, None
            self._append("hidden", screen=key, t=round(at - onset, 4))
            if self._interludes:  # waiting for the disk would have held up the flip
                self._log.sync()
        if not self._interludes:
            self._onset = self._noted_at = at
            self._append("shown", screen=self.screen.key)

    def _log_input(self, event: Event) -> None:
        if isinstance(event, Press) and event.place:
            self._note(
                "click", event.at, target=event.target, x=round(event.place[0]), y=round(event.place[1])
            )
        elif isinstance(event, Key) and not self.screen.is_page:  # what is typed on a page may be taken back
            self._note("key", event.at, key=event.name)
        elif isinstance(event, Tick) and event.at < self.due:
            self._note("tick", event.at)

    # From screen to screen

    def _finish(self, outcome: Outcome) -> None:
        screen, scene, response = self.screen, self._screen_scene, outcome.response
        if screen.kind == "consent":
            if response == "decline":
                self._note("declined", outcome.at)
                self.ending = "declined"
                return
            response = {"agreed": True, "text": self.setup.wording("consent.text")}
        self._update_screens(outcome)
        left = len(self.screens) - self.index - 1
        following = self._next_screen() if left else None
        visit_over = {"visit_over": True} if following and following.step.visit != screen.step.visit else {}
        asked = {"asked": scene.asked} if isinstance(scene, Questions) else {}
        self._note(
            "done",
            outcome.at,
            response=response,
            timed_out=outcome.timed_out,
            left=left,
            **visit_over,
            **asked,
        )
        if outcome.by_clock:
            self._timed = screen.key, self._onset
        else:
            self._log.sync()
        self._interludes += self._interval(screen, scene, outcome, following)
        self.index, self.screen = self.index + 1, following or screen
        if following and not visit_over:
            self._screen_scene = self._scene_of(self.screen)
        else:
            self._interludes.append(Interval(outcome.at))  # takes the screen away, however short the blank
            self.ending = "visit over" if following else "finished"

    def _update_screens(self, outcome: Outcome) -> None:
        """List the screens again if this answer changes them: it calls for a repeat, or has no rating."""
        step = self.screen.step
        if self.screen.kind != "step" or not step.options:
            return
        if self.screen.key in self._deciding or (outcome.timed_out and step.settings.confidence):
            answered = ScreenRecord(done=True, response=outcome.response, timed_out=outcome.timed_out)
            self._list_screens(Record(screens=self.record.screens | {step.id: answered}))

    def _interval(
        self, screen: Screen, scene: Scene, outcome: Outcome, following: Screen | None
    ) -> list[Scene]:
        """A step's blank comes after its rating and feedback, which follow the answer at once."""
        if following and following.kind in ("confidence", "feedback"):
            return []
        settings, blank_s, cross = screen.step.settings, DOUBLE_CLICK_S, False
        if screen.kind in ("step", "confidence", "feedback"):
            (blank_s, longest_s), cross = settings.iti_s, settings.fixation
            if blank_s < longest_s:
                random = Random(f"{self.setup.design.seed}/blank/{self.setup.participant}/{screen.step.id}")
                blank_s = random.uniform(blank_s, longest_s)
        scenes: list[Scene] = [Interval(outcome.at + blank_s, lambda: [_FIXATION] * cross)] if blank_s else []
        if blank_s > _LINGER_S and outcome.response and not screen.is_page:
            scenes.insert(
                0, Interval(outcome.at + _LINGER_S, lambda: self._header(screen)[1:] + scene.widgets())
            )
        return scenes

    def _pause(self, at: float, cause: str) -> None:
        """A page covers the stimuli, so that a pause cannot be used to study off the clock."""
        if self.ending:
            return self._interludes.clear()
        scene = self.scene
        waits = self._interludes and not isinstance(scene, Interval)
        if not self._interludes and scene.onset < math.inf:
            self._note("paused", max(at, self._noted_at), by=cause)
            scene.hide()
        elif not waits:
            self._append("paused", by=cause)
        if cause == "close":
            self._interludes.clear()
            self.ending = "interrupted"
        elif cause == "escape" and scene is self._question:
            self._leave_interlude(Outcome(at))
        elif cause == "escape":
            self._question = self.setup.pages.named("stop", {"stop": "stop.stop", "go on": "stop.go_on"})
            self._interludes = deque([self._question])
        elif not waits:
            self._interludes = deque([self._welcome()])
        return None

    def _leave_interlude(self, outcome: Outcome) -> None:
        if isinstance(self._interludes.popleft(), Interval):
            return
        if outcome.response == "stop":
            self.ending = "interrupted"
        else:
            self._interludes.append(Interval(outcome.at + DOUBLE_CLICK_S))

    def _is_double_click(self, press: Press) -> bool:
        """The second click must not answer the next screen, however soon that comes."""
        last = self._last_press
        if not (last and last.place and press.place):
            return False
        return press.at - last.at < DOUBLE_CLICK_S and math.dist(press.place, last.place) < _SAME_PLACE

    # What is shown

    def _list_screens(self, record: Record | None = None) -> None:
        setup = self.setup
        self.screens = list_screens(setup.schedule, setup.settings, setup.wording, record or self.record)
        self._numbers = {screen.key: number for number, screen in enumerate(self.screens)}
        self._places = places(self.screens)
        self._deciding = deciding(self.screens)

    def _scene_of(self, screen: Screen) -> Scene:
        return self.setup.scene(screen, self.record, self._note)

    def _welcome(self) -> Scene:
        return self.setup.pages.named("resume", participant=self.setup.participant)

    def _next_screen(self) -> Screen:
        return self.screens[min(self.index + 1, len(self.screens) - 1)]

    def _header(self, screen: Screen) -> list[Widget]:
        if screen.step.settings.for_children:
            return []
        bar = Bar(Box.centred(24, 1140, 6), self._numbers[screen.key] / len(self.screens))
        return (
            [bar] if screen.is_page else [bar, *self.setup.heading(screen.step, self._places[screen.step.id])]
        )

    def _next_widgets(self) -> list[Widget]:
        """Painting makes clicks wait, so it is left to the blank unless that is too short for it."""
        if self._interludes:
            return [*self._header(self.screen), *self._screen_scene.widgets()]
        screen, following = self.screen, self._next_screen()
        needed_s = _PAINT_S * (3 + len(following.step.images))
        if screen.is_page or following.kind != "step" or screen.step.settings.iti_s[0] < needed_s:
            return [*self._header(following), *self._scene_of(following).widgets()]
        return []
