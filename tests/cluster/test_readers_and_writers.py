"""What the readers and the writers of a table meet while it is changed, and after a kill."""

import subprocess
import time
from contextlib import contextmanager

import pytest

from companies import Company
from harness.connect.hive import Hive, QueryError
from harness.errors import CheckFailedError
from harness.maintain import changes
from harness.maintain.compaction.exchange import Swap
from harness.maintain.compaction.steps import CompactionSteps
from harness.maintain.conversion.queries import RunningQueries
from harness.maintain.conversion.steps import ConversionSteps
from harness.maintain.readers import Readers
from support import command, eventually, killed_at
from warehouse import FETCHING, NUMBERS, answers, around, repeated

pytestmark = pytest.mark.slow
DAY = "PARTITION (day='1')"


@contextmanager
def appending(table, name):
    """Hold the file open, as a slow writer does. Yield its input."""
    path = f"{table.folder}/{name}"
    with subprocess.Popen(
        command("fs", "-appendToFile", "-", path), stdin=subprocess.PIPE
    ) as writer:
        eventually(lambda: table.hdfs.is_open(path))
        yield writer.stdin
    assert writer.returncode == 0


def test_a_listing_always_has_every_partition_and_a_query_is_right_or_fails(database):
    table = database.sales()
    with (
        repeated(
            table.cluster, lambda _: [x for x in table.hdfs.names(table.folder) if x[0] != "."]
        ) as listed,
        repeated(table.cluster, table.numbers) as seen,
    ):
        table.run("compact")
        table.run("undo")
        assert answers(listed) == {("day=0", "day=1")}
        table.convert("orc")
        table.run("undo")
    assert answers(seen) == {tuple(NUMBERS)}


@pytest.mark.parametrize("format", ["TEXTFILE", "ORC", "PARQUET"])
def test_a_query_fails_while_both_sets_of_files_are_there(database, monkeypatch, format):
    table, failures = database.table(f"(n INT) STORED AS {format}", {}), []
    with database.writer() as hive:
        for n in (1, 2):
            hive.run(f"INSERT INTO {table.name} VALUES ({n})")

    def read():
        with database.writer() as on_tez:
            for hive, query in ((table.hive, "* FROM {} LIMIT 3"), (on_tez, "sum(n) FROM {}")):
                with pytest.raises(QueryError) as failed:
                    hive.rows(f"SELECT {query.format(table.name)}")
                failures.append(failed)

    around(monkeypatch, Swap, "_take_out", before=read)
    table.run("compact")
    assert (len(failures), table.numbers()) == (2, [1, 2])


def test_a_running_query_is_waited_for_also_through_a_view(database):
    table, view = database.sales(), f"{database.name}.every"
    table.hive.run(f"CREATE VIEW {view} AS SELECT n FROM {table.name}")
    with Hive(table.cluster.hive, FETCHING) as hive:
        _, rows = hive.each_row(f"SELECT n FROM {view}")
        with pytest.raises(CheckFailedError, match="may still be using it"):
            table.convert(grace=1, partition_by=["item"])
        assert (database.tables(), database.entries()) == (["every", "sales"], ["sales"])
        with subprocess.Popen(
            command("compact", "--table", table.name, "--yes"), stderr=subprocess.PIPE, text=True
        ) as compacting:
            next(line for line in compacting.stderr if "through Hive" in line)
            time.sleep(3)
            assert sorted(n for (n,) in rows) == NUMBERS
            assert "Waiting for the queries" in compacting.stderr.read()
    assert (compacting.returncode, len(table.contents())) == (0, 2)


def test_a_cursor_that_is_left_open_stops_no_conversion_that_fails_its_reader(database):
    table = database.sales()
    with Hive(table.cluster.hive, FETCHING) as hive:
        _, described = hive.each_row(f"DESCRIBE {table.name}")
        assert not Readers(table.cluster, table.hive, table.name).wait(0) and list(described)
        _, rows = hive.each_row(f"SELECT n FROM {table.name}")
        table.convert(grace=1)
        with pytest.raises(QueryError):
            list(rows)


def test_writes_to_the_merged_files_survive_undo_and_clean(database):
    table = database.sales()
    table.put("day=2/a", b"20\x01a\n")
    table.put("day=2/b", b"21\x01a\n")
    table.repair()
    table.run("compact")
    appended, replaced, _ = table.contents()
    with appending(table, appended) as writer:
        writer.write(b"8\x01late\n")
    table.put(replaced, b"9\x01n1\n7\x01n3\n0\x01n5\n")  # with the same length
    table.put("day=2/a", b"22\x01takes an old name\n")
    assert "Restored 1 partition" in table.run("undo")
    table.run("clean")
    assert table.numbers() == [0, 2, 4, 6, 7, 8, 9, 20, 21, 22]
    assert (len(table.contents("day=2")), database.entries()) == (3, ["sales"])


@pytest.mark.parametrize("when", ["before the plan", "just before the exchange"])
def test_an_old_file_that_is_open_loses_no_row(database, monkeypatch, when):
    table = database.sales()
    table.hdfs.set_changed(f"{table.folder}/day=1/1", time.time() - 2 * 24 * 3600)
    writers = []
    holding = appending(table, "day=1/1")
    if when == "before the plan":
        writers.append(holding.__enter__())
    else:
        around(
            monkeypatch,
            CompactionSteps,
            "_begin",
            after=lambda: writers.append(holding.__enter__()),
        )
    assert "day=1 was skipped" in table.run("compact", status=1)
    writers[0].write(b"7\x01late\n")
    holding.__exit__(None, None, None)
    table.run("clean")
    assert (table.numbers(), len(table.contents())) == ([*NUMBERS, 7], 4)


@pytest.mark.parametrize("step", ["_bring_in", "_take_out", "recover"])
def test_a_partition_that_is_dropped_and_loaded_during_the_exchange_has_only_its_new_row(
    database, monkeypatch, step
):
    table = database.sales(external_table_purge="true")

    def reload():
        table.hive.run(f"ALTER TABLE {table.name} DROP {DAY}")
        table.load(b"9\x01new\n", DAY)

    around(monkeypatch, Swap, step, before=reload)
    table.run("compact", "--where", "day = '1'", status=0 if step == "recover" else 1)
    assert table.numbers() == [2, 4, 6, 9]
    if step == "recover":
        table.run("undo")
    table.run("clean")
    assert (table.numbers(), database.entries()) == ([2, 4, 6, 9], ["sales"])


def test_a_writer_that_loads_meanwhile_loses_no_row(database):
    table, numbers = database.sales(), iter(range(7, 1000))

    def insert(hive):
        table.hdfs.write("/tmp/incoming/late", f"{(n := next(numbers))}\x01late\n".encode())
        hive.run(f"LOAD DATA INPATH '/tmp/incoming/late' INTO TABLE {table.name} {DAY}")
        time.sleep(0.5)
        return n

    with repeated(table.cluster, insert) as written:
        done = subprocess.run(command("compact", "--table", table.name, "--yes"))
    assert done.returncode in (0, 1)
    table.run("clean")
    assert table.numbers() == [*NUMBERS, *written]


@pytest.mark.parametrize(
    ("owner", "step"), [(ConversionSteps, "_switch"), (RunningQueries, "drain")]
)
def test_a_write_during_a_conversion_leaves_the_table_as_it_is(database, monkeypatch, owner, step):
    table = database.sales(external_table_purge="true")
    around(monkeypatch, owner, step, before=lambda: table.put("day=1/7", b"7\x01x\n"))
    with pytest.raises(CheckFailedError, match="written to meanwhile"):
        table.convert(partition_by=["item"])
    table.repair()
    assert (table.numbers(), database.tables()) == ([*NUMBERS, 7], ["sales"])
    assert ("external.table.purge", "true") in table.hive.rows(f"SHOW TBLPROPERTIES {table.name}")


def test_after_ctrl_c_the_table_can_be_read_at_once(database, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    before = (table := database.sales(serialization_null_format="")).contents()
    around(monkeypatch, Swap, "_take_out", before=interrupt)
    table.run("compact", "--where", "day = '1'", status=130)
    around(monkeypatch, RunningQueries, "drain", before=interrupt)
    with pytest.raises(KeyboardInterrupt):
        table.convert()
    assert (table.numbers(), table.contents(hidden=True)) == (NUMBERS, before)


def test_undo_and_clean_follow_a_rename_that_moves_the_folder(database):
    table = database.sales(TRANSLATED__TO__EXTERNAL="TRUE", external_table_purge="true")
    before = table.contents()
    table.run("compact")
    table.hive.run(f"ALTER TABLE {table.name} RENAME TO {table.name}2")
    successor = database.sales()
    assert "There is no change" in successor.run("undo", status=2)
    successor.hive.run(f"DROP TABLE {successor.name}")
    successor.hdfs.delete(successor.folder)
    table.name, table.folder = f"{table.name}2", f"{table.folder}2"
    table.run("undo")
    assert table.contents() == before
    assert "Deleted 2 old files" in table.run("clean")
    assert "No old file" in table.run("clean")
    assert database.entries() == ["sales2"]


def test_two_users_with_different_cluster_files_take_turns(database, tmp_path):
    table, cluster = database.sales(), database.cluster
    theirs = Company(
        jdbc=cluster.hive.jdbc_url,
        user=cluster.user,
        webhdfs=cluster.service("namenode").web,
        database=f"{database.name}_work",
        hdfs_folder=f"{database.folder}/work",
    )
    with changes.open_table(cluster, table.name, "compact"):
        said = theirs.run("compact", "--table", table.name, "--yes", status=2).stderr
    assert f"{table.name} is in use by `harness compact`" in said
    killed_at(
        "maintain.compaction.exchange:Swap._take_out", "compact", "--table", table.name, "--yes"
    )
    assert "An earlier command" in theirs.run("compact", "--table", table.name, "--yes").stdout
    assert (table.numbers(), len(table.contents())) == (NUMBERS, 2)
    theirs.run("clean")
