"""The report counts what a layout costs the writers, and names the engines that it left out."""

import pytest

import made_up
from harness.report import benchmark, formats
from harness.results import payoff
from harness.results.choice import recommend
from harness.results.history import History, TableHistory, Writer
from harness.results.model import TimedWrite, WriteCost


def measured(writes, action="append", share=0, engines=None):
    """Each of 100 logged queries saves 6 s, and each write loses 10 s."""
    result = made_up.result(layouts={"current": 8, "orc": 2}, queries=["q"], noise=1e-9)
    result.dataset.table, result.run.command = "a.t", "harness bench --dataset w"
    before, after = (TimedWrite(seconds=seconds, files=1) for seconds in (5, 15))
    cost = WriteCost(table="a.t", partition="dt=1", rows=5, before=before, after=after)
    cost.overwritten_share = share
    result.layouts[1].writes, result.layouts[1].build_seconds = [cost], 105
    writer = Writer(engine="hive", statement="", origin="log:7", runs=writes, action=action)
    tables = {"a.t": TableHistory(views=["a.v"], writers=[writer])}
    result.history = History(days=10, runs=100, seconds=800, tables=tables, engines=engines or {})
    return result


def text_of(result):
    return formats.render(benchmark.report(result), "markdown")


def test_the_break_even_counts_the_writers_and_all_of_apply():
    found = payoff.of(result := measured(writes=30), recommend(result))
    assert found.change_seconds > 105 + 2 * result.run.read_seconds
    assert found.queries == pytest.approx(found.change_seconds / (6 - 3), abs=1)
    parts = ["Writing a partition: 15.0 s (was 5.00 s)", "an estimated", "30, about 3 a day", "a.v"]
    assert [part for part in parts if part not in text_of(result)] == []


@pytest.mark.parametrize("result", [measured(61), measured(10, "overwrite", share=1)])
def test_a_layout_that_never_pays_off_says_so(result):
    decision = benchmark.report(result).decision
    assert "never pays off" in decision.headline and decision.tone == "unsure"


def test_without_a_log_the_writers_are_said_to_be_left_out():
    (result := measured(1000)).history = None
    assert "leaves out the writers" in (text := text_of(result)) and "never" not in text


@pytest.mark.parametrize(
    ("engines", "option"),
    [({"hive": 1, "trino": 9}, "trino,tez"), ({"spark": 5}, "spark"), ({"hive": 5}, None)],
)
def test_the_engines_of_the_log_get_a_command(engines, option):
    notes = benchmark.report(measured(1, engines=engines)).notes
    commands = [note.split("`")[1] for note in notes if "--engine" in note]
    assert commands == ([f"harness bench --dataset w --engine {option}"] if option else [])
