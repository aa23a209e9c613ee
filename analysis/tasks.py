"""The tasks as the page and the figures name them. A task that is not here goes by its name in the tables."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class TaskWords:
    title: str  # of a figure's panel
    name: str  # in a sentence
    does: str  # what a participant has to do


TASK_WORDS = {
    "IR": TaskWords("Image retrieval (IR)", "image retrieval (IR)", "hear a word and pick its picture"),
    "AR": TaskWords("Audio retrieval (AR)", "audio retrieval (AR)", "see a picture and pick its word"),
    "match": TaskWords(
        "Match (yes or no)", "the yes-or-no task (match)", "say whether a picture and a word go together"
    ),
}


def words_for(task: str) -> TaskWords:
    return TASK_WORDS.get(task, TaskWords(task, task, "choose an answer"))


def tasks_of(table: pd.DataFrame) -> list[str]:
    """The tasks in these rows, in a fixed order. An unknown task is the empty text."""
    present = set(table["task"].fillna(""))
    return [task for task in TASK_WORDS if task in present] + sorted(present - {*TASK_WORDS})
