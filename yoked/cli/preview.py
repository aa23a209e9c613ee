from typing import Annotated

import typer

from yoked.api import preview as api
from yoked.cli.arguments import StudyFolder

commands = typer.Typer()


@commands.command()
def preview(
    study: StudyFolder,
    list_number: Annotated[int | None, typer.Option("--list", help="Show this list alone.")] = None,
    group: Annotated[str | None, typer.Option(help="Show this group's lists alone.")] = None,
) -> None:
    """Write a page with each list's steps and expected duration."""
    print(api.preview(study, list_number, group=group).resolve())
