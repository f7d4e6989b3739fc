"""An option that a command would ignore is refused."""

from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

import releases
from harness import api
from harness.maintain.compaction.plan import TransactionalPlan
from support import in_process


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("init f --out o --no-header --header-line 2", "--no-header cannot go with --header-line"),
        ("init --table a.b --out o --max-rejects 1%", "--max-rejects cannot go with --table"),
        ("init --table a.b --out o --encoding utf-8", "--encoding cannot go with --table"),
        ("init --table a.b --out o --trim", "--table"),
        ("init f --out o --day-first --month-first", "--day-first or --month-first only once"),
        ("init f --out o --thousands-comma --decimal-comma", "only once"),
        ("init f --out o --quotes --no-quotes", "only once"),
        ("init f --out o --decimal-point", "No such option"),
        ("bench --dataset twmask --for-gate --runs 3", "Leave out --runs"),
        ("bench --dataset twmask --budget 1m", "--explore"),
        ("advise f --no-header --header-line 2", "--no-header cannot go with --header-line"),
        ("advise", "Name a SOURCE of files, a --table DB.TABLE or a --dataset"),
        ("advise f --table a.b", "either a SOURCE of files or a --table"),
        ("advise f --where x=1", "--where goes with --table"),
        ("advise f --scale full", "--scale would be ignored"),
        ("advise --source f", "--source goes with --dataset"),
        ("advise f --dataset twmask", "name the files with --source"),
        ("advise --dataset twmask --table a.b", "--table would be ignored"),
        ("advise --dataset twmask --query-log x", "--query-log would be ignored"),
        ("advise --dataset twmask --trim", "reading files would be ignored"),
        ("advise --dataset twmask --encoding utf-8", "--encoding cannot go with --dataset"),
        ("advise --dataset twmask --queries mine.sql", "names of the workload's queries"),
        ("advise --dataset twmask --engine tez,trino", "There is no engine"),
        ("advise --dataset twmask --predict-only --runs 3", "--runs would be ignored"),
        ("advise --dataset twmask --predict-only --timeout 30m", "--timeout would be ignored"),
        ("advise f --predict-only --cluster c.yaml", "--cluster would be ignored"),
        ("clean --yes", "only with --table"),
        ("clean --dataset twmask --table a.b", "--dataset cannot go with --table"),
        ("clean --expired --table a.b", "--table cannot go with --expired"),
        ("plan --predict-only --time-limit 1h", "leave out --time-limit"),
        ("apply run --time-limit 1h", "--time-limit is for a plan"),
        ("compact --table a.b --table a.c", "--table only once"),
        ("tier plan --table a.b --where x=1 --where y=1", "--where only once"),
        ("sql -e a -e b", "-e only once"),
        ("cluster logs --app a --lines 5", "--lines cannot go with --app"),
        ("cluster logs namenode --app a", "SERVICE cannot go with --app"),
    ],
)
def test_options_that_contradict_each_other(line, message, tmp_path):
    assert message in in_process(*line.split(), status=2, HARNESS_HOME=tmp_path).stderr


@pytest.mark.parametrize("command", ["advise", "bench", "load", "stress"])
def test_a_table_has_no_rejected_rows(command, tmp_path):
    workload = releases.STORED / "d57f43c" / "table"
    line = [command, "--dataset", workload, "--max-rejects", "5%"]
    assert "leave out --max-rejects" in in_process(*line, status=2, HARNESS_HOME=tmp_path).stderr


@pytest.mark.parametrize("option", ["--keep=1d", "--target-size=1GB"])
def test_hives_own_compaction_takes_no_size_and_keeps_no_files(option, monkeypatch):
    plan = SimpleNamespace(steps=Mock(spec=TransactionalPlan))
    monkeypatch.setattr(api, "compact", lambda **_: nullcontext(plan))
    refusal = in_process("compact", "--table", "a.b", "--yes", option, status=2).stderr
    assert f"leave out {option.partition('=')[0]}" in refusal


@pytest.mark.parametrize(
    "line",
    [
        "cluster logs --app a",
        "cluster logs namenode --lines 5",
        "init --table a.b --table a.c --out o",
    ],
)
def test_other_combinations_reach_the_cluster(line, tmp_path):
    assert "harness cluster up" in in_process(*line.split(), status=2, HARNESS_HOME=tmp_path).stderr


@pytest.mark.parametrize(
    ("name", "content", "option"),
    [("t.csv", "n\n1\n", ["--sheet", "a"]), ("t.json", '{"n": 1}\n', ["--no-header"])],
)
def test_an_option_for_another_format_of_files(name, content, option, tmp_path):
    (tmp_path / name).write_text(content)
    assert "has no effect on" in in_process("init", name, "--out", "o", *option, status=2).stderr
