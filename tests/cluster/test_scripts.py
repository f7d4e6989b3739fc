"""A layout's script on the real Hive: what it keeps of a table, and that it harms nothing."""

import re
from pathlib import Path

import pytest

from harness.cluster import workspace
from harness.cluster.target import OwnCluster
from harness.connect import fair
from harness.connect.hive import Hive, QueryError
from harness.infer import from_tables
from harness.run import proposal, wiring
from harness.sources.table import readable_spec
from harness.workload.catalog import Workload
from harness.workload.layout import Layout
from infer.drafted import of_specs
from support import clear, harness, in_process

NUMBERS = "FROM (SELECT posexplode(split(space(59), ' ')) AS (n, x)) numbers"
GZIP = "org.apache.hadoop.io.compress.GzipCodec"
OF_THE_MOMENT = re.compile(r"hdfs://|transient_lastDdlTime|last_modified_|skip\.header")
# Each table's definition, its rows, and the settings that they are written with.
TABLES = {
    "text_with_header": (
        r"""EXTERNAL TABLE {} (id INT COMMENT 'it\'s\073 "表" ${{x}} \\ -- a',
        device STRUCT<osName:STRING,`end`:INT>) COMMENT 'é\073\nnext'
        PARTITIONED BY (part INT COMMENT 'may be NULL') ROW FORMAT DELIMITED
        FIELDS TERMINATED BY '\073' COLLECTION ITEMS TERMINATED BY '|'
        TBLPROPERTIES ('skip.header.line.count'='1', 'team'='a\'b')""",
        "n, named_struct('osName', 'ios', 'end', n), nullif(n % 3, 0)",
        {},
    ),
    "buckets": (
        """TABLE {} (id INT, k INT) PARTITIONED BY (dt STRING)
        CLUSTERED BY (id) SORTED BY (k DESC, id) INTO 2 BUCKETS STORED AS ORC""",
        "n, nullif(n % 7, 0), if(n % 2 = 0, NULL, '2024-01-01')",
        {"orc.compress": "SNAPPY"},
    ),
    "parquet": (
        """EXTERNAL TABLE {} (id INT, s STRUCT<userId:INT,`from`:STRING>) PARTITIONED BY (day DATE)
        STORED AS PARQUET TBLPROPERTIES ('parquet.compression'='gzip',
        'external.table.purge'='true')""",
        "n, named_struct('userId', n, 'from', 'a'), date_add('2023-12-31', n % 2)",
        {},
    ),
    "gzipped_csv": (
        """TABLE {} (id STRING, words STRING) ROW FORMAT SERDE
        'org.apache.hadoop.hive.serde2.OpenCSVSerde' WITH SERDEPROPERTIES ('separatorChar'='|')""",
        "n, 'a|b'",
        {
            "hive.exec.compress.output": "true",
            "mapreduce.output.fileoutputformat.compress.codec": GZIP,
        },
    ),
    "avro": (
        "TABLE {} (id INT COMMENT 'the key', words STRING) STORED AS AVRO",
        "n, 'a'",
        {"hive.exec.compress.output": "true", "avro.output.codec": "deflate"},
    ),
}


@pytest.fixture
def database(cluster):
    workspace.claim(cluster)
    with Hive(cluster.hive) as hive:
        hive.run("CREATE DATABASE kept")
        yield "kept"
        hive.run("DROP DATABASE kept CASCADE")
    cluster.hdfs().delete("/user/hive/warehouse/kept.db")
    clear(cluster, ["sales"])


@pytest.fixture
def rebuilt(cluster, database):
    """Makes a table and builds one layout of it, all in one Tez session."""

    def build(kind, **choices):
        create, row, settings = TABLES[kind]
        (own,) = from_tables.named([f"{database}.sales"], [])
        with Hive(cluster.hive) as hive:
            hive.run(f"CREATE {create.format(own.name)}")
            definition = of_specs({own: readable_spec(hive, own)[0]}).definition
        with fair.connect(cluster.hive, settings) as hive:
            for _ in range(2):
                hive.run(f"INSERT INTO {own.name} SELECT {row} {NUMBERS}")
        definition.layouts["new"] = Layout(**definition.layouts["compacted"].choices | choices)
        request = wiring.JobRequest(Workload(Path(), definition), layouts=["new"])
        job = wiring.wire(request, OwnCluster())
        with job.workspace.in_use():
            ready = job.set_up(Path())
            return proposal.record(ready.built[0], ready, job.workspace)

    return build


def forced(script, hive):
    """Runs it as `beeline --force` does, and gives the errors."""
    errors = []
    for statement in script.split(";")[:-1]:
        try:
            hive.run(re.sub(r"(?m)^-- .*", "", statement).strip())
        except QueryError as error:
            errors.append(str(error))
    return errors


def shown(table, hive):
    lines = [line.strip(" ,)") for (line,) in hive.rows(f"SHOW CREATE TABLE kept.{table}")]
    return [line.replace(f"`{table}`", "") for line in lines if not OF_THE_MOMENT.search(line)]


def contents(table, hive):
    return sorted(hive.rows(f"SELECT * FROM kept.{table}"), key=str)


@pytest.mark.slow
@pytest.mark.parametrize("kind", TABLES)
def test_compaction_keeps_the_definition_and_a_second_run_changes_nothing(kind, rebuilt, cluster):
    layout = rebuilt(kind)
    listed = {change.what for change in layout.changes}
    assert listed - {"property skip.header.line.count"} == {"name", "number of files"}
    with Hive(cluster.hive) as hive:
        assert forced(layout.script, hive) == []
        assert shown("sales_new", hive) == shown("sales", hive)
        assert cluster.hdfs().usage("/user/hive/warehouse/kept.db/sales_new").files == layout.files
        taken, guarded = forced(layout.script, hive)
        assert "already exists" in taken.lower() and re.search("ASSERT_TRUE|immutable", guarded)
        assert contents("sales_new", hive) == contents("sales", hive)


@pytest.mark.slow
def test_neither_another_table_nor_a_dropped_ones_files_are_written_to(rebuilt, cluster, tmp_path):
    layout = rebuilt("text_with_header", format="orc")
    Path("script.sql").write_text(layout.script)
    harness("sql", "-f", "script.sql")
    with Hive(cluster.hive) as hive:
        assert "'it\\'s\\; \"表\" ${x} \\\\ -- a'" in shown("sales_new", hive)[1]
        hive.run("DROP TABLE kept.sales_new")
        left = cluster.hdfs().usage(folder := "/user/hive/warehouse/kept.db/sales_new")
        for _ in range(2):  # one of the folders is that of a NULL key, at which MSCK fails
            assert "immutable" in forced(layout.script, hive)[-1]
            assert cluster.hdfs().usage(folder) == left
        hive.run("DROP TABLE kept.sales_new")
        hive.run("CREATE TABLE kept.sales_new (a INT, b STRING, c INT) LOCATION '/tmp/kept-other'")
        assert forced(layout.script, hive)
        assert contents("sales_new", hive) == []


@pytest.mark.slow
def test_a_date_key_is_coarsened_to_its_month(rebuilt, cluster):
    layout = rebuilt("parquet", partition_by=["month(day)"], sort_by=["id"], descending=["id"])
    with Hive(cluster.hive) as hive:
        assert forced(layout.script, hive) == []
        months = hive.rows("SHOW PARTITIONS kept.sales_new_rows")
        assert months == [("day_month=2023-12",), ("day_month=2024-01",)]
        assert contents("sales_new", hive) == contents("sales", hive)


@pytest.mark.slow
def test_a_layout_is_measured_with_the_statistics_that_its_script_gathers(rebuilt, cluster):
    layout = rebuilt("parquet", format="orc")
    measured = re.search(r"CREATE EXTERNAL TABLE (\S+)", layout.ddl)[1]
    with Hive(cluster.hive) as hive:
        assert forced(layout.script, hive) == []
        hive.run("SET hive.fetch.task.conversion=none")  # a fetch's plan shows no statistics
        for table in (f"harness.{measured}", "kept.sales_new"):
            plan = str(hive.rows(f"EXPLAIN FORMATTED SELECT id FROM {table} WHERE id >= 0"))
            assert re.search(r"Num rows: 120 [^,]* COMPLETE Column stats: COMPLETE", plan)


def test_a_filter_that_is_not_on_partition_keys_is_refused(cluster, database):
    with Hive(cluster.hive) as hive:
        hive.run("CREATE TABLE kept.sales (n INT) PARTITIONED BY (dt STRING)")
    asked = ["--table", "kept.sales", "--where", "dt > '1' AND n > 1", "--out", "own"]
    assert "n, which is not a partition key" in in_process("init", *asked, status=2).stderr


def test_a_view_is_named_as_such(cluster, database):
    with Hive(cluster.hive) as hive:
        hive.run("CREATE VIEW kept.one AS SELECT 1 AS n")
    refused = harness("init", "--table", "kept.one", "--out", "own", status=2)
    assert "reads no table" in refused.stderr
