import pytest

from harness.predict import scans
from harness.predict.scans import Condition
from harness.workload import catalog
from harness.workload.schema import Definition

TPCH = catalog.find("tpch")
TABLES = {"a": ["k", "x", "y"], "b": ["k", "u", "v"]}
WORKLOAD = Definition(
    format=2,
    name="two",
    layouts={"text": {"format": "text"}},
    tables=[
        {"name": name, "columns": [{"name": x, "type": "int"} for x in own] + [{"name": name * 2}]}
        for name, own in TABLES.items()
    ],
)


def reaching(sql):
    return [
        f"{scan.table}: " + "; ".join(sorted(x.sql.replace("`", "") for x in scan.conditions))
        for scan in scans.of(sql, WORKLOAD).scans
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A WHERE A.X = 1 AND (y > 2 AND rand() < k)", ["a: x = 1; y > 2"]),
        ("(SELECT x + 1 AS z FROM a) s WHERE z * 2 = 4", ["a: (x + 1) * 2 = 4"]),
        ("(SELECT * FROM a LIMIT 5) s WHERE x = 1", ["a: "]),
        ("(SELECT x, sum(y) t FROM a GROUP BY x) s WHERE x = 1 AND t > 2", ["a: x = 1"]),
        ("(SELECT max(y) t FROM a) s WHERE t > 2", ["a: "]),
        ("(SELECT x FROM a GROUP BY x WITH ROLLUP) s WHERE x IS NULL", ["a: "]),
        ("a GROUP BY x HAVING x = 1 AND count(*) > 2", ["a: x = 1"]),
        (
            "(SELECT x, y, rank() OVER (PARTITION BY x ORDER BY y) r FROM a) s "
            "WHERE x = 1 AND y = 2 AND r = 3",
            ["a: x = 1"],
        ),
        ("(SELECT x FROM a UNION ALL SELECT u FROM b) s WHERE x = 1", ["a: x = 1", "b: u = 1"]),
        ("a JOIN b ON a.k = b.k WHERE a.k IN (1, 2)", ["a: k IN (1, 2)", "b: k IN (1, 2)"]),
        ("a JOIN b USING (k) WHERE b.k = 1", ["a: k = 1", "b: k = 1"]),
        ("a, b WHERE x = u AND u > 1", ["a: x > 1", "b: u > 1"]),
        ("a LEFT JOIN b ON x = u AND y = 1 AND v = 2", ["a: ", "b: v = 2"]),
        ("a LEFT JOIN b ON x = u AND u = 2", ["a: ", "b: u = 2"]),
        ("a LEFT JOIN b ON x = u WHERE x = 1 AND v IS NULL", ["a: x = 1", "b: u = 1"]),
        ("a LEFT JOIN b ON x = u WHERE nvl(v, 0) = 0", ["a: ", "b: "]),
        ("a LEFT JOIN b ON x = u AND y = 1 WHERE v = 2", ["a: y = 1", "b: v = 2"]),
        ("a RIGHT JOIN b ON x = u AND y = 1 AND v = 2", ["a: y = 1", "b: "]),
        ("a FULL JOIN b ON x = u AND y = 1 AND v = 2", ["a: ", "b: "]),
        (
            "a LEFT SEMI JOIN b ON a.x = b.u AND b.v = 2 WHERE x = 1",
            ["a: x = 1", "b: u = 1; v = 2"],
        ),
        ("a, b WHERE x = 1 AND u = 2 OR x = 3", ["a: x = 1 OR x = 3", "b: "]),
        ("a WHERE EXISTS (SELECT 1 FROM b WHERE u = x AND v = 1)", ["a: ", "b: v = 1"]),
        ("a LATERAL VIEW explode(array(x, y)) t AS e WHERE e = 1 AND k = 2", ["a: k = 2"]),
        ("a JOIN other.b ON x = b.u WHERE b.u = 1", ["a: x = 1"]),
    ],
)
def test_conditions_reach_the_tables_that_they_may_filter(rows, expected):
    assert reaching(f"SELECT count(*) FROM {rows}") == expected


def test_each_use_of_a_cte_has_its_own_conditions():
    sql = "WITH c AS (SELECT * FROM a WHERE k > 0) SELECT 1 FROM c, c d WHERE c.x = 1 AND d.y = 2"
    assert reaching(sql) == ["a: k > 0; x = 1", "a: k > 0; y = 2"]


@pytest.mark.parametrize(
    ("sql", "columns"),
    [
        ("SELECT count(*) FROM a", [""]),
        ("SELECT * FROM a", ["aa k x y"]),
        ("SELECT x FROM (SELECT * FROM a WHERE k = 1) s", ["k x"]),
        ("SELECT x FROM (SELECT DISTINCT x, y FROM a) s", ["x y"]),
        ("SELECT x FROM (SELECT x, y AS z, k FROM a ORDER BY z LIMIT 1) s", ["x y"]),
        ("SELECT x FROM (SELECT x, y FROM a UNION ALL SELECT u, v FROM b) s", ["x", "u"]),
        ("SELECT x FROM a GROUP BY x HAVING sum(y) > 1 ORDER BY max(k)", ["k x y"]),
        ("SELECT x FROM a WHERE EXISTS (SELECT * FROM b WHERE u = y)", ["x y", "u"]),
        ("SELECT e FROM a LATERAL VIEW explode(array(x, y)) t AS e", ["x y"]),
        ("SELECT x FROM a WHERE ((", ["aa k x y"]),
    ],
)
def test_only_the_columns_that_are_used_are_read(sql, columns):
    assert [" ".join(sorted(x.columns)) for x in scans.of(sql, WORKLOAD).scans] == columns


def test_ctes_that_double_without_end_are_read_whole():
    steps = (f"c{n + 1} AS (SELECT l.x FROM c{n} l, c{n} r)" for n in range(40))
    sql = f"WITH c0 AS (SELECT x FROM a WHERE x = 1), {', '.join(steps)} SELECT x FROM c40"
    assert reaching(sql) == ["a: "]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("x = 1 OR x IN (2, 1)", ("x", ("1", "2"), None)),
        ("5 < x", ("x", (), "5")),
        ("x < 5", ("x", (), None)),
        ("x NOT BETWEEN 1 AND 5", ("x", (), None)),
        ("aa LIKE 'p%'", ("aa", (), "'p'")),
        ("aa LIKE '%p'", (None, (), None)),
        ("aa = 1", (None, (), None)),
        ("x = y", (None, (), None)),
    ],
)
def test_a_condition_tells_what_it_bounds(sql, expected):
    ((found,),) = (x.conditions for x in scans.of(f"SELECT 1 FROM a WHERE {sql}", WORKLOAD).scans)
    assert found == Condition(found.sql, found.columns, *expected)


def test_steps_and_calls_are_counted():
    sql = "SELECT x FROM a JOIN b ON x = u WHERE upper(trim(aa)) = lower('A') GROUP BY x ORDER BY x"
    found = scans.of(sql, WORKLOAD)
    assert (found.shuffles, [each.calls for each in found.scans]) == (3, [2, 0])


def test_every_query_of_tpch_is_analysed():
    files = sorted((TPCH.folder / "queries").glob("*.sql"))
    found = {x.name[:3]: scans.of(x.read_text(), TPCH.definition).scans for x in files}
    assert len(found) == 22
    for own in found.values():
        assert any(len(x.columns) < len(TPCH.definition.table(x.table).types) for x in own)
    assert [name for name, own in found.items() if not any(x.conditions for x in own)] == ["q18"]
    assert [(x.table, len(x.conditions)) for x in found["q19"]] == [("lineitem", 3), ("part", 1)]
