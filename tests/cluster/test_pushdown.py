"""Each engine's rules, and each kind of rewrite, against the bytes that the real engine reads."""

from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

import pytest

from harness.connect import catalog, fair
from harness.connect.trino_catalog import TrinoCatalog, fair_trino
from harness.engines import spark_server
from harness.engines.hive import HiveOnTez, HiveSession
from harness.engines.spark import Spark, SparkSession
from harness.engines.spark_catalog import SparkCatalog
from harness.engines.trino import TrinoEngine, TrinoSession
from harness.predict import findings, scans, skipping
from harness.sql.names import replace_tables
from harness.workload.layout import Layout
from harness.workload.schema import Definition
from warehouse import database_on

pytestmark = pytest.mark.slow
DAY = "date_add(DATE '2000-01-01', CAST(n DIV 4 AS INT))"
COLUMNS = {  # all but the last two are in the order of n
    "n": ("int", "n"),
    "code": ("string", "lpad(CAST(n AS STRING), 5, '0')"),
    "fixed": ("char(5)", "lpad(CAST(n AS STRING), 5, '0')"),
    "ratio": ("double", "n"),
    "price": ("decimal(9,2)", "n"),
    "d": ("date", DAY),
    "ts": ("timestamp", f"concat({DAY}, ' 0', n % 4, ':00:00')"),
    "flag": ("boolean", "n < 100"),
    "gap": ("int", "IF(n < 100, NULL, 1)"),
    "rare": ("int", "IF(n < 100, 1, NULL)"),
    "scattered": ("int", "n * 7919 % 40000"),
    "payload": ("string", "sha2(CAST(n AS STRING), 512)"),
}
STORAGES = {
    "orc": {"format": "orc", "bloom_filters": ["scattered"]},
    "parquet": {"format": "parquet"},
    "one_stripe": {"format": "orc"},
    "one_group": {"format": "parquet"},
    "one_key": {"format": "text", "bucket_by": ["n"], "buckets": 8},
    "two_keys": {"format": "text", "bucket_by": ["n", "code"], "buckets": 8},
    "years": {"format": "text", "partition_by": ["y"]},
    "iceberg": {"format": "iceberg", "partition_by": ["truncate(n, 9999)", "bucket(scattered, 4)"]},
}
LAYOUTS = {name: Layout(**own) for name, own in STORAGES.items()}
TABLE = {
    "name": "t",
    "table": {"name": "own.t"},
    "columns": [{"name": name, "type": type} for name, (type, _) in COLUMNS.items()],
    "derived": [{"name": "y", "type": "int", "expression": "year(d)"}],
}
WORKLOAD = Definition(format=2, name="w", layouts={"current": {"format": "table"}}, tables=[TABLE])
# Few rows pass each of these, so an engine that uses one reads a small part of the table.
OF_TYPES = [
    *("n = 7", "fixed = '00007'", "ratio < 7", "price < 7", "d < '2000-01-03'", "flag = TRUE"),
    "ts < TIMESTAMP '2000-01-03 00:00:00'",
]
OF_OPERATORS = ["gap IS NULL", "rare IS NOT NULL", "code LIKE '0000%'", "n = 7 OR code = '00009'"]
OF_FORMS = [
    *("n IN (7, 39990)", "NOT n > 7", "n = '7'", "n < 7.5", "code = 7", "n + 1 = 8"),
    *("CAST(n AS BIGINT) = 7", "d < TIMESTAMP '2000-01-03 00:00:00'", "y = 2000"),
    *("year(d) IN (2000, 2002)", "to_date(ts) = '2000-01-02'", "substr(code, 1, 4) = '0000'"),
]
CONDITIONS = {
    "orc": [*OF_TYPES, *OF_OPERATORS, *OF_FORMS],
    "parquet": [*OF_TYPES, *OF_OPERATORS]
    + [f"n = 7 AND {x}" for x in ("d IS NOT NULL", "y = 2000", "code LIKE '%7'")],
    "one_key": ["n = 7", "n IN (7, 19)", "n < 2"],
    "two_keys": ["n = 7", "n = 7 AND code = '00007'"],
    "years": ["y % 1000 = 0", "d = '2000-01-02'"],
    "iceberg": [*OF_TYPES[3:], *OF_OPERATORS, "scattered = 20001"],
}
REWRITTEN = [
    ("orc", "code LIKE '0000%'"),
    ("orc", "substr(code, 1, 4) = '0000'"),
    ("orc", "year(d) IN (2000, 2002)"),
    ("orc", "to_date(ts) = '2000-01-02'"),
    ("orc", "CAST(n AS STRING) = '7'"),
    ("orc", "code = 10007"),
    ("parquet", "n < 9 AND d BETWEEN '2000-01-02' AND '2001-01-01' AND price >= 5"),
    ("parquet", "n < 9 AND ts IS NOT NULL"),
    ("years", "d < DATE '2001-01-01'"),
]


@pytest.fixture(scope="module")
def tables(cluster):
    """Return the name of a database with the same 40,000 rows in each of Hive's storages."""
    values = ", ".join(f"CAST({sql} AS {type}) AS {name}" for name, (type, sql) in COLUMNS.items())
    columns = ", ".join(f"{name} {type}" for name, (type, _) in COLUMNS.items())
    small_groups = "'orc.row.index.stride'='1000', 'orc.compress.size'='8192'"
    blooms = "'orc.bloom.filter.columns'='scattered', 'orc.bloom.filter.fpp'='0.001'"
    stripes = "'orc.stripe.size'='200000'"
    clauses = {
        "one_stripe": f"STORED AS ORC TBLPROPERTIES ({small_groups})",
        "orc": f"STORED AS ORC TBLPROPERTIES ({small_groups}, {blooms}, {stripes})",
        "parquet": "STORED AS PARQUET TBLPROPERTIES ('parquet.block.size'='700000')",
        "one_group": "STORED AS PARQUET",
        "one_key": "CLUSTERED BY (n) INTO 8 BUCKETS",
        "two_keys": "CLUSTERED BY (n, code) INTO 8 BUCKETS",
        "years": "PARTITIONED BY (y INT)",
    }
    with database_on(cluster) as database:
        with database.writer() as hive:
            hive.set(fair.FOR_SORTING | {"hive.stats.column.autogather": "false"})
            rows = f"SELECT {values} FROM (SELECT posexplode(split(space(39999), ' ')) AS (n, x)) t"
            for name, clause in clauses.items():
                hive.run(f"CREATE EXTERNAL TABLE {database.name}.{name} ({columns}) {clause}")
                items = "*, year(d)" if name == "years" else "*"
                hive.run(f"INSERT INTO {database.name}.{name} SELECT {items} FROM ({rows}) t")
        yield database.name


@contextmanager
def on_tez(cluster, _):
    with fair.connect(cluster.hive, {}, HiveOnTez.name) as hive:
        yield HiveSession(hive)


@contextmanager
def on_trino(cluster, database):
    with fair_trino(cluster.trino) as trino:
        keys = ", ".join(f"'{each}'" for each in LAYOUTS["iceberg"].partition_by)
        columns = ", ".join(COLUMNS).replace("fixed", "CAST(fixed AS VARCHAR) AS fixed")
        trino.run(
            f"CREATE TABLE iceberg.{database}.iceberg WITH (partitioning = ARRAY[{keys}]) "
            f"AS SELECT {columns} FROM hive.{database}.orc"
        )
        yield TrinoSession(trino, TrinoCatalog(trino, {}, [f"{database}.iceberg"]), list)
        trino.run(f"DROP TABLE iceberg.{database}.iceberg")


@contextmanager
def on_spark(cluster, _):
    pytest.importorskip("pyspark", reason="Spark is an optional extra")
    with spark_server.started(cluster) as (server, events), catalog.connect(cluster.hive) as hive:
        declared = SparkCatalog(hive, cluster.hdfs(), events.with_name("empty"))
        yield SparkSession(server, declared, events, list)


SESSIONS = {HiveOnTez: on_tez, TrinoEngine: on_trino, Spark: on_spark}


@pytest.fixture(scope="module", params=SESSIONS, ids=lambda engine: engine.name)
def engine(request, with_trino, tables):
    with SESSIONS[request.param](with_trino, tables) as session:

        @cache
        def run(table, sql):
            items = "*" if table == "years" else "*, CAST(year(d) AS INT) AS y"
            return session.run(
                replace_tables(sql, {"t": f"(SELECT {items} FROM {tables}.{table})"})
            )

        def share(table, sql):
            part, whole = (run(table, x).counters["bytes_read"] for x in (sql, query("TRUE")))
            return part / whole

        own = request.param
        yield SimpleNamespace(rules=own.pushdown, writes=own.writes_format, run=run, share=share)


def query(condition):
    return f"SELECT count(*), max(payload) FROM t WHERE {condition}"


def predicted(engine, table, condition):
    (scan,) = scans.of(query(condition), WORKLOAD).scans
    storage = LAYOUTS[table]
    return skipping.of(scan, WORKLOAD.tables[0], storage, storage.format, engine.rules)


def assert_skips(engine, table, condition, is_expected):
    share = engine.share(table, query(condition))
    assert share < 0.7 if is_expected else share > 0.9, f"It read {share:.0%}."


@pytest.mark.parametrize(
    ("table", "condition"), [(x, y) for x in CONDITIONS for y in CONDITIONS[x]]
)
def test_an_engine_skips_just_where_its_rules_say(engine, table, condition):
    if table == "iceberg" and engine.writes != "iceberg":
        pytest.skip("Only the engine that writes the Iceberg table is given it.")
    found = predicted(engine, table, condition)
    assert_skips(engine, table, condition, found.partitions or found.buckets or found.statistics)


def test_bloom_filters_pages_and_parts_of_stripes_are_used_as_the_rules_say(engine):
    lookup = "scattered = 20001"
    assert_skips(engine, "orc", lookup, predicted(engine, "orc", lookup).bloom_filters)
    assert_skips(engine, "one_group", "n = 7", predicted(engine, "one_group", "n = 7").by_page)
    is_whole = predicted(engine, "one_stripe", "n = 7").whole_stripes
    assert_skips(engine, "one_stripe", "n = 7", not is_whole)


@pytest.mark.parametrize(("table", "condition"), REWRITTEN)
def test_a_query_skips_as_it_is_or_once_it_is_rewritten(engine, table, condition):
    own = SimpleNamespace(name="q", sql=query(condition))
    found = findings.of([own], WORKLOAD, {table: LAYOUTS[table]}, {}, engine.rules)
    rewritten = next(filter(None, (each.rewritten_query for each in found)), own.sql)
    assert_skips(engine, table, condition, rewritten == own.sql)
    assert engine.share(table, rewritten) < 0.7
    assert engine.run(table, rewritten).rows == engine.run(table, own.sql).rows != [(0, None)]
