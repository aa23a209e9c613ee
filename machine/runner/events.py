"""A participant's steps as the screens and trials that a learner takes, from which every name is gone."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count

from yoked_humanexp.schedule.labels import derive_labels
from yoked_humanexp.schedule.step import Step
from yoked_humanexp.simulation.timing import Timing, feedback_s, time_block
from yoked_humanexp.store.study import Study
from yoked_humanexp.store.subjects import Subject
from yoked_machine.block import Event, Feedback, Trial
from yoked_machine.protocol import Screen
from yoked_machine.recipe import Recipe
from yoked_machine.runner.held_out import HeldOutQueries
from yoked_machine.runner.percepts import Percepts


@dataclass(frozen=True)
class Block:
    """`events[n]` is what the learner gets of `steps[n]`. A held-out trial has the step that it repeats."""

    number: int
    steps: tuple[Step, ...]
    events: tuple[Event, ...]


def steps_by_block(subject: Subject) -> dict[int, list[Step]]:
    """The steps as taken. The built-in practice, block 0, only teaches people the buttons."""
    blocks = defaultdict(list)
    for step in subject.read_steps():
        if step.block:
            blocks[step.block].append(step)
    return dict(blocks)


class BlockBuilder:
    """Builds the blocks of these subjects for one learner, whose features it first computes on `device`."""

    def __init__(
        self,
        study: Study,
        recipe: Recipe,
        subjects: Iterable[Subject],
        device: str,
        *,
        elimination: bool = False,
        held_out: bool = False,
    ) -> None:
        self._stimuli, self._told, self._elimination = study.stimuli, recipe.told_repeats, elimination
        self._held_out = HeldOutQueries(study.stimuli) if held_out else None
        steps = [step for subject in subjects for step in subject.schedule.steps if step.block]
        used = {stimulus for step in steps for stimulus in step.stimuli}
        used |= self._held_out.possible(steps) if self._held_out else set()
        self._percepts = Percepts(study, recipe, sorted(used), device)

    def blocks(self, subject: Subject) -> Iterator[Block]:
        record, length_s = subject.read_record(), self._percepts.length_s
        for number, steps in steps_by_block(subject).items():
            times = time_block(steps, record, self._stimuli, length_s)
            taken = list(self._events(steps, times))
            yield Block(number, tuple(step for step, _ in taken), tuple(event for _, event in taken))

    def _events(self, steps: Sequence[Step], times: Iterable[Timing]) -> Iterator[tuple[Step, Event]]:
        """Held-out trials wait until the learner is about to learn more, or the block ends."""
        percept = cache(self._percepts.read)  # so that within a block a stimulus is always one object
        number = defaultdict[Hashable, int](count().__next__)
        studied: set[str] = set()
        waiting: list[tuple[Step, Event]] = []

        def items(stimuli: Iterable[str]) -> tuple[int, ...]:
            return tuple(number[self._stimuli[key].kind, self._stimuli[key].name] for key in stimuli)

        for step, timing, group in zip(steps, times, self._elimination_sets(steps), strict=True):
            event: Event
            if step.kind == "page":
                continue
            if step.kind == "exposure":
                images, words = tuple(map(percept, step.images)), tuple(map(percept, step.audio))
                told = items(step.stimuli) if self._told else None
                event = Screen(images, words, timing.plays, timing.dwell_s, timing.start_s, told)
            else:
                match = step.options[0] not in step.stimuli  # the options are yes and no
                query, options = (step.audio[0], step.images) if match else (step.query[0], step.options)
                event = Trial(percept(query), tuple(map(percept, options)), timing.start_s, match)
                for other in self._held_out.of(step, studied) if self._held_out else ():
                    waiting.append((step, replace(event, query=percept(other), held_out=True)))
                told = items((query, *options)) if self._told else None
                event = replace(event, feedback=_feedback(step, timing), told=told)
                if group is not None and not match:
                    event = replace(event, elimination_set=number[group], option_items=items(options))
            if isinstance(event, Screen) or event.feedback:
                yield from waiting
                waiting = []
                studied.update(step.taught)
            yield step, event
        yield from waiting

    def _elimination_sets(self, steps: Sequence[Step]) -> Iterator[Hashable]:
        """Tests of one task and query type that ask about each item once, with no study between them."""
        if not self._elimination:
            yield from [None] * len(steps)
            return
        asked = Counter[Hashable]()
        screens = 0
        for step, labels in zip(steps, derive_labels(steps, self._stimuli), strict=True):
            screens += step.kind == "exposure"
            kind = (screens, step.visit, step.task, labels.get("query"))
            about = (kind, *(self._stimuli[query].name for query in step.query))
            asked[about] += 1
            yield kind, asked[about]


def _feedback(step: Step, timing: Timing) -> Feedback | None:
    if step.answer is None or not feedback_s(step):
        return None
    shows_answer = step.settings.feedback == "correct"
    ended_s = timing.start_s + timing.dwell_s
    return Feedback(step.options.index(step.answer), shows_answer, feedback_s(step), ended_s)
