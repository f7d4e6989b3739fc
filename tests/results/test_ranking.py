"""The ranking of the layouts for each query."""

import made_up
from harness.results import ranking


def test_a_layout_that_another_beats_does_not_tie_with_a_noisy_winner():
    result = made_up.result(runs=3, queries=["q"])
    times = {"compacted": [1.9, 1.8, 1.6], "parquet": [0.8, 0.8, 0.7], "partitioned": [1, 0.5, 0.6]}
    for cell in result.measurements[1:]:
        for timed, seconds in zip(cell.samples, times[cell.layout], strict=True):
            timed.seconds = seconds
    (ranks,) = ranking.by_query(result)
    assert [cell.layout for cell in ranks.fastest] == ["partitioned", "parquet"]


def test_each_query_lists_the_layouts_in_the_same_order_whichever_ran_first():
    result = made_up.result()
    result.measurements.reverse()
    for ranks in ranking.by_query(result):
        assert [cell.layout for cell in ranks.cells] == list(made_up.LAYOUTS)
