"""How the time of fitting a cognitive learner grows with the size of one block.

    python benchmarks/fit_growth.py [--items 30 60 120 150]

A block of n items has 7n/3 study screens of three pairs and then n tests of eight options. The time is that
of one round of a search, which tries 13 settings, in milliseconds of processor time for each person.
"""

import argparse
import time

import numpy as np
from fit_blocks import factory_and_free

from yoked_machine.fitting.choosing import COGNITIVE
from yoked_machine.fitting.cognitive import BlockPredictor
from yoked_machine.learners.recognition.moments import CodedBlock, CodedScreen, Task

PEOPLE, SETTINGS, OPTIONS = 12, 13, 8


def make_block(items: int, random: np.random.Generator) -> CodedBlock:
    """The distances are like those among the built-in words and objects."""
    word_rows: dict[int, int] = {}
    picture_rows: dict[int, int] = {}

    def screen(task: Task, words: np.ndarray, pictures: np.ndarray, options: int = 0) -> CodedScreen:
        heard = tuple(word_rows.setdefault(item, len(word_rows) + 1) for item in words)
        seen = tuple(picture_rows.setdefault(item, len(picture_rows) + 1) for item in pictures)
        return CodedScreen(task, heard, seen, 0.0, options)

    def distances(mean: float, sd: float) -> np.ndarray:
        upper = np.triu(random.normal(mean, sd, (items, items)), 1)
        return np.pad(upper + upper.T, (1, 0), constant_values=np.inf).astype(np.float32)

    studied = [random.choice(items, 3, replace=False) for _ in range(7 * items // 3)]
    tested = [random.choice(items, OPTIONS, replace=False) for _ in range(items)]
    screens = [screen("study", each, each) for each in studied]
    screens += [screen("IR", each[:1], each, OPTIONS) for each in tested]
    return CodedBlock(tuple(screens), distances(0.23, 0.025), distances(0.55, 0.1))


def milliseconds(learner: str, items: int) -> float:
    random, (factory, free) = np.random.default_rng(0), factory_and_free(learner, {})
    predict = BlockPredictor(factory, [[make_block(items, random)] for _ in range(PEOPLE)])
    values = {name: each.value(random.normal(size=SETTINGS)) for name, each in free.items()}
    start = time.process_time()
    predict(values)
    return 1000 * (time.process_time() - start) / PEOPLE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, nargs="+", default=[30, 60, 120, 150])
    sizes = parser.parse_args().items
    for learner in COGNITIVE:
        milliseconds(learner, OPTIONS)  # so that no import is timed
        times = [milliseconds(learner, items) for items in sizes]
        each = ", ".join(f"{ms:.0f} ms at {items} items" for items, ms in zip(sizes, times, strict=True))
        power = np.polyfit(np.log(sizes), np.log(times), 1)[0]
        print(f"{learner}: {each}. The time grows as the items to the power {power:.1f}.", flush=True)


if __name__ == "__main__":
    main()
