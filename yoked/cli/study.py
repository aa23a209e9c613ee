from pathlib import Path
from typing import Annotated

import typer

from yoked.api import study as api
from yoked.cli.arguments import Audio, Images, StudyFolder
from yoked_core.errors import YokedError

commands = typer.Typer()

Participant = Annotated[str, typer.Argument(metavar="ID", help="The participant, as `yoked status` shows.")]


@commands.command()
def init(
    study: StudyFolder,
    images: Images = None,
    audio: Audio = None,
    pairs: Annotated[Path | None, typer.Option(help="A CSV with object, word and any conditions.")] = None,
    shots: Annotated[str | None, typer.Option(help="One block per entry.  [default: 1,1,2,2,3,3]")] = None,
    block_size: Annotated[int | None, typer.Option(help="Items in a block.  [default: 10]")] = None,
    options: Annotated[int | None, typer.Option(help="Choices in a trial.  [default: the block]")] = None,
    seed: Annotated[int | None, typer.Option(help="Decides pairs, lists and orders.  [default: 0]")] = None,
) -> None:
    """Make a study, from the built-in stimuli or your own."""
    try:
        counts = None if shots is None else [int(count) for count in shots.split(",")]
    except ValueError:
        raise YokedError(f"--shots is '{shots}'. Give whole numbers and commas, such as 1,2,3.") from None
    api.init(
        study,
        images=images,
        audio=audio,
        pairs=pairs,
        shots=counts,
        block_size=block_size,
        options=options,
        seed=seed,
    )
    print(f"Made {study}. Its settings are in {study / 'study.toml'}.")


@commands.command()
def status(study: StudyFolder) -> None:
    """Show participants, lists and missing machine runs."""
    print(api.status(study))


@commands.command()
def exclude(
    study: StudyFolder,
    participant: Participant,
    reason: Annotated[str, typer.Option(help="Why; the report gives it.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Count the session again.")] = False,
) -> None:
    """Leave a participant out of the results and free their place."""
    api.exclude(study, participant, reason=reason, undo=undo)
    print(f"{participant} is {'no longer ' * undo}excluded. Run `yoked report` again to update the results.")


@commands.command()
def withdraw(
    study: StudyFolder,
    participant: Participant,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a participant's data and all that derives from it."""
    if not yes:
        typer.confirm(
            f"Delete {participant}'s session, their machine runs and the report for good?", abort=True
        )
    api.withdraw(study, participant)
    print(f"{participant} is withdrawn. Exports, backups and other rooms' copies are yours to delete.")


@commands.command()
def merge(
    study: StudyFolder,
    other: Annotated[Path, typer.Argument(help="Another room's copy of the study; it is not changed.")],
) -> None:
    """Bring in the sessions from another room."""
    print("\n".join(api.merge(study, other)) or "Nothing new to merge.")
