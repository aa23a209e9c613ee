from collections import Counter
from itertools import pairwise

import pytest

from tests.factories import make_stimuli
from tests.humanexp.session.designs import step
from yoked_humanexp.design.order import make_schedule
from yoked_humanexp.schedule.step import Schedule

STIMULI = {stimulus.stimulus: stimulus for stimulus in make_stimuli(6)}


@pytest.mark.parametrize(
    ("times", "unavoidable"),
    [([20] * 6, 0), ([30, 30], 0), ([21, 10, 10], 0), ([25, 10, 10], 4), ([5], 4)],
)
def test_shuffled_items_come_twice_in_a_row_only_where_no_order_avoids_it(times, unavoidable):
    items = [item for item, repeats in enumerate(times) for _ in range(repeats)]
    steps = tuple(step("study", (item,), (item,), shuffle=("items",)) for item in items)
    for participant in "ABCDE":
        taken = make_schedule(Schedule(list_number=1, steps=steps), STIMULI, 0, participant).steps
        assert Counter(each.images for each in taken) == Counter(each.images for each in steps)
        assert sum(a.images == b.images for a, b in pairwise(taken)) == unavoidable
