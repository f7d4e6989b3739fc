import pytest

from harness.sql import filters
from harness.sql.names import replace_tables, tables_in

SCHEMA = {"sales": ["n", "item", "day"], "item": ["id", "name", "day"]}


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT T.n, 't', t FROM `T` -- t", "SELECT T.n, 't', t FROM v `T` -- t"),
        (
            "SELECT t.n FROM t x JOIN other t ON x.t = t.t",
            "SELECT t.n FROM v x JOIN other t ON x.t = t.t",
        ),
        ("SELECT n AS t FROM db.t, t u ORDER BY t", "SELECT n AS t FROM db.t, v u ORDER BY t"),
        (
            "WITH t AS (SELECT * FROM t) SELECT * FROM t",
            "WITH t AS (SELECT * FROM v `t`) SELECT * FROM t",
        ),
        (
            "WITH T AS (SELECT 1), b AS (SELECT * FROM t) SELECT * FROM b, t",
            None,
        ),
        (
            "SELECT 1 FROM (WITH t AS (SELECT 1) SELECT * FROM t) t, (SELECT n FROM t)",
            "SELECT 1 FROM (WITH t AS (SELECT 1) SELECT * FROM t) t, (SELECT n FROM v `t`)",
        ),
        (
            "SELECT t.n FROM t TABLESAMPLE (BUCKET 1 OUT OF 2 ON rand()) WHERE true",
            "SELECT t.n FROM v TABLESAMPLE (BUCKET 1 OUT OF 2 ON rand()) `t` WHERE true",
        ),
        (
            "SELECT /*+ MAPJOIN(t) */ t FROM t LATERAL VIEW explode(a) t2 AS t",
            "SELECT /*+ MAPJOIN(t) */ t FROM v `t` LATERAL VIEW explode(a) t2 AS t",
        ),
        ("SELECT '表😀', t.*\nFROM t", "SELECT '表😀', t.*\nFROM v `t`"),
        ("SELECT t.n FROM t('a'='b')", "SELECT v.n FROM v('a'='b')"),
        ("FROM t SELECT t.n", "FROM v `t` SELECT t.n"),
    ],
)
def test_only_a_name_that_means_the_table_is_replaced(sql, expected):
    assert replace_tables(sql, {"t": "v"}) == (expected or sql)


def test_two_names_can_swap():
    assert (
        replace_tables("SELECT 1 FROM a x, b y", {"a": "b", "b": "a"}) == "SELECT 1 FROM b x, a y"
    )


def test_syntax_that_cannot_be_parsed_still_reaches_the_layout():
    sql = "SELECT t.n, 't' FROM t ) db.t"
    assert tables_in(sql) is None
    assert replace_tables(sql, {"t": "v"}) == "SELECT v.n, 't' FROM v ) db.t"


@pytest.mark.parametrize(
    ("rest", "of_sales", "of_item"),
    [
        ("WHERE s.day > 'a' AND name = 'b'", {"day": "range"}, {"name": "equal"}),
        (
            "WHERE (N IN (1) OR n IS NULL) AND substr(item.day, 1) = 'a'",
            {"n": "equal"},
            {"day": "hidden"},
        ),
        ("WHERE s.day = item.day AND (n = 1 OR id = 1)", {}, {}),
        ("WHERE n IN (SELECT id FROM item WHERE day = 'a')", {}, {"day": "equal"}),
        ("JOIN other.item o WHERE o.name = 'a'", {}, {}),
    ],
)
def test_each_filter_goes_to_its_table(rest, of_sales, of_item):
    sql = f"SELECT 1 FROM sales s JOIN item ON id = s.item {rest}"
    assert [filters.filtered_columns(sql, SCHEMA, table) for table in SCHEMA] == [of_sales, of_item]


@pytest.mark.parametrize(
    ("sql", "pair"),
    [
        ("SELECT 1 FROM sales s, item WHERE s.item = id AND n = 1", ("item", "id")),
        ("SELECT 1 FROM sales JOIN item USING (day)", ("day", "day")),
        ("WITH c AS (SELECT * FROM sales) SELECT 1 FROM c JOIN item i ON c.n = i.id", ("n", "id")),
    ],
)
def test_join_keys_are_found(sql, pair):
    sides = ("sales", pair[0]), ("item", pair[1])
    assert filters.joins(sql, SCHEMA) == {sides, sides[::-1]}
