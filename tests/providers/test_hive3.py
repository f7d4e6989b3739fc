"""HiveServer2 3.1.3, on MapReduce."""

import pytest

from companies import Company, run_script
from harness.cluster import External
from servers import hive3
from support import listening_addresses

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    with hive3.running(tmp_path_factory.mktemp("hive3")) as cluster:
        assert listening_addresses(cluster.home) == {"127.0.0.1"}
        yield Company(jdbc=f"jdbc:hive2://localhost:{cluster.port}", webhdfs=cluster.webhdfs)


def test_the_check_passes(theirs):
    # Not beside MapReduce's own folders, which the first job makes.
    External.reach(theirs.file()).hdfs().write("/tmp/analyst/notes", b"")
    assert set(theirs.check(hdfs_folder="/tmp/analyst/work").values()) == {"ok"}


def test_a_file_of_the_released_form_still_means_tez(theirs):
    server = External.reach(theirs.file()).hive
    released = theirs.file(jdbc=None, hiveserver2={"host": server.host, "port": server.port})
    assert (server.engine, External.reach(released).hive.engine) == ("mr", "tez")


def test_files_are_verified_with_null_sorted_first(theirs):
    result = theirs.bench_files()
    assert (result["environment"]["versions"]["hive"], result["run"]["engines"]) == (
        "3.1.3",
        ["mr"],
    )
    assert result["answers"]["q"][0] == ["nut", None]
    assert all(cell["samples"][0]["bytes_read"] for cell in result["measurements"])


def test_a_table_is_consistent(theirs):
    result = theirs.bench_table(theirs.make_sales("shop"))
    assert [layout["files"] for layout in result["layouts"]] == [2, 1]
    with theirs.hive() as hive:
        run_script(hive, result["layouts"][1]["script"])
        assert len(hive.rows("SELECT * FROM shop.sales_compacted")) == 2


def test_without_webhdfs_no_file_is_left(theirs):
    with theirs.hive() as hive:
        hive.run("CREATE DATABASE bare")
    theirs.check(webhdfs=None, database="bare")
    assert External.reach(theirs.file()).hdfs().names("/user/hive/warehouse/bare.db") == []
