"""The `yoked` command."""

import sys

import typer

from yoked.cli import demo, learners, reports, sessions, stimuli, study, stum
from yoked_core.errors import YokedError
from yoked_core.progress import say

app = typer.Typer(
    help="People and machine learners take the same word-learning schedule.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for area in (demo, study, sessions, learners, reports):
    app.add_typer(area.commands)
app.add_typer(stimuli.commands, name="stimuli", help="Audit or generate objects and words.")
app.add_typer(stum.commands, name="stum", help="Train and use the STUM paper's model.")


def main() -> None:
    try:
        app()
    except YokedError as error:
        say(f"yoked: {error}")
        sys.exit(1)
    except OSError as error:  # a full disk or a locked file is the user's to mend, too
        say(f"yoked: {error}. Check the path, its permissions and the free disk space.")
        sys.exit(1)
