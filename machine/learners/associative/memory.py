"""Every word on a screen is associated with every picture on it, as far as attention goes round.

A fixed amount of attention that favours the pairs already known, and decay, follow Kachergis, Yu and
Shiffrin (2012). Words and pictures compete for each other as in Fazly, Alishahi and Stevenson (2010).
"""

from typing import ClassVar

import numpy as np

from yoked_machine.learners.associative.table import PairTable
from yoked_machine.learners.recognition.memory import Memory, Weight, at_most_one, shares
from yoked_machine.learners.recognition.moments import Moment
from yoked_machine.parameters import Parameter


class Associations(Memory[PairTable]):
    """The table holds the strength of each association, above the 1 of a pair that was never seen."""

    _make_table = PairTable

    parameters: ClassVar[dict[str, Parameter]] = {
        "learning_rate": Parameter(0.02, 200, 3, True, "The strength that one word with one picture gains."),
        "load": Parameter(0, 3, 0.5, False, "Attention to a word falls as the pairs shown to this power."),
        "competition": Parameter(0, 2, 0.5, False, "How far other associations hold a pair back."),
        "focus": Parameter(0.3, 8, 1.5, True, "How far the strongest pair wins attention and is chosen."),
        "extinction": Parameter(0, 1, 0.1, False, "The share of strength lost when half a pair comes alone."),
        **Memory.parameters,
    }

    def _study(self, moment: Moment, words: np.ndarray, pictures: np.ndarray, weight: Weight) -> None:
        self._learn(moment, _appeal(moment, self._evidence(words, pictures)), weight)
        rate = weight * self._values["extinction"]
        self._table.extinguish(rate * words.max(axis=0), rate * pictures.max(axis=0))

    def _test(self, moment: Moment, words: np.ndarray, pictures: np.ndarray, weight: Weight) -> np.ndarray:
        evidence = self._evidence(words, pictures)
        if moment.task == "match":
            return (1 + np.tanh((evidence[0, 0] + self._values["yes_bias"]) / 2)) / 2
        appeal = _appeal(moment, evidence)
        self._learn(moment, appeal, weight)
        return shares(appeal[0] if moment.task == "IR" else appeal[:, 0], 0)

    def _evidence(self, words: np.ndarray, pictures: np.ndarray) -> np.ndarray:
        """(words, pictures, ...): the log-odds for each pair, from its strength and its competitors'."""
        strength, of_word, of_picture = self._table.read(words, pictures)
        others = (1 + np.maximum(of_word[:, None] - strength, 0)) * (1 + np.maximum(of_picture - strength, 0))
        return self._values["focus"] * (np.log(1 + strength) - self._values["competition"] * np.log(others))

    def _learn(self, moment: Moment, attention: np.ndarray, weight: Weight) -> None:
        for _ in range(2):  # each word has one unit of attention, and no picture gets more than one
            attention = at_most_one(shares(attention, 1))
        pairs = np.maximum(moment.words.present.sum(axis=0) * moment.pictures.present.sum(axis=0), 1)
        rate = weight * self._ability * self._values["learning_rate"] * pairs ** (-self._values["load"] / 2)
        self._table.add(moment, rate * attention)


def _appeal(moment: Moment, evidence: np.ndarray) -> np.ndarray:
    """The odds for each pair on the screen, over those for the best."""
    present = moment.words.present[:, None] * moment.pictures.present
    evidence = evidence + (present - 1) * 1000
    return np.exp(np.maximum(evidence - evidence.max(axis=(0, 1)), -60)) * present
