"""Joins, from the user's files and from the user's tables."""

import re
from pathlib import Path

import pytest

import shop
from harness.connect.hive import Hive
from support import harness, saved

ONCE = ("--runs", 1, "--out", "out")


@pytest.fixture
def queries():
    Path("q.sql").write_text(";".join(f"-- name: {x}\n{sql}" for x, sql in shop.QUERIES.items()))
    return "--queries", "q.sql"


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ["--explore"]])
def test_joins_of_files_are_verified(options, cluster, queries):
    harness("init", shop.files(Path("files")), *queries, "--out", "shop")
    harness("bench", "--dataset", "./shop", "--layouts", "text", *options, *ONCE)
    result = saved(Path("out"))
    layouts = [layout["name"] for layout in result["layouts"]]
    assert (layouts[0], len(layouts) > 1) == ("text", bool(options))
    assert [cell["answer"] for cell in result["measurements"]] == ["verified"] * 2 * len(layouts)
    assert result["answers"] == shop.ANSWERS
    sizes = {table["name"]: table["bytes"] for table in result["layouts"][0]["tables"]}
    assert result["measurements"][0]["bytes_by_table"] == {x: sizes[x] for x in ("sales", "item")}
    harness("clean", "--dataset", "./shop")
    assert not any(name.startswith("shop") for name in cluster.hdfs().names(cluster.folder))


@pytest.mark.slow
def test_joins_of_tables_are_consistent_and_one_script_rewrites_them_all(cluster, queries):
    rows = ", ".join(map(str, shop.SALES))
    with Hive(cluster.hive) as hive:
        for statement in (
            "CREATE DATABASE store",
            "CREATE TABLE store.sales (n INT, item INT, shop INT) PARTITIONED BY (day STRING)",
            f"INSERT INTO store.sales VALUES {rows}",
            "CREATE TABLE store.item (id INT, item STRING) CLUSTERED BY (id) INTO 2 BUCKETS",
            "INSERT INTO store.item VALUES (1, 'tea'), (2, 'rice'), (3, 'salt')",
            "CREATE TABLE store.shop AS SELECT stack(2, 1, 'Oslo', 2, 'Lima') AS (id, town)",
        ):
            hive.run(statement)
    try:
        tables = ("--table", "store.sales", "--table", "store.item")
        harness("init", *tables, "--where", "sales: day < '2025'", *queries, "--out", "store")
        harness("bench", "--dataset", "./store", "--layouts", "current,orc", *ONCE)
        result = saved(Path("out"))
        assert [cell["answer"] for cell in result["measurements"]] == ["consistent"] * 4
        assert result["answers"] == shop.ANSWERS
        assert [set(cell["bytes_by_table"]) for cell in result["measurements"][1:3]] == [
            *({"sales", "item"}, {"sales", "store.shop"})
        ]
        Path("script.sql").write_text(script := result["layouts"][1]["script"])
        counts = "".join(
            f"SELECT count(*) FROM {x};" for x in re.findall(r"fills (\S+) with", script)
        )
        assert harness("sql", "-i", "script.sql", "-e", counts).stdout == "12\n3\n"
    finally:
        harness("clean", "--dataset", "./store")
        harness("sql", "-e", "DROP DATABASE store CASCADE")


@pytest.mark.slow
def test_every_question_of_tpch_is_verified_on_every_layout(cluster):
    harness("bench", "--dataset", "tpch", *ONCE)
    assert [cell["answer"] for cell in saved(Path("out"))["measurements"]] == ["verified"] * 66
