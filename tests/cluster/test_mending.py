"""`survey`, `compact`, `apply` and `undo` on real tables."""

import json
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from companies import Company
from harness.cluster import workspace
from harness.connect import describe
from harness.connect.hdfs import Rights
from harness.connect.hive import Hive, QueryError
from harness.sources.table import TRANSACTIONS
from harness.workload.table import ClusterTable
from perf import rig
from perf.mending import make_masks
from support import clear, command, harness, in_process, killed_at, shared

HERE = Path(__file__).parent


class Shop:
    """Its table `sales` has the numbers 1 to 6 in two partitions of three text files."""

    def __init__(self, cluster, hive):
        self.cluster, self.hive, self.hdfs = cluster, hive, cluster.hdfs()
        self.database = f"mend_{uuid.uuid4().hex[:8]}"
        self.name, self.top = f"{self.database}.sales", f"/tmp/{self.database}"
        for n in range(1, 7):
            self.hdfs.write(f"{self.top}/sales/day=10%3A0{n % 2}/{n}", f"{n}\x01n{n}\n".encode())
        hive.run(f"CREATE DATABASE {self.database} LOCATION '{self.top}'")
        hive.run(
            f"CREATE EXTERNAL TABLE {self.name} (n INT COMMENT 'a number', item STRING) "
            f"PARTITIONED BY (day STRING) LOCATION '{self.top}/sales' TBLPROPERTIES ('team'='a')"
        )
        hive.run(f"ALTER TABLE {self.name} ADD PARTITION (day='10:00') PARTITION (day='10:01')")

    def run(self, command, *options, **more):
        return harness(command, "--table", self.name, *options, **more)

    def numbers(self, hive=None, name=None):
        return sorted(n for (n,) in (hive or self.hive).rows(f"SELECT n FROM {name or self.name}"))

    def files(self, table="sales"):
        return {
            x: y
            for sizes in self.hdfs.sizes_by_folder(f"{self.top}/{table}")
            for x, y in sizes.items()
        }

    def repair(self):
        for form in ("", "SYNC PARTITIONS"):
            self.hive.run(f"MSCK REPAIR TABLE {self.name} {form}")


@pytest.fixture
def shop(cluster):
    with Hive(cluster.hive) as hive:  # it reads without Tez, and so leaves YARN to the commands
        hive.set({"hive.fetch.task.conversion": "more", "hive.fetch.task.caching": "false"})
        yield (made := Shop(cluster, hive))
        hive.set(TRANSACTIONS)
        hive.run(f"DROP DATABASE {made.database} CASCADE")
        made.hdfs.delete(made.top)


@contextmanager
def repeated(cluster, act):
    """Yields what it gave each time."""
    ended, found = threading.Event(), []

    def loop():
        with Hive(cluster.hive, {"hive.fetch.task.conversion": "more"}) as hive:
            while not ended.wait(0.05):
                try:
                    found.append(act(hive))
                except QueryError as error:
                    found.append(error)

    (thread := threading.Thread(target=loop)).start()
    try:
        yield found
    finally:
        ended.set()
        thread.join()


def test_a_survey_leads_to_a_compaction_that_readers_do_not_notice_and_that_is_undone(shop):
    folder, before = f"{shop.top}/sales/day=10%3A01", shop.files()
    shop.hdfs.set_rights(
        folder, rights := Rights("ann", "sales", "770", ("user:bob:r-x", "group::r-x"))
    )
    (found,) = json.loads(harness("survey", "--database", shop.database, "--json").stdout)["tables"]
    assert (found["name"], found["partitions"], found["files"]) == (shop.name, 2, 6)
    assert "Add --yes" in harness(*found["next"].split()[1:], status=2).stderr
    assert shop.files() == before

    with repeated(shop.cluster, shop.numbers) as seen:
        shop.run("compact", "--yes")
    assert len(seen) > 10 and all(each == [1, 2, 3, 4, 5, 6] for each in seen), seen
    assert (len(shop.files()), shop.hdfs.rights(folder)) == (2, rights)
    described = shop.hive.rows(f"DESCRIBE FORMATTED {shop.name} PARTITION (day='10:01')")
    assert ["", "numFiles", "1"] in [[(x or "").strip() for x in row] for row in described]
    shop.repair()
    assert "Nothing to do" in shop.run("compact", "--yes").stdout

    shop.hdfs.write(f"{folder}/7", b"7\x01n7\n")
    refusal = shop.run("undo", "--yes", status=1).stdout
    assert "day=10:01 is left: It was written to since" in refusal
    assert (len(shop.files()), shop.numbers()) == (3 + 2, [1, 2, 3, 4, 5, 6, 7])
    shop.run("clean", "--yes")
    assert (shop.hdfs.names(shop.top), shop.numbers()) == (["sales"], [1, 2, 3, 4, 5, 6, 7])


def mend(cluster, home, table, queries, layout):
    """From the server's own log to the advice applied, and back. Yields after each step."""
    with Hive(cluster.hive) as hive:
        for query in queries:
            hive.run(query)
    log = home / "nodes/local/logs/hiveserver2.log*"  # it may just have been rotated
    database = table.partition(".")[0]
    survey = harness("survey", "--database", database, "--query-log", log, "--out", "survey.html")
    assert f"Start with {table}" in survey.stdout and "<svg" in Path("survey.html").read_text()
    yield "survey"
    assert "Kept" in harness("init", "--table", table, "--query-log", log, "--out", "own").stdout
    harness(
        "bench", "--dataset", "own", "--layouts", f"current,{layout}", "--runs", 1, "--out", "run"
    )
    assert "--layout" in harness("apply", "run", "--yes", status=2).stderr  # too few samples
    yield "bench"
    assert "Promised" in harness("apply", "run", "--layout", layout, "--yes").stdout
    yield "apply"
    harness("undo", "--table", table, "--yes")
    yield "undo"
    assert "Add --yes" in harness("clean", "--table", table, status=2).stderr
    harness("clean", "--table", table, "--yes")
    clear(cluster, [table.partition(".")[2]])
    yield "clean"


@pytest.mark.slow
def test_the_advice_is_applied_under_the_tables_own_name_and_undone(shop, home):
    own, before = ClusterTable(name=shop.name), shop.files()
    original, query = describe.describe(shop.hive, own), f"SELECT item FROM {shop.name} WHERE n = 2"
    for step in mend(shop.cluster, home, shop.name, [query], "orc"):
        shop.repair()
        spec = describe.describe(shop.hive, own)
        assert (shop.numbers(), spec.format) == (
            [1, 2, 3, 4, 5, 6],
            "orc" if step == "apply" else "text",
        )
        assert (spec.column_comments, spec.properties["team"]) == (original.column_comments, "a")
        if step == "apply":
            refusal = harness("apply", "run", "--layout", "orc", "--yes", status=2).stderr
            assert "has changed since it was measured" in refusal
    assert (shop.files(), shop.hdfs.names(shop.top)) == (before, ["sales"])
    assert shop.hive.rows(f"SHOW TABLES IN {shop.database}") == [("sales",)]


def test_what_is_unsafe_is_refused_by_name(shop):
    definitions = {
        "is a view": f"VIEW {{}} AS SELECT * FROM {shop.name}",
        "skips header": "EXTERNAL TABLE {} (n INT) TBLPROPERTIES ('skip.header.line.count'='1')",
        "OpenCSVSerde": "EXTERNAL TABLE {} (n INT) ROW FORMAT SERDE "
        "'org.apache.hadoop.hive.serde2.OpenCSVSerde'",
        "is shared with": f"EXTERNAL TABLE {{}} (n INT) LOCATION '{shop.top}/sales/day=10%3A00'",
    }
    for number, (message, definition) in enumerate(definitions.items()):
        shop.hive.run(f"CREATE {definition.format(name := f'{shop.database}.t{number}')}")
        assert message in in_process("compact", "--table", name, "--yes", status=2).stderr
    shop.hive.run(f"DROP TABLE {name}")
    shop.hive.run(f"ALTER TABLE {shop.name} PARTITION (day='10:00') SET FILEFORMAT ORC")
    shop.hdfs.write(f"{shop.top}/sales/day=10%3A01/_temporary/0", b"")
    said = in_process("compact", "--table", shop.name, "--yes", status=1).stdout
    assert "are not the table's" in said and "A writer may not be done" in said


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["compacted", "parquet"])
def test_the_events_are_mended_with_the_same_rows_after_every_step(cluster, home, layout):
    harness("sql", "-f", HERE / "events.sql")
    queries = (HERE / "events-queries.sql").read_text().split(";")[:-1]
    digest = "SELECT count(*), sum(hash(*)) FROM app.events"
    try:
        before = harness("sql", "-e", digest).stdout
        for step in mend(cluster, home, "app.events", queries, layout):
            assert harness("sql", "-e", digest).stdout == before, step
    finally:
        harness("sql", "-e", "DROP DATABASE app CASCADE")
        cluster.hdfs().delete("/user/hive/warehouse/app.db")


@pytest.mark.slow
def test_the_real_hourly_files_are_mended_with_the_same_rows(cluster, home, tmp_path):
    """They are enough to fill the heap of Tez's usual sorter."""
    files = rig.unpacked(shared("twmask-hourly.tar.xz"), tmp_path / "files")
    harness("sql", "-e", "CREATE DATABASE pharm")
    try:
        workspace.claim(cluster)
        make_masks(files, table := "pharm.masks")
        query = f"SELECT dt, sum(adult) FROM {table} WHERE day = '2020-02-17' GROUP BY dt"
        totals = f"SELECT count(*), sum(adult), sum(child) FROM {table}"
        for step in mend(cluster, home, table, [query], "parquet"):
            found = harness("sql", "-e", totals).stdout.split()[-3:]
            assert found == ["2015634", "243080584", "576928988"], step
    finally:
        harness("sql", "-e", "DROP DATABASE pharm CASCADE")
        cluster.hdfs().delete("/perf")


@pytest.mark.slow
def test_a_writer_that_inserts_meanwhile_loses_no_row(shop):
    numbers = iter(range(7, 1000))

    def insert(hive):
        shop.hdfs.write(f"{shop.top}/incoming", f"{(n := next(numbers))}\x01late\n".encode())
        hive.run(
            f"LOAD DATA INPATH '{shop.top}/incoming' INTO TABLE {shop.name} PARTITION (day='10:00')"
        )
        time.sleep(1.5)
        return n

    with repeated(shop.cluster, insert) as written:
        done = subprocess.run(command("compact", "--table", shop.name, "--yes"))
    assert done.returncode in (0, 1)
    shop.run("clean", "--yes")
    assert shop.numbers() == [1, 2, 3, 4, 5, 6, *written]


@pytest.mark.slow
def test_buckets_and_tables_with_no_partitions_and_transactional_ones(shop):
    buckets, flat, acid = (f"{shop.database}.{x}" for x in ("buckets", "flat", "acid"))
    with Hive(shop.cluster.hive, TRANSACTIONS) as hive:
        hive.run(
            f"CREATE TABLE {buckets} (n INT) CLUSTERED BY (n) SORTED BY (n) INTO 2 BUCKETS "
            "STORED AS ORC"
        )
        hive.run(f"CREATE EXTERNAL TABLE {flat} (n INT) STORED AS PARQUET")
        hive.run(f"CREATE MANAGED TABLE {acid} (n INT) STORED AS ORC")
        for table in (buckets, flat, acid) * 2:
            hive.run(f"INSERT INTO {table} SELECT n FROM {shop.name}")
    sample = f"SELECT n FROM {buckets} TABLESAMPLE (BUCKET 1 OUT OF 2 ON n)"
    first_bucket = sorted(shop.hive.rows(sample))
    for table, files in ((buckets, 2), (flat, 1)):
        harness("compact", "--table", table, "--yes")
        assert len(shop.files(table.partition(".")[2])) == files
        assert shop.numbers(name=table) == sorted([1, 2, 3, 4, 5, 6] * 2)
    assert sorted(shop.hive.rows(sample)) == first_bucket != []
    assert "asked for: 1" in harness("compact", "--table", acid, "--yes").stdout


@pytest.mark.slow
@pytest.mark.fault
def test_a_compaction_that_is_killed_at_each_step_is_finished(shop):
    steps = [
        "change.compact:CompactionWriter.compare",
        "maintain.transfer:Transfer._read_back",
        "maintain.compaction:Compaction._carry_others",
        "change.compact:CompactionWriter.analyze",
    ]
    for step in steps:
        killed_at(step, "compact", "--table", shop.name, "--yes")
        assert shop.numbers() == [1, 2, 3, 4, 5, 6]
        shop.run("compact", "--yes")
        assert (len(shop.files()), shop.numbers()) == (2, [1, 2, 3, 4, 5, 6])
        shop.run("undo", "--yes")


@pytest.mark.slow
def test_all_works_through_a_cluster_file_and_tiering_need_not_wait(shop, monkeypatch):
    cluster = shop.cluster
    for name, key in zip(["ACCESS", "SECRET"], cluster.generated_keys(), strict=True):
        monkeypatch.setenv(f"HARNESS_S3_{name}_KEY", key)
    theirs = Company(
        jdbc=cluster.hive.jdbc_url,
        user=cluster.user,  # only the files' owner can give the new ones their rights
        webhdfs=cluster.service("namenode").web,
        database=f"{shop.database}_work",
        hdfs_folder=f"{shop.top}/work",
        s3={"endpoint": f"http://localhost:{cluster.service('s3').port}"},
    )
    assert "--cluster theirs.yaml" in theirs.run("survey", "--database", shop.database).stdout
    theirs.run("compact", "--table", shop.name, "--yes")
    move = ["tier", "move", "--table", shop.name, "--keep-newest", 1, "--to", cluster.bucket]
    assert "still there: 1" in theirs.run(*move, "--no-wait").stdout
    for form in ("", "SYNC PARTITIONS"):
        with suppress(QueryError):  # the old folder is in its way
            shop.hive.run(f"MSCK REPAIR TABLE {shop.name} {form}")
        assert shop.numbers() == [1, 2, 3, 4, 5, 6]
    assert "Moved 1 partition" in theirs.run(*move, "--grace", "1s").stdout
    shop.repair()
    assert (len(shop.files()), shop.numbers()) == (1, [1, 2, 3, 4, 5, 6])
    theirs.run("tier", "restore", "--table", shop.name, "--grace", "1s")
    assert (len(shop.files()), shop.numbers()) == (2, [1, 2, 3, 4, 5, 6])
    theirs.run("clean")
