"""After each fault, `cluster up` alone repairs the cluster, and every table has its rows."""

import os
from functools import partial
from itertools import count

import pytest

from harness.connect import fair
from journeys import NUMBERS_SUMS, keep_numbers, numbers_source
from servers.protected import java
from support import eventually, harness, kill, saved, started

SERVICES = [
    "namenode",
    "datanode",
    "resourcemanager",
    "nodemanager",
    "historyserver",
    "hiveserver2",
]
FOLDER = "/harness/numbers"
file_counts = count(200)

pytestmark = pytest.mark.fault


@pytest.fixture(scope="module")
def kept(cluster, tmp_path_factory):
    return keep_numbers(harness, tmp_path_factory.mktemp("kept"))


@pytest.fixture
def reload(kept, tmp_path):
    """The same rows in other files, so that every layout is built again."""
    return [*kept[:2], "--source", numbers_source(tmp_path, next(file_counts))]


def check_repair(cluster):
    harness("cluster", "up")
    with fair.connect(cluster.hive, {}) as hive:
        for view in ("numbers__text", "numbers__partitioned"):
            assert hive.rows(f"SELECT count(*), sum(n) FROM {view}") == [NUMBERS_SUMS]


def wait_for_a_build(cluster, layout):
    def tables():
        return {name for name in hdfs.names(f"{FOLDER}/{layout}") if not name.endswith(".json")}

    hdfs = cluster.hdfs()
    before = tables()
    eventually(
        lambda: any(hdfs.names(f"{FOLDER}/{layout}/{new}") for new in tables() - before), pause=0.05
    )


@pytest.mark.slow
def test_a_build_that_is_killed_is_never_measured(cluster, reload, hive, tmp_path):
    with started("load", *reload) as loading:
        wait_for_a_build(cluster, "text")
        loading.kill()
    assert hive.rows("SELECT count(*), sum(n) FROM numbers__text") == [NUMBERS_SUMS]
    hive.close()
    harness("bench", *reload, "--runs", 1, "--out", tmp_path / "out")
    result = saved(tmp_path / "out")
    assert [(each["reused"], each["rows"]) for each in result["layouts"]] == [(False, 6000)] * 2
    assert len(cluster.hdfs().names(f"{FOLDER}/text")) == 2  # one table and its receipt


@pytest.mark.slow
def test_a_power_cut_during_a_load(cluster, home, reload):
    with started("load", *reload) as loading:
        wait_for_a_build(cluster, "partitioned")
        kill(home)
        loading.kill()
    run = home / "nodes/local/run"
    assert (run / "supervisor.sock").exists()
    assert (home / "nodes/local/data/metastore/db.lck").exists()
    (run / "supervisord.pid").write_text(str(os.getpid()))  # after a boot, another process has it
    check_repair(cluster)


@pytest.mark.slow
def test_a_worker_that_is_lost_marks_its_sample(cluster, home, kept, tmp_path):
    bench = ["bench", *kept, "--runs", 8, "--out", tmp_path]

    def samples():
        result = saved(tmp_path) if (tmp_path / "result.json").exists() else {}
        every = [*result.get("controls", []), *result.get("measurements", [])]
        return sorted((s for each in every for s in each["samples"]), key=lambda s: s["started"])

    with started(*bench) as running:
        eventually(samples)
        kill(home, "nodemanager")
        assert running.wait(60) == 2
    *untouched, touched = samples()
    assert touched["flags"] == ["nodemanager was lost"]
    assert not any(sample["flags"] for sample in untouched)

    assert "Discarded 1 timed run, during which nodemanager" in harness(*bench, "--resume").stdout
    assert sum(not sample["flags"] for sample in samples()) == 3 * 8


@pytest.mark.slow
@pytest.mark.parametrize("service", [*SERVICES, None])
def test_a_kill_while_idle(cluster, home, kept, service):
    kill(home, service)
    harness("cluster", "status", status=2)
    check_repair(cluster)


@pytest.mark.slow
@pytest.mark.parametrize("service", SERVICES)
def test_a_kill_during_a_load(cluster, home, reload, service, capfd):
    with started("load", *reload) as loading:
        wait_for_a_build(cluster, "text")
        kill(home, service)
        assert loading.wait(150) == 2
    assert f"The cluster lost {service}" in capfd.readouterr().err
    check_repair(cluster)


@pytest.mark.slow
def test_a_session_that_safe_mode_refuses_points_to_the_disk(cluster, home):
    """The NameNode enters safe mode by itself once it notices that its disk is full."""
    safe_mode = partial(java, home, "org.apache.hadoop.hdfs.tools.DFSAdmin", "-safemode")
    safe_mode("enter")
    try:
        refusal = harness("sql", "-e", "SELECT 1", status=2).stderr
    finally:
        safe_mode("leave")
    assert "Name node is in safe mode" in refusal
    assert "free disk" in refusal


@pytest.mark.slow
def test_a_namenode_is_never_formatted_over_data(cluster, home, kept):
    harness("cluster", "down")
    names = home / "nodes/local/data/namenode"
    for lost, cause in (
        (names, "DataNode holds data"),
        (names / "current/VERSION", "not formatted"),
    ):
        lost.rename(home / "aside")
        assert cause in harness("cluster", "up", status=2).stderr
        (home / "aside").rename(lost)
    check_repair(cluster)


@pytest.mark.slow
def test_two_clusters_run_side_by_side(cluster, kept, tmp_path):
    def other(*arguments, **more):
        return harness(*arguments, HARNESS_HOME=tmp_path / "other", **more)

    try:
        other("cluster", "up", "--port-offset", 3400, "--memory", 8)
        assert "There was no layout" in other("clean").stdout
    finally:
        other("cluster", "destroy", "--yes")
    harness("cluster", "status")
    with fair.connect(cluster.hive, {}) as hive:
        assert hive.rows("SELECT count(*), sum(n) FROM numbers__text") == [NUMBERS_SUMS]
