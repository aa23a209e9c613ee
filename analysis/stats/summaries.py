"""Means with their intervals. Every table that comes in has its seeds averaged."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from yoked_analysis.stats.contrast import Contrast, Term
from yoked_analysis.stats.estimate import CEILING, Estimate
from yoked_analysis.stats.sample import CONFIDENCE, RT, Sample
from yoked_analysis.tables import Row

CELL = ("agent", "task", "shots", "query")
GAP = "learner minus participants"


def groups(
    table: pd.DataFrame, columns: Sequence[str], rows: np.ndarray | bool = True
) -> Iterator[tuple[Row, np.ndarray]]:
    """Each combination of `columns` that these rows have, in order, with its own rows.

    Empty is a value too.
    """
    group = table.groupby(list(columns), observed=True, dropna=False).ngroup().to_numpy()
    for code in np.unique(group[np.broadcast_to(rows, group.shape)]):
        mask = (group == code) & rows
        yield {name: table[name].iloc[mask.argmax()] for name in columns}, mask


def as_row(estimate: Estimate, interval: Sequence[np.ndarray] | np.ndarray, contrast: Contrast) -> Row:
    low, high = interval
    row = {"estimate": estimate.value[0], "se": estimate.se[0], "ci_low": low[0], "ci_high": high[0]}
    return row | {"n": contrast.participants}


def mean_accuracy(table: pd.DataFrame, rows: np.ndarray, column: str = "correct") -> Row:
    contrast = Contrast(table, [(1, rows)])
    estimate = contrast(table[column], "proportion")
    interval = contrast.proportion_interval(estimate)
    accuracy = estimate.value[0]
    return as_row(estimate, interval, contrast) | {"accuracy": accuracy, "ceiling": int(accuracy >= CEILING)}


def plain_mean(table: pd.DataFrame, rows: np.ndarray, column: str) -> Row:
    contrast = Contrast(table, [(1, rows)])
    estimate = contrast(table[column])
    return as_row(estimate, np.maximum(estimate.interval(), min(0, table[column].min())), contrast)


def geometric_mean(table: pd.DataFrame, rows: np.ndarray, column: str) -> Row:
    contrast = Contrast(table, [(1, rows)])
    interval = np.exp(contrast(np.log(table[column])).interval())
    return as_row(contrast(table[column], "geometric"), interval, contrast)


def difference(trials: pd.DataFrame, terms: Sequence[Term]) -> Row:
    contrast = Contrast(trials, terms)
    estimate = contrast(trials["correct"], "proportion")
    return as_row(estimate, np.clip(estimate.interval(), -1, 1), contrast)


def accuracy_by(
    table: pd.DataFrame, columns: Sequence[str], rows: np.ndarray | bool = True, outcome: str = "correct"
) -> Iterator[Row]:
    return (key | mean_accuracy(table, mask, outcome) for key, mask in groups(table, columns, rows))


def participant_accuracy(trials: pd.DataFrame, columns: Sequence[str], rows: np.ndarray) -> pd.DataFrame:
    each = trials[rows].groupby([*columns, "participant"], observed=True, dropna=False, as_index=False)
    return each.agg(accuracy=("correct", "mean"))


def summary(sample: Sample, learners: Sequence[str]) -> Iterator[Row]:
    """Accuracy on the main trials, overall, by shots and by task, and each learner's distance from people."""
    trials = sample.trials
    for columns in (["agent"], ["agent", "shots"], ["agent", "task"]):
        rows = sample.main & trials[columns[-1]].notna().to_numpy()
        yield from (row | {"measure": "accuracy"} for row in accuracy_by(trials, columns, rows))
    by_shots = list(groups(trials, ["shots"], sample.main & trials["shots"].notna().to_numpy()))
    for learner in learners:
        machine, people = sample.paired(learner)
        for key, rows in [({}, sample.main), *by_shots]:
            if (row := difference(trials, [(1, machine & rows), (-1, people & rows)]))["n"]:
                yield row | key | {"agent": learner, "measure": GAP}


def by_exposure(table: pd.DataFrame, measure: str) -> Iterator[Row]:
    """Means at each exposure; geometric ones for dwell time."""
    known = table[[measure, "exposure"]].notna().all(axis=1).to_numpy()
    for key, rows in groups(table, ["agent", "exposure"], known):
        mean = {"dwell_s": geometric_mean, "learnt": mean_accuracy}.get(measure, plain_mean)
        yield key | mean(table, rows, measure) | {"measure": measure}


def timeouts(sample: Sample) -> Iterator[Row]:
    """People's time-outs in each cell, with their accuracy with and without those trials."""
    if sample.answered.all():
        return
    for key, rows in groups(sample.trials, CELL, sample.people):
        means = [
            Contrast(sample.trials, [(1, mask)]).means(sample.trials["correct"])[0, 0]
            for mask in (rows, rows & sample.answered)
        ]
        counts = {"timeouts": (rows & ~sample.answered).sum(), "answered": (rows & sample.answered).sum()}
        yield key | counts | {"accuracy": means[0], "accuracy_answered": means[1]}


def response_times(sample: Sample, levels: Sequence[tuple[Row, np.ndarray]]) -> Iterator[Row]:
    """People's geometric mean time to a right answer, by task and shots, and at each of these levels."""
    return (key | geometric_mean(sample.trials, rows, RT) for key, rows in _measured(sample, RT, levels))


def confidence(sample: Sample, levels: Sequence[tuple[Row, np.ndarray]]) -> Iterator[Row]:
    """People's mean rating likewise, and after wrong and after right answers."""
    answers = [
        ({"condition": "answer", "level": level}, sample.clean & sample.where("correct", value))
        for value, level in enumerate(("wrong", "right"))
    ]
    for key, rows in _measured(sample, CONFIDENCE, [*answers, *levels]):
        row, ratings = plain_mean(sample.trials, rows, CONFIDENCE), sample.trials[CONFIDENCE]
        yield key | row | {end: np.clip(row[end], 1, ratings.max()) for end in ("ci_low", "ci_high")}


def _measured(
    sample: Sample, outcome: str, levels: Sequence[tuple[Row, np.ndarray]]
) -> Iterator[tuple[Row, np.ndarray]]:
    known = sample.people & sample.trials[outcome].notna().to_numpy()
    yield from groups(sample.trials, CELL[:3], known & sample.main)
    for level, mask in levels:
        if (rows := known & mask).any():
            yield level | {"agent": sample.trials["agent"].iloc[rows.argmax()]}, rows
