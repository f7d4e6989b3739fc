import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import api
from harness.connect.yarn import OWN_TAG
from harness.errors import InputError
from harness.history import meaning, shapes
from harness.history.logs.entry import LogEntry
from harness.history.query_log import Log
from harness.history.usage import LogUsage
from harness.history.warehouse import View, Warehouse
from harness.infer.from_log import LogChooser
from harness.maintain.survey import ranked
from harness.results import history
from harness.results.survey import TableFacts
from harness.workload import catalog
from sources.right_answers import duckdb_answers
from support import in_process

CASES = Path(__file__).parent / "cases"
EVENTS = "id,country,kind,amount,day\n" + "".join(
    f"{n},{['fr', 'it', 'de'][n % 3]},{'ab'[n % 2]},{3 * n},2020-02-{n:02d}\n" for n in range(1, 21)
)


def ran(sql, seconds=1, database=None, **more):
    return LogEntry(sql, "log, line 1", database, seconds=seconds, **more)


def warehouse(*tables, **views):
    found = Warehouse(tables or ["app.events"], own_database="harness")
    for name, sql in views.items():
        found.add(f"app.{name}", View(sql, "app"))
    return found


def learn(entries, known=None, objection=lambda query: None):
    chooser = LogChooser(Log(entries), known or warehouse())
    chooser.for_tables(["app.events"], "app")
    return chooser.choose(objection, ["app.events"])


def init(*logs, **options):
    Path("events.csv").write_text(EVENTS)
    return api.init("events.csv", out="own", query_log=logs, **options)


def init_case(case, **options):
    return init(*sorted((CASES / case).iterdir()), **options)


@pytest.mark.parametrize(
    ("case", "weights", "covered", "total"),
    [
        ("share-hides-skipped", [1], 2, 902),
        ("quiet-rotated", [1, 2], 40.5, 40.5),
        ("starting-command", [2, 1], 3, 3),
        ("pipes", [1, 2], 40.5, 40.5),
        ("parens", [1], 9, 9),
        ("history-quoted-names", [1, 1], 96.3, 96.3),
        ("use-leaks", [1], 50, 50),
    ],
)
def test_logs_as_servers_write_them(case, weights, covered, total):
    new = init_case(case)
    assert list(new.definition.weights.values()) == weights
    compiling = 0.31  # each statement's 0.1 s may count
    assert new.history.covered_seconds == pytest.approx(covered, abs=compiling)
    assert new.history.seconds == pytest.approx(total, abs=compiling)
    assert history.read(Path("own")) == new.history
    assert all(duckdb_answers("own", Path("events.csv"))[0].values())


def test_a_quoted_name_of_athena_is_a_column():
    init_case("history-quoted-names")
    answers = duckdb_answers("own", Path("events.csv"))[0]
    assert [len(answers[name]) for name in ("q01", "q02")] == [3, 2]


def test_what_is_left_out_is_listed_with_its_share():
    Path("events.csv").write_text(EVENTS)
    log = CASES / "share-hides-skipped" / "hs2.log"
    said = in_process("init", "events.csv", "--query-log", log, "--out", "own").stdout
    said = " ".join(said.split())
    assert "cover 0% of the time spent on events" in said
    assert "99.8%" in said
    assert "fills several tables" in said


@pytest.mark.parametrize(
    ("name", "column"), [("app.events", "country"), ("staging.events", "kind")]
)
def test_each_session_has_its_own_database(name, column):
    with pytest.raises(InputError, match=r"app\.events and of staging\.events.*--name"):
        init_case("two-sessions")
    (sql,) = init_case("two-sessions", name=name).queries.values()
    assert f"GROUP BY {column}" in sql


def test_another_sessions_use_hides_nothing():
    assert init_case("use-leaks", name="app.events").definition.weights == {"q01": 1}


@pytest.mark.parametrize(
    ("statement", "query"),
    [
        ("INSERT OVERWRITE TABLE u PARTITION (d='x') SELECT n FROM t;", "SELECT n FROM t"),
        ("INSERT OVERWRITE DIRECTORY '/x' SELECT n FROM t", "SELECT n FROM t"),
        ("INSERT INTO u (n) ((SELECT n FROM t))", "SELECT n FROM t"),
        (
            "INSERT INTO u (SELECT n FROM t) UNION ALL (SELECT 1)",
            "(SELECT n FROM t) UNION ALL (SELECT 1)",
        ),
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
        ("SELECT n FROM t; DROP TABLE t", None),
        ("WITH w AS (SELECT 1) DELETE FROM t", None),
        ("MERGE INTO t USING u ON t.n = u.n WHEN MATCHED THEN DELETE", None),
    ],
)
def test_only_what_reads_is_taken(statement, query):
    if query:
        assert meaning.query_of(statement, "hive") == query
    else:
        with pytest.raises(meaning.UnmeasurableError):
            meaning.query_of(statement, "hive")


@given(st.lists(st.text("'\"\\-/*`a1 \n;"), min_size=1, max_size=4), st.integers())
def test_literals_never_change_a_shape(texts, number):
    listed = ", ".join("'" + x.replace("\\", "\\\\").replace("'", "\\'") + "'" for x in texts)
    found = shapes.shaped(
        f"select /* 'x */ a1\nFROM `t` where s in ({listed}) and n={number};", "hive"
    )
    assert found.shape == "select a1 from t where s in (?) and n=?"
    assert len(found.literals) == len(texts) + 1


def test_a_query_is_one_however_it_is_spelled_and_wherever_it_ran():
    chosen = learn(
        [
            ran("SELECT count(*) FROM app.events WHERE app.events.id IN (1, 2)"),
            ran("select COUNT(*)\nfrom `events` where events.id in (3) -- today", database="app"),
            ran("INSERT INTO daily SELECT count(*) FROM events WHERE events.id IN (4)"),
            ran('SELECT count(*) FROM hive.app.events WHERE events."id" IN (5)', engine="trino"),
            ran("SELECT count(*) FROM events WHERE events.id IN (6)", has_failed=True),
            ran("SELECT count(*) FROM events WHERE events.id IN (7)", database="other"),
            ran(f"SELECT count(*) FROM app.events WHERE events.id IN (8)\n-- {OWN_TAG}"),
            ran("INSERT INTO harness.events_orc SELECT * FROM app.events"),
        ]
    )
    assert chosen.keys["weights"] == {"q01": 4}
    assert (chosen.history.engines, chosen.history.seconds) == ({"hive": 3, "trino": 1}, 4)


def test_a_query_through_views_is_measured_on_their_definitions():
    known = warehouse(
        big="CREATE VIEW big AS SELECT * FROM events WHERE amount > 9 -- large",
        french="SELECT id FROM app.big WHERE country = 'fr'",
        loop="SELECT * FROM loop JOIN events",
    )
    chosen = learn(
        [ran("SELECT max(french.id) FROM french", 7), ran("SELECT 1 FROM app.loop")], known
    )
    assert [" ".join(query.text.split()) for query in chosen.queries] == [
        "SELECT max(french.id) FROM (SELECT id FROM (SELECT * FROM `app`.`events` "
        "WHERE amount > 9 ) `big` WHERE country = 'fr' ) `french`"
    ]
    assert chosen.history.tables["app.events"].views == ["app.big", "app.french", "app.loop"]
    assert "reads itself" in chosen.history.left_out[0].reason


def test_the_coverage_counts_all_time_on_the_table_and_lists_the_rest():
    chosen = learn(
        [
            ran("SELECT max(id) FROM app.events", 10),
            ran("SELECT nonsense ((( FROM app.events e WHERE x = 'secret'", 40),
            ran("SELECT min(id) FROM events", 30),
            ran("SELECT gone FROM app.events", 15),
            ran("INSERT INTO app.events SELECT * FROM app.raw", 5),
            ran("SELECT events FROM app.raw", 1000),
            ran("DESCRIBE app.events", 1000),
        ],
        warehouse("app.events", "staging.events", "app.raw"),
        lambda query: "It has no column." if "gone" in query.text else None,
    )
    assert "cover 10% of the time spent on app.events (10 of 100 s)" in chosen.notes[0]
    left_out = chosen.history.left_out
    causes = ["cannot be read", "could be in app or staging", "no column", "writes app.events"]
    assert [each.seconds for each in left_out] == [40, 30, 15, 5]
    assert all(cause in each.reason for cause, each in zip(causes, left_out, strict=True))
    assert "secret" not in chosen.history.model_dump_json()


def test_a_temporary_table_hides_the_stored_one_in_its_own_session():
    statements = [
        ("CREATE TEMPORARY TABLE events AS SELECT * FROM other.x", 1),
        ("SELECT max(id) FROM events", 1),
        ("SELECT min(id) FROM events", 2),
        ("DROP TABLE events", 1),
        ("CREATE TEMPORARY TABLE t AS SELECT 1 AS id", 1),
        ("SELECT 1 FROM events JOIN app.t USING (id)", 1),
    ]
    chosen = learn([ran(sql, database="app", session=each) for sql, each in statements])
    assert [query.text for query in chosen.queries] == ["SELECT min(id) FROM `app`.`events`"]
    assert [x.reason for x in chosen.history.left_out] == ["It reads the temporary table app.t."]
    assert not chosen.history.tables["app.events"].writers


def test_reads_that_cannot_be_measured_still_count_and_show_no_secret():
    statements = [
        "SELECT max(id) FROM events",
        "CREATE VIEW v AS SELECT id FROM events",
        "SELECT max(id) FROM v",
        "ALTER VIEW v AS SELECT id FROM other.x",
        "EXPLAIN ANALYZE SELECT 1 FROM events",
        "SELECT aes_encrypt(kind, 'hunter2') FROM events",
        "SELECT 1 FROM events WHERE password = 'hunter2",
    ]
    chosen = learn([ran(each, database="app") for each in statements])
    assert (chosen.history.covered_seconds, chosen.history.seconds) == (1, 5)
    assert "hunter2" not in chosen.history.model_dump_json() + chosen.queries[0].text


def test_the_examples_follow_the_logs_own_mix_of_literals():
    sql = "SELECT count(*) FROM app.events WHERE id < {}"
    entries = [ran(sql.format(9 if n % 3 else n), 1 if n % 3 else n) for n in range(10, 3000)]
    chosen = learn(entries)
    common, rare = (query.text for query in chosen.queries)
    assert (common, chosen.keys["examples"]) == (sql.format(9), {"q01": {"q01_2": 0.333333}})
    assert rare != common
    assert learn(entries).queries == chosen.queries


def test_examples_share_their_querys_weight():
    Path("ran.csv").write_text(
        '\ufeffCount;Statement\r\n60;"SELECT sum(amount)\nFROM events WHERE id = 1"\r\n\r\n'
        "30;SELECT sum(amount) FROM events WHERE id = 2\r\n9;SELECT max(id) FROM events\r\n"
        "1;SELECT min(id) FROM events\r\n500;SELECT 1 FROM other\r\n"
    )
    assert (
        "Kept 2 of the log's 3 different queries, which cover 99% of the runs"
        in (init("ran.csv").notes[0])
    )
    own = catalog.find("own")
    assert own.definition.weights == {"q01": 90, "q02": 9}
    weights = {x.name: round(own.definition.weight(x.name)) for x in own.queries(["q01"])}
    assert weights == {"q01": 60, "q01_2": 30}
    assert duckdb_answers("own", Path("events.csv"))[0] == {
        "q01": [[3]],
        "q01_2": [[6]],
        "q02": [[20]],
    }
    shutil.rmtree("own/queries/examples")
    with pytest.raises(InputError, match="example 'q01_2'"):
        own.queries(None)


@pytest.mark.parametrize(
    "condition",
    [
        "day > date_sub(current_date, 7)",
        "datediff(current_timestamp(), day) < 7",
        "day > '{week_ago}' AND day > '2001-01-01'",
        "day > '{week_ago}' AND day < '{tomorrow}'",
    ],
)
def test_the_last_seven_days_are_those_of_the_data(condition):
    lines = []
    for number in range(3):
        day = datetime(2023, 3, 5) + timedelta(days=number)
        sql = "SELECT count(*) FROM events WHERE " + condition
        sql = sql.format(
            week_ago=(day - timedelta(days=7)).date(), tomorrow=day.date() + timedelta(1)
        )
        start = f"{day:%Y-%m-%d}T10:00:00,123  INFO [main] ql.Driver:"
        lines += [f"{start} Executing command(queryId=q{number}): {sql}"]
    Path("hs2.log").write_text("\n".join(lines))
    init("hs2.log")
    assert duckdb_answers("own", Path("events.csv"))[0] == {"q01": [[7]]}


@pytest.mark.parametrize(
    ("value", "day"),
    [("20200217", "2020-02-17"), ("2020/02/17 x", "2020-02-17"), ("17-02-2020 x", "2023-03-05")],
)
def test_today_is_read_from_text_and_numbers_or_else_from_the_log(value, day):
    Path("events.csv").write_text(f"id,dt\n1,{value}\n")
    sql = "SELECT CAST(current_date AS string) FROM events WHERE dt <> CAST(current_date AS string)"
    Path("log").write_text(f"2023-03-05T10:00:00,123 INFO Executing command(queryId=q): {sql}")
    api.init("events.csv", out="own", query_log="log", reading=api.ReadingOptions(texts=["dt"]))
    assert duckdb_answers("own", Path("events.csv"))[0] == {"q01": [[day]]}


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
        ("a.text", "harness advise --table a.text --out text"),
        ("a.fine", None),
        ("a.lost", None),
    ]
    usage = LogUsage(
        Log([ran("SELECT 1 FROM app.v")]), warehouse("a.text", v="SELECT * FROM a.text")
    )
    assert ranked(tables(), usage, "")[0].name == "a.text"
