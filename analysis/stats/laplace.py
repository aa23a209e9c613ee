"""The fit itself, by gpboost's Laplace approximation, which agrees with lme4's.

statsmodels fits mixed logistic and count models only by variational Bayes, whose standard errors are several
times too small, and crossed normal ones only with dense matrices. It serves where there is no random effect.
"""

import io
import sys
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import redirect_stdout
from functools import cache
from types import ModuleType
from typing import Literal

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import splu

from yoked_core.errors import YokedError

Family = Literal["logistic", "count", "normal"]
Optimum = tuple[np.ndarray, np.ndarray, dict[str, float], float]  # estimates, SEs, SDs, log-likelihood

SINGULAR_SD = 0.02

_LIKELIHOODS = {"logistic": "quasi_bernoulli_logit", "count": "poisson", "normal": "gaussian"}
_INSTALL = {
    "win32": "Install Microsoft's Visual C++ runtime from https://aka.ms/vs/17/release/vc_redist.x64.exe.",
    "darwin": "Install OpenMP with `brew install libomp`.",
    "linux": "Install OpenMP, on Debian or Ubuntu with `sudo apt-get install libgomp1`.",
}
_LARGE = 10_000  # rows from which not knowing the SDs makes no difference to a standard error
_ABSURD_SD = 10.0  # on a log or log-odds scale


def optimise(x: np.ndarray, y: np.ndarray, codes: dict[str, np.ndarray], family: Family) -> Optimum:
    """`x` has full rank, and `codes` number each group's levels. Raises ArithmeticError if it fails."""
    if not codes:
        return _without_groups(x, y, family)
    if sys.platform != "darwin":
        return _with_groups(x, y, codes, family)
    # gpboost and torch each bring their own OpenMP, and on macOS a process that loads both aborts.
    return _worker().submit(_with_groups, x, y, codes, family).result()


@cache
def _worker() -> Executor:
    from joblib.externals.loky import ProcessPoolExecutor  # which needs no main guard in a user's script

    return ProcessPoolExecutor(max_workers=1, timeout=30)


def load_gpboost() -> ModuleType:
    try:
        import gpboost
    except OSError as error:  # its wheels link to a runtime that they do not carry
        raise YokedError(
            f"The mixed models need gpboost, which could not be loaded ({error}). "
            + _INSTALL.get(sys.platform, _INSTALL["linux"])
        ) from error
    return gpboost


def _with_groups(x: np.ndarray, y: np.ndarray, codes: dict[str, np.ndarray], family: Family) -> Optimum:
    gpboost = load_gpboost()
    model = gpboost.GPModel(
        likelihood=_LIKELIHOODS[family],
        group_data=np.column_stack(list(codes.values())),
        matrix_inversion_method="cholesky",  # the iterative default is stochastic and less exact
        num_parallel_threads=1,
    )
    try:
        with redirect_stdout(io.StringIO()) as log:  # gpboost prints its warnings
            model.fit(y=y, X=x, params={"delta_rel_conv": 1e-9, "max_num_restarts_lbfgs": 5})
            modes = np.asarray(model.predict_training_data_random_effects()).reshape(len(y), -1)
    except gpboost.basic.GPBoostError as error:
        raise ArithmeticError(error) from error
    estimate, variances = np.asarray(model.get_coef()).ravel(), np.asarray(model.get_cov_pars()).ravel()
    sds = np.sqrt(variances[-len(codes) :])
    # gpboost has no public call for this status, which is why pyproject.toml bounds its version.
    if model._get_convergence_status() or not np.isfinite([*estimate, *sds]).all() or sds.max() > _ABSURD_SD:
        raise ArithmeticError(log.getvalue())

    linear = x @ estimate + modes.sum(axis=1)
    if family == "logistic":
        weights = special.expit(linear) * special.expit(-linear)
    elif family == "count":
        weights = np.exp(linear)
    else:
        weights = np.full(len(y), 1 / variances[0])
    se = _standard_errors(x, weights, list(codes.values()), sds)
    log_likelihood = -model.get_current_neg_log_likelihood()
    if family == "logistic" and len(y) < _LARGE:
        se = _from_curvature(
            lambda b, s: model.neg_log_likelihood(s**2, y, fixed_effects=x @ b), estimate, se, sds
        )
    return estimate, se, dict(zip(codes, map(float, sds), strict=True)), log_likelihood


def _standard_errors(
    x: np.ndarray, weights: np.ndarray, codes: list[np.ndarray], sds: np.ndarray
) -> np.ndarray:
    """From the mixed-model equations at the optimum.

    gpboost's own come from very small finite differences, and can be a quarter of lme4's.
    """
    rows, root = np.arange(len(x)), np.sqrt(weights)
    z = sparse.hstack(
        [sparse.csc_array((sd * root, (rows, code))) for code, sd in zip(codes, sds, strict=True)]
    )
    x = x * root[:, None]
    crossed = z.T @ x
    precision = splu(sparse.csc_array(z.T @ z + sparse.eye_array(z.shape[1])), permc_spec="MMD_AT_PLUS_A")
    return np.sqrt(np.diag(np.linalg.inv(x.T @ x - crossed.T @ precision.solve(crossed))))


def _from_curvature(
    cost: Callable[[np.ndarray, np.ndarray], float], estimate: np.ndarray, se: np.ndarray, sds: np.ndarray
) -> np.ndarray:
    """lme4's standard errors, which also allow for not knowing the SDs: a little more in small samples."""
    from statsmodels.tools.numdiff import approx_hess2

    free, terms = sds > 5 * SINGULAR_SD, len(estimate)

    def scaled(step: np.ndarray) -> float:
        stretched = sds.copy()
        stretched[free] *= 1 + 0.3 * step[terms:]
        return cost(estimate + se * step[:terms], stretched)

    hessian = approx_hess2(np.zeros(terms + free.sum()), scaled, epsilon=0.02)
    ratio = np.diag(np.linalg.pinv(hessian))[:terms]
    return se * np.sqrt(ratio) if np.all((ratio > 0.5) & (ratio < 4)) else se


def _without_groups(x: np.ndarray, y: np.ndarray, family: Family) -> Optimum:
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    kind = {"logistic": families.Binomial, "count": families.Poisson, "normal": families.Gaussian}[family]
    fit = GLM(y, x, kind()).fit(scale=None if family == "logistic" else "X2")
    return fit.params, fit.bse, {}, float(fit.llf)
