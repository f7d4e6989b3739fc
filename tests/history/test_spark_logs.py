"""Spark's event logs, from made-up events. test_spark_real_logs.py reads real ones."""

import json
import struct
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pytest

from harness.errors import InputError
from harness.history.dialects import to_hiveql
from harness.history.logs import read_entries, spark

SQL = "org.apache.spark.sql.execution.ui.SparkListener"
SCHEMA = "struct<id:bigint,city:string,at:struct<day:date,rate:decimal(9,2)>>"


def event(name, **fields):
    return json.dumps({"Event": name} | fields) + "\n"


def node(name, *children, text="", metrics=(), **metadata):
    return {
        "nodeName": name,
        "simpleString": f"{name} {text}",
        "children": children,
        "metadata": metadata,
        "metrics": metrics,
    }


def scan(table="sales", pushed="[]", partitions="[]", schema=SCHEMA):
    filters = {"PushedFilters": pushed, "PartitionFilters": partitions}
    return node(f"Scan parquet spark_catalog.shop.{table}", ReadSchema=schema, **filters)


def start(plan, number=0, description="collect at job.py:1", **more):
    return event(
        f"{SQL}SQLExecutionStart",
        executionId=number,
        description=description,
        physicalPlanDescription="",
        sparkPlanInfo=plan,
        time=1000,
        **more,
    )


def end(number=0, **more):
    return event(f"{SQL}SQLExecutionEnd", executionId=number, time=7000, **more)


def read(*lines):
    return list(spark.entries(lines, "log"))


@pytest.mark.parametrize(
    ("pushed", "partitions", "condition"),
    [
        ("[IsNotNull(id), GreaterThan(id,-1)]", "[]", "id > -1"),
        ("[EqualTo(city,it's (a), b)]", "[]", "city = 'it\\'s (a), b'"),
        ("[In(city, [007,Rio, RJ,])]", "[]", "city IN ('007', 'Rio, RJ', '')"),
        ("[StringContains(city,5%)]", "[]", "city LIKE '%5\\\\%%'"),
        ("[Not(EqualTo(at.rate,1.50))]", "[]", "NOT (at.rate = 1.50)"),
        ("[]", "[n#3L INSET 1, 10, (year(d#2) = 2024)]", "n IN (1, 10) AND year(d) = 2024"),
        ("[]", "[((h#1 = 01) OR isnull(h#1))]", "h = '01' OR h IS NULL"),
    ],
)
def test_a_scan_becomes_a_query_with_its_filters(pushed, partitions, condition):
    (entry,) = read(start(scan(pushed=pushed, partitions=partitions)), end())
    totals = "count(*), max(at.day), max(at.rate), max(city), max(id)"
    hiveql = to_hiveql(entry.text, "spark").replace("`", "")
    assert hiveql == f"SELECT {totals} FROM shop.sales WHERE {condition}"
    assert (entry.seconds, entry.started) == (6, datetime(1970, 1, 1, 0, 0, 1))
    assert (entry.engine, entry.origin, entry.obstacle) == ("spark", "log, execution 0", None)


@pytest.mark.parametrize(
    ("pushed", "partitions", "cause"),
    [
        ("[In(id, [1,2,3...", "[]", "cuts short"),
        ("[]", "[n#3 INSET 1, 2, ... 35 more fields]", "cuts short"),
        ("[EqualTo(city,:-))]", "[]", "does not show exactly"),
        ("[EqualTo(id,1 OR true)]", "[]", "does not show exactly"),
        ("[]", "[(a#1 = b#2)]", "does not show exactly"),
        ("[]", "[d#1 INSET 19723, 19724]", "does not show exactly"),
        ("[]", "[dynamicpruningexpression(n#30 IN dynamicpruning#45)]", "while it ran"),
        ("[GreaterThan(id,ScalarSubquery#34)]", "[]", "while it ran"),
    ],
)
def test_an_unclear_filter_is_an_obstacle_and_keeps_its_time(pushed, partitions, cause):
    (entry,) = read(start(scan(pushed=pushed, partitions=partitions)), end())
    assert cause in entry.obstacle
    assert (entry.text, entry.seconds) == ("SELECT count(*) FROM shop.sales", 6)


@pytest.mark.parametrize(("target", "seconds"), [("totals", 6), ("sales", 3)])
def test_a_write_counts_no_time_twice_for_one_table(target, seconds):
    insert = node(
        "Execute InsertIntoHiveTable",
        scan(),
        scan("notes"),
        text=f"`spark_catalog`.`shop`.`{target}`, a.SerDe, [dt=Some(1), h=None], true, false, [id]",
        metrics=[{"name": "number of written files", "accumulatorId": 9}],
    )
    *scans, write = read(
        start(node("Execute Command")),
        start(insert, 1, rootExecutionId=0),
        event(f"{SQL}DriverAccumUpdates", executionId=1, accumUpdates=[[8, 1], [9, 200]]),
        end(1),
        end(),
    )
    assert [each.seconds for each in scans] == [3, 3]
    assert write.text.startswith(f"INSERT OVERWRITE TABLE shop.{target} PARTITION (dt = '1', h) ")
    assert (write.seconds, write.files_written) == (seconds, 200) and write.obstacle


@pytest.mark.parametrize(
    ("description", "is_used"),
    [
        ("SELECT id FROM sales", True),
        ("SELECT id FROM a_temporary_view", False),
        ("Select a", False),
    ],
)
def test_a_description_is_the_sql_if_the_plan_bears_it_out(description, is_used):
    (entry,) = read(start(scan(), description=description), end())
    assert (entry.text == description, entry.database) == (is_used, "shop" if is_used else None)


def test_failures_the_harness_and_settings_are_told():
    settings = {"spark.sql.a": "1", "spark.sql.token": "x", "spark.sql.b": "a://u:p@h", "b": "1"}
    job = {"Job ID": 5, "Stage IDs": [], "Properties": {"spark.sql.execution.id": "1"}}
    entries = read(
        event("SparkListenerApplicationStart", **{"App Name": "harness", "User": "ann"}),
        start(scan(), modifiedConfigs=settings),
        end(errorMessage=""),
        start(scan(), 1),
        event("SparkListenerJobStart", **job),
        event("SparkListenerJobEnd", **job, **{"Job Result": {"Result": "JobFailed"}}),
        end(1),
        start(scan(), 2),
        end(2, errorMessage="It was cancelled."),
        start(scan(), 3),
        event("SparkListenerApplicationEnd"),
    )
    assert [each.has_failed for each in entries] == [False, True, True, True]
    assert {(each.is_own, each.user) for each in entries} == {(True, "ann")}
    assert entries[0].settings == {"spark.sql.a": "1"}


def test_a_damaged_event_is_reported_and_the_others_are_read(capsys):
    assert len(read(start(scan())[:90] + "\n", start(scan(), 1), end(1), end()[:80])) == 1
    assert "log has 1 damaged" in "".join(capsys.readouterr())


def packed(codec, lines):
    pieces = [line.encode() for line in lines]
    blocks = [pa.compress(x, codec.replace("lz4", "lz4_raw"), asbytes=True) for x in pieces]
    if codec == "lz4":
        head = struct.Struct("<8sBIII").pack
        pairs = zip(blocks, pieces, strict=True)
        return b"".join(head(b"LZ4Block", 0x25, len(x), len(y), 0) + x for x, y in pairs)
    if codec == "snappy":
        return b"\x82SNAPPY\0" + bytes(8) + b"".join(len(x).to_bytes(4) + x for x in blocks)
    return b"".join(blocks)


@pytest.mark.parametrize("codec", ["zstd", "lz4", "snappy"])
def test_an_execution_may_span_rolled_files(codec):
    (folder := Path("logs/eventlog_v2_app-1")).mkdir(parents=True)
    (folder / "appstatus_app-1").touch()
    for number, line in {9: start(scan()), 10: end()}.items():
        (folder / f"events_{number}_app-1.{codec}").write_bytes(packed(codec, [line]))
    assert [each.seconds for each in read_entries([Path("logs")])] == [6]


@pytest.mark.parametrize("codec", ["lz4", "snappy"])
def test_only_an_unfinished_log_may_end_within_a_block(codec):
    content = packed(codec, [start(scan()), end(), start(scan(), 1)])[:-9]
    (running := Path(f"app-1.{codec}.inprogress")).write_bytes(content)
    assert [each.seconds for each in read_entries([running])] == [6]
    with pytest.raises(InputError, match=r"Cannot read app-1.*ends within a block"):
        list(read_entries([running.rename(f"app-1.{codec}")]))


def test_lzf_is_refused_by_name():
    Path("app-1.lzf").write_bytes(b"ZV\x01\x00\x10\x00\x20")
    with pytest.raises(InputError, match=r"app-1\.lzf is compressed with LZF"):
        list(read_entries([Path("app-1.lzf")]))
