"""Finding the parameters under which people's answers are most likely, and predicting other people.

The search is Fisher scoring in a trust region, which needs few rounds. That matters for a model that is slow.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import ndtri

from yoked_core.stored import digest
from yoked_machine.fitting.model import FLOOR, Model

PRIOR_SD = 2.0  # of a weak pull toward the default, which holds what the answers say little about
COVARIATE_SD = 0.7  # likewise, of how far a parameter moves with a covariate

_STARTS_PER_PARAMETER = 4
_FIRST_PEOPLE = 120  # a study with twice as many is searched on this many first
_STEP = 0.01  # of the finite differences
_MOST_ROUNDS = 40
_PATIENCE = 5  # rounds
_CLOSE_ENOUGH = 0.05  # nats, summed over all answers, that a round can still gain
_CLOSE_ENOUGH_A_PERSON = 0.001  # likewise for each person, if that comes to more
_CLOSE_ENOUGH_A_TEST = 0.0002  # likewise in a rough search: a fifth of the last digit that a fit prints
_UNSETTLED = 60  # a search that could still gain this many times as much is reported as unfinished


@dataclass(frozen=True)
class Optimum:
    """The best position and its uncertainty, on the unbounded scale."""

    position: np.ndarray
    covariance: np.ndarray  # the prior's for a parameter that changes no prediction
    matters: np.ndarray  # whether it changes any
    curvature: np.ndarray  # of the penalised log loss
    prior_sd: np.ndarray
    converged: bool

    @property
    def informed(self) -> np.ndarray:
        """Whether the answers took away at least half of each one's prior variance."""
        return np.diag(np.linalg.inv(self.curvature)) <= self.prior_sd**2 / 2


def search(model: Model, seed: int, start: np.ndarray | None = None, *, rough: bool = False) -> Optimum:
    """Search from `start`, or else from the defaults. Parameters that declare none try some random values.

    Random starts for all would lead a small study to far-off optima that predict other people worse.
    A `rough` search is for predictions, which settle several rounds before the parameters do.
    """
    random, people = np.random.default_rng(seed), len(model.cases)
    if start is None and people >= 2 * _FIRST_PEOPLE:
        start = search(model.of(random.permutation(people)[:_FIRST_PEOPLE]), seed, rough=True).position
    surface = _Surface(model)
    position, covariance = np.zeros(len(surface.free)), np.diag(surface.prior_sd**2)
    curvature, free = np.linalg.inv(covariance), surface.free
    if not free.any():
        return Optimum(position, covariance, free, curvature, surface.prior_sd, converged=True)
    if start is None:
        starts = _starts(model, free, random)
        first = starts[surface.losses(starts).argmin()]
    else:
        first = np.pad(start, (0, len(position) - len(start)))[free]

    close = max(_CLOSE_ENOUGH, _CLOSE_ENOUGH_A_PERSON * people)
    unsettled = _UNSETTLED * close
    if rough:
        close = max(close, _CLOSE_ENOUGH_A_TEST * len(model.joined.options))
    losses: list[float] = []

    def stop_if_close(at: np.ndarray) -> None:
        losses.append(surface.loss(at))
        gained = losses[-_PATIENCE - 1] - losses[-1] if len(losses) > _PATIENCE else np.inf
        if min(surface.left_to_gain(at), gained / _PATIENCE) < close:
            raise StopIteration

    position[free] = found = minimize(
        surface.loss,
        first,
        method="trust-exact",
        jac=surface.gradient,
        hess=surface.curvature,
        callback=stop_if_close,
        options={"maxiter": _MOST_ROUNDS, "max_trust_radius": 4.0},
    ).x
    covariance[np.ix_(free, free)] = surface.covariance(found)
    curvature[np.ix_(free, free)] = surface.curvature(found)
    converged = surface.left_to_gain(found) < max(unsettled, close)
    return Optimum(position, covariance, free, curvature, surface.prior_sd, converged)


def _starts(model: Model, free: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The defaults, and a Latin hypercube over the free parameters that declare no default."""
    undeclared = np.array([each.default is None for each in model.parameters.values()])
    varied = np.pad(undeclared, (0, len(free) - len(undeclared)))[free]
    count = _STARTS_PER_PARAMETER * int(varied.sum())
    strata = random.permuted(np.tile(np.arange(count)[:, None], (1, len(varied))), axis=0)
    return np.vstack([np.zeros(len(varied)), varied * ndtri((strata + 0.5) / max(count, 1))])


def deal_folds(names: Sequence[str], groups: Sequence[str], folds: int, seed: int) -> list[list[int]]:
    """The numbers of the people in each fold. Each group is spread evenly over the folds."""
    order = sorted(range(len(names)), key=lambda n: (groups[n], digest([seed, names[n]])))
    return [sorted(order[fold::folds]) for fold in range(folds)]


@dataclass(frozen=True)
class Split:
    """One search, as a job for a worker."""

    model: Model
    held_out: Sequence[int]  # the numbers of the people whom it does not see
    seed: int
    start: np.ndarray | None = None  # must not come from a fit that saw them


def fit_split(split: Split) -> tuple[Optimum, list[list[np.ndarray]]]:
    """The optimum, and the probability of each option in each test of each person who was held out."""
    model = split.model
    seen = sorted({*range(len(model.cases))} - {*split.held_out})
    optimum = search(model.of(seen), split.seed, split.start, rough=bool(split.held_out))
    return optimum, model.of(split.held_out).predictions(optimum.position) if split.held_out else []


class _Surface:
    """The penalised log loss, as a function of the parameters that change some prediction."""

    def __init__(self, model: Model) -> None:
        self._parts = list(model.parts())
        count, terms = len(model.parameters), model.terms.shape[1]
        self._moved = np.zeros(count, dtype=bool)
        # On both sides of the defaults, as one parameter may switch another off or hide it at a ceiling.
        for part, at in product(replace(model, covariates=None).parts(), (-0.7, 0.5)):
            unknown = np.flatnonzero(~self._moved)
            probes = at + np.vstack([np.zeros(count), np.eye(count)[unknown]])
            chances = np.log(part.chances(probes, np.array([at]))[:, 0] + FLOOR)
            self._moved[unknown] = np.abs(chances[1:] - chances[0]).max(axis=1) > 1e-9
        self.free = np.tile(self._moved, terms)
        self.prior_sd = np.repeat([PRIOR_SD] + [COVARIATE_SD] * (terms - 1), count)
        self._prior = np.diag(self.prior_sd[self.free] ** -2.0)
        self._known: dict[bytes, tuple[float, np.ndarray, np.ndarray]] = {}

    def losses(self, positions: np.ndarray) -> np.ndarray:
        logs = (self._log_chances(part, positions) @ part.joined.chosen for part in self._parts)
        return self._penalty(positions) - sum(logs)

    def loss(self, position: np.ndarray) -> float:
        return self._local(position)[0]

    def gradient(self, position: np.ndarray) -> np.ndarray:
        return self._local(position)[1].sum(axis=1) + self._prior @ position

    def curvature(self, position: np.ndarray) -> np.ndarray:
        return self._local(position)[2] + self._prior

    def left_to_gain(self, position: np.ndarray) -> float:
        slope = self.gradient(position)
        return float(slope @ np.linalg.solve(self.curvature(position), slope) / 2)

    def covariance(self, position: np.ndarray) -> np.ndarray:
        """The sandwich estimator, with people as clusters (Liang & Zeger, 1986).

        It is too small with few people or few errors, so in no direction is it less than the model's own.
        """
        gradients = self._local(position)[1]
        scatter = gradients.shape[1] * np.cov(gradients) + self._prior
        ratios, directions = eigh(scatter, self.curvature(position))
        return directions * np.maximum(ratios, 1) @ directions.T

    def _local(self, position: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The loss, its (parameters, people) gradients and Fisher's information."""
        if (key := position.tobytes()) not in self._known:
            losses, gradients, information = zip(
                *(self._of_part(p, position) for p in self._parts), strict=True
            )
            loss = float(self._penalty(position) + sum(losses))
            self._known[key] = loss, np.hstack(gradients), np.sum(information, axis=0)
        return self._known[key]

    def _of_part(self, part: Model, position: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """A covariate's slopes follow from those of the parameters themselves, so they cost no more runs."""
        steps = _STEP * np.eye(len(position))[: self._moved.sum()]
        logs = self._log_chances(part, np.vstack([position, position + steps]))
        answers, chances = part.joined, np.exp(logs[0])
        # From the chances, as differences of logarithms are biased, which stalls a search on many answers.
        slopes = np.expm1(logs[1:] - logs[0]) / _STEP
        slopes = (part.terms[part.person].T[:, None] * slopes).reshape(len(position), -1)
        respondents = np.add.reduceat(answers.chosen, np.cumsum(answers.options) - answers.options)
        weighted = slopes * np.sqrt(chances * respondents.repeat(answers.options))
        gradients = -np.add.reduceat(slopes * answers.chosen, part.firsts, axis=1)
        return -logs[0] @ answers.chosen, gradients, weighted @ weighted.T

    def _log_chances(self, part: Model, positions: np.ndarray) -> np.ndarray:
        whole = np.zeros((len(positions), len(self.free)))
        whole[:, self.free] = positions
        return np.log(part.in_turn(whole) + FLOOR)

    def _penalty(self, positions: np.ndarray) -> np.ndarray:
        return (positions**2) @ np.diag(self._prior) / 2
