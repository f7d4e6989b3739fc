import gzip
from pathlib import Path

import pytest

from harness.errors import HarnessError
from harness.history import query_log
from harness.maintain.survey import ranked
from harness.results.survey import TableFacts
from harness.workload import catalog
from support import in_process

ONE, TWO = "a" * 8 + "-0000-0000-0000-" + "0" * 12, "b" * 8 + "-0000-0000-0000-" + "0" * 12


def log(*statements):
    """Each is its text, or that with its seconds and its session."""
    lines = []
    for number, each in enumerate(statements):
        sql, seconds, session = (each, 1, ONE) if isinstance(each, str) else each
        start = f"2024-03-01T10:00:00,123  INFO [{session} HiveServer2-Pool: Thread-9] ql.Driver:"
        taken = f"Time taken: {seconds} seconds"
        lines += [
            f"{start} Compiling command(queryId=q{number}): {sql}",
            f"{start} Executing command(queryId=q{number}): {sql}",
            f"{start} Starting task [Stage-1:MAPRED] in serial mode",
            f"{start} Completed executing command(queryId=q{number}); {taken}",
        ]
    return "\n".join(lines) + "\n"


def read(text):
    Path("log").write_text(text)
    return query_log.read([Path("log")])


def test_statements_that_differ_in_literals_are_one_query_across_rotated_files():
    Path("h.log.1.gz").write_bytes(
        gzip.compress(log("select n from t where d in ('a', 'b')").encode())
    )
    latest = "SELECT n\n  FROM t -- a day\nWHERE d IN ('\n2024-03-01 10:00:00')"
    Path("h.log").write_text(log(latest, ("SELECT 1 FROM u", 9, ONE), "SET a=b", "DROP TABLE t"))
    found = query_log.read([Path("h.log.1.gz"), Path("h.log")])
    assert [(x.sql, x.runs, found.seconds(x)) for x in found.queries] == [
        ("SELECT 1 FROM u", 1, 9),
        (latest, 2, 2),
    ]
    assert found.passed_over.total() == 2


@pytest.mark.parametrize(
    ("statement", "query"),
    [
        ("INSERT OVERWRITE TABLE u PARTITION (d='x') SELECT n FROM t;", "SELECT n FROM t"),
        ("INSERT OVERWRITE DIRECTORY '/x' SELECT n FROM t", "SELECT n FROM t"),
        (
            "WITH w AS (SELECT n FROM t) INSERT INTO u SELECT * FROM w",
            "WITH w AS (SELECT n FROM t) SELECT * FROM w",
        ),
        ("FROM t INSERT INTO u SELECT n", "FROM t SELECT n"),
        ("CREATE TABLE u STORED AS ORC AS SELECT n FROM t", "SELECT n FROM t"),
        ("FROM t INSERT INTO u SELECT n INSERT INTO v SELECT n", None),
        ("INSERT INTO u VALUES (1)", None),
        ("SELECT TRANSFORM (n) USING 'script' AS m FROM t", None),
        ("SELECT reflect('a.B', 'c') FROM t", None),
        ("SELECT n FROM t\nOK", "SELECT n FROM t"),
        ("CREATE VIEW v AS SELECT n FROM t", None),
        ("SELECT n FROM t; DROP TABLE t", None),
        ("WITH w AS (SELECT 1) DELETE FROM t", None),
        ("MERGE INTO t USING u ON t.n = u.n WHEN MATCHED THEN DELETE", None),
    ],
)
def test_only_what_reads_is_taken(statement, query):
    assert [each.sql for each in read(log(statement)).queries] == ([query] if query else [])


def test_use_holds_for_its_own_session():
    found = read(
        log("USE app", ("USE other", 1, TWO), "SELECT 1 FROM t", ("SELECT n FROM t", 1, TWO))
    )
    assert [each.reads("app.t") for each in found.queries] == [True, False]


def test_a_table_of_statements_weights_the_workload():
    Path("sales.csv").write_text("id,price\n1,2\n")
    Path("ran.csv").write_text(
        '\ufeffCount;Statement\r\n90;"SELECT sum(price)\nFROM sales WHERE id = 1"\r\n\r\n'
        "9;SELECT max(id) FROM sales\r\n1;SELECT min(id) FROM sales\r\n500;SELECT 1 FROM other\r\n"
    )
    said = in_process("init", "sales.csv", "--query-log", "ran.csv", "--out", "own").stdout
    assert "Kept 2 of the log's 3 different queries, which cover 99% of the runs" in said
    assert catalog.find("own").definition.weights == {"q01": 90, "q02": 9}


@pytest.mark.parametrize(
    ("text", "message"),
    [("nothing\n", "log has no statements"), ("statement,count\nSELECT a, b FROM t,1\n", "line 2")],
)
def test_a_file_that_is_no_log_is_refused(text, message):
    with pytest.raises(HarnessError, match=message):
        read(text)


def test_a_survey_ranks_by_saving_and_by_use():
    def tables():
        return [
            TableFacts(name="a.lost", error="no"),
            TableFacts(name="a.fine", format="orc", files=1, files_after_compaction=1, bytes=10**8),
            TableFacts(
                name="a.text", format="text", files=1, files_after_compaction=1, bytes=10**8
            ),
            TableFacts(name="a.small", format="orc", files=500, files_after_compaction=1),
        ]

    assert [(x.name, x.next) for x in ranked(tables(), None, "")] == [
        ("a.small", "harness compact --table a.small"),
        ("a.text", "harness init --table a.text --out text"),
        ("a.fine", None),
        ("a.lost", None),
    ]
    assert ranked(tables(), read(log("SELECT 1 FROM a.text")), "")[0].name == "a.text"
