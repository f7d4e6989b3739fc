"""A cluster and its work, begun with a release and carried on with today's code."""

import json
from pathlib import Path

import pytest

import releases
from harness.cluster import manifest
from harness.connect.hive import Hive
from harness.connect.trino import Trino
from harness.sources.table import TRANSACTIONS
from support import harness, saved

pytestmark = pytest.mark.slow
TOTALS = [["2024-01-01", 20], ["2024-01-02", 15]]


def tiers():
    status = harness("tier", "status", "--table", "default.sales", "--json").stdout
    return [(each["tier"], bool(each["unfinished"])) for each in json.loads(status)]


@pytest.mark.parametrize("commit", releases.RELEASES)
def test_todays_code_goes_on_where_a_release_stopped(commit, tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_HOME", str(home := tmp_path / "home"))
    try:
        releases.use(commit, releases.unpacked(commit, tmp_path / "release"), home)
        assert tiers()[0][1]
        harness(*releases.MOVE)
        assert tiers() == [("cold", False), ("hot", False)]

        chosen = ("--dataset", "./sales", "--layouts", "text,parquet")
        before = saved(Path("run"))["measurements"]
        harness("bench", *chosen, "--out", "run", "--resume")
        assert [x["samples"] for x in saved(Path("run"))["measurements"]] == [
            x["samples"] for x in before
        ]

        harness("cluster", "down")
        harness("cluster", "up")  # which brings today's tuning
        harness("tier", "restore", "--table", "default.sales", "--grace", "1s")
        assert "36" in harness("sql", "-e", "SELECT sum(n) FROM harness.sales__parquet").stdout

        refusal = harness("bench", *chosen, "--out", "run", "--resume", status=2).stderr
        assert "other cluster settings" in refusal and "delay-allocation-millis 0 → 10" in refusal
        harness("bench", *chosen, "--runs", 1, "--out", "again")
        harness("compare", "stored/result.json", "again")
        outside = ("--dataset", "./table", "--cluster", "cluster.yaml")
        harness("bench", *outside, "--layouts", "current,parquet", "--runs", 1, "--out", "own")
        for run in ("again", "own"):
            assert list(map(sorted, saved(Path(run))["answers"].values())) == [TOTALS]
        harness("bench", *chosen, "--engine", "trino", "--runs", 1, "--out", "trino")
        assert list(map(sorted, saved(Path("trino"))["answers"].values())) == [TOTALS]
        assert "36" in harness("sql", "-e", "SELECT sum(n) FROM default.sales").stdout
        harness("clean", *outside)
        harness("clean")
        assert "harness" not in harness("sql", "-e", "SHOW DATABASES").stdout
    finally:
        harness("cluster", "destroy", "--yes")


def test_up_mends_a_metastore_that_a_release_altered_for_trino(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_HOME", str(tmp_path / "home"))
    up = ("cluster", "up", "--port-offset", 3300, "--memory", 8, "--with", "trino")
    settings = TRANSACTIONS | {"hive.stats.autogather": "false"}
    try:
        releases.python(releases.unpacked("a084c70", tmp_path / "release"), "-m", "harness", *up)
        cluster = manifest.require()
        with Hive(cluster.hive, settings) as hive, Trino(cluster.trino) as trino:
            trino.run("CREATE TABLE iceberg.default.ice AS SELECT 1 AS n")
            hive.run(
                "CREATE MANAGED TABLE default.deltas (n INT) STORED AS ORC "
                "TBLPROPERTIES ('transactional'='true', 'note'='藥局')"
            )
            hive.run("INSERT INTO default.deltas VALUES (7)")
            properties = hive.rows("SHOW TBLPROPERTIES default.deltas")

        harness("cluster", "up")
        with Hive(cluster.hive, settings) as hive, Trino(cluster.trino) as trino:
            assert hive.rows("SHOW TBLPROPERTIES default.deltas") == properties
            hive.run("ALTER TABLE default.deltas COMPACT 'major'")
            hive.run(f"ALTER TABLE default.deltas SET TBLPROPERTIES ('note'='{'x' * 40_000}')")
            assert hive.rows("SELECT n FROM default.deltas") == [(7,)]
            trino.run("INSERT INTO iceberg.default.ice VALUES 2")
            assert trino.rows("SELECT n FROM iceberg.default.ice ORDER BY n") == [(1,), (2,)]
    finally:
        harness("cluster", "destroy", "--yes")
