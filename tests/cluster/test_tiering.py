"""Tiering against the real cluster and store, with kills, damage and writers in the way."""

import json
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from companies import Company
from harness.cluster import health
from harness.connect.hive import Hive
from harness.connect.web import get_json
from harness.errors import HarnessError
from harness.maintain.tier import commands, journal
from harness.maintain.tier.plan import Choice
from harness.maintain.tier.transfer import Transfer
from support import eventually, harness, kill, killed_at, saved, shared, started

DAYS = [8, 9, 10, 11]


class Sales:
    """A text table with two files in each partition, which a reader can check without YARN."""

    def __init__(self, cluster, hive):
        self.cluster, self.hive, self.hdfs = cluster, hive, cluster.hdfs()
        self.name = f"default.sales_{uuid.uuid4().hex[:8]}"
        self.folder, self.rows = f"/tmp/{self.name}", []
        for day in DAYS:
            self.write(day, "a", day)
            self.write(day, "b", day + 100)
        hive.run(
            f"CREATE EXTERNAL TABLE {self.name} (n INT) PARTITIONED BY (day INT) "
            f"LOCATION '{self.folder}' TBLPROPERTIES ('external.table.purge'='true')"
        )
        hive.run(f"MSCK REPAIR TABLE {self.name}")

    def write(self, day, file, n):
        self.hdfs.write(f"{self.folder}/day={day}/{file}", f"{n}\n".encode())
        self.rows = sorted([*self.rows, (n, day)])

    def cold(self, day):
        return f"s3a://cold/{self.name.replace('.', '/')}/day={day}"

    def tier(self, verb, *options, **more):
        return harness("tier", verb, "--table", self.name, *options, **more)

    def tiers(self):
        found = json.loads(self.tier("status", "--json").stdout)
        assert [each["unfinished"] for each in found] == [None] * len(DAYS)
        return [each["tier"] for each in found]

    def check(self, hive=None):
        assert sorted((hive or self.hive).rows(f"SELECT * FROM {self.name}")) == self.rows

    def hot_days(self):
        return sorted(int(name.removeprefix("day=")) for name in self.hdfs.names(self.folder))

    @contextmanager
    def read_all_the_while(self):
        stop, faults, reads = threading.Event(), [], []

        def read():
            with Hive(self.cluster.hive, {"hive.fetch.task.caching": "false"}) as hive:
                while not stop.wait(0.3):
                    try:
                        reads.append(self.check(hive))
                    except (AssertionError, HarnessError) as fault:
                        faults.append(fault)

        (reader := threading.Thread(target=read)).start()
        try:
            yield
        finally:
            stop.set()
            reader.join()
        assert (faults, len(reads) > 5) == ([], True)


@pytest.fixture
def sales(cluster):
    with Hive(cluster.hive) as hive:
        table = Sales(cluster, hive)
        yield table
        hive.run(f"DROP TABLE {table.name}")


def after(monkeypatch, step, act):
    """The step itself runs as ever. `act` runs once, right after it."""
    method, acts = getattr(Transfer, step), [act]
    monkeypatch.setattr(Transfer, step, lambda *given: (method(*given), acts and acts.pop()()))


def secret_of(home):
    return (home / "nodes/local/s3.env").read_text().split()[1].partition("=")[2]


def test_a_partition_goes_to_the_store_and_comes_back_through_a_cluster_file(sales, monkeypatch):
    cluster = sales.cluster
    for name, key in zip(["ACCESS", "SECRET"], cluster.generated_keys(), strict=True):
        monkeypatch.setenv(f"HARNESS_S3_{name}_KEY", key)
    theirs = Company(
        jdbc=cluster.hive.jdbc_url,
        user=cluster.user,
        webhdfs=cluster.service("namenode").web,
        database="tiering_work",
        hdfs_folder=f"{sales.folder}_work",
        s3={"endpoint": f"http://localhost:{cluster.service('s3').port}"},
    )
    table, chosen = ["--table", sales.name], ["--keep-newest", 3, "--to", cluster.bucket]
    assert "Would move 1 partition" in theirs.run("tier", "plan", *table, *chosen).stdout
    theirs.run("tier", "move", *table, *chosen, "--grace", "1s")
    assert (sales.tiers(), sales.hot_days()) == (["cold", "hot", "hot", "hot"], DAYS[1:])
    theirs.run("tier", "restore", *table, "--grace", "1s")
    assert sales.hot_days() == DAYS
    sales.check()


@pytest.mark.slow
def test_partitions_go_and_come_back_and_the_secret_shows_nowhere(sales, home, monkeypatch):
    planned = sales.tier("plan", "--keep-newest", 2)
    assert "Would move 2 partitions: 4 files, 12 B. This frees 12 B" in planned.stdout
    assert not sales.hdfs.exists(journal.path(sales.name))
    seen, stop = set(), threading.Event()

    def watch_processes():
        while not stop.wait(0.5):
            seen.update(" ".join(p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"]))

    threading.Thread(target=watch_processes, daemon=True).start()
    with sales.read_all_the_while():
        moved = sales.tier("move", "--keep-newest", 2, "--grace", "3s")
        assert (sales.tiers(), sales.hot_days()) == (["cold", "cold", "hot", "hot"], [10, 11])
        restored = sales.tier("restore", "--grace", "3s")
    stop.set()
    assert (sales.tiers(), sales.hot_days()) == (["hot"] * 4, DAYS)
    harness("fs", "-cat", f"{sales.cold(8)}/a", status=1)

    assert any("MRAppMaster" in line for line in seen)
    texts = [*seen, *(done.stdout + done.stderr for done in (planned, moved, restored))]
    texts += [
        str(sales.hive.rows("SET -v")),
        str(sales.hive.rows(f"SHOW CREATE TABLE {sales.name}")),
    ]
    contents = [text.encode() for text in texts]
    for folder in (journal.FOLDER, "/tmp/logs", "/tmp/hadoop-yarn/staging/history"):
        paths = [path for sizes in sales.hdfs.sizes_by_folder(folder) for path in sizes]
        assert paths
        contents += [sales.hdfs.read(path) for path in paths[-40:] if sales.hdfs.exists(path)]
    files = [
        *home.glob("nodes/*/logs/*.log"),
        *home.glob("nodes/*/conf/*"),
        *home.glob(".client/*"),
    ]
    contents += [file.read_bytes() for file in [*files, home / "cluster.json"] if file.is_file()]
    assert not [each for each in contents if secret_of(home).encode() in each]


@pytest.mark.slow
def test_what_is_unsafe_is_refused_with_its_reason(sales):
    def refusal(name=sales.name, where="day = 8", to="s3a://cold"):
        with pytest.raises(HarnessError) as refused:
            (tiers := commands.Tiers(sales.cluster)).dry_run(
                name, Choice(where, to=tiers.place(to))
            )
        return str(refused.value)

    assert "condition on day alone" in refusal(where="n = 1")
    assert "no access key in it" in refusal(to="s3a://key:secret@cold/x")
    assert "--to takes" in refusal(to="s3a://cold/../x")
    hive, other = sales.hive, f"{sales.name}_other"
    hive.run(f"CREATE EXTERNAL TABLE {other} (n INT) LOCATION '{sales.folder}/day=8'")
    assert "has no partitions" in refusal(other)
    assert f"shared with the table {other}" in refusal()
    hive.run(f"DROP TABLE {other}")
    for place in (f"{sales.folder}/day=8", sales.folder):
        hive.run(f"ALTER TABLE {sales.name} PARTITION (day=9) SET LOCATION 'hdfs://harness{place}'")
        assert "shared with the partition day=" in refusal(where="day = 9")
    hive.run(
        f"ALTER TABLE {sales.name} PARTITION (day=9) SET LOCATION "
        f"'hdfs://harness{sales.folder}/day=9'"
    )
    harness("fs", "-put", "-", f"{sales.cold(8)}/a", input="7\n")  # the size of the real one
    assert "holds other files, such as a" in refusal()
    hive.set(
        {
            "hive.support.concurrency": "true",
            "hive.txn.manager": "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager",
        }
    )
    hive.run(f"CREATE MANAGED TABLE {other} (n INT) PARTITIONED BY (day INT) STORED AS ORC")
    assert "is transactional" in refusal(other)
    hive.run(f"DROP TABLE {other}")


@pytest.mark.slow
@pytest.mark.fault
def test_a_move_that_is_killed_at_each_step_is_finished_by_the_same_command(sales):
    arguments = ["tier", "move", "--table", sales.name, "--keep-newest", "1", "--grace", "3s"]
    steps = [
        *(
            "maintain.tier.journal:TierJournal.save",
            "maintain.files.hadoop:HadoopFiles.copy",
            "maintain.tier.transfer:Transfer._prove",
        ),
        *(
            "connect.catalog:HiveCatalog.point",
            "maintain.tier.transfer:Transfer._read_back",
            "maintain.tier.transfer:Transfer._look_again",
        ),
        *(
            "maintain.files.hadoop:HadoopFiles.delete",
            "maintain.tier.transfer:Transfer._switch",
            "maintain.files.hadoop:HadoopFiles.delete",
        ),
    ]
    with sales.read_all_the_while():
        with subprocess.Popen([sys.executable, "-m", "harness", *arguments]) as copying:
            eventually(
                lambda: any(
                    "distcp" in x["name"] for x in sales.cluster.yarn().active_applications()
                )
            )
            copying.kill()
        for step in steps:
            killed_at(step, *arguments)
            sales.check()
        harness(*arguments)
    assert (sales.tiers(), sales.hot_days()) == (["cold"] * 3 + ["hot"], [11])


@pytest.mark.slow
@pytest.mark.fault
def test_damaged_copies_and_writers_keep_their_partitions_hot(sales, monkeypatch):
    def damage_and_write():
        harness("fs", "-put", "-f", "-", f"{sales.cold(8)}/a", input="7\n")
        sales.write(9, "late", 1)

    def write_to_both_places():
        sales.write(10, "later", 2)
        sales.hive.run(f"INSERT INTO {sales.name} PARTITION (day=11) VALUES (3)")
        sales.rows = sorted([*sales.rows, (3, 11)])

    after(monkeypatch, "_write", damage_and_write)
    after(monkeypatch, "_read_back", write_to_both_places)
    outcome = commands.Tiers(sales.cluster).transfer(
        sales.name, Choice(keep_newest=0, to="s3a://cold"), 1
    )
    assert outcome.skipped == {"day=8": "The copy differs from the original."} | {
        f"day={day}": "A job wrote to the partition during the move." for day in DAYS[1:]
    }
    assert (outcome.moved, sales.tiers()) == ([], ["hot"] * 4)
    sales.check()
    assert "Would move 4" in sales.tier("plan", "--keep-newest", 0).stdout  # no copy is left over


@pytest.mark.slow
@pytest.mark.fault
def test_a_copy_that_changes_after_the_switch_keeps_the_original(sales, monkeypatch):
    damage = ("fs", "-put", "-f", "-", f"{sales.cold(8)}/a")
    after(monkeypatch, "_read_back", lambda: harness(*damage, input="7\n"))
    outcome = commands.Tiers(sales.cluster).transfer(
        sales.name, Choice("day = 8", to="s3a://cold"), 1
    )
    assert "kept too" in outcome.skipped["day=8"]
    home = f"hdfs://harness{sales.folder}/day=8"
    sales.hive.run(f"ALTER TABLE {sales.name} PARTITION (day=8) SET LOCATION '{home}'")
    sales.tier("restore", "--grace", "1s", status=1)
    assert sales.tiers() == ["hot"] * 4
    sales.check()


@pytest.mark.slow
@pytest.mark.fault
def test_a_partition_that_is_renamed_in_the_grace_period_keeps_its_copy(sales, monkeypatch):
    rename = f"ALTER TABLE {sales.name} PARTITION (day=8) RENAME TO PARTITION (day=7)"
    after(monkeypatch, "_read_back", lambda: sales.hive.run(rename))
    outcome = commands.Tiers(sales.cluster).transfer(
        sales.name, Choice("day < 10", to="s3a://cold"), 1
    )
    sales.rows = [(n, 7 if day == 8 else day) for n, day in sales.rows]
    sales.check()
    assert "the partition day=7 now points" in outcome.skipped["day=8"]
    assert [move.name for move in outcome.moved] == ["day=9"]


@pytest.mark.slow
@pytest.mark.fault
def test_a_table_that_is_renamed_during_a_move_is_explained_and_the_remedy_works(sales):
    move = ["move", "--keep-newest", 3]
    sales.tier(*move, "--no-wait")
    sales.hive.run(f"ALTER TABLE {sales.name} RENAME TO {sales.name}_2")
    refusal = sales.tier("status", status=2).stderr
    sales.hive.run(f"ALTER TABLE {sales.name}_2 RENAME TO {sales.name}")
    assert "has unfinished moves" in refusal and sales.cold(8) in refusal
    sales.tier(*move, "--grace", "1s")
    sales.check()
    assert (sales.tiers(), sales.hot_days()) == (["cold"] + ["hot"] * 3, DAYS[1:])


@pytest.mark.slow
@pytest.mark.fault
def test_distcp_ends_with_a_killed_command(sales):
    def jobs():
        return [each for each in sales.cluster.yarn().applications() if sales.name in each["name"]]

    with started("tier", "move", "--table", sales.name, "--keep-newest", 0) as moving:
        eventually(jobs)
        moving.kill()
    eventually(lambda: jobs()[0]["finishedTime"])
    assert jobs()[0]["finalStatus"] == "KILLED"
    sales.check()


@pytest.mark.slow
@pytest.mark.fault
@pytest.mark.parametrize("step", ["copy", "switch"])
def test_a_store_that_stops_half_way_loses_nothing(step, sales, home, monkeypatch):
    def stop_during_the_copy():
        eventually(
            lambda: any("distcp" in x["name"] for x in sales.cluster.yarn().active_applications())
        )
        kill(home, "s3")

    if step == "copy":
        threading.Thread(target=stop_during_the_copy).start()
    else:
        after(monkeypatch, "_switch", lambda: kill(home, "s3"))
    with pytest.raises(HarnessError):
        commands.Tiers(sales.cluster).transfer(sales.name, Choice("day < 10", to="s3a://cold"), 1)
    sales.check()
    assert "cold" not in sales.tier("status").stdout
    node = home / "nodes/local"  # `up` would restart the other services too
    control = [
        sys.executable,
        "-m",
        "supervisor.supervisorctl",
        "-c",
        node / "conf/supervisord.conf",
    ]
    subprocess.run([*control, "start", "s3"], cwd=node / "run", check=True)
    eventually(lambda: not health.unhealthy(sales.cluster))
    sales.tier("move", "--where", "day < 10", "--grace", "1s")
    assert (sales.tiers(), sales.hot_days()) == (["cold", "cold", "hot", "hot"], [10, 11])
    sales.check()


def verified(out, *options):
    harness("bench", *options, "--runs", 1, "--out", out)
    result = saved(Path(out))
    assert {cell["answer"] for cell in result["measurements"]} == {"verified"}
    return result


def table_of(result, layout):
    ddl = next(each["ddl"] for each in result["layouts"] if each["name"] == layout)
    return f"harness.{ddl.split()[3]}"


@pytest.mark.slow
def test_the_report_on_orders_shows_each_tier(cluster, home):
    result = verified("out", "--dataset", "orders", "--layouts", "hot,mixed,cold")
    hot, mixed, cold = result["layouts"]
    assert 0 == hot["cold_bytes"] < mixed["cold_bytes"] < cold["cold_bytes"] == hot["bytes"]
    assert hot["namenode_objects"] - mixed["namenode_objects"] == 24 * 3
    assert all(cell["samples"][0]["bytes_read"] > 1000 for cell in result["measurements"])
    jobs = get_json(f"{cluster.service('historyserver').web}/ws/v1/history/mapreduce/jobs")
    assert jobs["jobs"]["job"][-1]["mapsTotal"] <= cluster.environment.cores + 1  # for 31 files
    assert "ran on the cluster's own machine" in Path("out/report.md").read_text()
    assert not any(secret_of(home) in file.read_text() for file in Path("out").iterdir())
    harness("clean", "--dataset", "orders")
    for layout in ("mixed", "cold"):
        folder = f"s3a://cold/{table_of(result, layout).replace('.', '/')}"
        harness("fs", "-cat", f"{folder}/*/*", status=1)


@pytest.mark.slow
@pytest.mark.parametrize(("dataset", "layout"), [("orders", "hot"), ("twmask", "partitioned")])
def test_every_query_is_verified_before_a_move_after_it_and_after_restore(dataset, layout, cluster):
    options = ["--dataset", dataset, "--layouts", layout]
    options += ["--source", shared("twmask-hourly.tar.xz")] if dataset == "twmask" else []
    before = verified("before", *options)
    table = ["--table", table_of(before, layout), "--grace", "1s"]
    harness("tier", "move", *table, "--keep-newest", 0)
    (cold,) = verified("cold", *options)["layouts"]
    assert cold["reused"] and cold["cold_bytes"] == cold["bytes"] == before["layouts"][0]["bytes"]
    harness("tier", "restore", *table)
    (back,) = verified("back", *options)["layouts"]
    assert (back["reused"], back["cold_bytes"], back["bytes"]) == (True, 0, cold["bytes"])
