"""A memory as one participant, who takes a block step by step and whose answers are drawn by chance."""

import copy
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from yoked_machine.block import Rejection, Trial
from yoked_machine.learners.recognition.distances import feature_digest
from yoked_machine.learners.recognition.memory import ABILITIES, ABILITY_SHARES, Memory
from yoked_machine.learners.recognition.moments import Experience, Moment, StimuliMet, choice_made, contents
from yoked_machine.protocol import Percept, Screen


@dataclass(frozen=True)
class MemoryFactory:
    memory: type[Memory]
    values: Mapping[str, float]  # of every parameter, and of `own_answers`

    def __call__(self, seed: int, device: str = "cpu") -> "MemoryLearner":
        random = np.random.default_rng(seed)
        values = {**self.values, "ability": random.choice(ABILITIES, p=ABILITY_SHARES)}
        memory = self.memory({name: np.array([value]) for name, value in values.items()}, 1, random)
        return MemoryLearner(memory, seed, own_answers=bool(values["own_answers"]))


class MemoryLearner:
    def __init__(self, memory: Memory, seed: int, *, own_answers: bool) -> None:
        self._memory, self._seed, self._own_answers = memory, seed, own_answers
        self._words, self._pictures = StimuliMet(), StimuliMet()
        self._time_s = 0.0
        self._steps = 0

    def study(self, screen: Screen) -> None:
        self.take(screen)

    def reject(self, image: Percept, word: Percept, time_s: float) -> None:
        self.take(Rejection(image, word, time_s))

    def score(self, query: Percept, options: Sequence[Percept], time_s: float) -> list[float]:
        return self._drawn(Trial(query, tuple(options), time_s)).tolist()

    def match(self, image: Percept, word: Percept, time_s: float) -> float:
        yes, no = self._drawn(Trial(word, (image,), time_s, match=True))
        return float(yes - no)

    def view(self, query: Percept, options: Sequence[Percept], choice: int | None, time_s: float) -> None:
        trial = Trial(query, tuple(options), time_s, match=len(options) == 1)
        self.take(trial)
        for made in choice_made(trial, choice if self._own_answers else None):
            self.take(made)

    def take(self, event: Experience) -> np.ndarray:
        """The probability of each answer, which is empty unless it is a test."""
        task, words, pictures = contents(event)
        gap = np.array([max(event.time_s - self._time_s, 0.0)])
        self._time_s, self._steps = max(event.time_s, self._time_s), self._steps + 1
        chances = self._memory.take(Moment(task, self._words.show(words), self._pictures.show(pictures), gap))
        return np.empty(0) if chances is None else chances[:, 0, 0]

    def _drawn(self, trial: Trial) -> np.ndarray:
        """Log-probabilities with Gumbel noise, so that the highest is a draw from the probabilities.

        A copy answers, with noise of its own, so that an extra question changes no later answer.
        """
        chances = copy.deepcopy(self).take(trial)
        random = np.random.default_rng([self._seed, self._steps, zlib.crc32(feature_digest(trial.query))])
        return np.log(np.maximum(chances, 1e-30)) + random.gumbel(size=len(chances))
