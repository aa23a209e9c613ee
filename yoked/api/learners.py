"""Running and pre-training the machine learners."""

from collections.abc import Sequence
from pathlib import Path

from yoked_core.errors import YokedError, require_extra
from yoked_core.progress import say


def machine(
    study: str | Path,
    *,
    learners: str | Sequence[str] = (),
    seeds: int | None = None,
    lists: bool = False,
    device: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
) -> dict[str, int]:
    """Let learners take each finished session's schedule. Returns the runs computed for each learner.

    Only missing and stale runs are computed. With `lists`, or with no finished session, the learners
    take the counterbalancing lists themselves.
    """
    require_extra("machine")
    from humanexp.results import configured_learners
    from humanexp.settings.machine import MAX_SEEDS
    from humanexp.study import Study
    from humanexp.subjects import analysed_subjects, list_subjects
    from machine.running.runner import run_learners

    if seeds is not None and not 1 <= seeds <= MAX_SEEDS:
        raise YokedError(f"--seeds is {seeds}. Choose a number from 1 to {MAX_SEEDS}.")
    if workers is not None and workers < 1:
        raise YokedError(f"--workers is {workers}. Choose 1 or more.")
    opened = Study(study)
    subjects = list_subjects(opened) if lists else analysed_subjects(opened)
    if not lists and subjects[0].source == "list":
        say("No session has finished, so the learners take the lists.")
    return run_learners(
        opened,
        [learners] if isinstance(learners, str) else learners or configured_learners(opened),
        subjects,
        seeds=seeds or opened.settings.machine.seeds,
        device=device,
        workers=workers,
        scheduler=scheduler,
    )
