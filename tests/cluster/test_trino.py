"""Trino and Iceberg on the real cluster."""

import csv
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle, repeat
from pathlib import Path

import psutil
import pyarrow.parquet
import pytest

from companies import Company
from harness.connect import web
from harness.connect.hive import Hive, QueryError, UnreachableError
from harness.connect.trino import Trino
from harness.connect.trino_catalog import TrinoCatalog, fair_trino
from harness.engines.trino import TrinoSession
from harness.sources.table import TRANSACTIONS
from harness.workload.layout import CODECS
from journeys import numbers_source
from servers import gateway
from strangers import admitting, status_of_page
from support import (
    clear,
    eventually,
    harness,
    kill,
    mask_files,
    metastore_port,
    saved,
    shared,
    started,
    workload,
)

pytestmark = pytest.mark.slow
ENDLESS = (
    "SELECT sum(a * b * c) FROM UNNEST(sequence(1, 9000)) x(a), UNNEST(sequence(1, 9000)) y(b), "
    "UNNEST(sequence(1, 9000)) z(c) WHERE a + b + c = 3 OR rand() < 0"
)


@pytest.fixture
def trino(with_trino):
    with fair_trino(with_trino.trino) as connection:
        yield connection


def cells(folder):
    return {(x["engine"], x["layout"], x["query"]): x for x in saved(folder)["measurements"]}


def is_running(trino, text):
    running = "SELECT query FROM system.runtime.queries WHERE state = 'RUNNING'"
    return any(text in query for (query,) in trino.rows(running))


def test_a_stored_char_is_compared_as_in_hive_and_bare_for_equality(with_trino, trino):
    """Only a condition on a bare column is pushed down."""
    session, table = TrinoSession(trino, TrinoCatalog(trino, {}), list), "default.stored_chars"
    values = "VALUES 'a', 'a\t', 'b'"
    trino.run(f"CREATE TABLE hive.{table} AS SELECT CAST(c AS CHAR(4)) c FROM ({values}) x(c)")
    try:
        with Hive(with_trino.hive, {"hive.fetch.task.conversion": "more"}) as hive:
            for condition, count in (("c > 'a'", 2), ("c = 'a  '", 1)):
                query = f"SELECT c, concat(c, '>') FROM {table} WHERE {condition}"
                rows = sorted(hive.rows(query))
                assert (sorted(session.run(query).rows), len(rows)) == (rows, count)
        assert "filterPredicate = (c = char(4) " in session.explain(query)
    finally:
        trino.run(f"DROP TABLE hive.{table}")


def test_a_time_limit_cancels_the_query_on_the_server(trino):
    began = time.monotonic()
    with pytest.raises(QueryError, match="limit of 1 s"):
        trino.run(ENDLESS, 1)
    eventually(lambda: not is_running(trino, "z(c)"), 20)
    assert time.monotonic() > began + 1


@pytest.fixture
def numbers(trino):
    trino.run("CREATE TABLE iceberg.default.numbers (n integer)")
    yield "iceberg.default.numbers"
    trino.run("DROP TABLE iceberg.default.numbers")


def test_a_gateways_trouble_loses_no_row_and_doubles_none(with_trino, numbers):
    with (
        gateway.before(with_trino.trino.url, cycle([502, 503, 504, 200])) as balancer,
        Trino(replace(with_trino.trino, url=balancer.url)) as trino,
    ):
        trino.run(f"INSERT INTO {numbers} SELECT * FROM UNNEST(sequence(1, 5000))")
        assert trino.rows(f"SELECT n FROM {numbers} ORDER BY n") == [(n + 1,) for n in range(5000)]
    assert {(x, y) for x in ("POST", "GET") for y in (502, 503, 504)} <= set(balancer.answered)


@pytest.mark.parametrize(("status", "is_repeated"), [(503, True), (500, False)])
def test_a_gateway_that_stays_in_trouble_is_an_error(with_trino, status, is_repeated, monkeypatch):
    monkeypatch.setattr(web, "PATIENCE_SECONDS", 1)
    with (
        gateway.before(with_trino.trino.url, repeat(status)) as balancer,
        Trino(replace(with_trino.trino, url=balancer.url)) as trino,
        pytest.raises(UnreachableError, match=str(status)),
    ):
        trino.run("SELECT 1")
    assert (len(balancer.answered) > 1) == is_repeated


def test_hive_takes_a_compaction_and_a_long_property(with_trino):
    with Hive(with_trino.hive, TRANSACTIONS | {"hive.stats.autogather": "false"}) as hive:
        hive.run(
            "CREATE MANAGED TABLE default.deltas (n INT) STORED AS ORC "
            "TBLPROPERTIES ('transactional'='true')"
        )
        try:
            hive.run("INSERT INTO default.deltas VALUES (1), (2)")
            hive.run("ALTER TABLE default.deltas COMPACT 'major'")
            assert any("deltas" in row for row in hive.rows("SHOW COMPACTIONS"))
            hive.run(f"ALTER TABLE default.deltas SET TBLPROPERTIES ('note'='{'x' * 40_000}')")
            assert "x" * 40_000 in hive.rows("SHOW TBLPROPERTIES default.deltas('note')")[0]
        finally:
            hive.run("DROP TABLE default.deltas")


def test_of_commits_to_iceberg_that_meet_each_is_kept_or_refused(with_trino, trino, numbers):
    def insert(n):
        with Trino(with_trino.trino) as writer:
            try:
                writer.run(f"INSERT INTO {numbers} VALUES {n}")
            except QueryError as error:
                # The metastore sees the collision, or Trino does just before it.
                assert re.search("table has been modified|not same as table metadata", str(error))
                return None
        return (n,)

    with ThreadPoolExecutor(3) as writers:
        kept = list(filter(None, writers.map(insert, range(12))))
    assert kept
    assert trino.rows(f"SELECT n FROM {numbers} ORDER BY n") == kept


def test_trino_and_the_metastore_serve_only_the_owner(with_trino):
    port = with_trino.service("trino").port
    assert admitting([("127.0.0.1", port), ("127.0.0.1", metastore_port(with_trino))]) == []
    assert status_of_page(f"localhost:{port}", {}) < 400
    assert status_of_page(f"localhost:{port}", {"Host": "other.example"}) == 403


def test_it_listens_on_loopback_and_cannot_reach_a_store(with_trino, trino, home):
    ports = {with_trino.service("trino").port, metastore_port(with_trino)}
    listening = (x.laddr for x in psutil.net_connections() if x.status == "LISTEN")
    assert {(x.ip, x.port) for x in listening if x.port in ports} == {
        ("127.0.0.1", x) for x in ports
    }
    make = f"CREATE EXTERNAL TABLE default.cold (n INT) LOCATION '{with_trino.bucket}/t'"
    harness("sql", "-e", make)
    try:
        with pytest.raises(QueryError, match=r"S3AFileSystem not found|No FileSystem"):
            trino.run("SELECT * FROM hive.default.cold")
    finally:
        harness("sql", "-e", "DROP TABLE default.cold")


def test_the_real_hourly_files_on_both_engines(with_trino, tmp_path):
    done = harness(
        *("bench", "--dataset", "twmask", "--source", shared("twmask-hourly.tar.xz")),
        *("--engine", "tez,trino", "--layouts", "text,parquet,partitioned,iceberg"),
        *("--runs", 4, "--out", "run"),
    )
    assert done.stderr.index("Not supported on tez") < done.stderr.index("Building")
    found = cells(tmp_path / "run")
    assert (len(found), {x["answer"] for x in found.values()}) == (35, {"verified"})
    iceberg, parquet = (
        found["trino", x, "day_by_range"]["samples"][0] for x in ("iceberg", "parquet")
    )
    assert 0 < iceberg["bytes_read"] < parquet["bytes_read"]
    assert iceberg["cpu_ms"] > 0 < iceberg["tasks"]
    assert "Gain from the engine" in Path("run/report.md").read_text()


def test_tpch_is_verified(with_trino, tmp_path):
    harness(
        *("bench", "--dataset", "tpch", "--engine", "trino", "--layouts", "text,parquet"),
        *("--runs", 1, "--out", "run"),
    )
    assert [x["answer"] for x in cells(tmp_path / "run").values()] == ["verified"] * 44


def visits(folder, note="plain"):
    with (folder / "visits.csv").open("w", newline="") as file:
        rows = [
            [n, f"2024-03-{1 + n % 4:02} 10:{n % 60:02}:00", f"{note} {n % 7}", n % 3]
            for n in range(2000)
        ]
        csv.writer(file).writerows([["id", "ts", "note", "small"], *rows])
    types = {"id": "bigint", "ts": "timestamp", "note": "string", "small": "tinyint"}
    hidden = {"partition_by": ["day(ts)", "bucket(id, 2)"], "sort_by": ["id"], "codec": "gzip"}
    return workload(
        folder / "visits",
        [{"name": name, "type": kind} for name, kind in types.items()],
        {
            "all": "SELECT count(*) FROM visits",
            "day": "SELECT note, avg(id) / 2, max(small) FROM visits "
            "WHERE ts >= '2024-03-02' AND ts < '2024-03-03' GROUP BY note",
            "odd": "SELECT max(find_in_set('a', note)) FROM visits",
        },
        {
            "ice": {"format": "iceberg", "descending": ["id"], "file_mb": 64, **hidden},
            "lz4": {"format": "parquet", "codec": "lz4", "source_mb_per_file": 64},
            "orc": {"format": "orc", "source_mb_per_file": 64},
        },
        source="../visits.csv",
    )


def test_an_iceberg_layout_is_built_reused_scripted_and_cleaned(with_trino, trino, tmp_path):
    run = ["bench", "--dataset", visits(tmp_path), "--engine", "trino", "--runs", 1]
    said = harness(*run, "--out", "one").stderr
    assert "of find_in_set()" in said and "LZ4" in said
    assert [x["answer"] for x in cells(tmp_path / "one").values()] == ["verified"] * 6
    assert "from metadata" in Path("one/report.md").read_text()
    (layout,) = (x for x in saved(tmp_path / "one")["layouts"] if x["name"] == "ice")
    hdfs = with_trino.hdfs()
    sizes = {x: y for each in hdfs.sizes_by_folder("/harness/visits/ice") for x, y in each.items()}
    data = [x for x in sizes if "/data/" in x]
    assert (len(data), layout["builder"]) == (8, "trino")
    assert layout["bytes"] == sum(y for x, y in sizes.items() if "/data/" in x or "/metadata/" in x)
    ids = pyarrow.parquet.read_table(hdfs.open(data[0], sizes[data[0]]))["id"].to_pylist()
    assert ids == sorted(ids, reverse=True)
    assert "Reusing ice" in harness(*run, "--layouts", "text,ice", "--out", "two").stderr

    *statements, create, _ = layout["script"].split(";\n")
    for statement in [*statements, create]:
        trino.run(statement)
    with pytest.raises(QueryError, match="already exists"):
        trino.run(create)
    for name in ("visits_ice", "visits__ice"):
        assert trino.rows(f"SELECT count(*), sum(id) FROM iceberg.harness.{name}") == [
            (2000, 1999000)
        ]
    trino.run("DROP TABLE iceberg.harness.visits_ice")
    harness("clean", "--dataset", "visits")
    assert not trino.rows("SHOW TABLES FROM iceberg.harness LIKE 'visits%'")
    assert not hdfs.exists("/harness/visits")


def test_each_of_icebergs_codecs_is_written_as_asked(with_trino, tmp_path):
    layouts = {f"ice_{x}": {"format": "iceberg", "codec": x} for x in CODECS["iceberg"]}
    sums = {"sums": "SELECT count(*), sum(n) FROM packed"}
    dataset = workload(tmp_path / "packed", [{"name": "n", "type": "int"}], sums, layouts)
    options = ["--source", numbers_source(tmp_path, 3), "--engine", "trino", "--runs", 1]
    harness("bench", "--dataset", dataset, *options, "--out", "run")
    assert [x["answer"] for x in cells(tmp_path / "run").values()] == ["verified"] * 5
    sizes = {x["name"]: x["bytes"] for x in saved(tmp_path / "run")["layouts"]}
    assert max(sizes["ice_gzip"], sizes["ice_zstd"]) < sizes["ice_none"]


def test_line_ends_in_text_are_refused_before_anything_is_built(with_trino, tmp_path):
    run = ["bench", "--dataset", visits(tmp_path, "two\nlines"), "--engine", "trino", "--runs", 1]
    for layouts in ("text", "text,ice"):
        said = harness(*run, "--layouts", layouts, status=2).stderr
        assert "A value has a line end" in said and "Building" not in said
    harness(*run, "--layouts", "text,orc", "--out", "run")
    assert {x[1] for x in cells(tmp_path / "run")} == {"orc"}


def test_spark_reads_iceberg(with_trino, tmp_path):
    pytest.importorskip("pyspark")
    harness(
        *("bench", "--dataset", visits(tmp_path), "--engine", "spark", "--layouts", "ice"),
        *("--runs", 1, "--out", "run"),
    )
    assert [x["answer"] for x in cells(tmp_path / "run").values()] == ["verified"] * 3


def test_exploring_proposes_iceberg_and_stress_checks_every_answer(with_trino, tmp_path):
    """So small a table gains nothing from Iceberg, but a second engine's candidates get a turn."""
    common = ["--dataset", visits(tmp_path), "--queries", "day"]
    exploring = ["--engine", "tez,trino", "--layouts", "text", "--explore", "--runs", 1]
    harness("bench", *common, *exploring, "--out", "run")
    outcomes = {
        x["name"]: x["outcome"] for x in saved(tmp_path / "run")["exploration"]["candidates"]
    }
    assert "finalist" in {y for x, y in outcomes.items() if "iceberg" in x}
    stressing = ["--engine", "trino", "--layouts", "ice", "--users", 2, "--duration", "3s"]
    harness("stress", *common, *stressing, "--out", "many")
    (stage,) = json.loads(Path("many/stress.json").read_text())["stages"]
    assert {x["answer"] for x in stage["requests"]} == {"verified"}


def test_a_cluster_file_names_a_trino_for_a_table_of_the_users(with_trino, tmp_path):
    harness(
        "sql", "-e",
        "CREATE EXTERNAL TABLE default.theirs STORED AS ORC "
        "TBLPROPERTIES ('external.table.purge'='true') AS SELECT 7 AS n, array('a') AS tags",
    )  # fmt: skip
    theirs = Company(
        jdbc=with_trino.hive.jdbc_url,
        webhdfs=with_trino.service("namenode").web,
        database="with_trino",
        hdfs_folder="/tmp/with_trino",
        trino={"url": with_trino.trino.url, "iceberg_catalog": "iceberg"},
    )
    own = workload(
        tmp_path / "own",
        [{"name": "n", "type": "int"}, {"name": "tags", "type": "array<string>"}],
        {"half": "SELECT n / 2, tags FROM own"},
        {"current": {"format": "table"}, "text": {"format": "iceberg"}},
        table={"name": "default.theirs"},
    )
    try:
        theirs.run("bench", "--dataset", own, "--engine", "trino", "--runs", 1, "--out", "run")
        assert [x["answer"] for x in cells(tmp_path / "run").values()] == ["consistent"] * 2
        refusal = theirs.run("apply", "run", "--layout", "text", "--yes", status=2).stderr
        assert "not changed in place" in refusal
    finally:
        theirs.run("clean")
        harness("sql", "-e", "DROP TABLE default.theirs")


@pytest.mark.fault
def test_killing_trino_in_mid_query_flags_the_sample_and_up_repairs_it(with_trino, home, tmp_path):
    source = mask_files(tmp_path / "files", ["2020/02/17 07:00:04"])
    run = ["bench", "--dataset", "twmask", "--source", source, "--engine", "trino", "--out", "run"]
    run += ["--layouts", "text", "--queries", "daily_totals"]
    with started(*run, "--runs", 1000) as running, Trino(with_trino.trino) as trino:
        eventually(lambda: Path("run/result.json").exists() and cells(tmp_path / "run"))
        eventually(lambda: is_running(trino, "AS c0"), pause=0)
        kill(home, "trino")
        assert running.wait(60) == 2
    result = saved(tmp_path / "run")
    series = result["measurements"] + result["controls"]
    flags = [
        x
        for each in series
        for sample in each["samples"] + each["warmups"]
        for x in sample["flags"]
    ]
    assert flags == ["trino was lost"]
    assert "trino" in harness("cluster", "status", status=2).stdout
    assert "starting trino" in harness("cluster", "logs", "trino", "--lines", 9000).stdout
    harness("cluster", "up")
    harness(*run[:-5], "again", *run[-4:], "--runs", 1)
    clear(with_trino, ["twmask"])
