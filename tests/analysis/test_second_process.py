import os
from functools import partial

import pandas as pd
import pytest

from tests.analysis.stats.designs import dataset
from yoked_analysis.results import analyse
from yoked_analysis.second_process import SecondProcess, share
from yoked_humanexp.settings.analysis import AnalysisSettings


@pytest.fixture(scope="module")
def helper():
    with SecondProcess() as process:
        yield process


def test_results_come_in_order_whichever_process_made_them(helper):
    assert list(share([partial(pow, 2, n) for n in range(5)], helper)) == [1, 2, 4, 8, 16]
    process_ids = share([os.getpid] * 2, helper)
    helper.submit(int).result()  # it is behind those two, so they are done
    assert os.getpid() not in process_ids


def test_a_failure_in_the_helper_is_raised_here(helper):
    results = share([partial(int, "dax")], helper)
    helper.submit(int).result()
    with pytest.raises(ValueError, match="dax"):
        list(results)


def test_the_models_are_the_same_with_a_helper(helper):
    rows = [
        {"agent": "human", "participant": f"P{person}", "item": f"i{item}", "kind": "ab"[item % 2]}
        | {"correct": int((3 * person + item * item) % 7 > 1)}
        for person in range(8)
        for item in range(10)
    ]
    data = dataset(pd.DataFrame(rows), ("kind",))
    alone, helped = (analyse(data, AnalysisSettings(), each).tables["models"] for each in (None, helper))
    assert set(alone["model"]) == {"accuracy", "accuracy by kind"}
    pd.testing.assert_frame_equal(helped, alone)
