"""`apply` loses nothing unasked and keeps the table's folder, and `undo` keeps what came since."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from companies import run_script
from contents import orc, parquet, rows_of, table_of
from harness.connect import describe
from harness.connect.hive import QueryError
from harness.errors import CheckFailedError, HarnessError
from harness.formats.hive import file_formats
from harness.workload.table import ClusterTable
from support import harness, in_process, saved
from warehouse import CSV, JSON, NUMBERS, OPEN_CSV

pytestmark = pytest.mark.slow
NESTED = pa.table(
    {
        "items": pa.array([[], [7, None], None], pa.list_(pa.int32())),
        "point": pa.array([{"a": None}, {"a": 0}, None], pa.struct({"a": pa.int32()})),
        "tags": pa.array([[], [("k", None)], None], pa.map_(pa.string(), pa.int32())),
    }
)
OF_NESTED = "(items ARRAY<INT>, point STRUCT<a:INT>, tags MAP<STRING,INT>) STORED AS PARQUET"


def spec_of(table):
    return describe.describe(table.hive, ClusterTable(name=table.name))


def refusal(table, **options):
    before = table.contents()
    with pytest.raises(HarnessError) as refused:
        table.convert(**options)
    assert table.contents() == before
    return str(refused.value)


def test_losses_of_open_csv_are_counted_and_can_be_accepted(database):
    content = b'1,plain,undeclared\n2,"C:\\temp"\n3,caf\xe9\n4,"two\nlines"\n'
    table = database.table(f"(n STRING, s STRING) {OPEN_CSV}", {"a": content})
    said, read = refusal(table), table.rows()
    for loss in (
        "does not declare: 1. For example, row 1 of a has 'undeclared' in field 3",
        r"has 'C:\temp' in s, which becomes 'C:temp'",
        "not valid UTF-8: 1",
        "become broken rows",
        "--accept-loss",
    ):
        assert loss in said
    assert (database.tables(), database.entries()) == (["t"], ["t"])
    table.convert(accepts_loss=True)
    assert table.rows() == read
    table.run("undo")
    assert table.contents() == {"a": content}


def test_losses_of_typed_columns_are_counted(database):
    columns = "(n INT, price DECIMAL(10,2), s VARCHAR(3), d DATE)"
    lines = b"N/A,1.2345,abcdef,2024-01-01\n2.9,1.10,a,\n007,,\xe9,\n"
    text = database.table(f"{columns} {CSV}", {"a": lines}, "text")
    stored = {"n": [3_000_000_000], "price": [Decimal("1.2345")], "s": ["abcdef"], "extra": [1]}
    columnar = database.table(f"{columns} STORED AS PARQUET", {"a": parquet(pa.table(stored))})
    assert "become NULL: 1" in (said := refusal(text)) and "are rounded: 2" in said
    assert "has 'abcdef' in s, which becomes 'abc'" in said and "spelt" not in said
    said = refusal(columnar, format="orc")
    assert "has 3000000000 in n" in said and "has 1 in extra" in said and "becomes 1.23" in said
    for table in (text, columnar):
        read = table.rows()
        table.convert("orc", accepts_loss=True)
        assert table.rows() == read


def test_another_spelling_is_only_listed_and_far_times_keep_their_meaning(database):
    line = b"007,1.10,0001-01-01,9999-12-31 23:59:59.999999\n"
    table = database.table(f"(n INT, x DOUBLE, d DATE, seen TIMESTAMP) {CSV}", {"a": line})
    (listed,) = table.convert().rewrite.audit.listed
    assert "spelt differently: 2. For example, row 1 of a has '007' in n" in str(listed)
    (content,) = table.contents().values()
    assert table_of(content).to_pylist() == [
        {"n": 7, "x": 1.1, "d": date(1, 1, 1), "seen": datetime(9999, 12, 31, 23, 59, 59, 999999)}
    ]


@pytest.mark.parametrize("format", ["orc", "parquet"])
def test_nested_values_stay_empty_or_null(database, format):
    table = database.table(OF_NESTED, {"a": parquet(NESTED)})
    read = table.rows()
    table.convert(format, codec="zstd")
    assert table.rows() == read
    assert rows_of(table.contents().values()) == rows_of([parquet(NESTED)])


def test_text_is_written_only_where_it_can_hold_the_values(database):
    """In text, a struct whose one field is NULL looks like a struct that is NULL."""
    assert "the proof failed" in refusal(
        database.table(OF_NESTED, {"a": parquet(NESTED)}), format="text"
    )
    awkward = pa.table({"s": ["two\nlines", "back\\n\x01", "", None], "n": [1, None, 2, 3]})
    table = database.table("(s STRING, n BIGINT) STORED AS PARQUET", {"a": parquet(awkward)}, "u")
    read = table.rows()
    table.convert("text", codec="gzip")
    assert table.rows() == read and all(name.endswith(".gz") for name in table.contents())


def test_the_proof_sees_what_the_vectorised_reader_invents(database, monkeypatch):
    monkeypatch.setattr(file_formats, "needed_settings", lambda source: {})
    table = database.table(
        "(items ARRAY<INT>) STORED AS PARQUET", {"a": parquet(NESTED.select([0]))}
    )
    with pytest.raises(
        CheckFailedError, match="Hive wrote other values than the files hold, in items"
    ):
        table.convert("orc")
    assert (database.tables(), database.entries()) == (["t"], ["t"])


def test_a_layout_and_its_script_keep_nested_values(database):
    table = database.table(
        "(items ARRAY<INT>) STORED AS PARQUET", {"a": parquet(NESTED.select([0]))}, "lists"
    )
    Path("q.sql").write_text(f"SELECT count(*) FROM {table.name}")
    in_process("init", "--table", table.name, "--queries", "q.sql", "--out", "lists")
    harness("bench", "--dataset", "lists", "--layouts", "current,orc", "--runs", 1, "--out", "run")
    (built,) = (x for x in saved(Path("run"))["layouts"] if x["name"] == "orc")
    with database.writer() as hive:
        run_script(hive, built["script"])
    folders = ("/harness/lists/orc", f"{table.folder}_orc")
    paths = [x for y in folders for z in table.hdfs.sizes_by_folder(y) for x in z]
    copies = [table.hdfs.read(path) for path in paths if not path.endswith(".json")]
    assert rows_of(copies) == rows_of([parquet(NESTED.select([0]))] * 2)
    in_process("clean", "--dataset", "lists")


def test_json_with_nested_values(database):
    lines = b'{"N":1,"items":[],"tags":{"k":null}}\n{"n":2,"items":[7,null]}\n'
    table = database.table(f"(n INT, items ARRAY<INT>, tags MAP<STRING,INT>) {JSON}", {"a": lines})
    table.put("b", b'{"n":3,"more":{"x":1}}\n')
    assert "in more" in refusal(table)
    table.hdfs.delete(f"{table.folder}/b")
    table.convert("orc")
    assert table_of(*table.contents().values())["items"].to_pylist() == [[], [7, None]]


def test_the_table_keeps_its_folder_and_a_drop_takes_the_rows(database):
    table = database.sales(external_table_purge="true")
    table.put("_manifest", b"mine")
    table.hive.run(f"ALTER TABLE {table.name} ADD PARTITION (day='empty')")
    table.convert()
    assert (
        database.tables() == ["sales"] and table.hdfs.read(f"{table.folder}/_manifest") == b"mine"
    )
    assert ("day=empty",) in table.hive.rows(f"SHOW PARTITIONS {table.name}")
    table.put("day=2/by-path", parquet(pa.table({"n": pa.array([7], pa.int32())})))
    table.repair()
    assert table.numbers() == [*NUMBERS, 7]

    as_text = f"{database.name}.as_text"
    table.hive.run(f"CREATE EXTERNAL TABLE {as_text} (n INT) LOCATION '{table.folder}/day=1'")
    with pytest.raises(QueryError):  # as a query that was planned for the old format would be
        table.hive.rows(f"SELECT * FROM {as_text}")
    table.hive.run(f"DROP TABLE {as_text}")

    table.hive.run(f"DROP TABLE {table.name}")
    table = database.table("(n INT) PARTITIONED BY (day STRING)", {"day=0/a": b"9\n"}, "sales")
    assert table.numbers() == [9]
    assert "Deleted 6 old files" in table.run("clean")
    assert database.entries() == ["sales"]


def test_each_partition_keeps_its_folder_and_its_spelling(database):
    table = database.table("(n INT) PARTITIONED BY (month INT)", {})
    table.hive.set({"hive.typecheck.on.insert": "false"})
    for n, (month, folder) in enumerate([("01", "month=01"), ("2", "2024/02")]):
        table.put(f"{folder}/a", b"%d\n" % n)
        place = f"PARTITION (month='{month}') LOCATION '{table.folder}/{folder}'"
        table.hive.run(f"ALTER TABLE {table.name} ADD {place}")
    table.hdfs.make_folder(f"{table.folder}/month=3")
    table.convert()
    assert table.hdfs.names(table.folder) == ["2024", "month=01"]
    assert table.hive.rows(f"SHOW PARTITIONS {table.name}") == [("month=01",), ("month=2",)]
    table.put("2024/02/by-path", late := parquet(pa.table({"n": pa.array([7], pa.int32())})))
    table.load(late, "PARTITION (month=3)")
    assert table.rows() == (read := [(0, 1), (1, 2), (7, 2), (7, 3)])
    table.run("undo")
    assert table.rows() == read


def test_undo_carries_later_loads_back(database):
    files = {
        f"day={x}/old": f"n,item\n{n},00{n}\n".encode()
        for n, x in enumerate(
            ["a", "b c", "grown", "replaced", "dropped", "__HIVE_DEFAULT_PARTITION__"]
        )
    }
    table = database.table(
        f"(n INT, item STRING) PARTITIONED BY (day STRING) {CSV}", files, skip_header_line_count=1
    )
    before = spec_of(table)
    table.convert("orc")
    table.load(
        orc(pa.table({"n": pa.array([10], pa.int32()), "item": ["x"]})), "PARTITION (day='grown')"
    )
    table.hive.run(f"ALTER TABLE {table.name} DROP PARTITION (day='dropped')")
    table.hdfs.delete(f"{table.folder}/day=dropped")
    with database.writer() as hive:
        rows = "(11, 'y', 'replaced'), (12, 'z', 'new')"
        hive.run(f"INSERT OVERWRITE TABLE {table.name} PARTITION (day) VALUES {rows}")
    read = table.rows()
    assert "is converted back (3 files" in table.run("undo")
    table.repair()
    assert (table.rows(), spec_of(table).digest) == (read, before.digest)
    found = table.contents()
    assert {
        x: y for x, y in files.items() if "=replaced" not in x and "=dropped" not in x
    }.items() <= found.items()
    assert list(table.contents("day=new").values()) == [b"n,item\n12,z\n"] and len(found) == 7
    table.run("clean")
    assert (database.tables(), database.entries()) == (["t"], ["t"])


@pytest.mark.parametrize("how", ["INTO", "OVERWRITE"])
def test_undo_after_a_change_of_keys_and_a_rename(database, how):
    before = (table := database.sales()).contents()
    table.convert(partition_by=["item"])
    assert len(table.contents()) == 6
    with database.writer() as hive:
        hive.run(f"INSERT {how} TABLE {table.name} PARTITION (item='n1') VALUES (9, '7')")
    table.hive.run(f"ALTER TABLE {table.name} RENAME TO {table.name}2")
    table.name += "2"
    read = table.rows("n, item, day")
    table.run("undo")
    table.repair()
    assert (table.rows(), spec_of(table).format) == (read, "text")
    assert (before.items() <= table.contents().items()) == (how == "INTO")
    table.run("clean")
    assert (database.tables(), database.entries()) == (["sales2"], ["sales"])


def test_undo_refuses_where_both_copies_changed_and_clean_keeps_that_file(database):
    (table := database.sales()).convert()
    (kept,) = (
        x
        for y in table.hdfs.sizes_by_folder(database.folder)
        for x in y
        if x.endswith("old/day=1/1")
    )
    table.hdfs.write(kept, b"1\x01n1\n8\x01late\n")
    table.load(
        parquet(pa.table({"n": pa.array([9], pa.int32())})), "PARTITION (day='1')", "OVERWRITE"
    )
    said = table.run("undo", status=2)
    assert "both copies" in said and kept in said and database.tables() == ["sales"]
    assert "Deleted 5 old files" in (said := table.run("clean", status=1)) and kept in said
    assert table.hdfs.exists(kept) and table.numbers() == [2, 4, 6, 9]
