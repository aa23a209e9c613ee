"""A table of trials that were scored elsewhere, as `report --trials` takes it."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from yoked_analysis.agents import PEOPLE
from yoked_analysis.dataset import Dataset
from yoked_analysis.sources import trials_checks as checks
from yoked_analysis.sources.trials_columns import Columns
from yoked_analysis.tables import make_table
from yoked_core.errors import YokedError
from yoked_core.phrases import count
from yoked_core.table import read_table
from yoked_core.table_cells import is_missing
from yoked_humanexp.schedule.labels import UNSEEN
from yoked_humanexp.schedule.step import PRACTICE

REQUIRED = ("participant", "correct")


def read_trials(source: str | Path | pd.DataFrame) -> Dataset:
    """Whatever is left out, mended or not used is said in the dataset's notes."""
    file = read_table(source, REQUIRED)
    if not len(file):
        raise YokedError(f"{file.source} has a header and no trials. Give it one row a trial.")
    notes: list[str] = []
    text = pd.DataFrame(file.columns, index=file.numbers, dtype=object)
    for rows, what in _not_scored(text):
        if left := int(rows[text.index].sum()):
            notes.append(f"Left out: {count(left, 'row')} {what}.")
            text = text[~rows[text.index]]
    if text.empty:
        raise YokedError(f"{file.source} has no scored trial. Fill the column correct with 0 or 1.")
    text = checks.without_copies(text, notes)

    columns = Columns(text, file.source, file.names, notes)
    table, labels = columns.table, columns.labels
    if "agent" not in table:
        table["agent"] = "human"
        notes.append("The table has no agent column, so every row counts as a person's.")
    if "query" not in table and "shots" in table:
        table["query"] = UNSEEN
        notes.append("The table has no query column, so every trial counts as an unseen query.")
    if "timed_out" not in table and "response" in table:
        answers = table["response"].notna().groupby(table["agent"]).transform("any")
        table["timed_out"] = (table["response"].isna() & (table["correct"] == 0)).astype(float).where(answers)
    _add_task_order(table)
    checks.match_ids(table, notes)

    table["source"] = _sources(table)
    source = next(source for source in (*PEOPLE, "list") if (table["source"] == source).any())
    if others := int((table["source"] != source).sum()):
        notes.append(f"Left out: {count(others, 'row')} whose source is not {source}.")
    if not table["agent"].isin(PEOPLE).any():
        notes.append("No row has the agent human, so every agent is taken for a learner.")
    trials = make_table("trials", table[table["source"] == source].reset_index(drop=True), labels)
    checks.share_labels(trials, labels)
    notes += checks.unyoked(trials)
    return Dataset(source, trials, participants=_people(trials, labels), labels=labels, notes=tuple(notes))


def _not_scored(text: pd.DataFrame) -> Iterator[tuple[pd.Series, str]]:
    yield text["correct"].map(is_missing), "with no value for correct"
    for name in text.columns.intersection(["phase", "block"]):
        yield text[name].str.casefold().str.startswith(PRACTICE), f"whose {name} is practice"


def _add_task_order(table: pd.DataFrame) -> None:
    if "task_order" not in table and {"block", "position", "task"} <= set(table):
        block = [table[name] for name in ("agent", "participant", "block")]
        starts = table["position"].astype(float).groupby([*block, table["task"]]).transform("min")
        if starts.notna().all():
            table["task_order"] = starts.groupby(block).rank(method="dense")


def _sources(table: pd.DataFrame) -> pd.Series:
    """Whose schedule each row is. A simulated participant's rows, and runs yoked to them, are never human."""
    agents = table["agent"]
    humans, simulated = (table.loc[agents == people, "participant"] for people in PEOPLE)
    sources = pd.Series(next((people for people in PEOPLE if (agents == people).any()), "list"), table.index)
    sources[table["participant"].isin(simulated) & ~table["participant"].isin(humans)] = "simulated"
    if "source" in table:
        sources = table["source"].fillna(sources)
    sources[agents == "simulated"] = "simulated"
    table.loc[(agents == "human") & (sources == "simulated"), "agent"] = "simulated"
    return sources.mask(table["agent"] == "human", "human")


def _people(trials: pd.DataFrame, labels: tuple[str, ...]) -> pd.DataFrame:
    """Each participant, with the labels that have one value for each."""
    theirs = trials[trials["agent"].isin(PEOPLE)]
    own = [name for name in labels if theirs.groupby("participant")[name].nunique(dropna=False).max() == 1]
    people = theirs.drop_duplicates("participant")[["source", "participant", "list", "imported", *own]]
    return make_table("participants", people.assign(status="analysed"), own)
