"""`advise` on a table, and then `apply`."""

import json
from pathlib import Path

import pytest

from support import clear, harness


@pytest.mark.slow
def test_the_advice_for_a_table_of_small_files_is_measured_and_applied(database):
    files = {f"{n}": f"{n}\n".encode() for n in range(400)}
    table = database.table("(n INT)", files, "advised")
    Path("mine.sql").write_text("SELECT sum(n) FROM advised WHERE n > 7;\n")
    try:
        line = ["advise", "--table", table.name, "--queries", "mine.sql", "--json", "--out", "run"]
        advice = json.loads(harness(*line).stdout)
        measured = advice["measured"]
        assert advice["is_calibrated"] and table.contents() == files
        assert list(measured["layouts"]) == [
            name for name in ("current", advice["recommended"], advice["rival"]) if name
        ]
        answers = (x["answer"] for y in measured["layouts"].values() for x in y["queries"].values())
        assert set(answers) <= {"verified", "consistent"}
        # The layout is named, so that the test does not depend on the times.
        harness("apply", "run", "--layout", advice["recommended"], "--yes")
    finally:
        clear(database.cluster, ["advised"])
    assert len(table.contents()) < 10 and sorted(table.numbers()) == list(range(400))
