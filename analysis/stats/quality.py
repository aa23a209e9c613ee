"""Each participant's performance, and the exclusion rules applied to it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from yoked_analysis.agents import PEOPLE
from yoked_analysis.dataset import Dataset
from yoked_analysis.stats.estimate import ALPHA
from yoked_analysis.tables import make_table
from yoked_analysis.wording import number, percent
from yoked_humanexp.settings.analysis import AnalysisSettings

BY_RULE = "excluded by rule"


def chance_level(trials: pd.DataFrame) -> float | None:
    """The accuracy of guessing, if it is known and the same on every trial."""
    chance = trials["chance"].astype(float)
    return float(chance.iloc[0]) if len(chance) and chance.max(skipna=False) - chance.min() < 1e-9 else None


def p_of_guessing(correct: np.ndarray, chance: np.ndarray) -> float:
    """The probability of this many right or more by guessing each trial at its own chance."""
    if np.isnan(chance).any():
        return np.nan
    totals = np.ones(1)
    for p, n in zip(*np.unique(chance, return_counts=True), strict=True):
        k = np.arange(n + 1)
        ways = -np.log(n + 1) - special.betaln(n - k + 1, k + 1)
        totals = np.convolve(totals, np.exp(ways + special.xlogy(k, p) + special.xlog1py(n - k, -p)))
    return min(float(totals[int(correct.sum()) :].sum()), 1.0)


def apply_rules(dataset: Dataset, rules: AnalysisSettings, counted: np.ndarray) -> Dataset:
    """Fill in the participants table, and leave out whoever meets a rule, with the runs yoked to them.

    Accuracy is judged on the `counted` rows of the trials.
    """
    theirs = dataset.trials["agent"].isin(PEOPLE)
    trials = dataset.trials[theirs]
    scored = (
        dataset.trials[theirs & counted & dataset.trials["correct"].notna()]
        .set_index("participant")[["correct", "chance"]]
        .astype(float)
    )
    people = dataset.participants.set_index("participant")
    people["accuracy"] = scored["correct"].groupby("participant").mean()
    guessing = {name: p_of_guessing(*rows.to_numpy().T) for name, rows in scored.groupby("participant")}
    people["p_chance"] = pd.Series(guessing, dtype=float)
    people["median_rt_s"] = trials.groupby("participant")["rt_s"].median()
    gaps = (
        dataset.interruptions[dataset.interruptions["within_block"] == 1]
        .groupby("participant")["gap_s"]
        .max()
    )

    met = {name: "; ".join(_rules_met(row, gaps.get(name, 0), rules)) for name, row in people.iterrows()}
    excluded = {name: why for name, why in met.items() if why}
    people["rule"] = pd.Series(excluded, dtype="str")
    people["status"] = people["status"].mask(people["rule"].notna(), BY_RULE)
    kept = dataset.without(set(map(str, excluded))) if excluded else dataset
    notes = dataset.notes
    if rules.exclude_at_chance and scored["chance"].hasnans:
        notes += ("exclude_at_chance was not applied to anyone whose trials do not give their options.",)
    labels = [name for name in dataset.labels if name in people]
    return replace(kept, participants=make_table("participants", people.reset_index(), labels), notes=notes)


def _rules_met(person: pd.Series, gap_s: float, rules: AnalysisSettings) -> list[str]:
    checks = {
        "not above chance": rules.exclude_at_chance and person["p_chance"] >= ALPHA,
        f"accuracy {percent(person['accuracy'])}, under {rules.min_accuracy:g}%": (
            100 * person["accuracy"] < rules.min_accuracy - 1e-9
        ),
        f"median answer in {number(person['median_rt_s'], 2)} s, under {rules.min_median_rt_s:g} s": (
            person["median_rt_s"] < rules.min_median_rt_s
        ),
        f"interrupted for {gap_s:.0f} s, over {rules.max_gap_s:g} s": 0 < rules.max_gap_s < gap_s,
    }
    return [why for why, met in checks.items() if met]
