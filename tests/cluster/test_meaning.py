"""Hive and the harness must mean the same by a value and by a query."""

import csv
import random
from decimal import Decimal

import pytest

import support
from harness.connect import fair
from harness.engines.hive import HiveSession
from harness.formats.hive import file_checks
from harness.sql.statements import bind
from harness.verify.values import plain
from harness.workload import catalog
from support import workload

PIECES = [*"\\\x01\n\r\t,;\"' N中😀\ufeff", "\\N", "\\n", "NULL", "${env:HOME}"]
LAYOUTS = {
    "compacted": {"format": "text", "source_mb_per_file": 128},
    "parquet": {"format": "parquet", "source_mb_per_file": 128},
    "partitioned": {"format": "parquet", "source_mb_per_file": 128, "partition_by": ["part"]},
    "by_place": {
        "format": "orc",
        "source_mb_per_file": 1,
        "partition_by": ["place"],
        "sort_by": ["big"],
        "bloom_filters": ["words"],
    },
    "sequence": {"format": "sequencefile", "source_mb_per_file": 1, "codec": "snappy"},
    "buckets": {
        "format": "parquet",
        "source_mb_per_file": 1,
        "codec": "zstd",
        "bucket_by": ["id"],
        "buckets": 3,
        "sort_by": ["words"],
    },
}
BY_PIG = ["compacted", "parquet"]
COLUMNS = [
    {"name": "words", "missing": ["?"]},
    {"name": "id", "type": "int"},
    {"name": "big", "type": "bigint", "missing": ["?"]},
    {"name": "ratio", "type": "double"},
    {"name": "born", "type": "date"},
    {"name": "seen", "type": "timestamp"},
    {"name": "money", "type": "decimal(22,2)"},
    {"name": "place", "missing": ["?"]},
]
PLACES = [
    None,
    "",
    "臺北😀",
    "a/b",
    "a=b",
    "50%",
    "%41",
    "a b",
    "a",
    "a ",
    "null",
    "__HIVE_DEFAULT_PARTITION__",
]


def awkward_rows():
    chance = random.Random(3)
    words = ["start", "", None, "1.9", "-1.9", "x", *PIECES]
    words += ["".join(chance.choices(PIECES, k=5)) for _ in range(200)]
    return [
        (
            each,
            n,
            2**53 + n if n % 3 else None,
            n / 7,
            "1999-12-31",
            "2020-03-08 02:30:00",
            Decimal(f"{2**60 + n}.10"),
            PLACES[n % len(PLACES)],
        )
        for n, each in enumerate(words)
    ]


@pytest.fixture(scope="module")
def hive(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("meaning")
    with (folder / "rows.csv").open("w", newline="") as file:
        rows = [["?" if each is None else each for each in row] for row in awkward_rows()]
        csv.writer(file).writerows([[column["name"] for column in COLUMNS], *rows])
    derived = [{"name": "part", "type": "int", "expression": "id % 2"}]
    found = catalog.find(str(workload(folder / "awkward", COLUMNS, {}, LAYOUTS, derived=derived)))
    with (
        support.loaded(found, folder / "rows.csv", folder, builder="pig"),
        fair.connect(cluster.hive, {}) as hive,
    ):
        yield hive


@pytest.mark.parametrize("layout", ["text", *LAYOUTS, *(f"{each}__pig" for each in BY_PIG)])
def test_awkward_values_come_back_exactly(hive, layout):
    rows = hive.rows(f"SELECT * FROM awkward__{layout} ORDER BY id")
    assert [plain(row[:-1]) for row in rows] == awkward_rows()


@pytest.mark.parametrize("layout", ["text", "compacted", "sequence", "compacted__pig"])
def test_an_empty_last_field_leaves_the_one_before_it_whole(hive, layout):
    assert hive.rows(f"SELECT count(money) FROM awkward__{layout}") == [(len(awkward_rows()),)]


@pytest.mark.parametrize("place", [None, "", "a ", "臺北😀"])
def test_an_encoded_key_keeps_its_rows_apart_and_still_prunes(hive, place):
    condition = "IS NULL" if place is None else f"= '{place}'"
    found = HiveSession(hive).run(
        f"SELECT id FROM awkward__by_place WHERE place {condition} ORDER BY id"
    )
    assert found.rows == [(row[1],) for row in awkward_rows() if row[-1] == place]
    assert found.counters["files_read"] == 1


def test_the_order_check_tells_sorted_files_from_others(hive):
    ((table,),) = hive.rows("SHOW TABLES LIKE 'awkward\\_\\_sequence\\_\\_%'")
    assert file_checks.rows_out_of_order(table, ["id"], 200, hive) == 0
    assert file_checks.rows_out_of_order(table, ["words"], 200, hive) > 100


def test_a_parameter_stays_text(hive):
    value = "x' OR '1'='1 \\' ${env:HOME}; -- %s\n\"中"
    assert hive.rows(bind("SELECT '${value}'", {"value": value})) == [(value,)]
