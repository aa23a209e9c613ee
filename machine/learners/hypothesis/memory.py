"""A word has one guess. A guess that is confirmed is remembered better, and one that fails is replaced.

This is propose-but-verify (Trueswell, Medina, Hafri & Gleitman, 2013). From Pursuit (Stevens, Gleitman,
Trueswell & Yang, 2017) it takes that a guess may outlast a failure, and that a new guess avoids the
pictures that other words have.
"""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from yoked_machine.learners.hypothesis.table import GuessTable
from yoked_machine.learners.recognition.memory import Memory, Weight, at_most_one, passes_for, shares
from yoked_machine.learners.recognition.moments import Moment
from yoked_machine.parameters import Parameter


class _Recalled(NamedTuple):
    guess: np.ndarray  # (words, pictures met, ...): what each word on the screen calls to mind
    seen_as: np.ndarray  # (pictures, pictures met, ...)
    found: np.ndarray  # (words, pictures, ...): the chance that the word's guess is this picture
    free: np.ndarray  # (words, pictures, ...): how open the picture is to a new guess


class Guesses(Memory[GuessTable]):
    """The table holds the probability that each recording calls each picture to mind as its guess."""

    _make_table = GuessTable

    parameters: ClassVar[dict[str, Parameter]] = {
        "recall": Parameter(0, 1, 0.5, False, "The chance of remembering a new guess."),
        "confirmation": Parameter(
            0, 1, 0.7, False, "The share of failures to recall that confirming prevents."
        ),
        "persistence": Parameter(0, 1, 0.2, False, "The chance of keeping a guess whose picture is absent."),
        "exclusivity": Parameter(0, 1, 0.7, False, "How far a new guess avoids other words' pictures."),
        "leniency": Parameter(1, 3, 1.4, True, "In a test, a word is recognised this many times as far off."),
        **Memory.parameters,
    }

    def __init__(
        self, values: Mapping[str, np.ndarray], blocks: int, random: np.random.Generator | None = None
    ) -> None:
        super().__init__(values, blocks, random)
        self._heard = np.zeros(blocks, dtype=int)  # the rows up to this one have been written
        recall = self._values["recall"]
        self._recall_new, self._recall_confirmed = (
            chance * self._ability / (chance * self._ability + 1 - chance)
            for chance in (recall, recall + self._values["confirmation"] * (1 - recall))
        )

    def _study(self, moment: Moment, words: np.ndarray, pictures: np.ndarray, weight: Weight) -> None:
        self._learn(moment, words, self._recall(moment, words, pictures), weight)

    def _test(self, moment: Moment, words: np.ndarray, pictures: np.ndarray, weight: Weight) -> np.ndarray:
        guess, _, found, free = recalled = self._recall(moment, words, pictures)
        if moment.task == "match":
            odds = free[0, 0] * np.exp(self._values["yes_bias"])
            chosen = found[0, 0] + _rest(guess[0].sum(axis=0)) * odds / (1 + odds)
        elif moment.task == "IR":
            chosen = _known_or_guessed(found[0], free[0])
        else:
            open_ = moment.words.present * self._openness(guess.sum(axis=1) - found[:, 0])
            chosen = _known_or_guessed(at_most_one(found[:, 0]), open_)
            weight = weight * chosen[:, None]  # the other words' guesses are not put to the test
        self._learn(moment, words, recalled, weight)
        return chosen

    def _recall(self, moment: Moment, words: np.ndarray, pictures: np.ndarray) -> _Recalled:
        """A word calls up the guess of the most alike recording heard, if it passes for that one."""
        distance = moment.words.distance
        heard = np.arange(distance.shape[1])[:, None] <= self._heard
        distance = np.where(heard, distance, np.inf)
        leniency = 1 if moment.task == "study" else self._values["leniency"]  # a test's words are seldom new
        recognised = passes_for(distance.min(axis=1), leniency * self._values["word_confusion"])
        seen_as = at_most_one(pictures)
        guess, named = self._table.read(distance.argmin(axis=1), seen_as, words.shape[1])
        guess *= recognised[:, None]
        taken = (1 - words)[:, None] * named
        by_others = 1 - np.subtract(1, taken, out=taken).prod(axis=2)
        free = moment.pictures.present * self._openness(by_others)
        return _Recalled(guess, seen_as, np.einsum("wcbs,ocbs->wobs", guess, seen_as), free)

    def _learn(self, moment: Moment, words: np.ndarray, recalled: _Recalled, weight: Weight) -> None:
        """With the chance `weight`, each word's guess is verified, and kept or replaced."""
        guess, seen_as, found, free = recalled
        new = self._values["persistence"] * guess * (1 - seen_as.sum(axis=0))
        proposed = _rest(found.sum(axis=1) + new.sum(axis=1))[:, None] * shares(free, 1)
        places = np.arange(len(new))[:, None, None]
        remembered = self._recall_confirmed * found + self._recall_new * proposed
        new[places, moment.pictures.rows, np.arange(new.shape[2])] += remembered
        if self._random:
            new, guess = _draw(self._random, new), _draw(self._random, guess)
            weight = (self._random.random(new[:, :1].shape) < weight).astype(np.float32)
        self._heard = np.maximum(self._heard, moment.words.rows.max(axis=0))
        replaced = at_most_one(words) * (weight * moment.pictures.present[0])
        # A recording that is new starts with the guess that it called to mind.
        self._table.replace(moment.words.rows, guess, replaced, new)

    def _openness(self, taken: np.ndarray) -> np.ndarray:
        return _rest(self._values["exclusivity"] * taken) + 1e-4  # so that some option is always open


def _known_or_guessed(known: np.ndarray, openness: np.ndarray) -> np.ndarray:
    return known + _rest(known.sum(axis=0)) * shares(openness, 0)


def _rest(chance: np.ndarray) -> np.ndarray:
    return np.maximum(1 - chance, 0)


def _draw(random: np.random.Generator, chances: np.ndarray) -> np.ndarray:
    """One picture for each word, or none with the chance that is left."""
    passed = chances.cumsum(axis=1) > random.random(chances[:, :1].shape)
    return np.diff(passed, axis=1, prepend=False).astype(np.float32)
