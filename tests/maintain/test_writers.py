"""How a table's writers are described, and what a new layout asks of them."""

import pytest

from harness.history import writers
from harness.history.logs.entry import LogEntry
from harness.history.query_log import Log
from harness.history.usage import LogUsage
from harness.history.warehouse import Warehouse
from harness.maintain.conversion.writers import needed
from harness.results import small_files
from harness.sql.spec import Spec
from harness.workload.keys import Key

TYPES = {"n": "int", "kind": "string", "dt": "string"}
NIGHTLY = "INSERT OVERWRITE TABLE a.t PARTITION (dt='2024-03-02') SELECT n, kind FROM s"
APPEND = NIGHTLY.replace("OVERWRITE TABLE", "INTO")


def logged(*statements, **facts):
    entries = [LogEntry(x, f"log:{at}", "a", **facts) for at, x in enumerate(statements, 1)]
    return writers.of(LogUsage(Log(entries), Warehouse(["a.t", "a.s", "a.other"])), "a.t")


def change(statement, *partition_by, format="text", **facts):
    def spec(keys, format):
        columns = {name: type for name, type in TYPES.items() if name not in keys}
        return Spec(columns, {name: TYPES.get(name, "string") for name in keys}, format, "none")

    (writer,), keys = logged(statement, **facts), list(map(Key.parse, partition_by))
    return needed(writer, spec(["dt"], "text"), spec([x.name for x in keys], format), keys)


@pytest.mark.parametrize(
    ("statement", "action", "partitions"),
    [
        (NIGHTLY, "overwrite", "static"),
        ("INSERT INTO `t` PARTITION (dt) SELECT * FROM s", "append", "dynamic"),
        ("FROM s INSERT OVERWRITE TABLE other SELECT 1 INSERT INTO t SELECT *", "append", None),
        ("LOAD DATA INPATH '/in' OVERWRITE INTO TABLE t PARTITION (dt='1')", "load", "static"),
        ("MERGE INTO t USING s ON t.n = s.n WHEN MATCHED THEN DELETE", "merge", None),
        ("ALTER TABLE t ADD PARTITION (dt='1')", "add partitions", None),
    ],
)
def test_a_writer_says_how_it_writes(statement, action, partitions):
    (writer,) = logged(statement, statement, user="etl")
    assert (writer.action, writer.partitions) == (action, partitions)
    assert (writer.runs, writer.users) == (2, ["etl"])


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO t SELECT aes_encrypt(kind, 'hunter2') FROM s",
        "INSERT INTO t VALUES (1, 'hunter2')",
        "INSERT INTO t SELECT * FROM s -- log in with hunter2",
        "LOAD DATA INPATH 's3a://me:hunter2@bucket/in' INTO TABLE t",
        "LOAD DATA INPATH 'wasb://in/file?sig=hunter2' INTO TABLE t",
    ],
)
def test_secrets_are_not_kept(statement):
    (writer,) = logged(statement, settings={"fs.s3a.secret.key": "hunter2"})
    assert "hunter2" not in writer.model_dump_json()


def test_a_static_key_becomes_a_column_and_a_column_a_dynamic_key():
    assert change(APPEND, "kind").statement.splitlines()[1:] == [
        "INSERT INTO a.t PARTITION (`kind`)",
        "SELECT n, '2024-03-02', CAST(kind AS STRING)",
        "FROM s;",
    ]


def test_trino_gets_its_own_dialect():
    found = change("INSERT INTO t (dt, n, kind) SELECT * FROM s", "month(dt)", engine="trino")
    assert found.statement.startswith('INSERT INTO t ("n", "kind", "dt", "dt_month")\nWITH ')
    assert 'regexp_extract(CAST("dt" AS VARCHAR)' in found.statement


@pytest.mark.parametrize(
    ("statement", "engine", "advice"),
    [
        (NIGHTLY, "spark", "also holds other rows"),
        ("INSERT OVERWRITE TABLE t PARTITION (dt) SELECT * FROM s", "hive", "also holds other"),
        ("INSERT INTO t SELECT * FROM t", "hive", "by hand"),
        ("FROM s INSERT INTO t SELECT * INSERT INTO other SELECT *", "hive", "by hand"),
        ("INSERT INTO t (n, dt) SELECT n, dt FROM s", "hive", "by hand"),
        ("LOAD DATA INPATH '/in' INTO TABLE t PARTITION (dt='1')", "hive", "staging table"),
    ],
)
def test_a_statement_that_could_lose_or_mix_rows_is_left_to_its_author(statement, engine, advice):
    found = change(statement, "kind", engine=engine)
    assert found.statement is None and advice in " ".join(found.remarks)


def test_a_new_format_affects_only_the_writers_of_files():
    assert change(NIGHTLY, "dt", format="orc") is None
    assert "staging" in change("MSCK REPAIR TABLE t", "dt", format="orc").remarks[0]


@pytest.mark.parametrize(
    ("statement", "facts", "parts"),
    [
        (NIGHTLY, {"runs": 10}, ["may come", "hive.merge.tezfiles=true"]),
        (NIGHTLY, {"settings": {"hive.merge.tezfiles": "TRUE"}}, ["already sets"]),
        (APPEND, {"runs": 900}, ["no setting merges across runs"]),
        (NIGHTLY, {"engine": "spark", "files_written": 900}, ["files come from", "REBALANCE"]),
        ("INSERT INTO t SELECT * FROM s", {"engine": "trino"}, ["task_max_writer_count"]),
        ("LOAD DATA INPATH '/in' INTO TABLE t", {}, ["no setting helps"]),
    ],
)
def test_small_files_get_their_writer_and_a_remedy(statement, facts, parts):
    cause = small_files.cause(logged(statement, **facts), 1000)
    assert [part for part in ["log:1", *parts] if part not in cause] == []
