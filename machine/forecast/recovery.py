"""How often `yoked fit` would tell two learners apart, without fitting every simulated study.

Each learner is fitted once, to many individuals of the true one. Near that fit a person's loss is taken to be
quadratic in the parameters, so a fold's search is one Newton step (as in Giordano et al., 2019). A simulated
study draws people from those individuals, and is cross-validated with the prior and the folds of `yoked fit`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from yoked_humanexp.learners.forecast import Recovery
from yoked_machine.fitting.model import FLOOR, Model
from yoked_machine.fitting.search import PRIOR_SD, search
from yoked_machine.forecast.population import Population, SimulatedSession

FOLDS = 5

# The search need only come near, as the Newton steps use everyone. It takes people with this many tests in
# all, within these limits.
_SEARCHED_TESTS, _SEARCHED_PEOPLE = 1440, (24, 60)
_STEP = 0.01


@dataclass(frozen=True)
class _Quadratic:
    """A loss near one position. The first axis of `value` and `gradient` is of people."""

    value: np.ndarray
    gradient: np.ndarray
    curvature: np.ndarray  # of the average person's

    @classmethod
    def of(cls, model: Model, chances: np.ndarray, true: np.ndarray) -> "_Quadratic":
        """`chances` are at the position, and then a step along each parameter.

        People's mean is moved to its expectation under the `true` chances, which takes out the luck of these
        few people's answers.
        """
        chances = chances + FLOOR
        slopes = (chances[1:] / chances[0] - 1) / _STEP
        terms = -np.vstack([np.log(chances[0]), slopes])
        own = np.add.reduceat(terms * model.joined.chosen, model.firsts, axis=1).T
        own += terms @ true / len(own) - own.mean(axis=0)
        return cls(own[:, 0], own[:, 1:], (slopes * chances[0]) @ slopes.T / len(own))


class _LocalFit:
    """One learner's searches and scores, near `position`."""

    def __init__(self, model: Model, position: np.ndarray, true: np.ndarray) -> None:
        self._position, near = position, np.vstack([position, position + _STEP * np.eye(len(position))])
        in_turn, expected = [], []
        for part in model.parts():
            chances = part.by_ability(near, part.fine_abilities)
            in_turn.append(part.weigh_in_turn(chances))
            expected.append(softmax(-(part.fine_abilities**2) / 2) @ chances)
        self._searched = _Quadratic.of(model, np.hstack(in_turn), true)
        self._scored = _Quadratic.of(model, np.hstack(expected), true)

    def held_out_losses(self, people: np.ndarray) -> np.ndarray:
        """For the (studies, size) numbers of the people in each study."""
        searched, scored, prior = self._searched, self._scored, PRIOR_SD**-2
        losses, folds = scored.value[people], np.arange(people.shape[1]) % FOLDS
        for unseen in (folds == fold for fold in range(FOLDS)):
            gradient = searched.gradient[people[:, ~unseen]].sum(axis=1) + prior * self._position
            curvature = (~unseen).sum() * searched.curvature + prior * np.eye(len(self._position))
            step = -np.linalg.solve(curvature, gradient.T).T
            losses[:, unseen] += np.einsum("spk,sk->sp", scored.gradient[people[:, unseen]], step)
            losses[:, unseen] += np.einsum("sa,ab,sb->s", step, scored.curvature, step)[:, None] / 2
        return losses


@dataclass(frozen=True)
class Rivalry:
    """Two learners on sessions that the true one's individuals took. It can go to a worker."""

    names: tuple[str, str]  # the true learner's first
    position: np.ndarray  # the true learner's
    right: Model
    wrong: Model

    @classmethod
    def of(cls, truth: Population, rival: Population, sessions: Sequence[SimulatedSession]) -> "Rivalry":
        names = truth.learner.name, rival.learner.name
        return cls(names, truth.learner.position, truth.model(sessions), rival.model(sessions))


def recovery(rivalry: Rivalry, sizes: Sequence[int], studies: int, seed: int) -> Recovery:
    right, wrong = rivalry.right, rivalry.wrong
    tests = np.array([len(answers.options) for answers in right.answers])
    (true,) = np.hstack([part.in_turn(rivalry.position[None]) for part in right.parts()])
    searched = int(np.clip(_SEARCHED_TESTS / tests.mean(), *_SEARCHED_PEOPLE))
    nearest = search(wrong.of(range(len(tests))[:searched]), seed, rough=True).position
    fits = _LocalFit(right, rivalry.position, true), _LocalFit(wrong, nearest, true)
    random, advantages, errors = np.random.default_rng(seed), [], []
    for size in sizes:
        people = random.integers(len(tests), size=(studies, size))
        own, other = (fit.held_out_losses(people) for fit in fits)
        gaps = (other - own) / tests[people].mean(axis=1, keepdims=True)
        advantages.append(gaps.mean(axis=1))
        errors.append(gaps.std(axis=1, ddof=1) / np.sqrt(size))
    return Recovery(*rivalry.names, np.array(advantages), np.array(errors))
