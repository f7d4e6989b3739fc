"""A table's sample is taken on its cluster, and only stand-ins for its values arrive here."""

import io
import json
import random
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from pyhive import hive as pyhive

from companies import Company
from harness.cluster.target import ExternalCluster
from harness.predict.sample import SampleNeeds
from harness.run.sampling import sampled
from harness.run.wiring import JobRequest
from harness.sources import types
from harness.sources.sampling.cluster import copies, strata
from harness.workload.catalog import find
from harness.workload.keys import Key

pytestmark = pytest.mark.slow
ROWS, DAYS = 120_000, 60


def request(table, columns, where=None):
    Path("own").mkdir(exist_ok=True)
    definition = {
        "format": 1,
        "name": "own",
        "table": {"name": table.name, "where": where},
        "columns": [{"name": name, "type": type} for name, type in columns.items()],
        "derived": [{"name": "twice", "type": "bigint", "expression": "2 * n"}],
        "layouts": {"current": {"format": "table"}},
    }
    Path("own/workload.yaml").write_text(json.dumps(definition))
    return JobRequest(find("own"))


def parquet(rows):
    pyarrow.parquet.write_table(rows, file := io.BytesIO(), use_deprecated_int96_timestamps=True)
    return file.getvalue()


def events():
    some, numbers = random.Random(1), range(700_000_000, 700_000_000 + ROWS)
    columns = {
        "n": numbers,
        "token": [f"secret-token-of-a-user-{some.getrandbits(64):x}" for _ in numbers],
        "city": [some.choice([None, "", *(f"secret{x}" for x in "abcdef")]) for _ in numbers],
        "price": [Decimal(some.randrange(10**5)) / 10 for _ in numbers],
        "ratio": [some.random() for _ in numbers],
        "born": [date(1931, 1, 1) + timedelta(some.randrange(900)) for _ in numbers],
        "seen": [datetime(1987, 1, 1) + timedelta(seconds=n % 10**6) for n in numbers],
        "paid": [n % 3 == 0 for n in numbers],
        "tags": [["secret"] * (n % 3) for n in numbers],
    }
    return pa.table(columns).cast(pa.schema([(x, types.arrow(y)) for x, y in EVENTS.items()]))


EVENTS = {"n": "int", "token": "string", "city": "string", "price": "decimal(9,2)"}
EVENTS |= {"ratio": "double", "born": "date", "seen": "timestamp", "paid": "boolean"}
EVENTS |= {"tags": "array<string>"}


@pytest.fixture
def theirs(cluster, database):
    """Yield a company's cluster, and check that nothing is left on it."""
    name, web = f"{database.name}_work", cluster.service("namenode").web
    jdbc = f"jdbc:hive2://{cluster.hive}/default"
    yield Company(jdbc=jdbc, webhdfs=web, database=name, hdfs_folder=f"/tmp/{name}")
    assert (name,) not in database.hive.rows("SHOW DATABASES")
    assert not database.hdfs.exists(f"/tmp/{name}")


@pytest.fixture
def arrived(monkeypatch):
    """Record every value that HiveServer2 sends."""
    values, unwrap = [], pyhive._unwrap_column
    monkeypatch.setattr(
        pyhive, "_unwrap_column", lambda *x: values.extend(found := unwrap(*x)) or found
    )
    return values


def test_stand_ins_are_like_the_rows_and_no_value_arrives(database, theirs, arrived, monkeypatch):
    monkeypatch.setattr(copies, "MOST_ROWS", ROWS // 4)
    monkeypatch.setattr(strata, "MOST_PARTITIONS", copies.TASKS)
    rows, each = events(), ROWS // DAYS
    files = {f"day={x + 10}/a": parquet(rows.slice(x * each, each)) for x in range(DAYS)}
    columns = ", ".join(f"{name} {type}" for name, type in EVENTS.items())
    table = database.table(f"({columns}) PARTITIONED BY (day INT) STORED AS PARQUET", files)
    tests = ["day = 27", "city = concat('sec', 'reta')", "twice % 3 = 0", "unknown(n)"]
    ordered = [Key("n"), Key("city"), Key("day"), Key("born", "month")]
    target = ExternalCluster(theirs.file())
    with sampled(request(table, EVENTS | {"day": "int"}, "day >= 20"), target) as inputs:
        found = inputs.sampler("own", SampleNeeds(tests, ordered))
        assert inputs.reference.row("SELECT count(*) FROM own", "")[0] >= len(found.rows)
    assert len(arrived) > len(found.rows)
    assert not [x for x in map(str, arrived) if "secret" in x or x.startswith(("7000", "1931-"))]

    assert ROWS / 10 < len(found.rows) < ROWS / 2
    assert (found.total_files, found.distinct) == (50, {"day": 50})
    assert found.total_rows == pytest.approx(50 * each, rel=0.05)
    assert (found.original.format, found.original.codec) == ("parquet", "snappy")
    assert found.passed.keys() == set(tests[:3])
    assert found.passed["day = 27"].mean() == pytest.approx(1 / 50, rel=0.25)
    assert (np.diff(found.rows["n"].to_numpy()) > 0).all()
    cities = found.rows["city"].to_pylist()
    (city,) = {x for x, is_it in zip(cities, found.passed[tests[1]], strict=True) if is_it}
    assert sorted(set(cities) - {None})[:2] == ["", city] and len(set(cities)) == 8
    assert len(set(found.rows["born_month"].to_pylist())) == 30
    for name in EVENTS.keys() - {"tags", "paid", "seen"}:
        real = rows.select([name])[: len(found.rows)]
        made = found.rows.select([name]).cast(real.schema)
        assert len(parquet(made)) == pytest.approx(len(parquet(real)), rel=0.2), name


def test_a_table_without_partitions_needs_only_sql(database, theirs, monkeypatch):
    monkeypatch.setattr(copies, "MOST_ROWS", ROWS // 10)
    monkeypatch.setattr(copies, "TASKS", 4)
    monkeypatch.setattr(copies, "LEAST_TASK_BYTES", 1)
    some = random.Random(1)
    lines = [f"{n}\x01{some.getrandbits(64):x}\n".encode() for n in range(ROWS)]
    files = {f"{x:06}": b"".join(lines[x : x + 5000]) for x in range(0, ROWS, 5000)}
    table = database.table("(n INT, item STRING)", files)
    thirds = [f"n DIV {ROWS // 3} = {at}" for at in range(3)]
    target = ExternalCluster(theirs.file(webhdfs=None))
    with sampled(request(table, {"n": "int", "item": "string"}), target) as inputs:
        found = inputs.sampler("own", SampleNeeds(thirds, []))
    assert len(found.rows) < ROWS / 4 and all(x.any() for x in found.passed.values())
    assert found.total_rows == pytest.approx(ROWS, rel=0.05)
    assert (found.total_files, found.total_bytes) == (24, sum(map(len, files.values())))
