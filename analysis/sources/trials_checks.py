"""Slips that joining files and passing them through a spreadsheet leave in a table of trials."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from yoked_analysis.agents import PEOPLE
from yoked_core.phrases import count, listed

_OUTCOMES = ["correct", "response", "rt_s", "rt_ms", "rt", "confidence"]
_SHORTEST_RUN = 10  # fewer answers than this could come twice alike by chance
_MOST_NAMED = 8


def without_copies(text: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop rows that were uploaded twice.

    Equal rows can also be a trial that was asked twice. Then some repeats have another answer or time, and
    only a session that comes again whole is taken for a copy.
    """
    numbering = [name for name in text if name != "participant" and _counts_rows(text[name])]
    cells = text.drop(columns=numbering)
    copies = cells.duplicated()
    if not copies.any():
        return text
    asked_again = cells[~copies].drop(columns=_OUTCOMES, errors="ignore").duplicated().any()
    if asked_again or cells.columns.intersection(["item", "step"]).empty:
        runs = cells.groupby(list(cells.columns.intersection(["agent", "participant", "seed"])), sort=False)
        copies = pd.concat(_repeated_whole(rows) for _, rows in runs).reindex(cells.index)
    if copies.any():
        whose = listed(text["participant"][copies].unique(), _MOST_NAMED)
        notes.append(
            f"Left out: {count(copies.sum(), 'row')} that only repeated earlier ones, as when a file is "
            f"uploaded twice (of {whose}, from row {copies.idxmax()} on). If they are further trials, add a "
            "column that numbers each participant's trials."
        )
    return text[~copies]


def _counts_rows(cells: pd.Series) -> bool:
    return len(cells) > _SHORTEST_RUN and bool((pd.to_numeric(cells, errors="coerce").diff()[1:] == 1).all())


def _repeated_whole(rows: pd.DataFrame) -> pd.Series:
    """The rows after the shortest stretch that, said again and again, makes up the session."""
    codes, total = pd.util.hash_pandas_object(rows, index=False).to_numpy(), len(rows)
    lengths = (n for n in range(_SHORTEST_RUN, total // 2 + 1) if total % n == 0)
    varied = any(rows[name].nunique() > 1 for name in rows.columns.intersection(_OUTCOMES))
    length = next((n for n in lengths if varied and (codes[n:] == codes[:-n]).all()), total)
    return pd.Series(np.arange(total) >= length, rows.index)


def match_ids(table: pd.DataFrame, notes: list[str]) -> None:
    """Give learners' rows people's spelling of an id, where a spreadsheet has made 7 of 007."""
    people = table["agent"].isin(PEOPLE)
    for column in table.columns.intersection(["participant", "item"]):
        spellings: dict[str, list[str]] = {}
        for name in table.loc[people, column].unique():
            spellings.setdefault(_plain(name), []).append(name)
        for alike in spellings.values():
            if len(alike) > 1:
                notes.append(
                    f"The {column}s {listed(alike)} are counted apart. If they are one, spell them alike."
                )
        found = {name: spellings.get(_plain(name), []) for name in table.loc[~people, column].unique()}
        if mended := {name: ids[0] for name, ids in found.items() if len(ids) == 1 and ids != [name]}:
            table[column] = table[column].replace(mended)
            pairs = listed((f"{name} to {own}" for name, own in mended.items()), 3)
            notes.append(f"Learners' {column} ids were matched to people's spelling: {pairs}.")


def _plain(name: str) -> str:
    return re.sub(r"^0*(\d+?)([.,]0+)?$", r"\1", name.casefold())


def share_labels(trials: pd.DataFrame, labels: Sequence[str]) -> None:
    """A learner's empty cells take a label that has one value for the person, or else for the item."""
    people = trials["agent"].isin(PEOPLE)
    for label in labels:
        for column in ("participant", "item"):
            values = trials[people].groupby(column)[label]
            if trials.loc[~people, label].isna().all() and values.nunique(dropna=False).max() == 1:
                trials.loc[~people, label] = trials.loc[~people, column].map(values.first()).astype("str")


def unyoked(trials: pd.DataFrame) -> Iterator[str]:
    """Ids that a learner and the people do not share, which the comparison of the two leaves out."""
    ids = {agent: set(names) for agent, names in trials.groupby("agent", sort=False)["participant"]}
    people = set().union(*(ids.pop(agent, set()) for agent in PEOPLE))
    for learner, own in ids.items() if people else ():
        if not own & people:
            yield f"No id of {learner} matches a participant's, so it is compared without being yoked."
        elif own != people:
            yield (
                f"{learner} is yoked to {len(own & people)} of {count(len(people), 'participant')}, and is "
                "compared with those alone. "
                f"These ids have no match: {listed(sorted(own ^ people), _MOST_NAMED)}."
            )
