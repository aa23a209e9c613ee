from typing import Annotated

import typer

from yoked.api import fit as api
from yoked.cli.arguments import Device, Scheduler, StudyFolder, Workers

commands = typer.Typer()


@commands.command()
def fit(
    study: StudyFolder,
    learner: Annotated[
        list[str] | None,
        typer.Option(
            help="A name, or FILE.py:Class; may be repeated.  "
            "[default: associative, hypothesis and the study's other learners]"
        ),
    ] = None,
    folds: Annotated[
        int, typer.Option(help="Groups of participants, each predicted from the rest.")
    ] = api.FOLDS,
    seed: Annotated[int, typer.Option(help="Decides the folds and where the searches start.")] = 0,
    device: Device = "auto",
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit learners to people, and say which predicts their answers."""
    table = api.fit(
        study,
        learners=learner,
        folds=folds,
        seed=seed,
        device=device,
        workers=workers,
        scheduler=scheduler,
    )
    from yoked_analysis.prediction.wording import as_text

    print(as_text(table))
    print(f"`yoked report {study}` adds the figures and the fitted parameters.")
