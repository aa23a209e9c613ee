from typing import Annotated

import typer

from yoked.api import learners as api
from yoked.cli.arguments import StudyFolder

commands = typer.Typer()

Device = Annotated[str, typer.Option(help="cpu, cuda or mps. auto takes a GPU where there is one.")]


@commands.command()
def machine(
    study: StudyFolder,
    learner: Annotated[
        list[str] | None,
        typer.Option(help="A name, or FILE.py:Class; may be repeated.  [default: those in study.toml]"),
    ] = None,
    seeds: Annotated[int | None, typer.Option(help="Runs per participant.  [default: study.toml]")] = None,
    lists: Annotated[bool, typer.Option("--lists", help="Take the lists, and not the sessions.")] = False,
    device: Device = "auto",
    workers: Annotated[int | None, typer.Option(help="Processes.  [default: one a core, up to 6]")] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler.")] = None,
) -> None:
    """Let learners take each participant's schedule."""
    computed = api.machine(
        study,
        learners=learner or (),
        seeds=seeds,
        lists=lists,
        device=device,
        workers=workers,
        scheduler=scheduler,
    )
    for name, runs in computed.items():
        print(f"{name}: {f'{runs} runs computed' if runs else 'up to date'}.")
