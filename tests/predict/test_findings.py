import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet
import pytest

from harness.engines.pushdown import HIVE_ON_TEZ, SPARK, TRINO
from harness.predict import findings
from harness.sql.spec import Spec
from harness.verify.duckdb_reference import DuckDbReference, LocalTable
from harness.workload.layout import Layout
from harness.workload.schema import Definition

TYPES = {"n": "int", "code": "string", "dt": "string", "d": "date", "ts": "timestamp"}
TYPES |= {"price": "decimal(9,2)"}
DERIVED = {
    "day": ("string", "substr(dt, 1, 4) || '-' || substr(dt, 6, 2) || '-' || substr(dt, 9, 2)"),
    "month": ("string", "substr(dt, 1, 4) || '-' || substr(dt, 6, 2)"),
    "y": ("int", "year(d)"),
    "m": ("int", "month(d)"),
    "digit": ("int", "n % 10"),
}
TABLE = {
    "name": "t",
    "columns": [{"name": name, "type": type} for name, type in TYPES.items()],
    "derived": [{"name": x, "type": type, "expression": sql} for x, (type, sql) in DERIVED.items()],
}
WORKLOAD = Definition(format=2, name="w", layouts={"text": {"format": "text"}}, tables=[TABLE])


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    codes = ["", "a", "ab", "ab'", "abc", "abz", "ac", "b", "7", "8", "08", "臺北", "臺南"]
    moments = [datetime(2019, 12, 30) + timedelta(hours=6 * n) for n in range(1500)]
    rows = [
        (n, codes[n % 13], f"{at:%Y/%m/%d %H:%M}", date(*at.timetuple()[:3]), at, Decimal(n) / 4)
        for n, at in enumerate(moments)
    ]
    columns = zip(*rows, [None] * len(TYPES), strict=True)
    file = tmp_path_factory.mktemp("rows") / "t.parquet"
    pyarrow.parquet.write_table(pa.table(list(map(list, columns)), list(TYPES)), file)
    return DuckDbReference([LocalTable(WORKLOAD.tables[0], file)])


def found(sql, reference=None, rules=HIVE_ON_TEZ, **storage):
    sql = sql if "SELECT" in sql else f"SELECT count(*) FROM t WHERE {sql}"
    queries = [SimpleNamespace(name="q", sql=sql)]
    size = {} if storage.get("format") == "iceberg" else {"source_mb_per_file": 9}
    layouts = {"new": Layout(**{"format": "orc"} | size | storage)}
    own = findings.of(queries, WORKLOAD, layouts, {}, rules)
    return findings.checked(own, queries, reference, "all rows") if reference else own


@pytest.mark.parametrize(
    ("condition", "storage", "effect", "reason"),
    [
        ("upper(day) = 'a'", {"partition_by": ["day"]}, "partitions", "partitioned by day"),
        ("n = 1", {"bucket_by": ["n"], "buckets": 4}, "buckets", "bucketed by n"),
        ("n > 1", {"sort_by": ["n"]}, "row groups", "are sorted by n."),
        ("n > 1", {"sort_by": ["d", "n"]}, "row groups", "by d first, so little"),
        ("n > 1", {}, "row groups", "not sorted by n, so little"),
        ("n = 1", {"bloom_filters": ["n"]}, "bloom filters", "bloom filters on n"),
        ("n = 1", {"format": "text"}, "nothing", "no minimums"),
        ("price > 1", {"format": "parquet"}, "nothing", "type DECIMAL in Parquet"),
        ("n = 1 AND price > 1", {"format": "parquet"}, "nothing", "on price makes the engine"),
        ("code LIKE '%a'", {}, "nothing", "such a pattern"),
        ("lower(code) = 'a'", {}, "nothing", "inside an expression"),
        ("n < price", {}, "nothing", "one column with a constant"),
        ("day = '2020-02-02'", {"sort_by": ["dt"]}, "nothing", "computed from dt"),
        ("dt > '2020'", {"partition_by": ["year(dt)"]}, "row groups", "a condition on dt_year"),
    ],
)
def test_a_condition_is_explained(condition, storage, effect, reason):
    first, *_ = found(condition, **storage)
    assert (first.effect, first.rewrite) == (effect, None)
    assert reason in first.reason


@pytest.mark.parametrize(
    ("sql", "condition", "reason"),
    [
        ("SELECT * FROM (SELECT n FROM t LIMIT 5) few WHERE n > 3", "n > 3", "A LIMIT"),
        ("SELECT * FROM t a LEFT JOIN t b ON a.n = b.n AND a.n > 3", "a.n > 3", "outer join"),
        ("SELECT code FROM t GROUP BY code HAVING sum(n) > 3", "sum(n) > 3", "an aggregate"),
        ("SELECT * FROM t a JOIN t b ON a.n < b.n", "a.n < b.n", "several tables"),
        ("SELECT n FROM t GROUP BY n HAVING count(*) > 3", "count(*) > 3", "an aggregate"),
        ("rand() < 0.1", "rand() < 0.1", "the row alone"),
        ("n IN (SELECT 1)", "n IN (SELECT 1)", "a subquery"),
    ],
)
def test_a_condition_that_reaches_no_scan_is_explained(sql, condition, reason):
    (only,) = found(sql if sql.startswith("SELECT") else f"SELECT * FROM t WHERE {sql}")
    assert (only.condition.lower(), only.effect, only.table) == (condition.lower(), "nothing", "")
    assert reason in only.reason


def test_a_condition_that_reaches_a_scan_by_another_name_is_listed_once():
    sql = "SELECT * FROM (SELECT n AS k FROM t) a JOIN t b ON a.k = b.n WHERE k > 3"
    assert [(each.table, each.condition) for each in found(sql)] == [("t", "n > 3")]


def between(column, first, beyond, type=""):
    return f"{column} >= {type}'{first}' AND {column} < {type}'{beyond}'"


@pytest.mark.parametrize(
    ("condition", "rewrite"),
    [
        ("code LIKE 'ab%'", between("code", "ab", "ac")),
        ("code LIKE '臺北%'", between("code", "臺北", "臺匘")),
        (r"code LIKE 'ab\'%'", between("code", r"ab\'", "ab(")),
        ("code NOT LIKE 'ab%'", f"NOT ({between('code', 'ab', 'ac')})"),
        ("code LIKE 'ab'", "code = 'ab'"),
        ("code LIKE 'a_%'", None),
        ("code LIKE 'a%' OR n = 1", f"({between('code', 'a', 'b')}) OR n = 1"),
        ("substr(code, 1, 2) = 'ab'", between("code", "ab", "ac")),
        ("substr(code, 1, 2) <= 'ab'", "code < 'ac'"),
        ("substr(code, 1, 2) = 'a'", None),
        ("substr(code, 2, 1) = 'b'", None),
        ("year(d) = 2020", between("d", "2020-01-01", "2021-01-01", "DATE ")),
        ("2019 < year(d)", "d >= DATE '2020-01-01'"),
        ("year(d) <> 2020", "d < DATE '2020-01-01' OR d >= DATE '2021-01-01'"),
        ("y BETWEEN 2019 AND 2020", between("d", "2019-01-01", "2021-01-01", "DATE ")),
        ("year(d) = 9999", None),
        ("month(d) = 2", None),
        ("date_format(d, 'yyyyMM') = '202002'", between("d", "2020-02-01", "2020-03-01", "DATE ")),
        ("CAST(d AS STRING) >= '2020-02-29'", "d >= DATE '2020-02-29'"),
        ("d <= TIMESTAMP '2020-02-29 12:00:00'", None),
        ("CAST(n AS STRING) IN ('7', '8')", "n IN (7, 8)"),
        ("CAST(n AS STRING) > '7'", None),
        ("code = 7", "code = '7'"),
        ("code > 7", None),
    ],
)
def test_a_condition_is_restated_on_the_bare_column(reference, condition, rewrite):
    for checker in (None, reference):
        assert [each.rewrite for each in found(condition, checker, SPARK)] == [rewrite]


@pytest.mark.parametrize(
    ("condition", "key", "added"),
    [
        ("dt BETWEEN '2020/02/12 08' AND '2020/02/12 13'", "day", "day = '2020-02-12'"),
        ("dt > '2020/02/12 08:00'", "month", "month >= '2020-02'"),
        ("dt LIKE '2020/02%'", "day", "day LIKE '2020-02-%'"),
        ("substr(dt, 1, 10) = '2020/02/17'", "day", "day = '2020-02-17'"),
        ("day IN ('2020-02-17', '2020-03-01')", "month", "month IN ('2020-02', '2020-03')"),
        ("d < DATE '2020-01-01'", "y", "y <= 2019"),
        ("d <= DATE '2020-01-01'", "y", "y <= 2020"),
        ("d = '2020-02-01'", "m", "m = 2"),
        ("n = 17", "digit", "digit IS NOT DISTINCT FROM CAST(CAST(17 AS INT) % 10 AS INT)"),
        (
            "d > date_sub('2020-01-03', 7)",
            "y",
            "y >= CAST(year(CAST(date_sub('2020-01-03', 7) AS DATE)) AS INT)",
        ),
        ("d > '2020-02-01'", "m", None),
        ("d <> '2020-02-01'", "y", None),
        ("n > 17", "digit", None),
        ("y = 2020 AND d > '2020-02-01'", "y", None),
    ],
)
def test_the_implied_condition_on_a_partition_key_is_added(reference, condition, key, added):
    for checker in (None, reference):
        rewrite = found(condition, checker, format="text", partition_by=[key])[-1].rewrite
        assert rewrite == (added and f"{condition} AND {added}")


def test_a_date_is_hidden_from_hive_only_where_that_frees_another_condition(reference):
    both = found("code LIKE 'a%' AND d >= DATE '2020-01-01'", reference, format="parquet")
    assert {each.rewritten_query.partition("WHERE ")[2] for each in both} == {
        "code >= 'a' AND code < 'b' AND greatest(d, d) >= DATE '2020-01-01'"
    }
    for alone in ("d >= DATE '2020-01-01'", "year(d) = 2020"):
        assert found(alone, format="parquet")[0].rewrite is None


@pytest.mark.parametrize(
    ("condition", "rewrite"),
    [
        ("CAST(n AS BIGINT) > 7", "n > 7"),
        ("to_date(ts) <= '2020-02-29'", "ts < TIMESTAMP '2020-03-01 00:00:00'"),
        ("CAST(ts AS DATE) < DATE '2020-02-29'", "ts < TIMESTAMP '2020-02-29 00:00:00'"),
        ("d < TIMESTAMP '2020-02-29 00:00:00'", "d < DATE '2020-02-29'"),
    ],
)
def test_a_cast_of_the_column_is_removed_for_hive(reference, condition, rewrite):
    assert [each.rewrite for each in found(condition, reference)] == [rewrite]


def test_nothing_is_proposed_that_the_engine_does_itself():
    (own,) = found("code LIKE 'a%'", rules=TRINO)
    assert (own.effect, own.rewrite) == ("row groups", None)


def test_a_rewrite_that_changes_the_rows_is_dropped_from_the_query_too(reference):
    wrong, right = found("code = 8 AND year(d) < 2020", reference, SPARK)  # a code is written `08`
    assert (wrong.rewrite, wrong.rewritten_query, wrong.checked_on) == (None, None, None)
    assert ["written alike" in each.reason for each in (wrong, right)] == [True, False]
    assert right.checked_on == "all rows"
    assert right.rewritten_query.endswith("WHERE code = 8 AND d < DATE '2020-01-01'")


@pytest.mark.parametrize(
    ("rows", "rewritten"),
    [
        ("t -- why\nWHERE (YEAR( d )<2020) -- end", "year(d) < 2020 AND y < 2020"),
        ("t a JOIN t b ON a.n = b.n AND YEAR( b.d )<2020", "year(b.d) < 2020 AND b.y < 2020"),
        ("t JOIN other.u ON n = k WHERE YEAR( d )<2020", "year(t.d) < 2020 AND t.y < 2020"),
        ("(SELECT d FROM t) s WHERE YEAR( d )<2020", None),
    ],
)
def test_the_rest_of_the_query_stays_as_written(rows, rewritten):
    *_, own = found(sql := f"SELECT 1 FROM {rows}", format="text", partition_by=["y"])
    assert own.rewritten_query == (rewritten and re.sub("YEAR.*2020", rewritten, sql))


def test_a_users_table_is_explained_as_it_is_stored():
    table = TABLE | {"table": {"name": "app.t"}}
    layouts = {"current": {"format": "table"}}
    workload = Definition(format=2, name="w", layouts=layouts, tables=[table])
    spec = Spec({}, {"d": "date"}, "orc", "zlib", sort_by=["n"])
    query = SimpleNamespace(name="q", sql="SELECT 1 FROM t WHERE y = 2020 AND n = 1")
    own = findings.of([query], workload, workload.layouts, {"t": spec}, HIVE_ON_TEZ)
    assert [each.reason for each in own] == [
        "The table is partitioned by d.",
        "The files are sorted by n.",
    ]
