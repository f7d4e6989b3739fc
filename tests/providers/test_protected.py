"""Changing tables under masks, outside UTC, and in folders with every protection that HDFS has."""

from datetime import datetime
from functools import partial

import pyarrow as pa
import pytest

from contents import parquet, rows_of, table_of
from harness.cluster import manifest
from harness.connect.hdfs import Protection
from harness.errors import CheckFailedError, HarnessError
from harness.maintain.compaction.steps import CompactionSteps
from harness.sources.table import readable_spec
from harness.workload.table import ClusterTable
from servers import protected
from warehouse import CSV, NUMBERS, around, database_on

pytestmark = pytest.mark.slow
NOON = datetime(2024, 1, 1, 12)
TOOLS = "org.apache.hadoop.hdfs.tools"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with protected.running(tmp_path_factory.mktemp("protected")) as home:
        yield home


@pytest.fixture
def database(server, monkeypatch):
    monkeypatch.setenv("HARNESS_HOME", str(server))
    with database_on(manifest.require()) as made:
        yield made


@pytest.fixture
def tool(server):
    return lambda name, *arguments: protected.java(server, f"{TOOLS}.{name}", *arguments)


def copies(database):
    """Return the paths of all files beside the table, but the journal."""
    paths = (x for sizes in database.hdfs.sizes_by_folder(database.folder) for x in sizes)
    return [x for x in paths if "/.harness-" in x and not x.endswith("journal.json")]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("filtered", "Hive wrote 1 rows, and the files hold 2"), ("masked", "in secret")],
)
def test_a_filter_or_a_mask_stops_a_conversion_and_does_not_touch_a_compaction(
    database, name, cause
):
    table = database.table(
        f"(n INT, secret STRING) {CSV}", {"a": b"1,ann\n", "b": b"2,bob\n"}, name
    )
    assert table.rows() != [(1, "ann"), (2, "bob")]
    with pytest.raises(CheckFailedError, match=f"{cause}.*row filter or a column mask"):
        table.convert(accepts_loss=True)
    assert (database.tables(), database.entries()) == ([name], [name])
    table.run("compact")
    assert list(table.contents().values()) == [b"1,ann\n2,bob\n"]


@pytest.mark.parametrize("keys", ["", "PARTITIONED BY (n INT)"])
@pytest.mark.parametrize("name", ["filtered", "masked", "plain"])
def test_no_layout_or_script_is_made_of_rows_that_are_filtered_or_masked(database, name, keys):
    own = ClusterTable(name=f"{database.name}.{name}")
    with database.writer() as hive:
        columns = "secret STRING, s STRUCT<osName:STRING>" + ("" if keys else ", n INT")
        hive.run(f"CREATE TABLE {own.name} ({columns}) {keys}")
        for n in (1, 2) if keys else ():
            hive.run(f"ALTER TABLE {own.name} ADD PARTITION (n={n})")
        if name == "plain":
            assert "secret" in readable_spec(hive, own)[0].columns
        else:
            with pytest.raises(HarnessError, match="through a row filter or a column mask"):
                readable_spec(hive, own)


def test_compaction_keeps_timestamps_for_hive_and_for_other_readers(database):
    int96 = parquet(pa.table({"t": [NOON]}), use_deprecated_int96_timestamps=True)
    table = database.table("(t TIMESTAMP) STORED AS PARQUET", {"a": int96, "b": int96})
    with database.writer() as hive:
        for _ in range(2):
            hive.run(f"INSERT INTO {table.name} VALUES ('{NOON}')")
    before = rows_of(table.contents().values())
    assert len(set(before)) == 2  # Hive has stored its own in UTC
    table.run("compact")
    assert (len(table.contents()), rows_of(table.contents().values())) == (2, before)
    assert table.rows() == [(NOON,)] * 4


def test_a_conversion_that_would_shift_timestamps_is_refused(database):
    table = database.table("(t TIMESTAMP)", {"a": f"{NOON}\n".encode()})
    with pytest.raises(HarnessError, match="2024-01-01 12:00 in t, which becomes 2024-01-01 04:00"):
        table.convert("parquet")
    table.convert("orc")
    assert table_of(*table.contents().values())["t"].to_pylist() == [NOON]
    table.convert("parquet", accepts_loss=True)
    assert table.rows() == [(NOON,)]


def test_copies_get_the_tables_protections_and_go_to_the_trash(database, tool):
    hdfs, folder = database.hdfs, f"{database.folder}/sales"
    tool("ECAdmin", "-enablePolicy", "-policy", "XOR-2-1-1024k")
    hdfs.make_folder(folder)
    acl = (
        "user:bob:r-x",
        "group::r-x",
        "default:user::rwx",
        "default:user:bob:r-x",
        "default:group::r-x",
        "default:mask::r-x",
        "default:other::---",
    )
    hdfs.protect(folder, wanted := Protection("ann", "sales", "750", acl, 5, "XOR-2-1-1024k"))
    table = database.sales()
    hdfs.protect(
        f"{folder}/day=1", strict := hdfs.protection(f"{folder}/day=1")._replace(permission="700")
    )
    of_files = hdfs.protection(f"{folder}/day=1/1")
    for change in (partial(table.run, "compact"), table.convert):
        change()
        (new,), (old, *_) = table.contents("day=1"), [x for x in copies(database) if "day=1" in x]
        above, partition = old.rpartition("/day=1")[0], old.rpartition("/")[0]
        assert [hdfs.protection(x) for x in (folder, above)] == [wanted] * 2
        assert [hdfs.protection(x) for x in (f"{folder}/day=1", partition)] == [strict] * 2
        assert (hdfs.protection(f"{folder}/{new}"), table.numbers()) == (of_files, NUMBERS)
        table.run("clean")
        assert hdfs.exists(f"/user/harness/.Trash/Current{old}") and not copies(database)


def test_encryption_zones(database, tool):
    for zone in (f"{database.folder}/sales", f"{database.folder}/zone"):
        database.hdfs.make_folder(zone)
        tool("CryptoAdmin", "-createZone", "-keyName", protected.KEY, "-path", zone)
    assert "not in the same encryption zone" in database.sales().run("compact", status=2)
    assert database.entries() == ["sales", "zone"]
    database.folder, top = f"{database.folder}/zone", database.folder
    table = database.table("(n INT)", {"a": b"1\n", "b": b"2\n"})
    table.run("compact")
    table.convert()
    assert all(map(database.hdfs.encryption_zone, copies(database))) and len(copies(database)) == 3
    table.run("clean")
    assert (table.numbers(), database.entries()) == ([1, 2], [".Trash", "t"])
    database.folder = top


def test_a_snapshot_leaves_nothing_stuck(database, tool):
    table = database.sales()
    tool("DFSAdmin", "-allowSnapshot", table.folder)
    table.hdfs._client.create_snapshot(table.folder, "before")
    with pytest.raises(HarnessError, match="allows snapshots"):
        table.convert()
    for command in ("compact", "undo", "compact", "clean"):
        table.run(command)
    assert (table.numbers(), database.entries()) == (NUMBERS, ["sales"])
    table.hdfs._client.delete_snapshot(table.folder, "before")


def test_a_quota_leaves_nothing_stuck(database, tool, monkeypatch):
    before = (table := database.sales()).contents()
    tool("DFSAdmin", "-setQuota", 12, database.folder)
    assert "quota of" in table.run("compact", status=2)
    tool("DFSAdmin", "-clrQuota", database.folder)

    tool("DFSAdmin", "-setQuota", 9, table.folder)  # which is all that it has
    assert "quota" in table.run("compact", status=1)
    assert (table.contents(hidden=True), database.entries()) == (before, ["sales"])
    tool("DFSAdmin", "-clrQuota", table.folder)

    around(
        monkeypatch,
        CompactionSteps,
        "_begin",
        before=lambda: tool("DFSAdmin", "-setQuota", 1, database.folder),
    )
    assert "quota" in table.run("compact", status=2)
    assert (table.contents(hidden=True), database.entries()) == (before, ["sales"])
    tool("DFSAdmin", "-clrQuota", database.folder)

    table.run("compact")
    tool("DFSAdmin", "-setQuota", 1, database.folder)
    assert "Deleted 6 old files" in table.run("clean")
    assert (table.numbers(), database.entries()) == (NUMBERS, ["sales"])
