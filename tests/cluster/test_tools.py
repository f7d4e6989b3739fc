"""Hadoop's own programs and the other engines, on a real cluster."""

import psutil
import pytest

from harness.engines import spark_server
from journeys import check_tools
from sources.right_answers import CHECKS, REAL_FILES
from strangers import admitting
from support import harness, java_listeners_of, saved, shared


def test_files_pig_hive_and_a_job_work_together(cluster, tmp_path):
    check_tools(harness, tmp_path)


def test_pigs_exit_status_passes_through(cluster):
    assert "ERROR" in harness("pig", "-e", "DUMP nothing;", status=6).stderr


@pytest.mark.slow
def test_three_engines_give_the_same_rows(cluster, tmp_path):
    pytest.importorskip("pyspark", reason="Spark is an optional extra")
    source = ["--dataset", "nycrash", "--source", shared(REAL_FILES["nycrash"])]
    chosen = ["--layouts", "text,partitioned_month", "--queries", "worst_night_crash"]
    harness("bench", *source, *chosen, "--engine", "tez,mr,spark", "--runs", 1, "--out", tmp_path)
    result = saved(tmp_path)
    cells = [(cell["engine"], cell["answer"]) for cell in result["measurements"]]
    assert cells == [(each, "verified") for each in ("tez", "mr", "spark") for _ in range(2)]
    CHECKS["nycrash"](result["answers"])


@pytest.mark.slow
def test_the_real_hourly_files_are_verified_when_pig_builds(cluster, tmp_path):
    source = ["--dataset", "twmask", "--source", shared("twmask-hourly.tar.xz")]
    harness("bench", *source, "--builder", "pig", "--runs", 1, "--out", tmp_path)
    result = saved(tmp_path)
    assert [cell["answer"] for cell in result["measurements"]] == ["verified"] * 24
    by_pig = [each["name"] for each in result["layouts"] if each["builder"] == "pig"]
    assert by_pig == ["compacted", "parquet"]
    assert "parquet by pig" in (tmp_path / "report.md").read_text()


@pytest.mark.slow
def test_sparks_driver_and_executors_admit_no_second_account(cluster, home):
    pytest.importorskip("pyspark", reason="Spark is an optional extra")
    with spark_server.started(cluster) as (spark, _):
        assert spark.rows("SELECT count(*) FROM range(3)") == [(3,)]
        (driver,) = [x for x in psutil.Process().children() if spark_server.SERVER in x.cmdline()]
        listeners = [x.laddr for x in driver.net_connections() if x.status == psutil.CONN_LISTEN]
        assert listeners
        assert admitting(listeners + java_listeners_of(home)) == []
