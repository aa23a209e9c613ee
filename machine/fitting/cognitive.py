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
    CodedBlock,
    CodedScreen,
    Experience,
    StimuliMet,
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
        [code_block(block, own_answers=own_answers) for block in person if any(block.predicted)]
        for person in people
    ]
    return Model(parameters, partial(BlockPredictor, factory), cases, answers_of(people))


def code_block(block: TakenBlock, *, own_answers: bool = False) -> CodedBlock:
    """Without `own_answers`, the person's choices decide nothing but the feedback that follows them."""
    words, pictures = StimuliMet(), StimuliMet()
    screens = []
    taken = zip(block.choices, block.predicted, strict=True)

    def add(event: Experience, options: int = 0) -> None:
        task, heard, seen = contents(event)
        screens.append(CodedScreen(task, words.enter(heard), pictures.enter(seen), event.time_s, options))

    for event in block.events:
        if isinstance(event, Trial):
            choice, predicted = next(taken)
            add(event, option_count(event) * predicted)
            for lesson in (*choice_made(event, choice if own_answers else None), *event.lessons(choice)):
                add(lesson)
        else:
            add(event)
    return CodedBlock(tuple(screens), words.table(), pictures.table())


class BlockPredictor:
    """The probability of each answer, averaged over slow, middling and fast learners."""

    def __init__(self, factory: MemoryFactory, people: Sequence[Sequence[CodedBlock]]) -> None:
        self._factory = factory
        everyones = [block for person in people for block in person]
        blocks = list({block.key: block for block in everyones}.values())  # a shared one is taken once
        firsts = np.cumsum([0, *(block.options for block in blocks)])
        first_of = {block.key: first for block, first in zip(blocks, firsts, strict=False)}
        self._order = np.concatenate([first_of[each.key] + np.arange(each.options) for each in everyones])
        self._options = firsts[-1]
        self._batches = [(Batch([blocks[n] for n in alike]), firsts[alike]) for alike in _alike(blocks)]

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


def _alike(blocks: Sequence[CodedBlock]) -> Iterator[list[int]]:
    """Batches of blocks whose tasks come in much the same order, so that few of their places are empty."""
    shapes = [[task for task, _ in groupby(each.task for each in block.screens)] for block in blocks]
    sizes = [len(block.word_distances) * len(block.picture_distances) for block in blocks]
    batch: list[int] = []
    for number in sorted(range(len(blocks)), key=lambda n: (shapes[n], sizes[n])):
        if batch and (len(batch) + 1) * max(sizes[n] for n in (*batch, number)) > _CELLS:
            yield batch
            batch = []
        batch.append(number)
    yield batch
