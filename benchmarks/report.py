"""How long `yoked report` takes, at the usual size and at ten times the data.

    python benchmarks/report.py [--participants 24]

Each study has simulated participants and three stand-in learners with five seeds each, and each report is a
fresh process. The last line is the ratio of the two times.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.analysis.runs import add_learner
from tests.factories import make_study, simulate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--participants", type=int, default=24)
    usual = parser.parse_args().participants
    times = []
    with tempfile.TemporaryDirectory() as folder:
        study = make_study(Path(folder) / "study", files=True)
        for participants in (usual, 10 * usual):
            simulate(study, participants)
            for name, errors in (("triplet", 0.25), ("stum", 0.5), ("episodic", 0.05)):
                add_learner(study, name, seeds=5, errors=errors)
            program = f"from yoked.api.reports import report; report({str(study.path)!r})"
            start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
            times.append(time.perf_counter() - start)
            used = resource.getrusage(resource.RUSAGE_CHILDREN)
            cpu = sum(used[:2]) - sum(before[:2])
            megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            print(f"{participants} participants: {times[-1]:.1f} s, {cpu:.1f} s of CPU, {megabytes:.0f} MB")
    print(f"Ten times the data takes {times[1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main()
