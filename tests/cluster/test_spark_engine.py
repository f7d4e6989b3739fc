"""Tables of the cluster, measured on Spark or left out by name."""

import pytest

from harness.connect import catalog
from harness.connect.hive import QueryError
from harness.engines.spark_catalog import SparkCatalog
from spark_runs import measured_on_spark
from warehouse import CSV, JSON, Table


@pytest.fixture
def statements(database, tmp_path):
    def declare(table, where=None):
        with catalog.connect(database.cluster.hive) as hive:
            return list(SparkCatalog(hive, database.hdfs, tmp_path).for_table(table.name, where))

    return declare


def test_spark_is_told_only_of_folders_that_exist_and_pass_the_filter(database, statements):
    table = database.sales()
    database.hive.run(f"ALTER TABLE {table.name} ADD PARTITION (day='2')")
    database.hdfs.delete(f"{table.folder}/day=2")
    added = statements(table, "day > '0'")[-1]
    assert (added.count("PARTITION"), "day=1" in added) == (1, True)
    database.hdfs.delete(table.folder)
    assert table.folder not in " ".join(statements(table))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("definition", "file", "properties", "reason"),
    [
        ("(n INT)", "a", {"skip_header_line_count": 1}, "has header or footer lines"),
        ("(n INT)", "HIVE_UNION_SUBDIR_1/a", {}, "has subfolders"),
        (f"(n INT) {JSON}", "a", {}, "has the SerDe .*JsonSerDe"),
        ("(n UNIONTYPE<INT, STRING>)", "a", {}, "has the column n of the type uniontype"),
    ],
)
def test_a_table_that_spark_would_misread_is_named(
    database, statements, definition, file, properties, reason
):
    table = database.table(definition, {file: b"1\n"}, **properties)
    with pytest.raises(QueryError, match=f"{table.name} {reason}"):
        statements(table)


@pytest.mark.slow
def test_only_the_partitions_that_pass_the_filter_must_be_readable(database, statements):
    table = database.sales()
    database.hive.run(f"ALTER TABLE {table.name} PARTITION (day='0') SET FILEFORMAT ORC")
    with pytest.raises(QueryError, match=f"day=0 of {table.name} is stored differently"):
        statements(table)
    assert "day=1" in statements(table, "day = '1'")[-1]


@pytest.mark.slow
def test_hives_tables_are_measured_and_left_as_they_were(database, tmp_path):
    name, hive, hdfs = database.name, database.hive, database.hdfs
    days = ["0", "1", "a%3A b%27", "__HIVE_DEFAULT_PARTITION__"]
    files = {f"day={day}/part": f"{n},x{n}\n{n + 4},\n".encode() for n, day in enumerate(days)}
    table = database.table(f"(n INT, item STRING) PARTITIONED BY (day STRING) {CSV}", files)
    Table(database, "moved").put("part", b"9,moved\n")
    hive.run(f"ALTER TABLE {table.name} ADD PARTITION (day='m') LOCATION '{database.folder}/moved'")
    database.table("(n INT)", {"a": b"n\n1\n"}, "headed", skip_header_line_count=1)
    buckets = "CLUSTERED BY (n) SORTED BY (n DESC) INTO 2 BUCKETS"
    database.table(f"(n INT) PARTITIONED BY (k INT) {buckets}", {}, "empty")
    hdfs.delete(f"{database.folder}/empty")
    with database.writer() as writer:
        for format in ("orc", "parquet"):
            definition = f"(n INT, items ARRAY<STRING>) PARTITIONED BY (k INT) STORED AS {format}"
            writer.run(
                f"INSERT INTO {database.table(definition, {}, f'in_{format}').name} PARTITION (k) "
                f"SELECT n, array(day), nullif(n % 2, 0) FROM {table.name}"
            )
    hive.run(f"CREATE VIEW {name}.big (m) AS SELECT n FROM {name}.in_orc WHERE n > 2")
    joined = (
        f"SELECT t.n, o.k, o.items[0] AS first FROM {table.name} t JOIN {name}.{{}} o ON t.n = o.n"
    )
    queries = {
        "everything": f"SELECT n, item, day FROM {table.name}",
        "with_orc": joined.format("in_orc"),
        "with_parquet": joined.format("in_parquet"),
        "with_view": f"SELECT t.n FROM {table.name} t JOIN {name}.big b ON t.n = b.m",
        "with_empty": f"SELECT t.n FROM {table.name} t WHERE n NOT IN (SELECT n FROM {name}.empty)",
        "with_header": f"SELECT count(*) FROM {table.name} t JOIN {name}.headed h ON t.n = h.n",
    }

    def state():
        definitions = [hive.rows(f"DESCRIBE FORMATTED {name}.{x}") for x in database.tables()]
        return definitions, list(hdfs.sizes_by_folder(database.folder))

    before = state()
    result = measured_on_spark(tmp_path, table, queries, "--where", "day IS NULL OR day <> '0'")
    assert {x["query"] for x in result["measurements"]} == queries.keys() - {"with_header"}
    assert len(result["answers"]["everything"]) == 7
    assert all(f"{name}.headed has header" in x["reason"] for x in result["unsupported"])
    assert state() == before
