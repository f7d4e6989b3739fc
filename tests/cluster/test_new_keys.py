"""After the partition keys change, each rewritten statement writes the same rows as before."""

import pytest

from harness.api import descriptions
from harness.history import writers
from harness.history.logs.entry import LogEntry
from harness.history.query_log import Log
from harness.history.usage import LogUsage
from harness.history.warehouse import Warehouse
from harness.maintain import changes
from harness.report.document import Code, Paragraph
from harness.results.history import History, TableHistory
from harness.workload.layout import Storage

pytestmark = pytest.mark.slow
DAYS = ["2024-03-01", "2024-03-02", "2024-04-01"]
OVERWRITE = "INSERT OVERWRITE TABLE {} PARTITION (dt='2024-03-02') SELECT n, kind FROM {}"
GROUPED = "INSERT INTO {} PARTITION (dt='2024-05-01') SELECT sum(n) n, kind FROM {} GROUP BY kind"
STAR = "WITH w AS (SELECT * FROM {1}) INSERT INTO {0} PARTITION (dt) SELECT * FROM w"
LISTED = "INSERT INTO {} (dt, kind, n) SELECT dt, kind AS k, n + 1 FROM {}"


@pytest.mark.parametrize(
    ("keys", "statements"),
    [
        (["month(dt)"], [OVERWRITE, STAR]),
        (["kind"], [OVERWRITE, GROUPED]),
        (["dt", "kind"], [OVERWRITE, LISTED]),
    ],
    ids=["coarser", "other", "finer"],
)
def test_the_statements_of_the_plan_give_the_same_rows(database, keys, statements):
    files = {f"dt={day}/0": f"{n}\x01a\n{n}\x01b\n".encode() for n, day in enumerate(DAYS)}
    definition = "(n INT, kind STRING) PARTITIONED BY (dt STRING)"
    table, unchanged = (database.table(definition, files, name) for name in ("t", "unchanged"))
    rows = {"0": b"7\x01a\x012024-03-09\n8\x01b\x012024-06-01\n9\x01b\x012024-06-01\n"}
    source = database.table("(n INT, kind STRING, dt STRING)", rows, "s").name
    database.hive.run(f"CREATE VIEW {database.name}.v AS SELECT n FROM {table.name}")
    log = Log(LogEntry(x.format(table.name, source), "log", None) for x in statements)
    found = writers.of(LogUsage(log, Warehouse([table.name, source])), table.name)
    history = History(tables={table.name: TableHistory(writers=found)})
    storage = Storage(format="orc", source_mb_per_file=256, partition_by=keys)
    with changes.open_table(database.cluster, table.name, "apply") as locked:
        plan = locked.plan_layout(locked.table.spec.digest, storage, False)
        blocks = list(descriptions.dependants(plan, locked.table, history))
        assert locked.run(plan).done
    assert Paragraph(f"These views depend on {table.name}: {database.name}.v.") in blocks
    scripts = [block.text for block in blocks if isinstance(block, Code)]
    assert len(scripts) == len(statements)
    with database.writer() as hive:
        for old, new in zip(statements, scripts, strict=True):
            for statement in [old.format(unchanged.name, source), *new.split(";")[:-1]]:
                hive.run(statement)
    assert table.rows("n, kind, dt") == unchanged.rows("n, kind, dt")
