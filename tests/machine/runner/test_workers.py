import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from distributed import LocalCluster

from yoked_core.errors import YokedError
from yoked_machine.runner.workers import open_workers


def test_a_seed_gives_the_same_answers_however_runs_are_spread(bench):
    bench.add("noisy", "Nearest", noise=200)
    bench.run("noisy", seeds=1)
    bench.run("noisy", seeds=2)
    one_by_one = bench.runs("noisy")
    assert one_by_one[0] != one_by_one[1]
    shutil.rmtree(bench.path / "machine")
    bench.run("noisy", seeds=2, workers=2)
    assert bench.runs("noisy") == one_by_one


def test_a_cluster_with_no_study_on_disk_finishes_though_a_worker_is_killed(bench, tmp_path):
    bench.add("here", "Fragile", tally=f"'{tmp_path / 'other'}'", at=0)
    bench.add("there", "Fragile", tally=f"'{tmp_path / 'tally'}'", at=5, die="true")
    bench.run("here")
    # Each worker refuses to open anything in the study.
    (tmp_path / "no_study.py").write_text(
        "import sys\n"
        "def refuse(event, arguments):\n"
        f"    if event == 'open' and str(arguments[0]).startswith({str(bench.path)!r}):\n"
        "        raise FileNotFoundError(arguments[0])\n"
        "sys.addaudithook(refuse)\n",
        encoding="utf-8",
    )
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, protocol="tcp") as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        options = [
            "--no-nanny",
            "--no-dashboard",
            "--nthreads=1",
            "--host=127.0.0.1",
            "--preload=no_study.py",
        ]
        workers = [subprocess.Popen(command + options, cwd=tmp_path) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            assert bench.run("there", scheduler=cluster.scheduler_address) == 6
            assert {worker.poll() for worker in workers} == {9, None}
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert bench.runs("there") == bench.runs("here")


def test_a_local_worker_that_dies_gets_one_line(bench, tmp_path):
    bench.add("mine", "Fragile", tally=f"'{tmp_path / 'tally'}'", at=1, die="true")
    with pytest.raises(YokedError, match="worker process died"):
        bench.run("mine", workers=2)


def test_a_missing_device_is_named(bench):
    with pytest.raises(YokedError, match=r"no device 'tpu'.*cpu"):
        bench.run(f"{bench.code}:Nearest", device="tpu")


def test_workers_end_with_a_runner_that_is_killed(bench, tmp_path):
    bench.add("mine", "Stuck", folder=f"'{tmp_path}'")
    command = [sys.executable, "-m", "yoked", "machine", bench.path, "--learner", "mine", "--workers", "2"]
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as runner:
        while not list(tmp_path.glob("*.pid")):
            assert runner.poll() is None
            time.sleep(0.05)
        workers = runner.children(recursive=True)
        runner.kill()
    deadline = time.monotonic() + 60
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    left = list(filter(is_running, workers))
    for worker in left:
        worker.kill()
    assert len(workers) >= 2
    assert not left


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


LOCKING = """
import multiprocessing
from yoked_machine.runner.workers import open_workers

def keep_a_lock(name):
    setattr(multiprocessing, name, multiprocessing.RLock())  # as tqdm does

with open_workers(2, None) as pool:
    print(len(list(pool.run(keep_a_lock, [(name, name) for name in "abc"]))))
"""


def test_workers_end_with_no_warning_of_leaked_locks():
    ended = subprocess.run([sys.executable, "-c", LOCKING], capture_output=True, text=True, check=True)
    assert (ended.stdout, ended.stderr) == ("3\n", "")


class SlowToSend:
    def __reduce__(self):
        time.sleep(0.1)
        return int, ()


def test_a_job_is_sent_as_it_was_when_handed_over_though_the_caller_goes_on_using_it():
    shared = {"slow": SlowToSend()}

    def jobs():
        for number in range(4):
            yield number, shared
            shared[number] = "as a cached property is added"

    with open_workers(2, None) as pool:
        assert dict(pool.run(len, jobs())) == {0: 1, 1: 2, 2: 3, 3: 4}
