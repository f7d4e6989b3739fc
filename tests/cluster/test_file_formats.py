"""Files of each format through `bench`, and folders that Hive and Spark wrote through `init`."""

import gzip
import json
import math
import threading
import uuid
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from harness.engines import spark_server
from infer.drafted import init, save
from infer.test_columnar import JULIAN, SPARK, with_keys
from infer.test_formats import orc, parquet, workbook
from support import eventually, harness, saved

INT96 = {"use_deprecated_int96_timestamps": True}
NESTED = {"tags": [["a", "b"], None], "shop": [{"Town": "Bern"}, None]}
AT = [datetime(2024, 1, 2, 3, 4, 5, 678), datetime(1960, 1, 1)]
FILES = {
    "p/k=a%2Fb/0": parquet(INT96, id=pa.array([1, 2], pa.int32()), at=AT, **NESTED),
    "p/k=__HIVE_DEFAULT_PARTITION__/1": parquet(id=[3], at=AT[:1], Date=[Decimal("1.5")]),
    "o.orc": orc(id=[1, 2], at=AT, ratio=pa.array([0.1, None], pa.float32()), **NESTED),
    "j/0.json.gz": gzip.compress(b'{"ID": 1, "shop": {"town": "Bern"}, "seen": {"/a": 1}}\n'),
    "j/1.json": json.dumps({"id": 2, "Unit Price": 1.5, "tags": ["é"], "mixed": {"a": 1}})
    + '\n\n{"mixed": 2}\n',
    "t/day=2024-01-02/000000_0": "1\x01true\x01NaN\n2\x01false\x01-Infinity\n3\x01\\N\x011.5\n",
    "x.xlsx": workbook(one=[["id", "item"], [1, "nut"], [2, "bolt"]]),
}
QUERIES = """
SELECT p.id, p.k, p.at, p.`Date`, j.`Unit Price`, p.shop.town, size(p.tags) AS tags,
  o.at AS orc_at, o.ratio,
  o.tags[1] AS tag, j.shop.town AS json_town, j.seen['/a'] AS seen, j.mixed, j.tags AS json_tags,
  t.day, t.column_2, t.column_3, x.item
FROM p LEFT JOIN o ON o.id = p.id LEFT JOIN j ON j.id = p.id LEFT JOIN t ON t.column_1 = p.id
LEFT JOIN x ON x.id = p.id
"""


def bench_all_formats(layouts):
    queries = save({"q.sql": QUERIES}) / "q.sql"
    harness("init", save(FILES), "--queries", queries, "--out", "formats")
    harness("bench", "--dataset", "formats", "--layouts", layouts, "--runs", 1, "--out", "run")
    result = saved(Path("run"))
    assert {each["answer"] for each in result["measurements"]} == {"verified"}
    return result


@pytest.mark.slow
def test_a_join_of_every_format_is_verified_on_the_files_as_they_are(cluster):
    result = bench_all_formats("current")
    stored = {each["name"]: each for each in result["layouts"][0]["tables"]}
    for table in "po":
        sizes = [len(content) for name, content in FILES.items() if name[0] == table]
        assert (stored[table]["files"], stored[table]["bytes"]) == (len(sizes), sum(sizes))
    assert sorted(result["answers"]["q"])[0][:2] == [1, "a/b"]


@pytest.mark.slow
def test_it_is_verified_on_the_other_layouts_too(cluster):
    assert len(bench_all_formats("current,compacted,parquet,orc")["measurements"]) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {"f": parquet(at=[date.min, date.max], parts=[[], [7, None]])},
        {"f": orc(at=[date.min])},
        with_keys({SPARK + "version": "2.4.8"}, [JULIAN.date()]),
        {"f.json": '{\n "at": 1\n}{\n "at": 2\n}'},
    ],
    ids=["gregorian and nested parquet", "gregorian orc", "julian parquet", "indented json"],
)
def test_hive_reads_kept_files_as_this_machine_does(cluster, files):
    queries = save({"q.sql": "SELECT * FROM t"}) / "q.sql"
    harness("init", save(files), "--name", "t", "--queries", queries, "--out", "kept")
    harness("bench", "--dataset", "kept", "--layouts", "current", "--runs", 1, "--out", "run")
    assert {each["answer"] for each in saved(Path("run"))["measurements"]} == {"verified"}


SELECT = r"""
SELECT CAST(n AS BIGINT) AS id, note, CAST(price AS DECIMAL(5,2)) AS price,
  CAST(ratio AS DOUBLE) AS ratio, CAST(at AS TIMESTAMP) AS at, n = 1 AS ok, k
FROM (
  SELECT 1 AS n, '"a", \\t é' AS note, '1.25' AS price, 'Infinity' AS ratio,
    '2024-01-02 03:04:05.678' AS at, 'x:1/2' AS k
  UNION ALL SELECT 2, '', '2.75', '1e-10', '2024-01-03 00:00:00', 'x:1/2'
  UNION ALL SELECT 3, 'C:\\dir', NULL, '0.5', NULL, NULL
  UNION ALL SELECT 4, NULL, '0.25', NULL, '1960-01-01 00:00:01', NULL
) listed
"""
WRITTEN = [
    [
        1,
        '"a", \\t é',
        Decimal("1.25"),
        math.inf,
        datetime(2024, 1, 2, 3, 4, 5, 678_000),
        True,
        "x:1/2",
    ],
    [2, "", Decimal("2.75"), 1e-10, datetime(2024, 1, 3), False, "x:1/2"],
    [3, "C:\\dir", None, 0.5, None, False, None],
    [4, None, Decimal("0.25"), None, datetime(1960, 1, 1, 0, 0, 1), False, None],
]


def fetched(cluster, folder):
    hdfs = cluster.hdfs()
    # Hive deletes its staging folder a moment after it has answered.
    eventually(lambda: not any(x.startswith(".hive-staging") for x in hdfs.names(folder)))
    paths = [path for sizes in hdfs.sizes_by_folder(folder) for path in sizes]
    files = save({path.removeprefix(f"{folder}/"): hdfs.read(path) for path in paths})
    hdfs.delete(folder)
    return files


@pytest.mark.parametrize(
    ("stored", "is_compressed"),
    [
        ("STORED AS TEXTFILE", True),
        pytest.param("STORED AS TEXTFILE", False, marks=pytest.mark.slow),
        pytest.param("STORED AS PARQUET", False, marks=pytest.mark.slow),
        pytest.param("STORED AS ORC", False, marks=pytest.mark.slow),
    ],
)
def test_a_folder_that_hive_wrote_comes_back_equal(cluster, hive, stored, is_compressed):
    hive.set({"hive.exec.compress.output": str(is_compressed).lower()})
    hive.run("DROP TABLE IF EXISTS default.written")
    hive.run(
        f"CREATE EXTERNAL TABLE default.written PARTITIONED BY (k) {stored} "
        f"LOCATION '/tmp/written' AS {SELECT}"
    )
    folder = fetched(cluster, "/tmp/written")
    hive.run("DROP TABLE default.written")
    assert sorted(init(folder).rows) == WRITTEN


@pytest.mark.slow
def test_folders_that_spark_wrote_come_back_equal(cluster):
    pytest.importorskip("pyspark")
    forms = ["csv", "csv OPTIONS (header true, sep '\t', compression 'gzip')", "parquet", "orc"]
    columns = "id LONG, note STRING, price DEC(5,2), ratio DOUBLE, at TIMESTAMP, ok BOOLEAN"
    columns += ", k STRING"
    folder = f"/tmp/spark_{uuid.uuid4().hex}"
    with spark_server.started(cluster) as (spark, _):
        for number, form in enumerate(forms):
            place = f"PARTITIONED BY (k) LOCATION '{folder}/{number}'"
            for statement in (
                f"CREATE TABLE written_{number} ({columns}) USING {form} {place}",
                f"INSERT INTO written_{number} {SELECT}",
            ):
                with spark.stream(statement, threading.Event()):
                    pass
    for number in range(len(forms)):
        assert sorted(init(fetched(cluster, f"{folder}/{number}")).rows) == WRITTEN
