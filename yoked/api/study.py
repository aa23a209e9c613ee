"""Making a study and looking after its participants."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from yoked_core.errors import YokedError
from yoked_core.paths import optional_path
from yoked_core.progress import say

if TYPE_CHECKING:
    from humanexp.status import Status


def init(
    study: str | Path,
    *,
    images: str | Path | None = None,
    audio: str | Path | None = None,
    pairs: str | Path | None = None,
    shots: Sequence[int] | None = None,
    block_size: int | None = None,
    options: int | None = None,
    seed: int | None = None,
) -> Path:
    """Make a study folder and print what was understood. What is left out is built in, or the paper's."""
    from humanexp.creation import create_study
    from humanexp.settings.file import Settings
    from machine.catalogue import learner_help

    given = {"shots": shots, "block_size": block_size, "options": options, "seed": seed}
    design = {name: value for name, value in given.items() if value is not None}
    understood = create_study(
        Path(study),
        Settings.parse({"design": design}, "init"),
        images=optional_path(images),
        audio=optional_path(audio),
        pairs=optional_path(pairs),
        learner_help=learner_help(),
    )
    print("\n".join(understood))
    return Path(study)


def status(study: str | Path) -> "Status":
    """Who is done, interrupted or excluded, how full each list is, and which machine runs are missing."""
    from humanexp.status import study_status
    from humanexp.study import Study

    return study_status(Study(study))


def exclude(study: str | Path, participant: str, *, reason: str = "", undo: bool = False) -> None:
    """Keep a session out of the results and free its place on its list. Its data stays."""
    from humanexp import removal
    from humanexp.study import Study

    if not undo and not reason.strip():
        raise YokedError(f"Say why {participant} is excluded, with --reason. The report gives it.")
    removal.exclude(Study(study).session(participant), "" if undo else reason.strip())


def withdraw(study: str | Path, participant: str) -> None:
    """Delete a session for good, with the machine runs yoked to it, the report and the power estimate."""
    from humanexp import removal
    from humanexp.study import Study

    opened = Study(study)
    session = opened.session(participant)
    removal.withdraw(opened, session.uid)
    for other in opened.sessions():
        if other.enrolment.participant == participant:
            say(f"{other.participant} was also entered as {participant}. If it is theirs, withdraw it too.")


def merge(study: str | Path, other: str | Path) -> list[str]:
    """Bring people's sessions from another copy of the study into this one. Returns a line a change."""
    from humanexp import merging
    from humanexp.study import Study

    return merging.merge(Study(study), Study(other))
