"""Tables that Spark wrote into the cluster's metastore, changed or measured, and read by Spark."""

import pytest

import users_spark
from harness.errors import HarnessError
from harness.maintain.compaction.exchange import Swap
from spark_runs import measured_on_spark
from support import in_process
from warehouse import Table, around

pytestmark = pytest.mark.slow
ROWS = (
    "spark.range(50).selectExpr('id', 'id % 2 AS part', "
    "'IF(id > 9, array(id, NULL), array()) AS myItems', "
    "\"TIMESTAMP '1000-01-01 12:00:00.5' AS longAgo\", \"DATE '1000-01-01' AS day\").repartition(2)"
)


@pytest.fixture(scope="module")
def spark(with_trino, home, tmp_path_factory):
    with users_spark.started(with_trino, home, tmp_path_factory.mktemp("spark"), {}) as ask:
        yield ask


def written(spark, database, how, rows=ROWS, name="t"):
    table = Table(database, name)
    for _ in range(2):
        spark(
            f"{rows}.write.mode('append').option('path', 'hdfs://harness{table.folder}').{how}.saveAsTable('{table.name}')"
        )
    return table


def read(spark, table, query="SELECT * FROM {}"):
    spark(f"spark.catalog.refreshTable('{table.name}')")
    return spark(f"sorted(spark.sql({query.format(table.name)!r}).toJSON().collect())")


@pytest.mark.parametrize("format", ["parquet", "orc"])
def test_sparks_buckets_order_and_calendar_survive_a_compaction(spark, database, format):
    for kind in ("int96", "datetime"):
        spark(f"spark.conf.set('spark.sql.parquet.{kind}RebaseModeInWrite', 'LEGACY')")
    table = written(spark, database, f"format('{format}').bucketBy(2, 'id').sortBy('id')")
    before = read(spark, table)
    table.run("compact")
    assert (len(table.contents()), read(spark, table)) == (2, before)
    counted = "SELECT sum(n) AS n FROM (SELECT count(*) AS n FROM {} GROUP BY id)"
    assert read(spark, table, counted) == ['{"n":100}']
    assert len(read(spark, table, "SELECT id FROM {} WHERE id = 7")) == 2
    for name in table.contents():
        ids = spark(
            f"[x.id for x in spark.read.{format}('{table.folder}/{name}').select('id').collect()]"
        )
        assert ids == sorted(ids)
    with pytest.raises(HarnessError, match="Spark's buckets"):
        table.convert("orc")


@pytest.mark.parametrize("format", ["parquet", "orc"])
def test_spark_reads_and_writes_a_converted_table_by_name_and_by_path(spark, database, format):
    rows = f"{ROWS}.drop('longAgo', 'day')"
    table = written(spark, database, "format('parquet').partitionBy('part')", rows)
    before, query = (
        read(spark, table, "SELECT id, part, myItems FROM {}"),
        "SELECT id, part, myItems FROM {}",
    )
    table.convert(format, codec="zstd")
    assert read(spark, table, query) == before
    assert spark(f"spark.read.{format}('{table.folder}').count()") == 100
    spark(f"spark.sql('INSERT INTO {table.name} VALUES (100, array(), 5)').count()")
    grown = read(spark, table, query)
    table.run("undo")
    assert (read(spark, table, query), len(grown)) == (grown, 101)


def test_spark_fails_while_both_sets_of_files_are_there(spark, database, monkeypatch):
    table, failures = written(spark, database, "format('parquet')", "spark.range(5)"), []

    def count():
        for reader in ("parquet", "text"):
            with pytest.raises(RuntimeError) as failed:
                spark(f"spark.read.{reader}('{table.folder}').count()")
            failures.append(failed)

    around(monkeypatch, Swap, "_take_out", before=count)
    table.run("compact")
    assert (len(failures), len(read(spark, table))) == (2, 10)


def test_a_streaming_sink_and_a_csv_table_are_refused(spark, database):
    source, sink = (
        written(spark, database, "format('csv')", "spark.range(5)"),
        Table(database, "sink"),
    )
    assert "Spark table of the kind csv" in source.run("compact", status=2)
    spark(
        f"spark.readStream.schema('id LONG').option('maxFilesPerTrigger', 1).csv('{source.folder}')"
        f".writeStream.option('checkpointLocation', '{database.folder}/checkpoint')"
        f".trigger(availableNow=True).toTable('{sink.name}', path='hdfs://harness{sink.folder}').awaitTermination()"
    )
    assert "the sink of a Spark stream" in sink.run("compact", status=2)
    assert len(read(spark, sink)) == 10


def test_sparks_own_tables_are_measured_with_their_buckets(spark, database, tmp_path):
    rows = "spark.range(50).selectExpr('id AS myId', 'id % 2 AS part', 'id * 2 AS n').coalesce(1)"
    buckets = "partitionBy('part').bucketBy(4, 'myId').sortBy('n')"
    table = written(spark, database, f"format('parquet').{buckets}", rows)
    for name, format in {"plain": "orc", "moved": "parquet", "lines": "csv"}.items():
        written(spark, database, f"format('{format}')", rows, name)
    database.hive.run(f"ALTER TABLE {database.name}.moved SET LOCATION '{database.folder}/new'")
    joined = (
        f"SELECT sum(o.n) AS n FROM {table.name} t JOIN {database.name}.{{}} o ON t.myid = o.myid"
    )
    queries = {
        "grouped": f"SELECT myid, count(*) AS n FROM {table.name} WHERE myid = 7 GROUP BY myid",
        "with_plain": joined.format("plain"),
        "with_moved": joined.format("moved"),
    }
    result = measured_on_spark(tmp_path, table, queries)
    plans = {x["query"]: x["plan"] for x in result["measurements"] if x["layout"] == "current"}
    assert plans.keys() == {"grouped", "with_plain"}
    assert "SelectedBucketsCount: 1 out of 4" in plans["grouped"]
    assert (result["answers"]["grouped"], result["answers"]["with_plain"]) == ([[7, 2]], [[9800]])
    assert all("/moved by Spark, and from" in x["reason"] for x in result["unsupported"])
    lines = ("--table", f"{database.name}.lines", "--out", tmp_path / "lines")
    assert "kind csv" in " ".join(in_process("init", *lines, status=2).stderr.split())
