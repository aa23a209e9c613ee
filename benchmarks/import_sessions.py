"""Time and memory of `yoked import`, for people of 200 steps each, and how both grow with their number."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import pandas as pd

from yoked_stimuli import builtin

OBJECTS = sorted(path.stem for path in builtin.OBJECTS.glob("*.png"))
WORDS = sorted(path.name for path in builtin.WORDS.glob("*/"))


def log(people: int) -> pd.DataFrame:
    """Everyone has their own pairs, screens and options: 140 screens of three pairs, then 60 tests."""
    random, rows = Random(people), []
    for person in range(people):
        names = dict(zip(OBJECTS, random.sample(WORDS, len(WORDS)), strict=True))
        own = {"participant": f"P{person:04}", "group": "AB"[person % 2]}
        for _ in range(140):
            shown = random.sample(OBJECTS, 3)
            step = {"task": "study", "images": ";".join(shown), "audio": ";".join(map(names.get, shown))}
            rows.append(own | step | {"dwell_s": round(random.uniform(2, 9), 3)})
        for answer in OBJECTS:
            options = sorted({answer, *random.sample(OBJECTS, 7)}, key=lambda _: random.random())
            step = {"task": "IR", "images": ";".join(options), "audio": names[answer], "answer": answer}
            done = {"response": random.choice(options), "rt_s": round(random.uniform(1, 5), 3)}
            rows.append(own | step | done | {"half": 1 + (answer > "object30")})
    return pd.DataFrame(rows)


def measure(folder: Path, people: int) -> None:
    table, study = folder / f"{people}.csv", folder / f"study-{people}"
    log(people).to_csv(table, index=False)
    command = [sys.executable, "-m", "yoked", "import", study, table, "--stimuli", "builtin"]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status or len(list((study / "sessions").iterdir())) != people:
        raise SystemExit("The import failed.")
    print(
        f"{people:>5} people: {time.perf_counter() - start:5.1f} s "
        f"({usage.ru_utime + usage.ru_stime:.1f} s of processor), {usage.ru_maxrss / 1024:.0f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for size in map(int, sys.argv[1:] or (10, 250, 1000, 2000)):
            measure(Path(scratch), size)
