"""These stop the shared cluster, so they run last and in this order."""

import subprocess

import pytest

from harness.cluster import manifest
from harness.connect import fair
from support import eventually, harness, processes_of


def test_down_leaves_no_process(cluster, home, hive):
    cluster.hdfs().write("/kept/numbers", b"3\n4\n")
    hive.run("CREATE EXTERNAL TABLE kept (n INT) LOCATION '/kept'")
    assert hive.rows("SELECT sum(n) FROM kept") == [(7,)]  # and now containers are running
    harness("cluster", "down")
    assert processes_of(home) == []
    services = manifest.require().services  # earlier tests may have added Trino
    assert harness("cluster", "status", status=2).stdout.count("down") == len(services) >= 7


def test_hdfs_never_seems_writable_before_its_blocks_are_reported(cluster, home, tmp_path):
    scripts, log = home / "nodes/local/bin", tmp_path / "namenode.log"

    def hdfs_is(state):
        return subprocess.run([scripts / "hdfs-is", state]).returncode == 0

    def is_up():
        assert not hdfs_is("writable")
        return "NameNode RPC up" in log.read_text()

    with (
        log.open("w") as out,
        subprocess.Popen(scripts / "namenode", stdout=out, stderr=out) as namenode,
    ):
        try:
            eventually(is_up, pause=0)
            assert hdfs_is("listening")
        finally:
            namenode.terminate()


@pytest.mark.slow
def test_a_service_that_cannot_start_is_named_with_its_cause(cluster, home):
    version = home / "nodes/local/data/namenode/current/VERSION"
    intact = version.read_text()
    version.write_text(intact.replace("layoutVersion=-", "layoutVersion=-9"))
    try:
        failure = harness("cluster", "up", "--port-offset", 3400, status=2).stderr
    finally:
        version.write_text(intact)
    assert "namenode failed to start" in failure
    assert "IncorrectVersionException" in failure


@pytest.mark.slow
def test_up_repairs_it_and_the_data_outlives_a_change_of_ports_and_profile(cluster):
    harness("cluster", "up", "--port-offset", 3400, "--profile", "stock")
    moved = manifest.require()
    assert (moved.hive.port, moved.environment.profile) == (13400, "stock")
    with fair.connect(moved.hive, {}) as hive:
        assert hive.rows("SET hive.driver.parallel.compilation")[0][0].endswith("=false")
        assert hive.rows("SELECT sum(n) FROM kept") == [(7,)]


@pytest.mark.fault
def test_destroy_asks_and_then_deletes_only_its_own(cluster, home):
    (home / "notes.txt").write_text("mine")
    (left := home / ".rows.1-0.parquet").write_text("a killed command's copy of the source")
    harness("cluster", "destroy", input="n\n", status=1)
    assert (home / "nodes/local/data").exists()
    harness("cluster", "destroy", input="y\n")
    assert processes_of(home) == []
    assert not (home / "nodes/local").exists() and not left.exists()
    assert (home / "notes.txt").read_text() == "mine"
