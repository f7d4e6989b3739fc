"""A server with the default whitelist, HDFS permissions and ACID on."""

import pytest

from companies import Company, run_script
from harness.cluster import External
from servers import guarded
from support import listening_addresses
from warehouse import CSV

pytestmark = pytest.mark.slow
THEIRS = Company(jdbc=f"jdbc:hive2://localhost:{guarded.PORT}", webhdfs=guarded.WEBHDFS)


@pytest.fixture(scope="module", autouse=True)
def server(tmp_path_factory):
    with guarded.running(tmp_path_factory.mktemp("guarded")) as running:
        yield running


def test_the_check_names_what_is_limited(server):
    outcomes = THEIRS.check()
    assert {name for name, x in outcomes.items() if x != "ok"} == {"settings", "counters"}
    assert listening_addresses(server[0]) == {"127.0.0.1"}


def test_missing_rights_are_named(server):
    assert "Permission denied" in THEIRS.refusal(hdfs_folder="/user/hive/mine")
    server[1].makedirs("/user/analyst/closed", permission="700")
    server[1].set_owner("/user/analyst/closed", "analyst")
    refusal = THEIRS.refusal(hdfs_folder="/user/analyst/closed/harness")
    assert "Hive acts as hive, who must be able to reach" in refusal


def test_files_are_verified_and_nothing_is_open_to_all(server):
    result = THEIRS.bench_files()
    assert "tez.grouping.split-count" in result["environment"]["refused_settings"]
    assert "refuses these settings" in result["report"] and "no counters" in result["report"]
    walk = server[1].walk("/user/analyst/harness", status=True)
    statuses = [status for _, folders, files in walk for _, status in folders + files]
    assert {"hive", "analyst"} <= {status["owner"] for status in statuses}
    assert not any(int(status["permission"], 8) & 0o002 for status in statuses)
    with THEIRS.hive() as hive:
        run_script(hive, result["layouts"][1]["script"])
        made = hive.rows("SHOW TBLPROPERTIES harness.sales_parquet")
        assert "transactional" not in dict(made)
        hive.run("DROP TABLE harness.sales_parquet")
    THEIRS.run("clean")
    assert "harness" not in server[1].list("/user/analyst")


def test_a_server_that_refuses_the_function_has_the_files_merged_here(server):
    folder, as_analyst = "/user/analyst/small", External.reach(THEIRS.file()).hdfs()
    for n in (1, 2):
        as_analyst.write(f"{folder}/{n}.csv", b"%d,undeclared\n" % n)
    as_analyst.share(folder)
    with THEIRS.hive() as hive:
        hive.run("CREATE DATABASE own")
        hive.run(f"CREATE EXTERNAL TABLE own.small (n INT) {CSV} LOCATION '{folder}'")
    as_superuser = {"user": "harness", "database": "kept", "hdfs_folder": "/tmp/kept"}
    with THEIRS.hive() as hive:
        hive.run("GRANT ALL ON TABLE own.small TO USER harness")
    for named, cause in (
        ({}, "write the new files as hive"),
        (as_superuser, "refuses to register"),
    ):
        said = THEIRS.run("compact", "--table", "own.small", "--yes", **named).stdout
        assert cause in said and "about 104 B will pass through this machine" in said
        (name,) = as_analyst.names(folder)
        assert as_analyst.read(f"{folder}/{name}") == b"1,undeclared\n2,undeclared\n"
        assert as_analyst.protection(f"{folder}/{name}").owner == "analyst"
        THEIRS.run("undo", "--table", "own.small", "--yes", **named)
        THEIRS.run("clean", "--table", "own.small", "--yes", **named)
    THEIRS.run("clean")


def test_a_table_is_consistent():
    result = THEIRS.bench_table(THEIRS.make_sales("shop"))
    assert "`item` STRING COMMENT 'what'" in result["layouts"][1]["script"]
