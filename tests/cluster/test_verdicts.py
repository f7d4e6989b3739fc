"""What the harness makes of the real Hive's answers."""

import pytest

import support
from harness.connect import fair
from harness.connect.hive import QueryError
from harness.engines.hive import HiveSession
from harness.infer import scripts
from harness.measure import questions
from harness.sql.names import replace_tables
from harness.verify.judge import VECTORISATION, Judge, Response
from harness.workload import catalog
from support import CHECKOUT, harness, saved

CASES = CHECKOUT / "tests/verify/cases"
ROWS, LOST, SHIFTED = "t__text", "t_lost", "t_shifted"
NUMBERED = "(SELECT *, row_number() OVER (PARTITION BY city ORDER BY year(d) DESC) AS n FROM t) x"


def drafted(folder):
    files = [CASES / "t.csv", "--queries", CASES / "queries.sql", "--text", "code"]
    harness("init", *files, "--out", folder / "t")
    return folder / "t"


# First, because `loaded` holds the cluster's lock from its first use on.
@pytest.mark.slow
def test_only_hives_own_fault_among_the_cases_is_not_verified(cluster, tmp_path):
    bench = ["bench", "--dataset", drafted(tmp_path), "--layouts", "text,parquet", "--runs", 1]
    shown = harness(*bench, "--out", "out", status=1, TZ="Asia/Taipei").stdout
    cells = saved(tmp_path / "out")["measurements"]
    assert len(cells) == 2 * len(scripts.read(CASES / "queries.sql", {}).queries)
    others = {(cell["query"], cell["answer"]) for cell in cells if cell["answer"] != "verified"}
    assert others == {("trunc_month", "mismatch")}
    assert f"SET {VECTORISATION}=false" in shown


@pytest.fixture(scope="module")
def loaded(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("verdicts")
    workload = catalog.find(str(drafted(folder)))
    planted = {
        LOST: f"SELECT * FROM {ROWS} WHERE id <> 2",
        SHIFTED: f"SELECT id, city, qty, date_add(d, 1) AS d FROM {ROWS}",
    }
    with (
        support.loaded(workload, None, folder, layouts=["text"]) as ready,
        fair.connect(cluster.hive, {}) as hive,
    ):
        for name, rows in planted.items():
            hive.run(f"CREATE OR REPLACE VIEW {name} AS {rows}")
        yield HiveSession(hive), ready
        for name in planted:
            hive.run(f"DROP VIEW {name}")


def judged(loaded, sql, views, duckdb_sql=None):
    hive, ready = loaded
    asked = catalog.QueryFile("q", sql, duckdb_sql)
    (question,) = questions.ask([asked], {}, ready.workload, ready.tables["t"].reference)
    for view in views:
        question.judge.judge(Response(view, {"t": view}, hive.run(question.on({"t": view})), hive))
    return list(question.judge.verdicts.values())


def states(*arguments, **options):
    return [verdict.state for verdict in judged(*arguments, **options)]


def test_hives_own_fault_is_a_mismatch_with_its_cure(loaded):
    (verdict,) = judged(loaded, "SELECT trunc(d, 'MONTH') FROM t WHERE id = 2", [ROWS])
    assert (verdict.state, verdict.cure) == ("mismatch", {VECTORISATION: "false"})
    rows = verdict.difference
    assert (rows.found, rows.expected) == ([("1970-01-01",)], [("2024-02-01",)])
    assert loaded[0].run(f"SET {VECTORISATION}").rows == [(f"{VECTORISATION}=true",)]


@pytest.mark.parametrize(
    ("sql", "views"),
    [
        ("SELECT id FROM t", [LOST, ROWS]),
        ("SELECT id, d FROM t WHERE id = 1", [ROWS, SHIFTED]),
        ("SELECT id, qty FROM t WHERE qty IS NOT NULL SORT BY qty DESC LIMIT 3", [ROWS, LOST]),
    ],
)
def test_a_planted_wrong_answer_is_a_mismatch(loaded, sql, views):
    assert states(loaded, sql, views) == ["verified" if x == ROWS else "mismatch" for x in views]


def test_a_reference_that_alone_differs_is_disputed(loaded):
    sql = "SELECT city FROM t WHERE id = 1"
    assert states(loaded, sql, [ROWS, LOST], "SELECT 'Oslo'") == ["disputed"] * 2


def test_without_a_reference_ties_pass_and_a_lost_row_does_not(loaded):
    """Paris has three rows of 2024, and any may be the first."""
    hive, _ = loaded
    sql = f"SELECT id, soundex(city) FROM {NUMBERED} WHERE n = 1 AND city = 'Paris'"
    judge, execution = Judge(sql), hive.run(replace_tables(sql, {"t": ROWS}))

    def state(ids):
        execution.rows[:] = [(each, "P620") for each in ids]
        return judge.judge(Response(str(ids), {"t": ROWS}, execution, hive)).state

    assert [state(ids) for ids in ([1], [2], [7])] == ["consistent"] * 3
    assert [state(ids) for ids in ([11], [])] == ["mismatch"] * 2


def test_without_a_reference_any_rows_of_the_table_pass_a_limit(loaded):
    hive, _ = loaded
    sql = "SELECT id, soundex(city) FROM t LIMIT 1"
    judge, execution = Judge(sql), hive.run(replace_tables(sql, {"t": ROWS}))
    found = []
    for row in [(1, "P620"), (12, "O240"), (12, "P620")]:
        execution.rows[:] = [row]
        found.append(judge.judge(Response(row, {"t": ROWS}, execution, hive)).state)
    assert found == ["consistent", "consistent", "mismatch"]


def test_an_answer_past_the_limit_fails_and_the_connection_goes_on(loaded, monkeypatch):
    hive, _ = loaded
    monkeypatch.setattr("harness.connect.hive.ROW_LIMIT", 11)
    with pytest.raises(QueryError, match="over 11 rows"):
        hive.run(f"SELECT id FROM {ROWS}")
    assert hive.run("SELECT 1").rows == [(1,)]
