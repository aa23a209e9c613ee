"""Where jobs run: in this process, on this computer's cores, or on a Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from typing import Any, TypeVar

import cloudpickle
import joblib

from yoked_core.errors import YokedError, check_range, require_extra
from yoked_core.process_pool import process_pool
from yoked_core.progress import say
from yoked_humanexp.settings.machine import MAX_WORKERS

Key = TypeVar("Key")
Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_USUAL_WORKERS = 6  # at most, since each holds its own torch, about 0.5 GB


class Workers:
    def __init__(self, executor: Executor | None, width: int) -> None:
        self._executor = executor
        self._width = width

    def run(
        self, function: Callable[[Job], Outcome], jobs: Iterable[tuple[Key, Job]]
    ) -> Iterator[tuple[Key, Outcome]]:
        """Outcomes as they come. Only a few jobs exist at a time, so memory does not grow with the study."""
        if self._executor is None:
            yield from ((key, function(job)) for key, job in jobs)
            return
        waiting = iter(jobs)
        running: dict[Future[Outcome], Key] = {}
        while True:
            for key, job in islice(waiting, 2 * self._width - len(running)):
                # A pool would pickle it later, in a thread, while the caller may be changing what it holds.
                running[self._executor.submit(_call, cloudpickle.dumps((function, job)))] = key
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()


def _call(pickled: bytes) -> Any:
    function, job = pickle.loads(pickled)
    return function(job)


def open_workers(
    count: int | None, scheduler: str | None, device: str = "cpu"
) -> AbstractContextManager[Workers]:
    """A cluster if there is a scheduler. Otherwise a process a core, or just this one if a GPU works."""
    check_range("--workers", count, 1, MAX_WORKERS)
    if scheduler:
        return _cluster_workers(scheduler)
    cores = joblib.cpu_count()
    if count and count > (most := max(2, cores)):
        say(f"--workers is {count}, but more than {most} would only slow this computer. Using {most}.")
        count = most
    return _local_workers(count or (min(cores, _USUAL_WORKERS) if device == "cpu" else 1))


@contextmanager
def _local_workers(count: int) -> Iterator[Workers]:
    if count == 1:
        yield Workers(None, 1)
        return
    try:
        with process_pool(count) as pool, warnings.catch_warnings():
            # loky replaces a worker that has grown by importing torch. No job is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield Workers(pool, count)
            pool.shutdown()  # a worker that is killed leaks its libraries' locks, and Python warns of them
    except BrokenExecutor as error:
        raise YokedError(
            "A worker process died, perhaps for want of memory. Finished runs are kept: "
            "run again, with fewer --workers."
        ) from error


@contextmanager
def _cluster_workers(address: str) -> Iterator[Workers]:
    """Dask gives the jobs of a worker that dies to the others."""
    require_extra("dask")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise YokedError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give its address."
        ) from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # a job carries its arrays by design
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise YokedError(
                f"The scheduler has no workers. Start some with `dask worker {address}`."
            ) from None
        try:
            yield Workers(client.get_executor(pure=False), len(client.nthreads()))
        except (KilledWorker, CancelledError) as error:
            raise YokedError(
                f"The cluster at {address} lost its scheduler, or worker after worker. Finished runs are "
                "kept: see its logs, and run again."
            ) from error
