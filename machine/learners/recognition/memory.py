"""A table of words by pictures that fades, and that is reached through likeness and never by name.

Every array ends in the axes (blocks, settings): one block of one person, under one set of parameters.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, Generic, Protocol, TypeVar

import numpy as np

from yoked_machine.learners.recognition.moments import Moment
from yoked_machine.parameters import LAPSE, Parameter

# Slow, middling and fast learners, in standard deviations, and their shares (Gauss-Hermite quadrature).
ABILITIES = np.array([-(3**0.5), 0.0, 3**0.5])
ABILITY_SHARES = np.array([1, 4, 1]) / 6

Weight = np.ndarray | float  # of what a screen teaches, from 0 to 1

# Of recognition, as a function of log distance. The log-odds that two recordings are of one word fall at
# about this rate, going by the spreads of their distances within and between words.
_STEEPNESS = 16
_HOUR_S = 3600.0


class Table(Protocol):
    """What a learner knows of each word with each picture. Each learner stores that in its own way."""

    def fade(self, kept: np.ndarray) -> None:
        """Keep this (blocks, settings) share of everything."""

    def reject(self, word: np.ndarray, picture: np.ndarray) -> None:
        """Weaken each pair by the (rows, ...) chances that its word and picture are the rejected ones."""


OwnTable = TypeVar("OwnTable", bound=Table)


class Memory(ABC, Generic[OwnTable]):
    """`values` has each parameter, `own_answers` and `ability`, with one number for each setting."""

    _make_table: Callable[[int, int], OwnTable]  # from the numbers of blocks and of settings

    parameters: ClassVar[dict[str, Parameter]] = {
        "decay": Parameter(0.0005, 0.5, 0.01, True, "The share of memory that is lost with each screen."),
        "forgetting": Parameter(0.005, 2, 0.1, True, "A delay leaves (1 + hours) to minus this power."),
        "word_confusion": Parameter(
            0.02, 0.6, 0.15, True, "The distance at which two recordings pass for one word half the time."
        ),
        "picture_confusion": Parameter(
            0.02, 1.0, 0.25, True, "The distance at which two pictures pass for one object half the time."
        ),
        "test_learning": Parameter(0, 1, 0.3, False, "What a test teaches, as a share of a study screen."),
        "spread": Parameter(0, 3, 1, False, "The standard deviation of people's ability, on a log scale."),
        "yes_bias": Parameter(-4, 4, 0, False, "The log-odds of yes in a match trial, knowing nothing."),
        "lapse": LAPSE,
    }

    def __init__(
        self, values: Mapping[str, np.ndarray], blocks: int, random: np.random.Generator | None = None
    ) -> None:
        """With `random` it is one person, who makes draws. Without, it is the average over all draws."""
        self._values = {name: each.astype(np.float32) for name, each in values.items()}
        self._ability = np.exp(self._values["spread"] * self._values["ability"])
        self._random = random
        self._table = self._make_table(blocks, len(self._ability))

    def take(self, moment: Moment) -> np.ndarray | None:
        """Let time pass, and learn from a screen. A test gives the (options, ...) chance of each answer."""
        self._fade(moment)
        words = passes_for(moment.words.distance, self._values["word_confusion"])
        pictures = passes_for(moment.pictures.distance, self._values["picture_confusion"])
        if moment.task == "rejection":
            self._table.reject(words[0], pictures[0])
        elif moment.task == "study":
            self._study(moment, words, pictures, 1.0)
        elif moment.task == "choice":
            self._study(moment, words, pictures, self._values["test_learning"])
        else:
            # A test is studied as a screen, unless the pair that was chosen is studied in its place. A match
            # trial teaches nothing, as its one pair may be wrong.
            weight = self._values["test_learning"] * (1 - self._values["own_answers"])
            chosen = self._test(moment, words, pictures, weight * (moment.task != "match"))
            if moment.task == "match":
                chosen, options = np.stack([chosen, 1 - chosen]), np.ones((2, 1, 1), np.float32)
            else:
                options = (moment.pictures if moment.task == "IR" else moment.words).present
            return chosen + self._values["lapse"] * (shares(options, 0) - chosen)
        return None

    @abstractmethod
    def _study(self, moment: Moment, words: np.ndarray, pictures: np.ndarray, weight: Weight) -> None:
        """`words` and `pictures` are (places, rows, ...): the chance that each passes for each one met."""

    @abstractmethod
    def _test(self, moment: Moment, words: np.ndarray, pictures: np.ndarray, weight: Weight) -> np.ndarray:
        """The chance of each option, or in a match trial of yes, with no lapse. It then studies the test."""

    def _fade(self, moment: Moment) -> None:
        """Screens interfere, and a delay follows the power law of forgetting (Wixted & Ebbesen, 1991)."""
        screen = np.maximum(moment.words.present[0], moment.pictures.present[0]) * (
            moment.task not in ("choice", "rejection")
        )
        delay = (1 + moment.gap_s[:, None] / _HOUR_S).astype(np.float32)
        self._table.fade((1 - screen * self._values["decay"]) * delay ** -self._values["forgetting"])


def shares(weights: np.ndarray, axis: int) -> np.ndarray:
    """Weights as shares of their sum. Where all are zero they stay zero."""
    return weights / np.maximum(weights.sum(axis=axis, keepdims=True), 1e-35)


def at_most_one(chances: np.ndarray) -> np.ndarray:
    """Chances along the first axis, scaled down where they would add up to more than certainty."""
    return chances / np.maximum(chances.sum(axis=0), 1)


def passes_for(distance: np.ndarray, confusion: np.ndarray) -> np.ndarray:
    """The chance that one stimulus is taken for another, with a last axis for the settings."""
    half = np.maximum(confusion, 0.01) ** _STEEPNESS
    return half / (half + (distance**_STEEPNESS)[..., None])
