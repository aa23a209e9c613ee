"""Means and tests for each label, for their crossings, and for their interaction with the agent."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from yoked_analysis.agents import PEOPLE
from yoked_analysis.stats.codes import column_codes
from yoked_analysis.stats.decisions import FEWEST_PARTICIPANTS, Test
from yoked_analysis.stats.labels import CROSS, Factor
from yoked_analysis.stats.measures import MEASURES, Measure, WeightedRows
from yoked_analysis.stats.sample import Sample
from yoked_analysis.stats.summaries import mean_accuracy
from yoked_analysis.tables import Row
from yoked_analysis.wording import agent_name

_ALL_PAIRS = 4  # with more levels than this, each is compared only with the first
_MOST_SHOTS = 6
_MANY = 10  # participants, above which a level that very few of them reached is not tested


def by_condition(sample: Sample, factors: Sequence[Factor], agents: Sequence[str]) -> Iterator[Row]:
    """Each agent's accuracy at each level, overall and, for a single label, at each number of shots."""
    trials = sample.trials
    shots = sorted(trials["shots"].dropna().unique())
    for factor, agent in product(factors, agents):
        own = sample.where("agent", agent)
        apart = [] if factor.parts or len(shots) > _MOST_SHOTS else shots
        for (level, mask), n in product(factor.levels.items(), [None, *apart]):
            rows = own & mask & (True if n is None else sample.where("shots", n))
            if rows.any():
                yield mean_accuracy(trials, rows) | {
                    "agent": agent,
                    "condition": factor.name,
                    "level": level,
                    "shots": n,
                    "items": trials["item"][rows].nunique() if "item" in trials else None,
                    "chance": trials["chance"][rows].mean() if "chance" in trials else None,
                }


def condition_tests(
    sample: Sample, factors: Sequence[Factor], measure: Measure, agent: str
) -> Iterator[Test]:
    """One agent's differences between levels. For people also those between two labels' effects, and for a
    learner how its differences compare with people's. Tests that have no trials are left out.
    """
    own, learner = sample.where("agent", agent), "" if agent in PEOPLE else agent
    paired = list(zip((1, -1), sample.paired(learner), strict=True)) if learner else []
    asked: list[tuple[str, str, str, list[WeightedRows]]] = []
    for factor in factors:
        if not factor.parts:
            for words, sides in _differences(sample, factor):
                cells: list[WeightedRows] = [(sign, own, rows) for sign, rows in sides]
                asked.append(("condition", factor.name, f"{words}, {agent_name(agent)}", cells))
                cells = [(side * sign, who, rows) for side, who in paired for sign, rows in sides]
                words = f"{words}, {learner} minus participants"
                asked.append(("condition_by_agent", f"{factor.name}{CROSS}agent", words, cells))
        elif len(factor.parts) == 2 and not learner:
            outer, inner = (list(_differences(sample, part)) for part in factor.parts)
            for (first, groups), (second, sides) in product(outer, inner):
                cells = [(a * b, own, group & rows) for a, group in groups for b, rows in sides]
                asked.append(("condition_by_condition", factor.name, f"({first}){CROSS}({second})", cells))
    for name, label, words, cells in asked:
        columns = {"condition": label.removesuffix(f"{CROSS}agent")}
        words = (
            f"{label}: {words}" if measure.scale == "proportion" else f"{measure.words} by {label}: {words}"
        )
        test = measure.test(sample, name, words, cells, "both levels", learner=learner, columns=columns)
        if _is_reported(sample, test):
            yield test


def simple_effects(sample: Sample, factors: Sequence[Factor], agent: str) -> Iterator[Test]:
    """For two crossed labels, the differences of one at each level of the other. That other is the one which
    more often has a single value for a participant, such as their group.
    """
    own, people = sample.where("agent", agent), column_codes(sample.trials["participant"])

    def spread(factor: Factor) -> int:
        return sum(len(np.unique(people[rows])) for rows in factor.levels.values())

    for outer, inner in (sorted(factor.parts, key=spread) for factor in factors if len(factor.parts) == 2):
        for (level, within), (words, sides) in product(outer.levels.items(), _differences(sample, inner)):
            words = f"{inner.name}: {words}, where {outer.name} is {level}"
            cells: list[WeightedRows] = [(sign, own, within & rows) for sign, rows in sides]
            columns = {"condition": f"{outer.name}{CROSS}{inner.name}"}
            test = MEASURES["accuracy"].test(sample, "simple_effect", words, cells, "", columns=columns)
            if _is_reported(sample, test):
                yield test


def chance_tests(sample: Sample, factors: Sequence[Factor]) -> Iterator[Test]:
    """People's accuracy against each trial's own chance, overall and at each level of each label."""
    levels = [(f.name, level, rows) for f in factors if not f.parts for level, rows in f.levels.items()]
    for label, level, rows in [("", "", sample.main), *levels]:
        words = "Accuracy minus chance" + f", where {label} is {level}" * bool(label)
        columns = {"condition": label} if label else {}
        terms = [(1.0, sample.people & rows)]
        test = sample.test("above_chance", words, terms, "", against_chance=True, columns=columns)
        if _is_reported(sample, test):
            yield test


def _is_reported(sample: Sample, test: Test) -> bool:
    """A level that only one or two of many people reached would add nothing but a harsher correction."""
    rare = test.contrast.fewest < FEWEST_PARTICIPANTS and sample.participants > _MANY
    return test.contrast.complete and not rare


def _differences(sample: Sample, factor: Factor) -> Iterator[tuple[str, list[tuple[int, np.ndarray]]]]:
    first, *others = factor.levels
    few = len(factor.levels) <= _ALL_PAIRS and not factor.matched
    for earlier, later in combinations(factor.levels, 2) if few else product([first], others):
        masks = [factor.levels[later], factor.levels[earlier]]
        alike = sample.shared(masks, factor.matched) if factor.matched else True
        yield f"{later} minus {earlier}", [(1, masks[0] & alike), (-1, masks[1] & alike)]
