"""From a user's own files or table to advice, on a real cluster."""

import hashlib
import re

import pytest

from harness.sql.names import replace_tables
from harness.workload.layout import CODECS
from infer.real_sets import REAL_SETS, init
from journeys import NUMBERS_SUMS, numbers_source
from support import harness, saved, shared, workload

BY_HAND = """
CREATE DATABASE shop;
CREATE TABLE shop.sales (id BIGINT, store TINYINT, price DECIMAL(8,2), paid BOOLEAN,
  note VARCHAR(20), tags ARRAY<STRING>) PARTITIONED BY (dt STRING);
INSERT INTO shop.sales PARTITION (dt)
  SELECT n, n % 3, n / 4, n % 2 = 0, if(n % 5 = 0, NULL, '表'), array('a'), concat('d', n % 4)
  FROM (SELECT posexplode(split(space(399), ' ')) AS (n, x)) numbers;
CREATE TABLE shop.stores AS SELECT 1 AS store, 'north' AS region;
"""
QUESTIONS = """
SELECT region, sum(price) FROM shop.sales s JOIN stores t ON s.store = t.store GROUP BY region;
SELECT id, store FROM sales WHERE paid ORDER BY store LIMIT 5;
"""


def digests(hdfs, folder):
    paths = [path for sizes in hdfs.sizes_by_folder(folder) for path in sizes]
    return {path: hashlib.sha256(hdfs.read(path)).hexdigest() for path in paths}


def built_by(script, tmp_path):
    (tmp_path / "script.sql").write_text(script)
    harness("sql", "-f", tmp_path / "script.sql")
    return re.search(r"-- The rest fills (\S+)", script)[1]


@pytest.mark.slow
def test_a_table_made_by_hand_gives_a_report_and_stays_as_it_was(cluster, hive, tmp_path):
    harness("sql", "-e", BY_HAND)
    try:
        before = digests(cluster.hdfs(), "/user/hive/warehouse/shop.db")
        (tmp_path / "mine.sql").write_text(QUESTIONS)
        chosen = ["--where", "dt < 'd3'", "--queries", "mine.sql"]
        harness("init", "--table", "shop.sales", *chosen, "--out", "sales")
        once = ["--layouts", "current,orc", "--runs", 1]
        shown = harness("bench", "--dataset", "sales", *once, "--out", "out").stdout
        result = saved(tmp_path / "out")
        assert [(x["name"], x["rows"], x["files"]) for x in result["layouts"]] == [
            *(("current", 300, 3), ("orc", 300, 3))
        ]
        assert [cell["answer"] for cell in result["measurements"]] == ["consistent"] * 4
        total = sum(n / 4 for n in range(400) if n % 3 == 1 and n % 4 < 3)
        assert [["north", f"{total:.2f}"]] in result["answers"].values()
        assert "with the original table" in shown
        assert "overstated" not in shown
        harness("clean", "--dataset", "sales")
        assert digests(cluster.hdfs(), "/user/hive/warehouse/shop.db") == before
        name = built_by(result["layouts"][-1]["script"], tmp_path)
        assert harness("sql", "-e", f"SELECT count(*) FROM {name}").stdout == "300\n"
    finally:
        hive.run("DROP DATABASE shop CASCADE")


def test_a_missing_table_or_column_is_found_before_anything_is_built(cluster, hive, tmp_path):
    (tmp_path / "n.csv").write_text("n\n1\n")
    hive.run("CREATE TABLE default.sizes (n INT)")
    try:
        joins = {
            "no_table": "SELECT 1 FROM numbers JOIN default.absent a ON a.n = numbers.n",
            "no_column": "SELECT nowhere FROM numbers JOIN default.sizes s ON s.n = numbers.n",
        }
        dataset = workload(tmp_path / "numbers", [{"name": "n"}], joins)
        refusal = harness("bench", "--dataset", dataset, "--source", "n.csv", status=2).stderr
        assert re.search("no_column: .*nowhere.*\n.*no_table: .*absent", refusal)
        assert "Building" not in refusal
        options = ["--table", "default.sizes", "--queries", "q.sql", "--out", "sizes"]
        (tmp_path / "q.sql").write_text("SELECT 1 FROM sizes, absent WHERE sizes.n = ${n}")
        assert "Table not found 'absent'" in harness("init", *options, status=2).stderr
        assert not (tmp_path / "sizes").exists()
    finally:
        hive.run("DROP TABLE default.sizes")


def test_a_table_that_is_not_there_is_named(cluster):
    done = harness("init", "--table", "default.absent", "--out", "absent", status=2)
    assert "Hive cannot read default.absent" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL_SETS)
def test_raw_files_go_through_init_and_bench_with_no_editing(name, cluster, tmp_path):
    harness("bench", "--dataset", init(name, tmp_path), "--runs", 1, "--out", "out")
    result = saved(tmp_path / "out")
    assert {cell["answer"] for cell in result["measurements"]} == {"verified"}
    REAL_SETS[name].check(result["answers"])


@pytest.mark.slow
def test_every_codec_is_written_as_asked(cluster, tmp_path):
    layouts = {
        f"{format}_{codec}": {
            "format": format,
            "codec": codec,
            "source_mb_per_file": 1,
            "sort_by": ["n"],
        }
        for format, codecs in CODECS.items()
        for codec in codecs
        if format not in ("table", "iceberg")  # test_trino.py has Iceberg's
    }
    sums = {"sums": "SELECT count(*), sum(n) FROM codecs"}
    dataset = workload(tmp_path / "codecs", [{"name": "n", "type": "int"}], sums, layouts)
    options = ["--source", numbers_source(tmp_path, 3), "--runs", 1, "--out", "out"]
    harness("bench", "--dataset", dataset, *options)
    result = saved(tmp_path / "out")
    assert [cell["answer"] for cell in result["measurements"]] == ["verified"] * (len(layouts) + 1)
    assert result["answers"]["sums"] == [list(NUMBERS_SUMS)]
    sizes = {layout["name"]: layout["bytes"] for layout in result["layouts"]}
    assert sizes["text_gzip"] < sizes["text_none"]


@pytest.mark.slow
def test_exploring_the_real_hourly_files_serves_the_lookup(cluster, hive, tmp_path):
    source = ["--dataset", "twmask", "--source", shared("twmask-hourly.tar.xz")]
    shown = harness(
        "bench", *source, "--layouts", "text,parquet", "--explore", "--out", "out"
    ).stdout
    result = saved(tmp_path / "out")
    assert {cell["answer"] for cell in result["measurements"]} == {"verified"}
    read = {
        cell["layout"]: cell["samples"][0]["bytes_read"]
        for cell in result["measurements"]
        if cell["query"] == "one_outlet"
    }
    assert min(read.values()) <= read["parquet"] / 5
    assert result["exploration"]["seconds"] < result["exploration"]["budget_seconds"]
    script = (tmp_path / "out/advice.sql").read_text()
    assert "Script: out/advice.sql" in shown
    name = built_by(script, tmp_path)
    for query in result["queries"]:
        rows = hive.rows(replace_tables(query["sql"], {"twmask": name}))
        assert len(rows) == query["rows"]
        assert list(map(list, rows[:500])) == result["answers"][query["name"]]
    hive.run(f"DROP VIEW {name}")
    hive.run(f"DROP TABLE {name}_rows")
