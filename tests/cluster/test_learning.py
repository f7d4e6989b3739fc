"""A workload is learnt from what the real Hive, Trino and Spark logged about one warehouse."""

import json
import re
from pathlib import Path

import pytest
import requests
import trino
from pyhive import hive as pyhive

import users_spark
from harness.connect.hive import Hive
from harness.results import history
from harness.workload import catalog
from support import clear, harness, saved

pytestmark = pytest.mark.slow
BY_COUNTRY = "SELECT country, count(*) FROM {} WHERE amount > {} GROUP BY country"
NIGHTLY = (
    "INSERT OVERWRITE TABLE kept.events PARTITION (dt = '2024-03-0{}') "
    "SELECT n + 1, IF(n % 3 = 0, 'fr', 'it'), n % 50 FROM "
    "(SELECT posexplode(split(space(999), ' ')) AS (n, blank)) numbers"
)
FOR_HIVE = [
    ("nightly", NIGHTLY.format(1)),
    ("nightly", NIGHTLY.format(2)),
    ("by country", BY_COUNTRY.format("kept.events", 10)),
    (None, "USE kept"),
    ("by country", BY_COUNTRY.format("events", 20)),
    *[("through views", "SELECT sum(amount) FROM large_french")] * 3,
    ("several targets", "FROM events INSERT INTO a SELECT max(id) INSERT INTO b SELECT min(id)"),
]


@pytest.fixture
def kept(with_trino):
    """The database that the statements above name."""
    with Hive(with_trino.hive) as hive:
        hive.run("CREATE DATABASE kept")
        yield hive
        hive.run("DROP DATABASE kept CASCADE")


def hives_log(home):
    """Return what HiveServer2 logged since the database was made. The file may have rotated."""
    files = sorted((home / "nodes/local/logs").glob("hiveserver2.log*"))[:2]
    text = "".join(each.read_text(errors="replace") for each in reversed(files))
    return text.rpartition("CREATE DATABASE kept\n")[2]


def run_on_hive(cluster, home):
    """Return each statement's label, and the seconds that the log gives for its execution."""
    address = cluster.hive
    with pyhive.connect(address.host, address.port, username=address.user) as user:
        cursor = user.cursor()
        cursor.execute("SET hive.query.results.cache.enabled=false")
        for _, statement in FOR_HIVE:
            cursor.execute(statement)
        with pytest.raises(pyhive.OperationalError):
            cursor.execute("SELECT assert_true(max(id) < 0) FROM events")
    text = hives_log(home)
    taken = dict(re.findall(r"executing command\((\S+)\); Time taken: (\S+)", text))
    labels = {statement: label for label, statement in FOR_HIVE}
    started = re.findall(r"Executing command\((\S+)\): (.*)", text)
    return [(labels[sql], float(taken[id])) for id, sql in started if labels.get(sql)]


def run_on_trino(cluster):
    address, ids = cluster.trino, []
    with trino.dbapi.connect(address.url, user=address.user, catalog="hive", schema="kept") as user:
        for least in (30, 40):
            cursor = user.cursor()
            cursor.execute(BY_COUNTRY.format("events", least).replace("country", '"country"'))
            cursor.fetchall()
            ids.append(cursor.query_id)
    asked = (f"{address.url}/v1/query/{each}" for each in ids)
    records = [
        requests.get(x, headers={"X-Trino-User": address.user}, timeout=30).json() for x in asked
    ]
    Path("logs/trino.json").write_text(json.dumps(records))

    def seconds(text):
        number, unit = re.fullmatch(r"([\d.]+)(\w+)", text).groups()
        return float(number) * {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60}[unit]

    stats = (record["queryStats"] for record in records)
    return [("by country", seconds(x["elapsedTime"]) - seconds(x["queuedTime"])) for x in stats]


def run_on_spark(cluster, home, scratch):
    settings = {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": Path("logs").absolute().as_uri(),
        "spark.eventLog.compress": "false",
    }
    with users_spark.started(cluster, home, scratch, settings) as spark:
        for _ in range(4):
            spark("spark.table('kept.events').where(\"dt = '2024-03-02'\").select('id').collect()")
    events = [json.loads(x) for file in Path("logs").glob("*/events_*") for x in file.open()]
    starts, ends = (
        {x["executionId"]: x["time"] for x in events if x["Event"].endswith(f"SQLExecution{edge}")}
        for edge in ("Start", "End")
    )
    return [("data frame", (ends[each] - starts[each]) / 1000) for each in starts]


def learn(home, out):
    Path("logs/hiveserver2.log").write_text(hives_log(home))
    said = harness("init", "--table", "kept.events", "--query-log", "logs", "--out", out).stdout
    workload = catalog.find(out)
    queries = {each.name: each.sql for each in workload.queries(None)}
    return " ".join(said.split()), workload.definition.weights, queries, history.read(Path(out))


def test_the_workload_is_what_the_warehouse_ran(kept, with_trino, home, tmp_path_factory):
    for statement in (
        "CREATE TABLE kept.events (id INT, country STRING, amount INT) PARTITIONED BY (dt STRING)",
        "CREATE VIEW kept.large AS SELECT * FROM kept.events WHERE amount > 25",
        "CREATE VIEW kept.large_french AS SELECT id, amount FROM kept.large WHERE country = 'fr'",
        *(f"CREATE TABLE kept.{name} (id INT)" for name in "ab"),
    ):
        kept.run(statement)
    Path("logs").mkdir()
    ran = run_on_hive(with_trino, home) + run_on_trino(with_trino)
    ran += run_on_spark(with_trino, home, tmp_path_factory.mktemp("spark"))
    seconds = {label: sum(y for x, y in ran if x == label) for label, _ in ran}

    said, weights, queries, learnt = learn(home, "first")
    marks = {"GROUP BY": "by country", "large_french": "through views", "2024": "data frame"}
    runs = {next(marks[x] for x in marks if x in queries[name]): n for name, n in weights.items()}
    assert runs == {"by country": 4, "through views": 3, "data frame": 4}
    covered, total = sum(seconds[label] for label in runs), sum(seconds.values())
    assert (learnt.covered_seconds, learnt.seconds) == pytest.approx((covered, total), abs=0.05)
    assert f"cover {covered / total:.0%} of the time" in said
    assert sorted(each.runs for each in learnt.left_out) == [1, 2]
    assert set(learnt.engines) == {"hive", "trino", "spark"}
    table = learnt.tables["kept.events"]
    assert table.views == ["kept.large", "kept.large_french"]
    assert [each.runs for each in table.writers] == [2]

    try:
        harness(
            "bench", "--dataset", "first", "--layouts", "current,orc", "--runs", 1, "--out", "run"
        )
        assert {each["answer"] for each in saved(Path("run"))["measurements"]} == {"consistent"}
        assert "kept.large_french" in harness("apply", "run", "--layout", "orc", "--yes").stdout
        _, weights_after, queries_after, after = learn(home, "second")
        assert (weights_after, queries_after) == (weights, queries)
        assert (after.seconds, after.left_out) == (learnt.seconds, learnt.left_out)
        assert [each.runs for each in after.tables["kept.events"].writers] == [2]
        harness("init", "--table", "kept.large_french", "--out", "third")
        assert catalog.find("third").definition.tables[0].table.name == "kept.events"
    finally:
        clear(with_trino, {"events"})
