"""Fit the cognitive learners to 726 published accuracies, with five folds of whole conditions.

The data has group means and no stimuli, so built-in pictures and recordings stand for its words and objects.

    python benchmarks/fit_xsl.py [--learner associative] [--seed 0] [--data FOLDER]
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from fit_blocks import built_in_percepts, factory_and_free, screen
from xsl_data import FOLDER, Condition, read_conditions

from yoked_machine.block import Trial
from yoked_machine.fitting.choosing import COGNITIVE
from yoked_machine.fitting.cognitive import BlockPredictor, code_block
from yoked_machine.fitting.crossvalidation import Split, deal_folds, fit_split
from yoked_machine.fitting.model import Model, Predict, TakenBlock, Values
from yoked_machine.learners.recognition.learner import MemoryFactory
from yoked_machine.learners.recognition.moments import CodedBlock
from yoked_machine.runner.workers import open_workers

FOLDS = 5
# Answers that a condition counts as. Samples of people differ by about 10 points whatever their size, so a
# condition says as much as 0.25 / 0.1**2 independent answers would.
WEIGHT = 25
# The stimuli are stand-ins, so their likeness means nothing, and the order of the tests is not known.
HELD = {"word_confusion": 0, "picture_confusion": 0, "test_learning": 0}


@dataclass(frozen=True)
class Case:
    block: CodedBlock
    right: np.ndarray  # for each option of each test, whether it is the answer


def case_of(condition: Condition) -> Case:
    pictures, words = built_in_percepts()
    screens = [
        screen([pictures[n] for n in seen], [words[n] for n in heard]) for heard, seen in condition.screens
    ]
    trials = [Trial(words[test.word], tuple(pictures[n] for n in test.options)) for test in condition.tests]
    block = TakenBlock((*screens, *trials), (None,) * len(trials), (True,) * len(trials))
    right = [np.arange(len(test.options)) == test.options.index(test.word) for test in condition.tests]
    return Case(code_block(block), np.concatenate(right))


def right_or_wrong(factory: MemoryFactory, cases: Sequence[Case]) -> Predict:
    """Which wrong answer people gave is not known."""
    predict = BlockPredictor(factory, [[case.block] for case in cases])
    right = np.concatenate([case.right for case in cases])

    def chances(values: Values) -> np.ndarray:
        accuracy = predict(values)[:, right]
        return np.stack([accuracy, 1 - accuracy], axis=-1).reshape(len(accuracy), -1)

    return chances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learner", nargs="+", default=COGNITIVE)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=FOLDER, help="the folder that xsl_data.py describes")
    arguments = parser.parse_args()
    conditions = read_conditions(arguments.data)
    cases = [case_of(condition) for condition in conditions]
    answers = [
        [WEIGHT / len(each.tests) * np.array([test.accuracy, 1 - test.accuracy]) for test in each.tests]
        for each in conditions
    ]
    folds = deal_folds([c.name for c in conditions], [""] * len(conditions), FOLDS, arguments.seed)
    with open_workers(None, None) as pool:
        for learner in arguments.learner:
            factory, free = factory_and_free(learner, HELD)
            model = Model(free, partial(right_or_wrong, factory), cases, answers)
            pairs = [
                (test.accuracy, chances[0])
                for fold, (_, predicted) in pool.run(
                    fit_split, [(f, Split(model, f, arguments.seed)) for f in folds]
                )
                for number, theirs in zip(fold, predicted, strict=True)
                for test, chances in zip(conditions[number].tests, theirs, strict=True)
            ]
            observed, expected = np.array(pairs).T
            r, error = np.corrcoef(observed, expected)[0, 1], ((observed - expected) ** 2).sum()
            print(
                f"{learner}: r = {r:.3f}, SSE = {error:.2f} on {len(pairs)} held-out accuracies", flush=True
            )


if __name__ == "__main__":
    main()
