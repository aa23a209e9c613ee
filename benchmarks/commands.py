"""Every command that needs no person, timed with its peak memory at the usual size and at ten times it.

The usual size is 24 participants, 60 items, and the paper's 655 and 100 classes for pre-training and STUM;
those two run at the usual size only. Memory is summed over the command's processes. All of it takes
hours on two cores, so a pattern can choose rows: python benchmarks/commands.py "status|report".
timing.py covers `run`.
"""

import argparse
import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from importing import make_set

import yoked
from humanexp.study import Study

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.factories import add_person

COMMANDS = [
    "--help",
    "init own --images set/images --audio set/audio",
    "stimuli check own",
    "simulate study --participants {participants}",
    "machine study --seeds 1 --learner episodic",
    "machine study --seeds 1 --learner triplet",
    "machine study --seeds 1 --learner stum",
    "machine study --seeds 1 --learner episodic --workers 2",  # nothing is left to do
    "status study",
    "report study",
    "power study",
    "export study dataset",
    "merge study room",
    "exclude study P1 --reason late",
    "withdraw study P1 --yes",
    "stimuli generate fresh --objects {items}",
]
USUAL_ONLY = ["pretrain weights", "stum train stum", "stum name stum set/images/object01-0.png", "demo"]


def prepare(command: str, scale: int) -> None:
    """Make what the command needs, whichever rows were chosen."""
    if ("set/" in command or "own" in command) and not Path("set").exists():
        make_set(Path("set"), scale)
    if command.endswith("own") and not Path("own").exists():
        yoked.init("own", images="set/images", audio="set/audio")
    if " study" in command and not Path("study").exists():
        yoked.init("study")
        shutil.copytree("study", "room")
    if " study" in command and not command.startswith("simulate"):
        yoked.simulate("study", participants=24 * scale)
    if re.match("merge|exclude|withdraw", command) and not (room := Study("room")).has_people:
        for number in range(24 * scale):
            add_person(room, f"P{number}", 1 + number % 6)
    if re.match("exclude|withdraw", command):
        yoked.merge("study", "room")


def measure(command: str) -> tuple[float, float]:
    """Seconds and megabytes."""
    program = [sys.executable, "-c", "from yoked.cli.main import main; main()", *command.split()]
    start, peak, pause = time.perf_counter(), 0, 0.02
    process = psutil.Popen(program, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(max(pause, (time.perf_counter() - start) / 200))
    if process.returncode:
        sys.exit(f"yoked {command} failed")
    return time.perf_counter() - start, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    given = parser.parse_args()
    print("| Command | Size | Seconds | Peak MB |\n| --- | --- | --- | --- |")
    for scale in given.scales:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for template in COMMANDS + USUAL_ONLY * (scale == 1):
                command = template.format(participants=24 * scale, items=60 * scale)
                if re.search(given.pattern, command):
                    with contextlib.redirect_stdout(sys.stderr):
                        prepare(command, scale)
                    seconds, megabytes = measure(command)
                    print(f"| `{command}` | {scale}x | {seconds:.2f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
