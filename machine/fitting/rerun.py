"""Fitting a user's class, which takes every block again for each setting of its parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

import numpy as np

from yoked_machine.block import Response
from yoked_machine.fitting.model import Model, Predict, TakenBlock, Values, answers_of
from yoked_machine.fitting.readout import Readout, readout_parameters
from yoked_machine.own.adapter import OwnFactory
from yoked_machine.recipe import Recipe
from yoked_machine.runner.job import Job, run_job

PeoplesBlocks = Sequence[Sequence[TakenBlock]]


def rerun_model(recipe: Recipe, people: PeoplesBlocks, seeds: int, device: str) -> Model:
    """The class's own parameters, with a temperature and a lapse rate."""
    job = Job.of(recipe, recipe.load(), (), tuple(range(1 if recipe.deterministic else seeds)), device)
    rerun = _Rerun(job, tuple(recipe.parameters))
    at_start = rerun.scores(people, [parameter.start for parameter in recipe.parameters.values()])
    # That run has checked that the class leaves its stimuli alone, which is slow to do every time.
    rerun = replace(rerun, job=replace(job, defined_at=""))
    return Model({**recipe.parameters, **readout_parameters(at_start)}, rerun, people, answers_of(people))


@dataclass(frozen=True)
class _Rerun:
    job: Job
    names: tuple[str, ...]

    def __call__(self, people: PeoplesBlocks) -> Predict:
        @lru_cache(len(self.names) + 1)  # a change of the temperature or lapse rate needs no new run
        def readout(*setting: float) -> Readout:
            return Readout(self.scores(people, setting))

        def predict(values: Values) -> np.ndarray:
            settings = np.stack([values[name] for name in self.names], axis=1).tolist()
            return np.vstack(
                [
                    readout(*setting)({name: each[n : n + 1] for name, each in values.items()})
                    for n, setting in enumerate(settings)
                ]
            )

        return predict

    def scores(self, people: PeoplesBlocks, setting: Sequence[float]) -> list[np.ndarray]:
        """A block has the same seeds under every setting, so that chance does not roughen the likelihood."""
        factory = self.job.factory
        assert isinstance(factory, OwnFactory)
        factory = replace(factory, settings=factory.settings | dict(zip(self.names, setting, strict=True)))
        scores: list[np.ndarray] = []
        for block in (block for person in people for block in person):
            seeds = tuple(block.seed + seed for seed in self.job.seeds)
            job = replace(self.job, factory=factory, events=block.events, choices=block.choices, seeds=seeds)
            runs = ([each.scores for each in run if isinstance(each, Response)] for run in run_job(job))
            scores += map(np.array, compress(zip(*runs, strict=True), block.predicted))
        return scores
