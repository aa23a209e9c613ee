"""Which trials the paper's accuracies are of, and whether a design sets the shots as the paper's does."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from yoked_analysis.stats.codes import column_codes, first_rows, group_codes, summing
from yoked_analysis.stats.sample import Sample, clean
from yoked_humanexp.schedule.labels import SEEN, UNSEEN
from yoked_humanexp.schedule.step import GROUP
from yoked_humanexp.session.repeats import ATTEMPT
from yoked_humanexp.simulation import published

QUERIES = (UNSEEN, SEEN)

Accuracies = Mapping[published.Cell, float]

_CELL = ("task", "shots", "query")
_PAPER_CHANCE = 0.1
# A design is recognised even if some data were lost.
_MOST = 0.75  # the share of the people, or of the items, that must follow it
_LOST = 0.1  # the share of one person's trials that may differ from the others'


def main_trials(trials: pd.DataFrame) -> np.ndarray:
    """The trials that an overall accuracy is of: the clean ones, less the paper's second, seen queries."""
    return clean(trials) & ~(_is(trials, SEEN) & _asks_twice(trials))


def scope(trials: pd.DataFrame) -> str:
    """The main trials, in words."""
    if main_query(trials):
        return "unseen queries" if clean(trials).all() else "clean unseen queries"
    return "test trials" if clean(trials).all() else "clean trials"


def main_query(trials: pd.DataFrame) -> str | None:
    """The kind of query that the main trials are limited to, if they are."""
    return UNSEEN if _asks_twice(trials) or (len(trials) and _is(trials, UNSEEN).all()) else None


def shots_of_seen_and_unseen(rows: pd.DataFrame) -> int | None:
    """The fewest shots, from 1 up, at which these rows have both kinds of query."""
    seen, unseen = (set(rows["shots"][_is(rows, query)].dropna()) for query in (SEEN, UNSEEN))
    return min(map(int, seen & unseen - {0}), default=None)


def designed_shots(sample: Sample, rows: np.ndarray) -> list[int]:
    """The numbers of shots among these trials, from 1 up, or none if the design did not set them.

    It did not where they differ between people on one list or in one group, as when people choose what to
    study or repeat a phase until they pass. More shots then go with harder items or slower learners.
    """
    trials = sample.trials[rows & (sample.trials["shots"] > 0).to_numpy()]
    if trials.empty or (ATTEMPT in trials and trials[ATTEMPT].nunique() > 1):
        return []
    person, shots = column_codes(trials["participant"]), column_codes(trials["shots"])
    shares = summing(person, 1 / np.bincount(person)[person]) @ np.eye(shots.max() + 1)[shots]
    people = trials.iloc[first_rows(person)]
    usual = pd.DataFrame(shares).groupby(group_codes(people, ("list", GROUP))).transform("median").to_numpy()
    alike = (np.abs(shares - usual).sum(axis=1) / 2 <= _LOST).sum()
    between = bool((np.count_nonzero(shares, axis=1) == 1).all())
    labelled = between and any(_sets_shots(people, label) for label in sample.labels)
    return sorted(map(int, trials["shots"].unique())) if alike >= _MOST * len(people) or labelled else []


def expected_accuracy(trials: pd.DataFrame, known: Accuracies, *, people: bool) -> np.ndarray:
    """Each trial's accuracy from its cell in `known`, or else from the paper's nearest cell.

    The paper's is moved to the trial's own number of options, so that as much is known and the rest guessed.
    """
    paper, cell = published.HUMAN if people else published.MACHINE, group_codes(trials, (*_CELL, "chance"))
    means = []
    for task, shots, query, chance in trials.iloc[first_rows(cell)][[*_CELL, "chance"]].to_numpy():
        like = task if (task, 1, UNSEEN) in paper else "IR", int(min(shots, 3))
        nearest = paper.get((*like, query)) or paper.get((*like, UNSEEN), _PAPER_CHANCE)
        moved = 1 - (1 - nearest) * (1 - chance) / (1 - _PAPER_CHANCE)
        means.append(known.get((task, shots, query), moved))
    return np.array(means)[cell]


def _sets_shots(people: pd.DataFrame, label: str) -> bool:
    if label not in people or people[label].nunique() > len(people) / 2:
        return False
    return bool(people.groupby(label, observed=True)["shots"].nunique().max() == 1)


def _asks_twice(trials: pd.DataFrame) -> bool:
    """Whether seen queries are a side test, as in the paper: of one-shot items that are asked unseen too."""
    seen = _is(trials, SEEN) & clean(trials)
    if not seen.any() or not (trials["shots"][seen] == 1).fillna(False).all():
        return False
    asked = group_codes(trials, ("participant", "task", "shots", "item"))
    return bool(np.isin(asked[seen], asked[_is(trials, UNSEEN)]).mean() > _MOST)


def _is(trials: pd.DataFrame, query: str) -> np.ndarray:
    return (trials["query"] == query).to_numpy(dtype=bool, na_value=False)
