"""`yoked status` on the default design, with four learners at five seeds, as the study grows.

    python benchmarks/status.py [--participants 24 240] [--folder DIR]

Each time is the whole command, from starting Python. The participants are simulated, and the learners' runs
are made up, with as many answers as real ones. `--folder` keeps the study for another measurement.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yoked
from yoked_humanexp.store.study import Study

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.analysis.runs import add_learner

TARGET_S, SEEDS, REPEATS = 0.5, 5, 9


def grow(path: Path, participants: int) -> None:
    if not path.exists():
        yoked.init(path)
    yoked.simulate(path, participants=participants)
    study = Study(path)
    for name in study.settings.machine.learners:
        add_learner(study, name, seeds=SEEDS)


def time_command(*arguments: str) -> str:
    """The processor's time shows whether other work slowed the clock's."""
    clock, processor = [], []
    for _ in range(REPEATS):
        start, before = time.perf_counter(), os.times()
        subprocess.run([sys.executable, "-m", "yoked", *arguments], check=True, stdout=subprocess.DEVNULL)
        clock.append(time.perf_counter() - start)
        processor.append(sum(os.times()[2:4]) - sum(before[2:4]))
    return f"{statistics.median(clock):.2f} s ({statistics.median(processor):.2f} s of processor time)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--participants", type=int, nargs="+", default=[24, 240])
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        print(f"Medians of {REPEATS}; the target is {TARGET_S} s at 240. --help: {time_command('--help')}")
        study = (options.folder or Path(temporary)) / "study"
        for participants in sorted(options.participants):
            grow(study, participants)
            status = yoked.status(study)
            runs = sum(learner.current for learner in status.learners)
            took = time_command("status", str(study))
            print(f"{len(status.sessions)} participants, {runs} current runs: {took}")


if __name__ == "__main__":
    main()
