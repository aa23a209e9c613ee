from pathlib import Path
from typing import Annotated

import typer

from yoked.api import sessions as api
from yoked.cli.arguments import StudyFolder

commands = typer.Typer()


@commands.command()
def run(
    study: StudyFolder,
    participant: Annotated[str | None, typer.Option(metavar="ID", help="Left out, a dialog asks.")] = None,
    list_number: Annotated[
        int | None, typer.Option("--list", help="The counterbalancing list.  [default: the least filled]")
    ] = None,
    pilot: Annotated[bool, typer.Option("--pilot", help="A short try in a window; gives no data.")] = False,
) -> None:
    """Run a person's session, or go on with an interrupted one."""
    visit = api.run(study, participant, list_number=list_number, pilot=pilot)
    if pilot:
        print(f"The pilot is over. Its log is in {study / 'pilots'}, and is not data.")
    else:
        print(f"{visit}{' Run the same command to go on.' * (visit.ending == 'interrupted')}")


@commands.command()
def simulate(
    study: StudyFolder,
    participants: Annotated[int, typer.Option(help="Finished simulated sessions to reach.")] = 24,
    window: Annotated[bool, typer.Option("--window", help="Click through the real app.")] = False,
) -> None:
    """Add simulated sessions, which never pass for people."""
    added = api.simulate(study, participants=participants, window=window)
    print(f"Simulated sessions added: {len(added)}.")


@commands.command()
def check(
    study: Annotated[
        Path | None, typer.Argument(metavar="[STUDY]", help="Also check its stimuli and wording.")
    ] = None,
) -> None:
    """Try the screen, sound and mouse before anyone arrives."""
    found = api.check(study)
    print(
        "\n".join([f"ok      {line}" for line in found.passed] + [f"FAILED  {line}" for line in found.failed])
    )
    raise typer.Exit(1 if found.failed else 0)
