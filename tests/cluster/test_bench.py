import signal
from pathlib import Path

import pytest

from journeys import check_hourly
from support import eventually, harness, mask_files, saved, started, workload

TIMES = ["2020/02/17 07:00:04", "2020/02/17 08:00:04", "2020/02/18 07:00:04", "2020/03/01 07:00:04"]
LAYOUTS = "text,compacted,parquet,partitioned,partitioned_month"
NUMBERS = [{"name": "n", "type": "int"}]
ENDLESS = "SELECT max(reflect('java.lang.Thread', 'sleep', CAST(n * 99999 AS BIGINT))) FROM numbers"


def answers(result):
    return {(cell["query"], cell["layout"]): cell["answer"] for cell in result["measurements"]}


def numbers(folder, queries):
    (folder / "n.csv").write_text("n\n1\n2\n3\n")
    dataset = workload(folder / "numbers", NUMBERS, queries)
    return ["bench", "--dataset", dataset, "--source", folder / "n.csv", "--out", folder / "out"]


@pytest.mark.slow
def test_the_real_hourly_files_give_the_right_answers(cluster, tmp_path):
    assert check_hourly(harness, tmp_path)["environment"]["provider"] == "native"


@pytest.fixture(scope="module")
def bench(cluster, tmp_path_factory):
    source = mask_files(tmp_path_factory.mktemp("masks"), TIMES)
    return ["bench", "--dataset", "twmask", "--source", source, "--layouts", LAYOUTS]


@pytest.fixture(scope="module")
def first(bench, tmp_path_factory):
    out = tmp_path_factory.mktemp("first")
    printed = harness(
        *bench, "--queries", "day_by_time,day_by_time_unpruned", "--runs", 1, "--out", out
    )
    return out, printed.stdout


@pytest.mark.slow
class TestOnFourSnapshots:
    def test_an_unset_parameter_comes_from_the_data(self, first):
        out, printed = first
        assert saved(out)["answers"]["day_by_time"] == [["07:00:04", 210], ["08:00:04", 210]]
        assert "day = 2020-02-17 (from the data)" in printed
        assert "day = 2020-02-17 (from the data)" in (out / "report.md").read_text()
        assert "day = 2020-02-17 (from the data)" in (out / "report.html").read_text()

    def test_only_a_query_that_names_the_partition_reads_fewer_files(self, first):
        result = saved(first[0])
        assert [layout["files"] for layout in result["layouts"]] == [4, 1, 1, 3, 2]
        read = [cell["samples"][0]["files_read"] for cell in result["measurements"]]
        assert read == [4, 1, 1, 1, 1, 4, 1, 1, 3, 2]

    def test_the_counter_gives_the_bytes_of_a_full_scan(self, first):
        result = saved(first[0])
        assert (
            result["measurements"][0]["samples"][0]["bytes_read"] == result["layouts"][0]["bytes"]
        )

    def test_one_changed_row_is_a_mismatch(self, cluster, bench, first, tmp_path):
        hdfs, folder = cluster.hdfs(), "/harness/twmask/compacted"
        table = f"{folder}/{min(hdfs.names(folder))}"
        file = f"{table}/{hdfs.names(table)[0]}"
        hdfs.write(file, hdfs.read(file).replace(b"\x017\x0114\x01", b"\x018\x0114\x01", 1))
        harness(*bench, "--queries", "daily_totals", "--runs", 1, "--out", tmp_path, status=1)
        result = saved(tmp_path)
        assert all(layout["reused"] for layout in result["layouts"])
        assert list(answers(result).values()) == ["verified", "mismatch", *["verified"] * 3]


@pytest.mark.slow
def test_a_query_that_goes_wrong_is_recorded_and_the_run_goes_on(cluster, tmp_path):
    queries = {
        "a_broken": "SELECT nowhere FROM numbers",
        "b_endless": ENDLESS,
        "c_empty": "SELECT n FROM numbers WHERE n > 3",
        "d_hive_only": "SELECT reflect('java.lang.Math', 'abs', n) FROM numbers",
        "e_overridden": "SELECT reflect('java.lang.Math', 'abs', n) FROM numbers",
        "e_overridden.duckdb": "SELECT CAST(abs(n) AS VARCHAR) FROM numbers",
    }
    done = harness(*numbers(tmp_path, queries), "--runs", 1, "--timeout", "12s", status=1)
    cells = saved(tmp_path / "out")["measurements"]
    assert [c["answer"] for c in cells] == [
        "failed",
        "failed",
        "verified",
        "consistent",
        "verified",
    ]
    assert "nowhere" in cells[0]["error"]
    assert "time limit" in cells[1]["error"]
    assert "c_empty returned no rows" in done.stdout


def test_an_interrupt_is_not_hidden_by_a_setting_that_cannot_be_restored(hive):
    with pytest.raises(KeyboardInterrupt), hive.changed({"hive.cbo.enable": "false"}):
        hive.sever()
        raise KeyboardInterrupt


def test_ctrl_c_ends_the_query_on_the_cluster(cluster, tmp_path):
    def is_sleeping(log):
        latest = log.rpartition("Executing command")[2]
        return "sleep" in latest and "Status: Running" in latest

    log = Path(cluster.service("hiveserver2").log)
    known = len(log.read_text())
    with started(*numbers(tmp_path, {"endless": ENDLESS})) as running:
        eventually(lambda: is_sleeping(log.read_text()[known:]))
        running.send_signal(signal.SIGINT)
        assert running.wait(60) == 130
    eventually(lambda: not cluster.yarn().active_applications(), 60)


@pytest.mark.slow
def test_resume_keeps_the_samples_of_a_killed_run(cluster, tmp_path):
    bench, out = (
        [*numbers(tmp_path, {"total": "SELECT sum(n) FROM numbers"}), "--runs", 6],
        tmp_path / "out",
    )

    def samples():
        cells = saved(out)["measurements"] if (out / "result.json").exists() else []
        return cells[0]["samples"] if cells else []

    with started(*bench) as running:
        eventually(samples)
        running.kill()
    before = samples()
    assert 0 < len(before) < 6
    assert "--resume" in harness(*bench, status=2).stderr
    harness(*bench, "--resume")
    assert samples()[: len(before)] == before
    assert [sample["round"] for sample in samples()] == [1, 2, 3, 4, 5, 6]
    assert saved(out)["run"]["complete"]

    (tmp_path / "numbers/queries/total.sql").write_text("SELECT max(n) FROM numbers")
    assert "other queries" in harness(*bench, "--resume", status=2).stderr


@pytest.mark.slow
def test_mapreduce_gives_a_verified_answer_with_counters(cluster, tmp_path):
    harness(
        *numbers(tmp_path, {"total": "SELECT sum(n) FROM numbers"}), "--engine", "mr", "--runs", 1
    )
    (cell,) = saved(tmp_path / "out")["measurements"]
    assert (cell["engine"], cell["answer"]) == ("mr", "verified")
    assert "Map Reduce" in cell["plan"]
    assert cell["samples"][0]["tasks"] == 2
    assert cell["samples"][0]["bytes_read"] > 0


@pytest.mark.slow
def test_a_layout_that_loses_a_bom_fails_its_check_and_is_not_switched_in(cluster, tmp_path, hive):
    (tmp_path / "rows.csv").write_text("words\n\ufeffstart\n")
    compacted = {"compacted": {"format": "text", "source_mb_per_file": 1}}
    dataset = workload(tmp_path / "marked", [{"name": "words"}], layouts=compacted)
    refusal = harness("load", "--dataset", dataset, "--source", tmp_path / "rows.csv", status=1)
    assert "compacted does not hold the source's rows" in refusal.stderr
    assert hive.rows("SELECT words FROM marked__text") == [("\ufeffstart",)]
    assert hive.rows("SHOW VIEWS LIKE 'marked%'") == [("marked__text",)]


@pytest.mark.slow
def test_a_changed_key_expression_and_lost_files_are_built_again(cluster, hive, tmp_path):
    def load(expression):
        parts = {"parts": {"format": "orc", "source_mb_per_file": 1, "partition_by": ["part"]}}
        derived = [{"name": "part", "type": "int", "expression": expression}]
        dataset = workload(tmp_path / "numbers", NUMBERS, layouts=parts, derived=derived)
        return harness("load", "--dataset", dataset, "--source", "n.csv").stderr

    (tmp_path / "n.csv").write_text("n\n1\n2\n3\n")
    load("n % 2")
    assert "Building parts" in load("n % 3")
    assert "Reusing parts" in load("n % 3")
    hdfs, folder = cluster.hdfs(), "/harness/numbers/parts"
    hdfs.delete(f"{folder}/{min(hdfs.names(folder))}/part=2")
    assert "Building parts" in load("n % 3")
    assert sorted(hive.rows("SELECT * FROM numbers__parts")) == [(1, 1), (2, 2), (3, 0)]
