"""Finding the parameters under which people's answers are most likely, and how sure they are.

The search is Fisher scoring in a trust region. It asks for many settings in one call, which is what a
vectorised model is quick at, and it needs few rounds, which matters for a model that is slow.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.stats import norm, qmc

from yoked_machine.fitting.model import Model

PRIOR_SD = 2.0  # of a weak pull toward the default, which holds what the answers say little about
FLOOR = 1e-12  # added to a probability before its logarithm is taken

_STARTS_PER_PARAMETER = 2
_STEP = 0.01  # of the finite differences
_MOST_ROUNDS = 40
_PATIENCE = 5  # rounds
_CLOSE_ENOUGH = 0.05  # nats, summed over all answers, that a round can still gain
_UNSETTLED = 3.0  # likewise; a search that ends with this much in sight is reported as short of the best


@dataclass(frozen=True)
class Estimate:
    """The best parameters and their standard errors, on the unbounded scale."""

    position: np.ndarray
    se: np.ndarray  # NaN for a parameter that changes no prediction, which stays at its default
    converged: bool


def search(model: Model, seed: int) -> Estimate:
    """Search from the best of the defaults and some random settings."""
    surface = _Surface(model)
    size = int(surface.free.sum())
    position, se = np.zeros(len(surface.free)), np.full(len(surface.free), np.nan)
    if not size:
        return Estimate(position, se, converged=True)
    sampler = qmc.LatinHypercube(size, seed=seed)
    starts = [np.zeros((1, size)), *(norm.ppf(sampler.random(size)) for _ in range(_STARTS_PER_PARAMETER))]
    first = np.vstack(starts)[np.concatenate([surface.losses(each) for each in starts]).argmin()]

    losses: list[float] = []

    def stop_if_close(at: np.ndarray) -> None:
        losses.append(surface.loss(at))
        gained = losses[-_PATIENCE - 1] - losses[-1] if len(losses) > _PATIENCE else np.inf
        if min(surface.left_to_gain(at), gained / _PATIENCE) < _CLOSE_ENOUGH:
            raise StopIteration

    found = minimize(
        surface.loss,
        first,
        method="trust-exact",
        jac=surface.gradient,
        hess=surface.curvature,
        callback=stop_if_close,
        options={"maxiter": _MOST_ROUNDS, "max_trust_radius": 4.0},
    ).x
    position[surface.free], se[surface.free] = found, surface.standard_errors(found)
    return Estimate(position, se, converged=surface.left_to_gain(found) < _UNSETTLED)


class _Surface:
    """The penalised log loss, as a function of the parameters that change some prediction."""

    def __init__(self, model: Model) -> None:
        self._model, self._predict = model, model.predictor(model.cases)
        trials = [trial for person in model.answers for trial in person]
        self._answers = np.concatenate(trials)
        self._respondents = np.concatenate([np.full(len(trial), trial.sum()) for trial in trials])
        options = [sum(map(len, person)) for person in model.answers]
        self._firsts = np.unique(np.cumsum([0, *options]))[:-1]  # where each person's options begin
        self._known: dict[bytes, tuple[float, np.ndarray, np.ndarray]] = {}
        count = len(model.parameters)
        self.free = np.ones(count, dtype=bool)
        # Away from the defaults, at one of which a parameter may switch another off.
        moved = self._log_chances(0.5 + np.vstack([np.zeros(count), np.eye(count)]))
        self.free = np.abs(moved[1:] - moved[0]).max(axis=1) > 1e-4
        self._prior = np.eye(self.free.sum()) / PRIOR_SD**2

    def losses(self, positions: np.ndarray) -> np.ndarray:
        return self._penalty(positions) - self._log_chances(positions) @ self._answers

    def loss(self, position: np.ndarray) -> float:
        return self._local(position)[0]

    def gradient(self, position: np.ndarray) -> np.ndarray:
        """Corrected for the bias of a forward difference, which would stall a search on many answers."""
        _, gradients, information = self._local(position)
        return gradients.sum(axis=1) - _STEP / 2 * np.diag(information) + self._prior @ position

    def curvature(self, position: np.ndarray) -> np.ndarray:
        return self._local(position)[2] + self._prior

    def left_to_gain(self, position: np.ndarray) -> float:
        slope = self.gradient(position)
        return float(slope @ np.linalg.solve(self.curvature(position), slope) / 2)

    def standard_errors(self, position: np.ndarray) -> np.ndarray:
        """The sandwich estimator, with people as clusters (Liang & Zeger, 1986)."""
        gradients, bread = self._local(position)[1], np.linalg.inv(self.curvature(position))
        return np.sqrt(np.diag(bread @ (gradients.shape[1] * np.cov(gradients) + self._prior) @ bread))

    def _local(self, position: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The loss, its (parameters, people) gradients and Fisher's information."""
        if (key := position.tobytes()) not in self._known:
            logs = self._log_chances(np.vstack([position, position + _STEP * np.eye(len(position))]))
            slopes = (logs[1:] - logs[0]) / _STEP
            weighted = slopes * np.sqrt(np.exp(logs[0]) * self._respondents)
            self._known[key] = (
                float(self._penalty(position) - logs[0] @ self._answers),
                -np.add.reduceat(slopes * self._answers, self._firsts, axis=1),
                weighted @ weighted.T,
            )
        return self._known[key]

    def _log_chances(self, positions: np.ndarray) -> np.ndarray:
        whole = np.zeros((len(positions), len(self.free)))
        whole[:, self.free] = positions
        return np.log(self._predict(self._model.values(whole)) + FLOOR)

    @staticmethod
    def _penalty(positions: np.ndarray) -> np.ndarray:
        return (positions**2).sum(axis=-1) / (2 * PRIOR_SD**2)
