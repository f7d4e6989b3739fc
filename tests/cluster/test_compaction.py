"""`compact` keeps all that the files hold, as pyarrow and Python read them."""

import gzip
import io
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

from contents import orc, parquet, rows_of, table_of, unpacked
from harness.connect.hive import Hive
from harness.maintain.compaction.merging import Merger
from harness.maintain.work import choice
from harness.sources.table import TRANSACTIONS
from warehouse import CSV, JSON, NUMBERS, OPEN_CSV, around

slow = pytest.mark.slow
FILES = pa.table(
    {
        "userId": [1, 2],
        "items": pa.array([[], [7, None]], pa.list_(pa.int32())),
        "point": pa.array(
            [{"a": None, "extra": 5}, None], pa.struct({"a": pa.int32(), "extra": pa.int32()})
        ),
        "tags": pa.array([[], None], pa.map_(pa.string(), pa.int32())),
        "price": [Decimal("1.2345"), None],
        "big": [3_000_000_000, 1],
        "valid_to": pa.array([datetime(9999, 12, 31, tzinfo=UTC), None], pa.timestamp("us", "UTC")),
        "undeclared": ["kept", "too"],
    }
)
WITH_IDS = FILES.cast(
    pa.schema(
        x.with_metadata({"PARQUET:field_id": str(at + 1)}) for at, x in enumerate(FILES.schema)
    )
)
DECLARED = (
    "(userid BIGINT, items ARRAY<INT>, point STRUCT<a:INT>, tags MAP<STRING,INT>, "
    "price DECIMAL(10,2), big INT, valid_to TIMESTAMP)"
)


def lines(contents):
    return sorted(x for name, y in contents.items() for x in unpacked(name, y).splitlines(True))


@pytest.mark.parametrize("is_local", [False, pytest.param(True, marks=slow)])
def test_parquet_keeps_what_the_table_does_not_show(database, monkeypatch, is_local):
    if is_local:
        monkeypatch.setattr(choice, "obstacle", lambda table: "The test says so.")
    table = database.table(f"{DECLARED} STORED AS PARQUET", {x: parquet(WITH_IDS) for x in "ab"})
    assert ("pass through this machine" in table.run("compact")) == is_local
    table.run("clean")
    (merged,) = table.contents().values()
    assert table_of(merged).equals(pa.concat_tables([WITH_IDS] * 2))
    ids = [x.metadata[b"PARQUET:field_id"] for x in pq.read_schema(io.BytesIO(merged))]
    assert ids == [b"%d" % at for at in range(1, 9)]
    assert table.rows("items") == [("[7,null]",)] * 2 + [("[]",)] * 2
    assert database.entries() == ["t"]


@slow
def test_text_keeps_its_lines_and_codecs_under_any_partition_value(database):
    one, two = b'N/A,007,abcdef,"Doe, Jane"\r\n', b"2.9,1.10,a,b,extra,\xe9\n"
    folders = ["k=plain", "k=b c", "k=__HIVE_DEFAULT_PARTITION__", "k=10%3A00"]
    files = {f"{x}/{name}": y for x in folders for name, y in (("a", one), ("b", two))}
    files |= {"k=packed/a.gz": gzip.compress(one), "k=packed/b.gz": gzip.compress(two)}
    definition = f"(n INT, x DOUBLE, s VARCHAR(3), name STRING) PARTITIONED BY (k STRING) {CSV}"
    table = database.table(definition, files)
    before = table.rows()
    assert "Compacted 5 partitions" in table.run("compact")
    table.run("clean")
    for folder in [*folders, "k=packed"]:
        ((name, _),) = (found := table.contents(folder)).items()
        assert lines(found) == sorted([one, two]) and name.endswith(".gz") == (folder == "k=packed")
    assert table.rows() == before and len(before) == 10


@slow
@pytest.mark.parametrize(
    ("definition", "properties", "files", "merged"),
    [
        (
            CSV,
            {"skip_header_line_count": 1, "skip_footer_line_count": 1},
            [b"n,s\n1,a\ntotal 1\n", b"n,s\n2,b\n3,c\ntotal 2"],
            [b"total 1\ntotal 2", b"n,s\n1,a\n2,b\n3,c\ntotal 2"],
        ),
        (OPEN_CSV, {}, [b'1,"C:\\temp",more', b'2,"a, b"\n'], [b'1,"C:\\temp",more\n2,"a, b"\n']),
        (JSON, {}, [b'{"n":"1","x":[]}\n', b'{"n":"2"}\n'], [b'{"n":"1","x":[]}\n{"n":"2"}\n']),
    ],
    ids=["header and footer", "OpenCSV", "JSON"],
)
def test_ordinary_kinds_of_text(database, definition, properties, files, merged):
    table = database.table(
        f"(n STRING, s STRING) {definition}", dict(zip("ab", files, strict=True)), **properties
    )
    before = table.rows()
    table.run("compact")
    assert sorted(table.contents(hidden=True).values()) == sorted(merged)
    assert table.rows() == before
    table.run("undo")
    assert list(table.contents(hidden=True).values()) == files


@slow
def test_large_and_unlike_files_stay_and_a_second_run_does_nothing(database):
    small, other = pa.table({"n": [1]}), pa.table({"n": [2], "added": ["x"]})
    large = orc(pa.table({"n": [n * 7919 % 100_003 for n in range(50_000)]}))
    files = {"a": orc(small), "b": orc(other), "c": orc(small), "d": orc(other), "large": large}
    table = database.table("(n BIGINT) STORED AS ORC", files | {"empty": b""})
    table.run("compact", "--target-size", "100kB")
    found = table.contents()
    assert found["large"] == large and len(found) == 3
    assert rows_of(found.values()) == rows_of(files.values())
    assert "Nothing to do" in table.run("compact", "--target-size", "100kB")


@slow
def test_a_merged_file_that_is_damaged_is_never_switched_in(database, monkeypatch):
    before = (table := database.sales()).contents()

    def damage():
        (path,) = (
            x for y in table.hdfs.sizes_by_folder(database.folder) for x in y if "files/day=1/" in x
        )
        table.hdfs.write(path, table.hdfs.read(path).replace(b"n3", b"n4"))

    around(monkeypatch, Merger, "_prove", before=damage)
    assert "day=1 was skipped: The proof failed. A value" in table.run("compact", status=1)
    assert table.contents("day=1").items() <= before.items()
    assert (len(table.contents()), table.numbers()) == (4, NUMBERS)


@slow
def test_buckets_orders_and_hives_own_files(database):
    sales, names = database.sales(), ["buckets", "flat", "acid"]
    buckets = database.table(
        "(n INT, seen TIMESTAMP) CLUSTERED BY (n) SORTED BY (n DESC) INTO 2 BUCKETS STORED AS ORC",
        {},
        "buckets",
    )
    flat = database.table("(n INT, seen TIMESTAMP) STORED AS PARQUET", {}, "flat")
    with Hive(database.cluster.hive, TRANSACTIONS) as hive:
        hive.run(f"CREATE MANAGED TABLE {database.name}.acid (n INT, seen TIMESTAMP) STORED AS ORC")
        for name in names * 2:
            rows = f"SELECT n, TIMESTAMP '1960-01-01 00:00:00.5' FROM {sales.name}"
            hive.run(f"INSERT INTO {database.name}.{name} {rows}")
    by_bucket = [rows_of(buckets.contents(f"00000{x}").values()) for x in (0, 1)]
    for table, files in ((buckets, 2), (flat, 1)):
        before, read = table.contents(), table.rows()
        table.run("compact")
        assert (len(table.contents()), table.rows()) == (files, read)
        assert rows_of(table.contents().values()) == rows_of(before.values())
    assert [rows_of(buckets.contents(f"00000{x}").values()) for x in (0, 1)] == by_bucket
    for content in buckets.contents().values():
        found = pyarrow.orc.read_table(io.BytesIO(content))["n"].to_pylist()
        assert found == sorted(found, reverse=True)
    flat.name = f"{database.name}.acid"
    assert "Asked Hive for 1 compaction" in flat.run("compact")


def test_what_is_unsafe_is_refused_by_name(database):
    sales, text = (
        database.sales(),
        "OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'",
    )
    cases = {
        "is stored as RCFile": ("STORED AS RCFILE", {}, {}),
        "symlink manifest": (
            f"STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat' {text}",
            {},
            {},
        ),
        "KeyValueTextInputFormat, which is not supported": (
            f"STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.KeyValueTextInputFormat' {text}",
            {},
            {},
        ),
        "a Hudi table": ("STORED AS PARQUET", {".hoodie/hoodie.properties": b""}, {}),
        "a Delta Lake table": ("STORED AS PARQUET", {}, {"spark_sql_sources_provider": "DELTA"}),
        "an Iceberg table": ("STORED AS PARQUET", {"metadata/v1.metadata.json": b""}, {}),
        "the sink of a Spark stream": ("STORED AS PARQUET", {"_spark_metadata/0": b""}, {}),
    }
    for number, (message, (definition, files, properties)) in enumerate(cases.items()):
        table = database.table(f"(n INT) {definition}", files, f"t{number}", **properties)
        assert message in table.run("compact", status=2)
    table.name = f"{database.name}.other"
    assert "There is no table" in table.run("compact", status=2)
    sales.hive.run(f"CREATE VIEW {table.name} AS SELECT * FROM {sales.name}")
    assert "is a view" in table.run("compact", status=2)
    sales.hive.run(
        f"ALTER TABLE {database.name}.t0 SET LOCATION 'hdfs://harness{sales.folder}/day=0'"
    )
    assert "is shared with" in sales.run("compact", status=2)
    sales.hive.run(f"ALTER TABLE {sales.name} PARTITION (day='0') SET FILEFORMAT ORC")
    sales.put("day=1/_temporary/0", b"")
    said = sales.run("compact", status=1)
    assert "differ from the table's" in said and "A job may still be writing" in said
    assert not [name for name in database.entries() if name.startswith(".")]
