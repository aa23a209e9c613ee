from pathlib import Path
from typing import Annotated

import typer

from yoked.api import demo as api

commands = typer.Typer()


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The study to make.")] = Path(api.FOLDER),
) -> None:
    """Run a whole study on simulated participants."""
    print(api.demo(folder).resolve())
