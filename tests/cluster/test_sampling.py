"""`--sample` on a table of the user's, and `--time-limit` on a query that would not end."""

import re
from pathlib import Path

import pytest

from harness.connect.hive import Hive
from support import clear, eventually, harness, saved, workload

pytestmark = pytest.mark.slow
LAYOUTS = {"parquet": {"format": "parquet", "source_mb_per_file": 64, "partition_by": ["n"]}}


def test_a_sample_takes_whole_partitions_and_its_result_is_for_the_whole_table(cluster, tmp_path):
    for day in range(40):
        cluster.hdfs().write(f"/tmp/sampled/day={day}/rows", b"1\n2\n")
    make = "CREATE EXTERNAL TABLE default.sampled (n INT) PARTITIONED BY (day INT)"
    harness("sql", "-e", f"{make} LOCATION '/tmp/sampled'; MSCK REPAIR TABLE default.sampled")
    own = workload(
        tmp_path / "own",
        [{"name": "n", "type": "int"}, {"name": "day", "type": "int"}],
        {"all": "SELECT count(*) FROM own", "one": "SELECT sum(n) FROM own WHERE day = 27"},
        LAYOUTS,
        table={"name": "default.sampled"},
    )
    definition = own / "workload.yaml"
    text = definition.read_text().replace("text:\n    format: text", "current:\n    format: table")
    definition.write_text(text)
    try:
        ran = harness("bench", "--dataset", own, "--sample", "25%", "--runs", 3, "--out", "run")
        result = saved(Path("run"))
        assert "A prediction" in ran.stdout
        assert result["answers"] == {
            "all": [[80 * result["prediction"]["shares"][1]]],
            "one": [[3]],
        }
        assert result["prediction"]["source_bytes"] == 160

        Path("script.sql").write_text(script := result["layouts"][1]["script"])
        count = f"SELECT count(*) FROM {re.search(r'rest fills ([^ ]+)', script)[1]}"
        cluster.hdfs().write(odd := "/tmp/sampled/day=39/odd", b"\\N\n")
        assert "ASSERT_TRUE" in harness("sql", "-f", "script.sql", status=1).stderr
        cluster.hdfs().delete(odd)
        harness("sql", "-e", "DROP TABLE default.sampled_parquet_rows")
        assert harness("sql", "-i", "script.sql", "-e", count).stdout == "80\n"

        assert "Expected" in harness("apply", "run", "--layout", "parquet", "--yes").stdout
        assert harness("sql", "-e", "SELECT sum(n) FROM default.sampled").stdout == "120\n"
        harness("clean", "--table", "default.sampled", "--yes")
        assert "own_sample" in harness("clean", "--dataset", own).stdout
    finally:
        with Hive(cluster.hive) as hive:
            hive.run("DROP VIEW IF EXISTS default.sampled_parquet")
            for name in ("sampled", "sampled_parquet_rows"):
                hive.run(f"DROP TABLE IF EXISTS default.{name}")
        cluster.hdfs().delete("/tmp/sampled")


def test_a_time_limit_cancels_the_query_and_ends_in_a_report(cluster, tmp_path):
    Path("n.csv").write_text("n\n1\n2\n")
    sleepy = (
        "SELECT max(reflect('java.lang.Thread', 'sleep', CAST(n AS BIGINT) * 600000)) FROM late"
    )
    queries = {"a_quick": "SELECT sum(n) FROM late", "b_endless": sleepy}
    own = workload(tmp_path / "late", [{"name": "n", "type": "int"}], queries, source="../n.csv")
    harness("bench", "--dataset", own, "--time-limit", "60s", "--out", "run", status=2)
    assert "did not finish" in Path("run/report.md").read_text()
    assert [x["query"] for x in saved(Path("run"))["measurements"]] == ["a_quick"]
    eventually(lambda: not cluster.running_applications(), 60)
    clear(cluster, ["late"])
