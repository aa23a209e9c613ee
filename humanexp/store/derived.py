"""Folders made from people's data, such as the report, which a withdrawal must empty."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from yoked_core.atomic import is_draft
from yoked_core.errors import YokedError
from yoked_core.outputs import RECORD, OutputFolder
from yoked_humanexp.store.migration import earlier_outputs
from yoked_humanexp.store.roster import SESSIONS
from yoked_humanexp.store.stimulus_files import STIMULI
from yoked_humanexp.store.study import MACHINE, SETTINGS, Study

NOT_SEARCHED = (SESSIONS, STIMULI, MACHINE, ".git")  # for results, or for a user's copies of a session


@contextmanager
def derived_folder(
    study: Study | None, folder: Path, *, reads: Iterable[Path] = (), saw: Iterable[str] | None = None
) -> Iterator[Path]:
    """Yield an empty draft whose files then replace those that Yoked wrote to `folder` before.

    Nothing is written if somebody has withdrawn since `study` was opened. `reads` are input files, which are
    never replaced. `saw` holds the uids of the sessions that were used, so that anyone else's withdrawal can
    leave the folder alone.
    """

    def check() -> None:
        if study and study.withdrawn_since_opened():
            raise YokedError(
                f"A participant withdrew while this ran, so nothing was written to {folder}. Run it again."
            )

    outputs = OutputFolder(folder, earlier_outputs(folder))
    with outputs.replacing(reads=reads, inputs=saw, check=check) as draft:
        yield draft
    # A withdrawal is recorded before it deletes, so either it finds these files or this finds it.
    if study and study.withdrawn_since_opened():
        outputs.remove()
        check()


def derived_from(study: Study, uid: str) -> list[OutputFolder]:
    """The folders inside the study that hold, or may hold, something of this session."""
    found = [OutputFolder(path, earlier_outputs(path, page_needed=False)) for path in _candidates(study.path)]
    saw = ((outputs, outputs.read_record().inputs) for outputs in found)
    return [outputs for outputs, uids in saw if uids is None or uid in uids or not uid or outputs.drafts()]


def _candidates(study: Path) -> Iterator[Path]:
    for root, folders, files in os.walk(study):
        path = Path(root)
        if path == study:
            folders[:] = sorted({*folders} - {*NOT_SEARCHED})
        elif SETTINGS in files or is_draft(path):  # a backup inside the study is not ours to change
            folders.clear()
            continue
        if RECORD in files or OutputFolder(path).drafts() or path in (study / "report", study / "power"):
            yield path
