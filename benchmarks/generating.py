"""The time of `yoked stimuli generate`, against an earlier version and at ten times the usual size.

Run: python benchmarks/generating.py [--against CHECKOUT] [--objects 60 600]   (Linux or macOS)

Each row is one run in a fresh process, with the voices already downloaded. Processor time includes Flite's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parents[1]
GENERATE = "import sys, yoked; yoked.generate_stimuli(sys.argv[1], objects=int(sys.argv[2]))"


def measure(checkout: Path, objects: int) -> tuple[float, float]:
    """Wall and processor seconds.

    Python looks in the working folder first. Each of the checkout's folders is linked there under both names
    that a version may import it by, such as `stimuli` and `yoked_stimuli`, so none is the installed one.
    """
    with tempfile.TemporaryDirectory() as work:
        for package in (path.parent for path in checkout.resolve().glob("*/__init__.py")):
            for name in (package.name, f"yoked_{package.name}"):
                Path(work, name).symlink_to(package)
        start, before = time.perf_counter(), os.times()
        subprocess.run([sys.executable, "-c", GENERATE, "set", str(objects)], cwd=work, check=True)
        wall, after = time.perf_counter() - start, os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--against", type=Path, help="a checkout of an earlier version, run at the first size"
    )
    parser.add_argument("--objects", type=int, nargs="+", default=[60, 600], help="the sizes of set")
    options = parser.parse_args()
    runs = [("this", HERE, objects) for objects in options.objects]
    if options.against:
        runs.insert(1, ("earlier", options.against, options.objects[0]))
    print("| Version | Objects | Wall (s) | CPU (s) | Wall ratio | CPU ratio |\n" + "| --- " * 6 + "|")
    first = None
    for version, checkout, objects in runs:
        wall, cpu = measure(checkout, objects)
        first = first or (wall, cpu)
        ratios = f"{wall / first[0]:.2f} | {cpu / first[1]:.2f}"
        print(f"| {version} | {objects} | {wall:.0f} | {cpu:.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
