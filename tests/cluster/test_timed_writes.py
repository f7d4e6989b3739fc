"""`bench` times a write in its own workspace, and hands the log's writers on to `apply`."""

from dataclasses import replace
from pathlib import Path

import pytest

from harness import api
from harness.results.choice import recommend
from harness.run import write_cost
from support import in_process

pytestmark = pytest.mark.slow


def recommending_orc(result):
    """No layout of a tiny table is faster, so take the choice away from the times."""
    choice = recommend(result)
    (orc,) = (each for each in choice.options if each.layout.name == "orc")
    return replace(choice, chosen=orc, can_tell=True)


def test_a_batch_is_timed_and_the_plan_lists_the_writer(database, monkeypatch):
    files = {str(number): b"1\x01a\n2\x01b\n3\x01c\n" for number in range(4)}
    table = database.table("(n INT, kind STRING)", files, database.name)
    statements = [
        f"SELECT sum(n) FROM {table.name}",
        f"LOAD DATA INPATH '/in' INTO TABLE {table.name}",
    ]
    start = "2024-03-01T10:00:00,123  INFO [main] ql.Driver: Executing command"
    lines = (f"{start}(queryId=q{number}): {sql}\n" for number, sql in enumerate(statements))
    Path("hs2.log").write_text("".join(lines))
    in_process("init", "--table", table.name, "--query-log", "hs2.log", "--out", "own")
    monkeypatch.setattr(write_cost, "recommend", recommending_orc)
    try:
        result = api.bench("own", layouts=["current", "orc"], runs=1, out="run").result
        left = database.hive.rows(
            f"SHOW TABLES IN {database.cluster.hive.database} '*timed_write*'"
        )
    finally:
        in_process("clean", "--dataset", "own")
    (cost,) = result.layouts[1].writes
    assert (cost.rows, cost.partition, cost.before.files, cost.after.files) == (3, None, 1, 1)
    assert table.contents() == files and not left
    with api.apply("run", layout="orc") as plan:
        assert "hs2.log, line 2" in str(plan) and "staging table" in str(plan)
