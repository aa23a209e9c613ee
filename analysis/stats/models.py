"""The mixed models that the report fits."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from yoked_analysis.agents import PEOPLE
from yoked_analysis.stats.decisions import holm
from yoked_analysis.stats.labels import Factor
from yoked_analysis.stats.mixed import Family, MixedFit, fit_mixed
from yoked_analysis.stats.sample import Sample

_MOST_LEVELS = 12  # of a term; shots or exposures with more are fitted as a straight line
_MOST_LABEL_MODELS = 8


@dataclass(frozen=True)
class Model:
    agent: str
    response: str  # accuracy, listens, dwell, or "accuracy by" a label
    formula: str  # as lme4 would write it
    fit: MixedFit

    def table(self) -> pd.DataFrame:
        terms = self.fit.terms.reset_index()
        terms["p"] = terms["p"].mask(terms["term"] == "Intercept")
        terms["p_holm"] = holm(terms["p"].to_numpy())
        spreads = pd.DataFrame(
            {"term": [f"SD({group})" for group in self.fit.sds], "estimate": self.fit.sds.values()}
        )
        rows = pd.concat([terms, spreads], ignore_index=True) if self.fit.sds else terms
        return rows.assign(agent=self.agent, model=self.response, note=" ".join(self.fit.notes) or None)


ModelJob = Callable[[], Model]  # fits one model, in this process or in another


def accuracy_models(trials: pd.DataFrame, *, by_shots: bool) -> Iterator[ModelJob]:
    """One for each agent. A learner's needs items, to tell which answers are repeats."""
    trials = trials if by_shots else trials.drop(columns="shots")
    for agent, rows in trials.groupby("agent", observed=True):
        rows = rows.dropna(axis="columns")
        groups = ["participant", "item", "participant:shots"]
        if agent not in PEOPLE and "item" not in rows:
            continue
        if agent not in PEOPLE and "list" in rows:
            # One row a distinct trial, however many runs and seeds repeated it.
            trial = [n for n in ("list", "block", "shots", "task", "task_order", "item") if n in rows]
            rows = rows.groupby(trial, observed=True, as_index=False)["correct"].mean()
            groups = ["item", "list:block"]
        crossed = " * ".join(_varying(rows, ["C(shots)", "task"]))
        # With the tasks in one order for everyone, the order is the task over again.
        ordered = {"task", "task_order"} <= set(rows) and _nested(rows, "task", "task_order")
        fixed = [*filter(None, [crossed]), *_varying(rows, ["C(task_order)"] * ordered + ["center(block)"])]
        yield partial(_model, str(agent), "accuracy", rows, "correct", fixed, groups, "logistic")


def label_models(sample: Sample, factors: Sequence[Factor]) -> Iterator[ModelJob]:
    """People's accuracy by each label, and by each two with their interaction."""
    small = [f for f in factors if len(f.levels) <= _MOST_LEVELS and len(f.parts) < 3 and not f.matched]
    for factor in small[:_MOST_LABEL_MODELS] if sample.people.any() else ():
        # Formulas cannot hold every name, so the labels are fitted under stand-ins.
        names = {f"label{n}": part for n, part in enumerate(factor.parts or [factor])}
        rows = sample.trials.filter(["agent", "participant", "item", "correct"])
        for stand_in, part in names.items():
            codes = np.select(list(part.levels.values()), list(range(len(part.levels))), -1)
            rows[stand_in] = pd.Categorical.from_codes(codes, pd.Index(part.levels))
        rows = rows[sample.people].dropna(subset=list(names))
        if len(rows):
            yield partial(_label_model, factor.name, rows, {key: part.name for key, part in names.items()})


def exposure_models(exposures: pd.DataFrame) -> Iterator[ModelJob]:
    """Everyone listens once, so the count is of further listens. Dwell time is log-normal.

    An intercept for each screen allows for counts that vary more than Poisson's. gpboost's negative binomial
    stops short of its optimum when they do not.
    """
    groups = ["participant", "item", "participant:exposure"]
    for agent, rows in exposures.dropna(subset="exposure").groupby("agent", observed=True):
        rows = rows.assign(
            further_listens=(rows["listens"] - 1).clip(lower=0), log_dwell_s=np.log(rows["dwell_s"])
        )
        rows["screen"] = range(len(rows))
        fixed = _varying(rows, ["C(exposure)", "center(block)"])
        if rows["listens"].count():
            yield partial(
                _model, str(agent), "listens", rows, "further_listens", fixed, [*groups, "screen"], "count"
            )
        if rows["dwell_s"].count():
            yield partial(_model, str(agent), "dwell", rows, "log_dwell_s", fixed, groups, "normal")


def _label_model(name: str, rows: pd.DataFrame, labels: Mapping[str, str]) -> Model:
    """`labels` has each label's name under its stand-in."""

    def renamed(text: str) -> str:
        return re.sub(r"(?<![^ :])label\d(?![^ \[])", lambda found: labels.get(found[0], found[0]), text)

    agent, fixed = str(rows["agent"].iloc[0]), [" * ".join(labels)]
    model = _model(agent, f"accuracy by {name}", rows, "correct", fixed, ["participant", "item"], "logistic")
    terms = model.fit.terms.rename(index=renamed)
    return replace(model, formula=renamed(model.formula), fit=replace(model.fit, terms=terms))


def _varying(rows: pd.DataFrame, terms: Sequence[str]) -> list[str]:
    columns = {term: term.rpartition("(")[2].removesuffix(")") for term in terms}
    levels = {term: rows[column].nunique() for term, column in columns.items() if column in rows}
    return [t.replace("C(", "center(") if n > _MOST_LEVELS else t for t, n in levels.items() if n > 1]


def _model(
    agent: str,
    name: str,
    rows: pd.DataFrame,
    response: str,
    fixed: Sequence[str],
    groups: Sequence[str],
    family: Family,
) -> Model:
    formula = f"{response} ~ {' + '.join(fixed) or '1'}"
    counts = [column for column in ("shots", "exposure", "task_order") if f"C({column})" in formula]
    rows = rows.astype(dict.fromkeys(counts, int))  # so that a level reads 2 and not 2.0
    usable = []
    for group in groups:
        columns = group.split(":")
        # A nested intercept adds nothing unless its inner column varies, nor anything with one participant.
        known = set(columns) <= set(rows) and not rows[columns].isna().any(axis=None)
        if known and (len(columns) == 1 or _nested(rows, *columns)):
            usable.append(group)
    fit = fit_mixed(rows, formula, usable, family)
    return Model(agent, name, formula + "".join(f" + (1|{group})" for group in fit.sds), fit)


def _nested(rows: pd.DataFrame, outer: str, inner: str) -> bool:
    levels = rows.groupby(outer, observed=True)[inner].nunique()
    return bool(len(levels) > 1 and levels.max() > 1)
