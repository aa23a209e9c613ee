"""The rules of a session, with no window. The app and the simulated participant both drive this."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from humanexp.events import EventLog
from humanexp.record import Record
from humanexp.schedule import Exposure, Trial
from humanexp.screens import Screen
from humanexp.settings.design import Design


class Session:
    """Starts at the first unfinished screen. Every `t` is seconds since the current screen was shown."""

    def __init__(self, screens: Sequence[Screen], design: Design, log: EventLog, past: Record) -> None:
        self.screens = screens
        self.design = design
        self._log = log
        done = [i for i, s in enumerate(screens) if s.key in past.screens and past.screens[s.key].done]
        self.index = max(done, default=-1) + 1
        earlier = None if self.finished else past.screens.get(self.screen.key)
        self._listens = Counter(listen.stimulus for listen in earlier.listens) if earlier else Counter()

    @property
    def finished(self) -> bool:
        return self.index == len(self.screens)

    @property
    def screen(self) -> Screen:
        return self.screens[self.index]

    @property
    def time_limit_s(self) -> float | None:
        """The cap on this screen's time. Practice has the same caps as the blocks."""
        content = self.screen.content
        if isinstance(content, str):
            return None
        return (
            self.design.max_study_s if isinstance(content, Exposure) else self.design.max_answer_s
        ) or None

    def open(self, environment: Mapping[str, Any]) -> None:
        self._log.append("opened", environment=environment)

    def show(self) -> None:
        self._log.append("shown", screen=self.screen.key)

    def note(self, event: str, t: float, **fields: object) -> None:
        """Log something that changes no state, such as a click."""
        self._log.append(event, screen=self.screen.key, t=round(t, 4), **fields)

    def can_listen(self, stimulus: str) -> bool:
        capped = self.design.max_listens and not isinstance(self.screen.content, str)
        return not capped or self._listens[stimulus] < self.design.max_listens

    def listen(self, stimulus: str, t: float) -> bool:
        """Count a listen, unless the cap forbids it."""
        if not self.can_listen(stimulus):
            return False
        self.note("listen", t, stimulus=stimulus)
        self._listens[stimulus] += 1
        return True

    def can_finish(self, response: Any = None) -> bool:
        """Nobody moves on without having played the word that they learn, are asked or choose."""
        content = self.screen.content
        if isinstance(content, Exposure):
            return self._listens[content.audio] > 0
        if isinstance(content, Trial):
            word = content.stimulus if content.task == "IR" else response
            return response in content.options and self._listens[word] > 0
        return True

    def finish(self, t: float, response: Any = None, *, timed_out: bool = False) -> bool:
        """Put the answer on disk and move on, if the rules allow it."""
        if not timed_out and not self.can_finish(response):
            return False
        self.note("done", t, response=response, timed_out=timed_out, left=len(self.screens) - self.index - 1)
        self._log.sync()
        self.index += 1
        self._listens.clear()
        return True
