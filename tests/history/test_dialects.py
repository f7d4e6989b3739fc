"""The statements of Trino and Spark in HiveQL. test_dialect_answers.py compares real answers."""

import pytest

from harness.history.dialects import ForeignSqlError, tables_named, to_hiveql
from harness.sql import dialect

CONDITIONS = [
    ("trino", "\"City\" = 'it''s \\d'", "city = 'it\\'s \\\\d'"),
    ("trino", '"a b" > "date"', "`a b` > `date`"),
    ("trino", "a = '${x}'", "a = '\\u0024{x}'"),
    (
        "trino",
        "d >= date '2024-01-02' AND t < timestamp '2024-01-02 10:30'",
        "d >= DATE '2024-01-02' AND t < TIMESTAMP '2024-01-02 10:30:00'",
    ),
    ("trino", "d > current_date - interval '7' day", "d > date_sub(current_date, 7)"),
    ("trino", "t > date_add('hour', -2, now())", "t > (current_timestamp - INTERVAL '2' HOUR)"),
    (
        "trino",
        "dt = date_format(current_date, '%Y%m%d')",
        "dt = date_format(current_date, 'yyyyMMdd')",
    ),
    ("trino", "year(d) / 10 = 202", "(year(d) DIV 10) = 202"),
    ("trino", "a = DECIMAL '1.5'", "a = 1.5"),
    ("trino", "split(a, '.')[1] = m['k']", "split(a, '\\\\.')[0] = m['k']"),
    ("trino", "a NOT LIKE 'x!_%' ESCAPE '!'", "a NOT LIKE 'x\\\\_%'"),
    (
        "trino",
        "(a OR b) AND NOT (c AND d) AND e IS NOT NULL",
        "(a OR b) AND NOT (c AND d) AND e IS NOT NULL",
    ),
    ("trino", "a - (b - c) = - -1", "(a - (b - c)) = -(-1)"),
    ("spark", '`a b` = "text" AND a[0] / 2 > 1', "`a b` = 'text' AND (a[0] / 2) > 1"),
    ("spark", "d > current_date() - 7", "d > date_sub(current_date, 7)"),
    ("spark", "t > now() - INTERVAL 2 WEEKS", "t > (current_timestamp - INTERVAL '14' DAY)"),
    ("spark", "a LIKE 'x\\_%' AND b RLIKE r'\\d'", "a LIKE 'x\\\\_%' AND b RLIKE '\\\\d'"),
    ("spark", "t < TIMESTAMP '2024-01-02'", "t < TIMESTAMP '2024-01-02 00:00:00'"),
]
STATEMENTS = [
    ("trino", "SELECT hive.db.t.a FROM hive.db.t; -- end", "SELECT db.t.a FROM db.t"),
    ("trino", 'SELECT a / b FROM "AwsDataCatalog"."db"."t"', "SELECT a / b FROM db.t"),
    (
        "trino",
        "SELECT a + 1 x, count(*) FROM t GROUP BY 1 ORDER BY 2 DESC "
        "OFFSET 1 FETCH FIRST 3 ROWS ONLY",
        "SELECT a + 1 AS x, count(*) FROM t GROUP BY a + 1 ORDER BY 2 DESC NULLS LAST "
        "LIMIT 3 OFFSET 1",
    ),
    (
        "trino",
        "INSERT INTO hive.db.u (a) WITH c AS (SELECT a FROM t) SELECT a FROM c",
        "WITH c AS (SELECT a FROM t) INSERT INTO TABLE db.u (a) SELECT a FROM c",
    ),
    (
        "trino",
        "INSERT INTO u VALUES (1, 'a'), (2, 'b')",
        "INSERT INTO TABLE u VALUES (1, 'a'), (2, 'b')",
    ),
    (
        "trino",
        "CREATE TABLE u WITH (format = 'ORC') AS (SELECT a FROM t)",
        "CREATE TABLE u AS SELECT a FROM t",
    ),
    ("trino", "CREATE OR REPLACE VIEW v AS SELECT a FROM t", "CREATE VIEW v AS SELECT a FROM t"),
    (
        "spark",
        "SELECT /*+ BROADCAST(t) */ lower(a) b FROM spark_catalog.db.t GROUP BY b ORDER BY b",
        "SELECT lower(a) AS b FROM db.t GROUP BY lower(a) ORDER BY b NULLS FIRST",
    ),
    (
        "spark",
        "SELECT sum(a) b FROM t GROUP BY b WITH ROLLUP",
        "SELECT sum(a) AS b FROM t GROUP BY b WITH ROLLUP",
    ),
    (
        "spark",
        "INSERT OVERWRITE u PARTITION (p = '1', q) SELECT x, q FROM t "
        "LATERAL VIEW explode(a) e AS x DISTRIBUTE BY q",
        "INSERT OVERWRITE TABLE u PARTITION (p = '1', q) SELECT x, q FROM t "
        "LATERAL VIEW explode(a) e AS x DISTRIBUTE BY q",
    ),
    *(
        (
            engine,
            "SELECT 1 UNION SELECT 2 INTERSECT SELECT 3",
            "SELECT 1 UNION SELECT * FROM (SELECT 2 INTERSECT SELECT 3) subquery_1",
        )
        for engine in ("trino", "spark")
    ),
    ("hive", "SELECT anything(a) FROM t", "SELECT anything(a) FROM t"),
]
REFUSED = [
    ("trino", "SELECT approx_set(a) FROM t", "uses approx_set, which Hive lacks"),
    ("trino", "SELECT * FROM t WHERE a / b = 1", "may be integers"),
    ("trino", "SELECT a / 10, count(*) FROM t GROUP BY 1", "may be integers"),
    ("trino", "CREATE VIEW v AS SELECT a / b AS c FROM t", "may be integers"),
    ("trino", "SELECT * FROM t WHERE a[1] = 1", "is a key in a map"),
    ("trino", "SELECT * FROM t WHERE a = CAST(now() AS varchar)", "timestamp to text"),
    (
        "trino",
        "SELECT * FROM t WHERE a > timestamp '2024-01-01 10:00 +02:00'",
        "time zone|TIME ZONE",
    ),
    ("trino", "SELECT a AT TIME ZONE 'UTC' FROM t", "AT TIME ZONE"),
    ("trino", "SELECT date_format(a, '%x-%v') FROM t", "date format '%x-%v'"),
    ("trino", "SELECT * FROM t WHERE a LIKE 'c:\\%'", "backslash"),
    ("trino", "SELECT filter(a, x -> x > 1) FROM t", "filter with a lambda"),
    ("trino", "SELECT * FROM system.runtime.queries", "not a table of Hive"),
    ("trino", "SELECT * FROM t JOIN mysql.db.t u ON true", "mysql.db.t, which is not a table"),
    ("trino", "SELECT * FROM lake.db.t", "the catalog lake"),
    ("trino", 'SELECT * FROM "t$partitions"', "not a table of Hive"),
    ("trino", 'SELECT "$path" FROM t', "hidden column"),
    ("trino", "SELECT * FROM t TABLESAMPLE BERNOULLI (1)", "SAMPLE"),
    ("trino", "SELECT * FROM t FOR VERSION AS OF 1", "VERSION"),
    ("trino", "SELECT a FROM t ORDER BY a FETCH FIRST 2 ROWS WITH TIES", "WITH TIES"),
    ("trino", "SELECT x FROM t, UNNEST(a) WITH ORDINALITY u(x, n)", "ORDINALITY"),
    ("trino", "WITH RECURSIVE c(a) AS (SELECT 1) SELECT a FROM c", "RECURSIVE"),
    ("trino", "SELECT * FROM t WHERE a = ?", "PLACEHOLDER"),
    ("trino", "SELECT " + "cardinality(" * 3 + "doy(" * 20 + "a" + ")" * 23, "too long"),
    ("trino", "DELETE FROM t", "is not a query"),
    ("trino", "SELECT 1; SELECT 2", "cannot be parsed"),
    ("spark", "SELECT greatest(a, b) FROM t", "uses greatest"),
    ("spark", "SELECT * FROM parquet.`/data/t`", "not a table of Hive"),
    ("spark", "SELECT * FROM t WHERE a = '${day}'", "variable"),
]


@pytest.mark.parametrize(("engine", "theirs", "ours"), CONDITIONS)
def test_a_condition_keeps_its_meaning(engine, theirs, ours):
    start = "SELECT * FROM t WHERE "
    assert to_hiveql(start + theirs, engine) == start + ours


@pytest.mark.parametrize(("engine", "theirs", "ours"), STATEMENTS)
def test_a_statement_keeps_its_query_and_target(engine, theirs, ours):
    assert to_hiveql(theirs, engine) == ours


@pytest.mark.parametrize(("engine", "statement", "cause"), REFUSED)
def test_what_hive_would_misread_is_refused_by_name(engine, statement, cause):
    with pytest.raises(ForeignSqlError, match=cause):
        to_hiveql(statement, engine)


def test_a_string_survives_the_translation():
    value = "a\\'b\n\t\x01${x};é\\u0041"
    hiveql = to_hiveql("SELECT '" + value.replace("'", "''") + "'", "trino")
    assert dialect.parse(hiveql).expressions[0].name == value


@pytest.mark.parametrize(
    ("engine", "statement", "read", "written"),
    [
        (
            "trino",
            'WITH c AS (SELECT approx_set(a) FROM hive."Db".T) SELECT * FROM c, u',
            "db.t u",
            "",
        ),
        (
            "trino",
            "SELECT * FROM tpch.tiny.orders, lake.db.t, hive.information_schema.tables",
            "db.t",
            "",
        ),
        ("trino", "INSERT INTO db.t (a) SELECT a FROM db.t", "db.t", "db.t"),
        ("trino", "INSERT INTO postgresql.db.u SELECT a FROM t", "t", ""),
        (
            "trino",
            "MERGE INTO t USING u ON t.a = u.a WHEN MATCHED THEN UPDATE SET b = 1 "
            "WHEN NOT MATCHED THEN INSERT (a) VALUES (1)",
            "t u",
            "t",
        ),
        ("trino", "DELETE FROM t WHERE a IN (SELECT a FROM u)", "t u", "t"),
        ("spark", "UPDATE spark_catalog.db.t SET a = 1", "db.t", "db.t"),
        ("spark", "CREATE TABLE u USING parquet AS SELECT * FROM t", "t", "u"),
        ("spark", "CREATE TEMPORARY VIEW v AS SELECT * FROM t", "t", ""),
        ("spark", "CACHE TABLE c AS SELECT * FROM t", "t", ""),
        (
            "hive",
            "FROM t INSERT OVERWRITE TABLE a PARTITION (p) SELECT x, p INSERT INTO b SELECT y",
            "t",
            "a b",
        ),
        ("hive", "LOAD DATA INPATH '/x' INTO TABLE t", "", "t"),
        ("hive", "DESCRIBE t", "", ""),
    ],
)
def test_the_tables_of_a_statement_are_found(engine, statement, read, written):
    assert tables_named(statement, engine) == (set(read.split()), set(written.split()))


def test_an_unparsable_statement_names_no_tables():
    assert tables_named("SELECT ( FROM t", "trino") is None


@pytest.mark.parametrize("engine", ["hive", "trino", "spark"])
def test_an_unknown_statement_is_not_printed(engine, caplog):
    assert tables_named("CREATE CATALOG c USING x WITH (password = 'hunter2')", engine) is None
    assert "hunter2" not in caplog.text
