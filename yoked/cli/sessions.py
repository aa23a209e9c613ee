from typing import Annotated

import typer

from yoked.api import sessions as api
from yoked.cli.arguments import StudyFolder

commands = typer.Typer()


@commands.command()
def simulate(
    study: StudyFolder,
    participants: Annotated[int, typer.Option(help="Finished simulated sessions to reach.")] = 24,
) -> None:
    """Add simulated sessions, which never pass for people."""
    added = api.simulate(study, participants=participants)
    print(f"Simulated sessions added: {len(added)}.")
