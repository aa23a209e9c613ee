"""A test of an unstudied look or voice, asked again with every other unstudied one, as the paper did."""

from collections.abc import Collection, Iterable, Mapping

from yoked_humanexp.design.pool import Pool
from yoked_humanexp.schedule.step import Step
from yoked_stimuli.manifest import Stimulus


class HeldOutQueries:
    def __init__(self, stimuli: Mapping[str, Stimulus]) -> None:
        self._stimuli = stimuli
        self._pool = Pool(each for each in stimuli.values() if not each.practice and not each.probe)

    def of(self, step: Step, studied: Collection[str]) -> list[str]:
        """Empty unless the step is a scored, clean test of a studied item whose query was not studied."""
        if not step.scored or len(step.query) != 1 or step.query[0] in studied:
            return []
        groups = self._groups(step.query[0])
        fresh = [group for group in groups if not any(stimulus in studied for stimulus in group)]
        return [stimulus for group in fresh for stimulus in group] if len(fresh) < len(groups) else []

    def possible(self, steps: Iterable[Step]) -> set[str]:
        """Every stimulus that `of` could give for these steps."""
        queries = {query for step in steps if step.scored for query in step.query}
        return {stimulus for query in queries for group in self._groups(query) for stimulus in group}

    def _groups(self, stimulus: str) -> list[list[str]]:
        """The item's recordings by speaker, or its pictures by look."""
        query = self._stimuli[stimulus]
        variants = self._pool.voices if query.kind == "audio" else self._pool.looks
        return [] if query.probe else list(variants.get(query.name, {}).values())
