import csv
import gzip
import json
import re
import time
import zipfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest

from harness.connect import transport, web
from harness.connect.trino import Trino
from harness.errors import InputError
from harness.history.logs import hive_messages, hiveserver, json_objects, read_entries

ONE, TWO, HANDLE = (x * 8 + "-0000-0000-0000-" + "0" * 12 for x in "abc")
LAYOUTS = {
    "apache": "2024-03-01T{time},000  INFO [{session}{thread}] ql.{logger}: {message}",
    "cdp": "2024-03-01 {time},000 INFO  org.apache.hive.{logger}: [{session}{thread}]: {message}",
    "hdp": "2024-03-01T{time},000 INFO  [{session}{thread}]: ql.{logger} (:()) - {message}",
    "emr": "2024-03-01T{time},000 INFO  [{session}{thread}([])]: {logger} (D.java:5) - {message}",
    "pipes": "2024-03-01 {time},000 | INFO  | {session}{thread} | {message} | a.B.c(B.java:17)",
    "short": "24/03/01 {time} [{session}{thread}]: INFO ql.{logger}: {message}",
    "threadless": "2024-03-01T{time},000 INFO {logger}: {message}",
}
TASK = "Starting task [Stage-1:MAPRED] in serial mode"
FAILED = "FAILED: Execution Error, return code 2 from TezTask"


def line(message, thread=9, session=None, time="10:00:00", logger="Driver", layout="apache"):
    names = {"session": f"{session} " if session else "", "thread": f"Pool: Thread-{thread}"}
    return LAYOUTS[layout].format(time=time, logger=logger, message=message, **names) + "\n"


def begun(query, sql, session=ONE, thread=9, **how):
    return (
        line(f"Compiling command(queryId={query}): {sql}", 1, session, **how)
        + line(f"Completed compiling command(queryId={query}); Time taken: 0.5 seconds", 1, **how)
        + line(f"Executing command(queryId={query}): {sql}", thread, **how)
    )


def ended(query, seconds=2, **how):
    return line(
        f"Completed executing command(queryId={query}); Time taken: {seconds} seconds", **how
    )


def ran(query, sql, session=ONE, during=(), **how):
    middle = "".join(line(each, **how) for each in (TASK, *during))
    return begun(query, sql, session, **how) + middle + ended(query, **how)


def handle(action):
    return f"{action} OperationHandle [opType=EXECUTE_STATEMENT, getHandleIdentifier()={HANDLE}]"


def read(*texts):
    paths = [Path(f"log.{number}") for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read_entries(paths))


def facts(entries, *names):
    return sorted((each.text, *(getattr(each, name) for name in names)) for each in entries)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", [x for x in LAYOUTS if x != "threadless"])
def test_each_layout_gives_the_statement_its_session_and_its_outcome(layout, newline):
    sql = "SELECT a | b -- Starting HiveServer2\nFROM t WHERE d = '\n2024-03-01 10:00:00'"
    log = (
        ran("q1", "use `App`;", layout=layout)
        + ran("q2", "USE other", TWO, layout=layout)
        + ran("q3", "USE lost", during=[FAILED], layout=layout)
        + ran("q4", sql, layout=layout)
        + ran("q5", "SELECT 5", TWO, during=[FAILED], layout=layout)
    )
    found = read(log.replace("\n", newline))
    assert facts(found, "database", "seconds", "has_failed", "started") == [
        ("SELECT 5", "other", 2, True, datetime(2024, 3, 1, 10)),
        (sql.replace("\n", newline), "app", 2, False, datetime(2024, 3, 1, 10)),
    ]


def test_use_applies_to_nothing_without_a_session_or_after_it():
    closed = line(f"Session closed, SessionHandle [{ONE}], current sessions:0")
    log = ran("q1", "USE a", None) + ran("q2", "SELECT 2", None)
    log += ran("q3", "USE a") + closed + ran("q4", "SELECT 4")
    assert facts(read(log), "database") == [("SELECT 2", None), ("SELECT 4", None)]


def test_files_are_read_oldest_first_and_may_overlap_anywhere():
    log = ran("q1", "USE a") + ran("q2", "SELECT 2", during=[FAILED], time="10:00:01")
    log += ran("q3", "USE b", time="10:00:02")
    log += ran("q4", "SELECT 4", during=["   CREATED_FILES: 3"], time="10:00:03")
    lines = log.splitlines(keepends=True)
    for cut in range(5, len(lines)):
        for overlap in range(min(9, cut - 4)):
            newer, older = "".join(lines[cut - overlap :]), "".join(lines[:cut])
            found = read(newer, "nothing\n", gzip.compress(older.encode()))
            assert facts(found, "database", "seconds", "has_failed", "files_written") == [
                ("SELECT 2", "a", 2, True, None),
                ("SELECT 4", "b", 2, False, 3),
            ]


def test_an_archive_is_read_oldest_first():
    with zipfile.ZipFile("logs.zip", "w") as archive:
        archive.writestr("hs2.log", ran("q2", "SELECT 2", time="11:00:00"))
        archive.writestr("hs2.log.1", ran("q1", "USE a"))
    (entry,) = read_entries([Path("logs.zip")])
    assert (entry.database, entry.origin) == ("a", "hs2.log, line 1")


@pytest.mark.parametrize("size", [1, 150, 400])
def test_a_chunk_may_end_anywhere(size, monkeypatch):
    monkeypatch.setattr(hive_messages, "CHUNK_CHARACTERS", size)
    found = read("noise\n" + ran("q1", "SELECT\n1\n\nFROM t") + ran("q2", "SELECT\n2"))
    assert facts(found, "origin") == [
        ("SELECT\n1\n\nFROM t", "log.0, line 2"),
        ("SELECT\n2", "log.0, line 13"),
    ]


@pytest.mark.parametrize(("closed", "seconds"), [("10:00:30", 32.5), ("14:00:00", 2.5)])
def test_a_query_that_only_fetches_takes_until_it_is_closed_unless_its_client_idles(
    closed, seconds
):
    log = line(handle("Adding operation:"), 1) + begun("q1", "SELECT 1") + ended("q1")
    assert read(log + line(handle("Closing operation:"), time=closed))[0].seconds == seconds


def test_what_did_not_succeed_is_marked():
    log = line("Compiling command(queryId=q1): SELECT 1")
    log += begun("q2", "SELECT 2") + line("Cancelling the query execution: q2")
    log += begun("q3", "SELECT 3") + line("Executing command(queryId=q3) has been interrupted")
    log += begun("q4", "SELECT 4") + ended("q4") + line("Error fetching results: ", 1)
    log += ran("q5", "SELECT 5") + line("Cancelling the query execution: q5")
    log += ran("q6", "SELECT 6", during=[FAILED]) + ran("q6", "SELECT 6", time="10:00:09")
    assert [x for _, x in facts(read(log), "has_failed")] == [True] * 4 + [False] * 2


@pytest.mark.parametrize("layout", ["apache", "threadless"])
def test_a_failure_and_counters_stay_with_their_statement_among_concurrent_ones(layout):
    def logged(*messages, thread):
        return "".join(line(each, thread, layout=layout) for each in messages)

    counters = ["   AM_CPU_MILLISECONDS: 7", "   CPU_MILLISECONDS: 1500", "   FILE_BYTES_READ: 7"]
    log = begun("q1", "SELECT 1", thread=5, layout=layout) + logged(TASK, thread=5)
    log += begun("q2", "SELECT 2", thread=6, layout=layout) + logged(TASK, thread=6)
    log += logged(FAILED, thread=5) + ended("q1", layout=layout)
    log += logged(*counters, "   HDFS_BYTES_READ: 40", "   S3A_BYTES_READ: 2", thread=6)
    assert facts(
        read(log + ended("q2", layout=layout)), "has_failed", "cpu_seconds", "bytes_read"
    ) == [
        ("SELECT 1", True, None, None),
        ("SELECT 2", False, 1.5, 42),
    ]


def test_settings_stay_in_their_session_and_hold_no_secret():
    commands = ["SET hive.a=1", "set hive.b = 2", "RESET hive.a", "SET hivevar:x=s3cr3t"]
    commands += ["SET hive.jdbc.password=s3cr3t", "SET hive.url=jdbc:a://b:s3cr3t@c"]
    log = "".join(line(f"executing {x}", 1, ONE, logger="HiveSessionImpl") for x in commands)
    found = read(log + ran("q1", "SELECT 1") + ran("q2", "SELECT 2", TWO))
    assert facts(found, "settings") == [("SELECT 1", {"hive.b": "2"}), ("SELECT 2", {})]


@pytest.mark.parametrize("start", ["Starting command(queryId=q{}): ", "Starting command: "])
def test_hive_1_is_timed_by_its_perf_logger(start):
    timed = "</PERFLOG method=Driver.execute start=1 end=2 duration={} from=a.Driver>"
    log = line(start.format(1) + "SELECT 1", 5) + line(start.format(2) + "SELECT 2", 6)
    log += line(timed.format(1500), 5) + line(FAILED, 6) + line(timed.format(250), 6)
    log += line("Stage-Stage-1: Map: 2   Cumulative CPU: 9.5 sec   HDFS Read: 14 HDFS Write: 4", 5)
    assert facts(read(log), "seconds", "has_failed", "cpu_seconds", "bytes_read") == [
        ("SELECT 1", 1.5, False, 9.5, 14),
        ("SELECT 2", 0.25, True, None, None),
    ]


def test_a_long_query_outlasts_any_number_of_short_ones(monkeypatch):
    monkeypatch.setattr(hiveserver, "MOST_HELD", 3)
    short = "".join(ran(f"q{n}", "SELECT 1") for n in range(9))
    log = begun("long", "SELECT 2", thread=5) + line(TASK, 5) + short + ended("long", 900)
    assert [each.seconds for each in read(log)] == [2] * 9 + [900]


def test_a_statement_in_another_encoding_is_counted_and_not_measured():
    (entry,) = read(ran("q1", "SELECT 'é'").encode("latin-1"))
    assert entry.obstacle == "has characters that are not UTF-8"


def event(query_id="a", state="FINISHED", query='SELECT "n" FROM t', source="bi", **metadata):
    return {
        "metadata": {"queryId": query_id, "query": query, "queryState": state, **metadata},
        "statistics": {"wallTime": 62.5, "queuedTime": "PT1M", "cpuTime": "PT0.5S"}
        | {"physicalInputBytes": 9},
        "context": {"user": "ann", "source": source, "schema": "App"}
        | {"sessionProperties": {"task_concurrency": "4", "s3.secret_key": "x"}},
        "createTime": "2024-03-01T10:00:00.000Z",
    }


@pytest.mark.parametrize(
    "written",
    [
        json.dumps,
        lambda events: json.dumps(events, indent=2).encode("utf-16"),
        lambda events: "\n".join(map(json.dumps, events)),
        lambda events: "".join(json.dumps({"eventPayload": x}) for x in events),
        lambda events: "\n".join(json.dumps({"payload": json.dumps(x)}) for x in events),
    ],
)
@pytest.mark.parametrize("size", [7, 2**20])
def test_trinos_events_count_each_ended_query_once(written, size, monkeypatch):
    monkeypatch.setattr(json_objects, "CHUNK_CHARACTERS", size)
    events = [event("a", "QUEUED"), event("a"), event("b", "RUNNING"), event("a")]
    first, second = read(written([*events, event("c", "FAILED", source="harness")]))
    assert first[2:] == (
        *("app", 1, 2.5, "trino", datetime(2024, 3, 1, 10), False, False, "ann", 0.5, 9, None),
        *({"task_concurrency": "4"}, None, None),
    )
    assert (first.text, second.has_failed, second.is_own) == ('SELECT "n" FROM t', True, True)


@pytest.mark.parametrize(
    ("query", "prepared", "text"),
    [
        (
            "EXECUTE s USING 'a,?', -1",
            "SELECT '?', ? -- ?\n, 1-?",
            "SELECT '?', 'a,?' -- ?\n, 1-(-1)",
        ),
        ("EXECUTE s USING ARRAY[1,2], 5", "SELECT ? LIMIT ?", "SELECT (ARRAY[1,2]) LIMIT 5"),
        (
            "EXECUTE IMMEDIATE 'SELECT ''a'', ?' USING DATE '2024-01-01'",
            None,
            "SELECT 'a', DATE '2024-01-01'",
        ),
        ("EXECUTE s USING 1", None, "EXECUTE s USING 1"),
    ],
)
def test_a_prepared_statement_gets_its_values(query, prepared, text):
    assert read(json.dumps(event(query=query, preparedQuery=prepared)))[0].text == text


def test_athenas_json_and_csv_give_the_same_query_once():
    def execution(name, state):
        return {
            "QueryExecutionId": name,
            "Query": f"SELECT ? AS {name}",
            "ExecutionParameters": ["7"],
            "QueryExecutionContext": {"Database": "app"},
            "Status": {"State": state, "SubmissionDateTime": 1709287200.0},
            "Statistics": {"EngineExecutionTimeInMillis": 1500, "DataScannedInBytes": 9},
        }

    batch = [execution("a", "SUCCEEDED"), execution("b", "CANCELLED"), execution("x", "RUNNING")]
    found = read(
        "Execution ID,Query,Status,Run time,Data scanned\na,SELECT 7,SUCCEEDED,1.5 sec,9 B\n"
        "d,SELECT 8,Succeeded,1 min 2 sec,1.5 KB\ne,SELECT 9,Failed,250 ms,-\n"
        "y,SELECT 0,Queued,-,-\n",
        json.dumps({"QueryExecutions": batch, "UnprocessedQueryExecutionIds": [{"a": 1}]}),
        json.dumps({"QueryExecution": execution("c", "SUCCEEDED")}),
    )
    assert {each.engine for each in found} == {"trino"}
    assert facts(found, "database", "seconds", "bytes_read", "has_failed") == [
        ("SELECT 7 AS a", "app", 1.5, 9, False),
        ("SELECT 7 AS b", "app", 1.5, 9, True),
        ("SELECT 7 AS c", "app", 1.5, 9, False),
        ("SELECT 8", None, 62, 1536, False),
        ("SELECT 9", None, 0.25, None, True),
    ]


def test_json_that_is_still_being_written_loses_only_its_last_query():
    assert len(read(json.dumps([event("a"), event("b")])[:-30])) == 1


def test_a_csv_of_counts_may_have_a_title_and_use():
    found = read('Top queries\n\nCount;Statement;Seconds\n1;USE a;\n3;"SELECT\n1";2\n0;SELECT 2;\n')
    assert [each[:5] for each in found] == [("SELECT\n1", "log.0, line 5", "a", 3, 6)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "log.0 has no statements"),
        (b"\xff\x00" * 99, "log.0 has no statements"),
        ('\n{"a": nonsense, "b": "and so on"}', "log.0, line 2: .* not valid JSON"),
        ('{"a":' * 200_000, "line 1: .* nested too deeply"),
        (json.dumps(event(query=None)), "line 1: this query's record cannot be read"),
        (json.dumps(event()).replace("62.5", '"soon"'), "'soon' is not a duration"),
        ('statement,count\n"SELECT 1,1\nSELECT 2,1\n', "log.0, line 2"),
        ("query_id,state,query\na,FINI,SELECT 1\n", "line 2: 'FINI' is not the state of a query"),
        (
            "state,query,queued_time_ms,created,end\nFINISHED,SELECT 1,1.200,2024-03-01,2024-03-02",
            "line 2: '1.200' is not a whole number",
        ),
    ],
    ids=range(9),
)
def test_bad_input_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.slow
@pytest.mark.cluster
def test_the_log_of_a_real_hiveserver2(cluster):
    log = Path(next(each.log for each in cluster.services if each.name == "hiveserver2"))
    before = log.stat().st_size
    one, two = (transport.connect(cluster.hive)[0] for _ in range(2))

    def run(connection, sql, pause=0):
        with connection.cursor() as cursor, suppress(Exception):
            cursor.execute(sql)
            time.sleep(pause)

    insert = "INSERT INTO logged VALUES (1), (2)"
    fetch, failing = "-- all\nSELECT *\nFROM logged", "SELECT assert_true(n > 5) FROM logged"
    endless = "SELECT max(reflect('java.lang.Thread', 'sleep', 60000L + n)) FROM logged"
    try:
        run(one, "CREATE DATABASE logs_formats")
        run(one, "USE logs_formats")
        run(two, "USE logs_absent")
        run(one, "CREATE TABLE logged (n int)")
        run(one, "SET hive.tez.exec.print.summary=true")
        run(one, "SET hive.stats.column.autogather=false")
        run(one, "SET hive.logs.password=s3cr3t")
        run(one, insert)
        run(one, fetch, pause=2)
        run(one, failing)
        with one.cursor() as cursor:
            cursor.execute(endless, async_=True)
            run(two, "SELECT 'logged'")
            run(two, "SELECT n FROM logged")
            cursor.cancel()
    finally:
        run(two, "DROP DATABASE logs_formats CASCADE")
        one.close()
        two.close()
    found = {x.text: x for x in read(log.read_bytes()[before:]) if re.search(r"\blogged\b", x.text)}
    assert {text: (each.database, each.has_failed) for text, each in found.items()} == {
        **dict.fromkeys(["CREATE TABLE logged (n int)", insert, fetch], ("logs_formats", False)),
        **dict.fromkeys([failing, endless], ("logs_formats", True)),
        "SELECT 'logged'": (None, False),
        "SELECT n FROM logged": (None, True),
    }
    assert found[fetch].seconds >= 2
    assert (found[insert].files_written, found[insert].user) == (1, cluster.hive.user)
    assert found[insert].cpu_seconds > 0
    assert found[insert].settings == {
        "hive.tez.exec.print.summary": "true",
        "hive.stats.column.autogather": "false",
    }


@pytest.mark.slow
@pytest.mark.cluster
def test_the_history_of_a_real_trino(with_trino):
    import trino

    where = {"user": "ann", "catalog": "system", "schema": "runtime"}
    cursor = trino.dbapi.connect(
        with_trino.trino.url, **where, legacy_prepared_statements=True
    ).cursor()
    cursor.execute('SELECT "node_id" FROM nodes WHERE state <> ?', ["it's"]).fetchall()
    ids = [cursor.query_id]
    with pytest.raises(trino.exceptions.TrinoUserError) as failure:
        cursor.execute("SELECT absent").fetchall()
    ids.append(failure.value.query_id)
    with Trino(with_trino.trino) as own:
        ((own_id,),) = own.rows(
            "SELECT max(query_id) FROM system.runtime.queries WHERE query LIKE '%logs_own%'"
        )
    ids.append(own_id)

    def get(path):
        return web.session().get(with_trino.trino.url + path, headers={"X-Trino-User": "ann"})

    listed = read(json.dumps([x for x in get("/v1/query").json() if x["queryId"] in ids]))
    listed.sort(key=lambda each: each.started)
    assert [(x.database, x.has_failed, x.is_own, x.user) for x in listed] == [
        ("system:runtime", False, False, "ann"),
        ("system:runtime", True, False, "ann"),
        (None, False, True, with_trino.trino.user),
    ]
    assert listed[0].text.split() == [
        "SELECT",
        '"node_id"',
        "FROM",
        "nodes",
        "WHERE",
        "(state",
        "<>",
        "'it''s')",
    ]
    assert listed[0].seconds > 0 and listed[0].bytes_read > 0
    single = read(*(get(f"/v1/query/{each}").content for each in ids))
    assert [x._replace(origin="") for x in single] == [x._replace(origin="") for x in listed]

    rows = cursor.execute("SELECT * FROM queries ORDER BY created").fetchall()
    for header in ([], [[column[0] for column in cursor.description]]):
        with Path("queries.csv").open("w", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
                header + [x for x in rows if x[0] in ids]
            )
        assert [
            (x.has_failed, x.is_own, x.seconds) for x in read_entries([Path("queries.csv")])
        ] == [
            (x.has_failed, x.is_own, pytest.approx(x.seconds, rel=0.01, abs=0.05)) for x in listed
        ]
