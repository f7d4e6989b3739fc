import pytest

from harness.engines.pushdown import HIVE_ON_MAPREDUCE, HIVE_ON_TEZ, SPARK, TRINO
from harness.predict import scans, skipping
from harness.workload import catalog
from harness.workload.layout import Storage

TPCH = catalog.find("tpch").definition
USES = ("partitions", "buckets", "statistics", "bloom_filters")
DAY = "o_orderdate = DATE '1995-01-01'"
BUCKETS = {"format": "text", "bucket_by": ["o_custkey"], "buckets": 4}
TWO_KEYS = BUCKETS | {"bucket_by": ["o_custkey", "o_clerk"]}
BY_YEAR = {"format": "orc", "partition_by": ["o_orderyear"]}


def skips(condition, rules, storage):
    (scan,) = scans.of(f"SELECT 1 FROM orders WHERE {condition}", TPCH).scans
    return skipping.of(scan, TPCH.table("orders"), Storage(**storage), storage["format"], rules)


def iceberg(key):
    return {"format": "iceberg", "partition_by": [key]}


@pytest.mark.parametrize(
    ("condition", "rules", "storage", "uses"),
    [
        ("o_orderyear % 2 = 0", HIVE_ON_TEZ, BY_YEAR, "partitions"),
        ("o_orderyear < rand()", HIVE_ON_TEZ, BY_YEAR, ""),
        (DAY, HIVE_ON_TEZ, BY_YEAR, "statistics"),
        (DAY, HIVE_ON_TEZ, {"format": "text", "partition_by": ["month(o_orderdate)"]}, ""),
        (
            "o_orderyear > 0",
            SPARK,
            {"format": "orc", "partition_by": ["o_orderdate"]},
            "partitions",
        ),
        ("o_orderyear = 1995", SPARK, {"format": "orc"}, ""),
        (DAY, TRINO, iceberg("month(o_orderdate)"), "partitions statistics"),
        ("o_custkey = 1", SPARK, iceberg("bucket(o_custkey, 4)"), "partitions statistics"),
        ("o_custkey > 1", SPARK, iceberg("bucket(o_custkey, 4)"), "statistics"),
        ("o_custkey IN (1, 2)", HIVE_ON_TEZ, BUCKETS, "buckets"),
        ("o_custkey > 1", HIVE_ON_TEZ, BUCKETS, ""),
        ("o_custkey = 1", HIVE_ON_MAPREDUCE, BUCKETS, ""),
        ("o_custkey = 1", TRINO, TWO_KEYS, ""),
        ("o_custkey = 1 AND o_clerk = 'a'", TRINO, TWO_KEYS, "buckets"),
        ("o_custkey = 1 AND o_clerk = 'a'", HIVE_ON_TEZ, TWO_KEYS, ""),
        ("o_custkey = 1", HIVE_ON_TEZ, {"format": "parquet"}, "statistics"),
        (f"o_custkey = 1 AND {DAY}", HIVE_ON_TEZ, {"format": "parquet"}, ""),
        (
            f"o_custkey = 1 AND {DAY}",
            HIVE_ON_TEZ,
            {"format": "parquet", "partition_by": ["o_orderdate"]},
            "partitions statistics",
        ),
        ("o_clerk = 'a'", TRINO, {"format": "orc", "bloom_filters": ["o_clerk"]}, "statistics"),
        (
            "o_clerk = 'a'",
            HIVE_ON_TEZ,
            {"format": "orc", "bloom_filters": ["o_clerk"]},
            "statistics bloom_filters",
        ),
    ],
)
def test_conditions_are_sorted_by_their_use(condition, rules, storage, uses):
    found = skips(condition, rules, storage)
    assert [each for each in USES if getattr(found, each)] == uses.split()


def test_a_condition_on_a_computed_column_bounds_its_source_and_keeps_its_text():
    (found,) = skips("o_orderyear = 1995", HIVE_ON_TEZ, {"format": "orc"}).statistics
    assert (found.sql, found.column, found.values) == ("`o_orderyear` = 1995", "o_orderdate", ())
