"""Fitting `associative` and `hypothesis`: many people's blocks under many settings, all at once."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from yoked_machine.block import Trial
from yoked_machine.fitting.model import Model, TakenBlock, Values, answers_of, option_count
from yoked_machine.learners.recognition.learner import MemoryFactory
from yoked_machine.learners.recognition.memory import ABILITIES, ABILITY_SHARES
from yoked_machine.learners.recognition.moments import (
    Batch,
    Course,
    Episode,
    Experience,
    Register,
    choice_made,
    contents,
)
from yoked_machine.parameters import Parameter

_CELLS = 30_000  # words times pictures, summed over the blocks of a batch; more is no quicker


def cognitive_model(
    factory: MemoryFactory, parameters: Mapping[str, Parameter], people: Sequence[Sequence[TakenBlock]]
) -> Model:
    own_answers = bool(factory.values["own_answers"])
    cases = [
        [course_of(block, own_answers=own_answers) for block in person if any(block.predicted)]
        for person in people
    ]
    return Model(parameters, partial(CoursePredictor, factory), cases, answers_of(people))


def course_of(block: TakenBlock, *, own_answers: bool = False) -> Course:
    """Without `own_answers`, the person's choices decide nothing but the feedback that follows them."""
    words, pictures = Register(), Register()
    episodes = []
    taken = zip(block.choices, block.predicted, strict=True)

    def add(event: Experience, options: int = 0) -> None:
        task, heard, seen = contents(event)
        episodes.append(Episode(task, words.enter(heard), pictures.enter(seen), event.time_s, options))

    for event in block.events:
        if isinstance(event, Trial):
            choice, predicted = next(taken)
            add(event, option_count(event) * predicted)
            for lesson in (*choice_made(event, choice if own_answers else None), *event.lessons(choice)):
                add(lesson)
        else:
            add(event)
    return Course(tuple(episodes), words.table(), pictures.table())


class CoursePredictor:
    """The probability of each answer, averaged over slow, middling and fast learners."""

    def __init__(self, factory: MemoryFactory, people: Sequence[Sequence[Course]]) -> None:
        self._factory = factory
        everyones = [course for person in people for course in person]
        courses = list({course.key: course for course in everyones}.values())  # a shared one is taken once
        firsts = np.cumsum([0, *(course.options for course in courses)])
        first_of = {course.key: first for course, first in zip(courses, firsts, strict=False)}
        self._order = np.concatenate([first_of[each.key] + np.arange(each.options) for each in everyones])
        self._options = firsts[-1]
        self._batches = [(Batch([courses[n] for n in alike]), firsts[alike]) for alike in _alike(courses)]

    def __call__(self, values: Values) -> np.ndarray:
        settings = max(map(len, values.values()), default=1)
        held = {name: np.full(settings, value) for name, value in self._factory.values.items()}
        spread = {name: each.repeat(len(ABILITIES)) for name, each in {**held, **values}.items()}
        spread["ability"] = np.tile(ABILITIES, settings)
        chances = np.empty((self._options, settings))
        for batch, firsts in self._batches:
            memory, filled = self._factory.memory(spread, batch.size), firsts.copy()
            for moment, options in batch.moments():
                answer = memory.take(moment)
                if answer is not None and options.any():
                    mean = answer.reshape(*answer.shape[:2], settings, -1) @ ABILITY_SHARES
                    places, blocks = np.nonzero(np.arange(len(mean))[:, None] < options)
                    chances[filled[blocks] + places] = mean[places, blocks]
                    filled += options
        return chances[self._order].T


def _alike(courses: Sequence[Course]) -> Iterator[list[int]]:
    """Batches of blocks whose tasks come in much the same order, so that few of their places are empty."""
    shapes = [[task for task, _ in groupby(each.task for each in course.episodes)] for course in courses]
    sizes = [len(course.word_distances) * len(course.picture_distances) for course in courses]
    batch: list[int] = []
    for number in sorted(range(len(courses)), key=lambda n: (shapes[n], sizes[n])):
        if batch and (len(batch) + 1) * max(sizes[n] for n in (*batch, number)) > _CELLS:
            yield batch
            batch = []
        batch.append(number)
    yield batch
