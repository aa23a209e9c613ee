"""Blocks as arrays, so that one piece of code takes one person's block or a thousand people's at once."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from yoked_machine.block import Rejection, Trial
from yoked_machine.learners.recognition.distances import distances, feature_digest
from yoked_machine.protocol import Percept, Screen

Task = Literal["study", "choice", "rejection", "IR", "AR", "match"]


@dataclass(frozen=True)
class Choice:
    """The answer that was given to a test, right or wrong, for a learner that remembers its answers."""

    trial: Trial
    option: int

    @property
    def time_s(self) -> float:
        return self.trial.time_s


Experience = Screen | Trial | Choice | Rejection


def choice_made(trial: Trial, option: int | None) -> list[Choice]:
    """Empty after a time-out, and after a yes or no, which picks no pair."""
    return [] if option is None or trial.match else [Choice(trial, option)]


def contents(event: Experience) -> tuple[Task, Sequence[Percept], Sequence[Percept]]:
    """An event's task, the words that are heard and the pictures that are seen."""
    if isinstance(event, Screen):
        return "study", event.heard, event.images
    if isinstance(event, Rejection):
        return "rejection", (event.word,), (event.image,)
    if isinstance(event, Choice):
        return "choice", *contents(replace(event.trial, options=(event.trial.options[event.option],)))[1:]
    if event.query.kind == "image":
        return "AR", event.options, (event.query,)
    return "match" if event.match else "IR", (event.query,), event.options


@dataclass(frozen=True)
class Shown:
    """The words, or the pictures, of one moment in each block."""

    rows: np.ndarray  # (places, blocks): each one's row of memory; row 0 stands for an empty place
    distance: np.ndarray  # (places, rows, blocks): to each stimulus met so far, and infinite to the others

    @cached_property
    def present(self) -> np.ndarray:
        """(places, blocks, 1): 1 where a place is filled."""
        return (self.rows != 0).astype(np.float32)[..., None]


@dataclass(frozen=True)
class Moment:
    """One screen in each block. A block that has none at this moment has only empty places."""

    task: Task
    words: Shown
    pictures: Shown
    gap_s: np.ndarray  # (blocks,): since the block's last screen


@dataclass
class StimuliMet:
    """The different recordings, or pictures, that one block has met, numbered from 1 as they came."""

    rows: dict[bytes, int] = field(default_factory=dict)
    met: list[Percept] = field(default_factory=list)

    def enter(self, percepts: Sequence[Percept]) -> tuple[int, ...]:
        for percept in percepts:
            if self.rows.setdefault(feature_digest(percept), len(self.met) + 1) > len(self.met):
                self.met.append(percept)
        return tuple(self.rows[feature_digest(percept)] for percept in percepts)

    def show(self, percepts: Sequence[Percept]) -> Shown:
        """Enter these, as a moment of this block alone."""
        rows = self.enter(percepts) or (0,)
        return Shown(np.array(rows)[:, None], self._distances(rows)[..., None])

    def table(self) -> np.ndarray:
        """(rows, rows): the distances among all that has been met."""
        return self._distances(range(len(self.met) + 1))

    def _distances(self, rows: Sequence[int]) -> np.ndarray:
        table = np.full((len(rows), len(self.met) + 1), np.inf, dtype=np.float32)
        for place, row in enumerate(rows):
            if row:
                table[place, 1:] = distances(self.met[row - 1], self.met)
        return table


@dataclass(frozen=True, slots=True)
class CodedScreen:
    """One screen of one block, with each stimulus as its row in the learner's table."""

    task: Task
    words: tuple[int, ...]
    pictures: tuple[int, ...]
    time_s: float
    options: int = 0  # of a test whose answer is predicted


@dataclass(frozen=True)
class CodedBlock:
    """One person's block, with numbers in place of stimuli."""

    screens: tuple[CodedScreen, ...]
    word_distances: np.ndarray
    picture_distances: np.ndarray

    @property
    def key(self) -> Hashable:
        """Equal for two blocks that a learner cannot tell apart."""
        return self.screens, self.word_distances.tobytes(), self.picture_distances.tobytes()

    @property
    def options(self) -> int:
        return sum(screen.options for screen in self.screens)


class Batch:
    """Blocks laid side by side. Those whose next screens have the same task take them together."""

    def __init__(self, blocks: Sequence[CodedBlock]) -> None:
        self.size = len(blocks)
        self._words = _side_by_side([block.word_distances for block in blocks])
        self._pictures = _side_by_side([block.picture_distances for block in blocks])
        self._ticks = []
        left = [list(reversed(block.screens)) for block in blocks]
        clocks = np.zeros(self.size)
        while longest := max(left, key=len):
            task = longest[-1].task
            taken = [rest.pop() if rest and rest[-1].task == task else None for rest in left]
            times = np.array([each.time_s if each else 0.0 for each in taken])
            gaps, clocks = np.maximum(times - clocks, 0), np.maximum(times, clocks)
            words = _places([each.words if each else () for each in taken])
            pictures = _places([each.pictures if each else () for each in taken])
            options = np.array([each.options if each else 0 for each in taken])
            self._ticks.append((task, words, pictures, gaps, options))

    def moments(self) -> Iterator[tuple[Moment, np.ndarray]]:
        """Each moment, with each block's `CodedScreen.options`."""
        words_met = pictures_met = np.zeros(self.size, dtype=int)
        for task, words, pictures, gaps, options in self._ticks:
            words_met = np.maximum(words_met, words.max(axis=0))
            pictures_met = np.maximum(pictures_met, pictures.max(axis=0))
            shown = _shown(self._words, words, words_met), _shown(self._pictures, pictures, pictures_met)
            yield Moment(task, *shown, gaps), options


def _side_by_side(tables: Sequence[np.ndarray]) -> np.ndarray:
    rows = max(map(len, tables))
    return np.stack([np.pad(table, (0, rows - len(table)), constant_values=np.inf) for table in tables])


def _places(rows: Sequence[tuple[int, ...]]) -> np.ndarray:
    width = max(1, *map(len, rows))
    return np.array([[*each, *[0] * (width - len(each))] for each in rows]).T


def _shown(tables: np.ndarray, rows: np.ndarray, met: np.ndarray) -> Shown:
    width = met.max() + 1
    distance = tables[np.arange(len(met)), rows, :width].transpose(0, 2, 1)
    return Shown(rows, np.where(np.arange(width)[:, None] <= met, distance, np.inf))
