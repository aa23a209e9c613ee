"""Mixed models with crossed random intercepts, which say so where the data cannot support them."""

from collections.abc import Sequence
from dataclasses import dataclass

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError
from scipy import linalg, optimize, sparse, special

from yoked_analysis.stats.estimate import ALPHA
from yoked_analysis.stats.laplace import SINGULAR_SD, Family, optimise
from yoked_core.errors import YokedError, did_you_mean
from yoked_core.phrases import listed


@dataclass(frozen=True)
class MixedFit:
    terms: pd.DataFrame  # indexed by term: estimate, se, z, p, ci_low, ci_high
    sds: dict[str, float]  # of each group's intercepts
    log_likelihood: float
    notes: tuple[str, ...]


def fit_logistic(table: pd.DataFrame, formula: str, groups: str | Sequence[str]) -> pd.DataFrame:
    """Mixed-effects logistic regression, with a random intercept for each of `groups`.

    Args:
        table: One row for each trial.
        formula: The response, coded 0 or 1, and the fixed effects. `C(name)` makes a column a factor.
        groups: The columns that get random intercepts; "a:b" groups by both.

    Returns:
        A table indexed by term, with `estimate`, `se`, `z`, `p`, `ci_low` and `ci_high`. A term that the data
        do not bound, as when a cell is all right, is NaN. `.attrs` holds the groups' `sd`, the
        `log_likelihood` and `notes` on anything amiss.

    Example:
        This is lme4's `glmer(correct ~ factor(shots) * task + (1|participant) + (1|item), family=binomial)`:

        >>> fit_logistic(trials, "correct ~ C(shots) * task", ["participant", "item"])
    """
    fit = fit_mixed(table, formula, [groups] if isinstance(groups, str) else groups, "logistic")
    fit.terms.attrs.update(sd=fit.sds, log_likelihood=fit.log_likelihood, notes=fit.notes)
    return fit.terms


def fit_mixed(table: pd.DataFrame, formula: str, groups: Sequence[str], family: Family) -> MixedFit:
    y, design, labels = _matrices(table, formula, groups)
    x = design.to_numpy(dtype=float)
    if family == "logistic" and not np.all((y >= 0) & (y <= 1)):
        raise YokedError(f"The response in '{formula}' has values outside 0 and 1. Code it as 0 or 1.")
    notes = []
    kept = ~_separated(x, y, family)
    if not kept.any() or np.ptp(y[kept]) == 0:
        return _unfitted(
            design.columns, "The response does not vary within any cell, so nothing can be estimated."
        )
    x, y = x[kept], y[kept]
    fitted, bounded = _identifiable(x)
    if not bounded.all():
        cause = (
            "a cell is empty or two terms coincide" if kept.all() else "a cell has only one kind of answer"
        )
        notes.append(f"Some terms have no finite estimate, because {cause}.")
    codes = {group: pd.factorize(label[kept])[0] for group, label in labels.items()}
    if single := [group for group, code in codes.items() if code.max() == 0]:
        notes.append(f"There is only one {single[0]}, so the fit says nothing about others.")
    codes = {group: code for group, code in codes.items() if group not in single}
    if len(y) <= len(fitted):
        return _unfitted(design.columns, "There are no more rows than terms.")

    estimate, se = np.full((2, x.shape[1]), np.nan)
    try:
        estimate[fitted], se[fitted], sds, log_likelihood = optimise(x[:, fitted], y, codes, family)
    except (ArithmeticError, np.linalg.LinAlgError):
        return _unfitted(design.columns, "The fit did not converge; the response may vary too little.")
    if singular := [group for group, sd in sds.items() if sd < SINGULAR_SD]:
        notes.append(f"The fit is singular: the variance by {listed(singular)} is estimated as zero.")
    estimate[~bounded] = se[~bounded] = np.nan
    return MixedFit(_terms(design.columns, estimate, se), sds, log_likelihood, tuple(notes))


def _matrices(
    table: pd.DataFrame, formula: str, groups: Sequence[str]
) -> tuple[np.ndarray, pd.DataFrame, dict[str, np.ndarray]]:
    columns = [column for group in groups for column in group.split(":")]
    for column in columns:
        if column not in table:
            raise YokedError(
                f"The table has no column '{column}'. {did_you_mean(column, map(str, table.columns))}"
            )
    table = table.dropna(subset=columns).reset_index(drop=True)
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.remove_unused_categories()
    try:
        matrices = formulaic.model_matrix(formula.replace("factor(", "C("), table, context={})
        if not isinstance(matrices, formulaic.ModelMatrices):
            raise ValueError("it has no response")
        response, design = matrices
    except (FormulaicError, SyntaxError, ValueError) as error:
        raise YokedError(
            f"The formula '{formula}' does not fit the table ({str(error).splitlines()[0]}). Write it like "
            "'correct ~ C(shots) * task', and name the random effects in groups."
        ) from error
    if response.shape[1] != 1:
        raise YokedError(f"The response in '{formula}' is not one numeric column. Code it as 0 or 1.")
    rows = table.loc[design.index]
    labels = {group: rows.groupby(group.split(":"), observed=True).ngroup().to_numpy() for group in groups}
    return response.to_numpy(dtype=float).ravel(), pd.DataFrame(design), labels


def _separated(x: np.ndarray, y: np.ndarray, family: Family) -> np.ndarray:
    """The rows that some direction of the coefficients fits perfectly, found by a linear program."""
    if family == "normal" or not len(y):
        return np.zeros(len(y), dtype=bool)
    cells, cell = np.unique(x, axis=0, return_inverse=True)
    mean = np.bincount(cell, y) / np.bincount(cell)
    side = np.select([mean == 0, (mean == 1) & (family == "logistic")], [-1, 1], 0)
    pure = side != 0
    separated = np.zeros(len(cells), dtype=bool)
    if pure.any():
        # Push each pure cell towards its own side, by up to 1, while the mixed cells stay where they are.
        slack = int(pure.sum())
        push = optimize.linprog(
            np.concatenate([np.zeros(x.shape[1]), -np.ones(slack)]),
            A_ub=sparse.hstack([sparse.csr_array(-side[pure, None] * cells[pure]), sparse.eye_array(slack)]),
            b_ub=np.zeros(slack),
            A_eq=sparse.hstack(
                [sparse.csr_array(cells[~pure]), sparse.csr_array((len(cells) - slack, slack))]
            ),
            b_eq=np.zeros(len(cells) - slack),
            bounds=[(None, None)] * x.shape[1] + [(0, 1)] * slack,
        )
        separated[pure] = push.x[x.shape[1] :] > 0.5
    return separated[cell]


def _identifiable(x: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Independent columns to fit, and which coefficients mean the same whichever are chosen."""
    square = np.asarray(np.linalg.qr(x, mode="r"))
    fitted: list[int] = []
    for column in range(x.shape[1]):
        if np.linalg.matrix_rank(square[:, [*fitted, column]], rtol=1e-9) > len(fitted):
            fitted.append(column)
    return fitted, np.abs(linalg.null_space(square, rcond=1e-9)).sum(axis=1) < 1e-6


def _terms(names: pd.Index, estimate: np.ndarray, se: np.ndarray) -> pd.DataFrame:
    z, half = estimate / se, special.ndtri(1 - ALPHA / 2) * se
    columns = {"estimate": estimate, "se": se, "z": z, "p": 2 * special.ndtr(-np.abs(z))}
    return pd.DataFrame(
        columns | {"ci_low": estimate - half, "ci_high": estimate + half}, names.rename("term")
    )


def _unfitted(names: pd.Index, why: str) -> MixedFit:
    unknown = np.full(len(names), np.nan)
    return MixedFit(_terms(names, unknown, unknown), {}, np.nan, (why,))
