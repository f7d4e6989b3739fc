"""The front door: the default benchmark, gated on the counters of the committed baseline."""

import subprocess

import pytest

from support import CHECKOUT, harness, saved


@pytest.fixture(scope="module")
def run(cluster, tmp_path_factory):
    """One sample a cell is enough for the counters, which are the same on any machine."""
    out = tmp_path_factory.mktemp("gate")
    make = [
        "make",
        "regression",
        "BASE=reports/baseline",
        "SAMPLES=--runs 1",
        "ARGS=",
        f"RUN={out}",
    ]
    done = subprocess.run(make, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return out


def test_every_answer_is_verified_and_no_counter_has_grown(run):
    assert [cell["answer"] for cell in saved(run)["measurements"]] == ["verified"] * 16
    assert "file count and size have not grown" in (run / "compare.md").read_text()


def test_an_unset_parameter_comes_from_the_data(run):
    day = saved(run)["parameters"]["day"]
    for name in ("report.md", "report.html"):
        assert f"day = {day} (from the data)" in (run / name).read_text()


def test_only_a_query_that_names_the_partition_reads_fewer_files(run):
    result = saved(run)
    cells = {(cell["query"], cell["layout"]): cell for cell in result["measurements"]}
    text, *_, partitioned = result["layouts"]
    pruned, whole = (cells[x, "partitioned"] for x in ("day_by_time", "day_by_time_unpruned"))
    assert (pruned["partitions_read"], pruned["samples"][0]["files_read"]) == (1, 1)
    assert whole["partitions_read"] == partitioned["partitions"] > 1
    assert whole["samples"][0]["files_read"] == partitioned["files"]
    assert cells["daily_totals", "text"]["samples"][0]["bytes_read"] == text["bytes"]
    assert {cell["answer"] for cell in result["unpruned"]} == {"verified"}


def test_clean_removes_the_layouts(cluster, run, hive):
    harness("clean", "--dataset", "twmask")
    assert not cluster.hdfs().exists("/harness/twmask")
    assert hive.rows("SHOW TABLES LIKE 'twmask%'") == []
