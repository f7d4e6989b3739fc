"""Trino or Spark answers each query, and Hive must give the same answer to its translation."""

import json
import os
import shutil
import subprocess
from decimal import Decimal

import pytest

from harness.connect.trino import Trino
from harness.history.dialects import to_hiveql
from support import CHECKOUT
from warehouse import FETCHING, database_on

pytestmark = [pytest.mark.slow, pytest.mark.cluster]
COLUMNS = (
    "(id INT, city STRING, price DOUBLE, d DATE, ts TIMESTAMP, tags ARRAY<STRING>, "
    "props MAP<STRING, STRING>, doc STRING, `user` STRING) ROW FORMAT DELIMITED FIELDS TERMINATED "
    "BY '|' COLLECTION ITEMS TERMINATED BY ',' MAP KEYS TERMINATED BY '='"
)
ROWS = rb"""1|Oslo|1.5|2024-01-31|2024-01-31 23:59:59.5|a,b|k=v|{"a":{"b":7}}|x_1
2|Oslo|-2.5|2024-02-29|2024-03-01 00:00:00|b|k=w|{"a":{}}|xy1
3|it's|10.49|2023-12-31|2023-12-30 12:30:00.25|c,a|j=v|{"a":{"b":"z"}}|a.b\c
7|Rio|4|2024-03-04|2024-03-04 08:00:00|d|k=v|{}|20240105
8|\N|\N|\N|\N|\N|\N|\N|\N
"""
VALUES = """
"city", "user", city = 'it''s', "user" = 'a.b\\c', city || '-' || "user", city IS DISTINCT FROM 'a'
length(city) / 3, -7 / 2, price / 2.0, id % 3, mod(-id, 3), round(price), floor(price), ceil(price)
CAST(price AS bigint), TRY_CAST("user" AS integer), CAST(id AS varchar), CAST(id > 2 AS varchar)
CAST(price AS decimal(5, 1)), CAST(price AS decimal), DECIMAL '1.5' * id, CAST(ts AS date), date(ts)
substr(city, 2), substr(city, 0, 2), substr(city, -2), substring(city FROM id FOR 2), upper(city)
strpos(city, 's'), position('o' IN city), replace(city, 'o'), lpad(city, 6, '*'), trim(city)
split_part("user", '.', 2), split("user", '_')[1], tags[1], element_at(props, 'k')
contains(tags, 'a'), json_extract_scalar(doc, '$.a.b'), starts_with("user", 'x_'), nullif(id, 2)
"user" LIKE 'x_1', "user" LIKE 'x!_%' ESCAPE '!', regexp_like("user", '\\d$'), city NOT LIKE 'O%'
regexp_extract("user", '\\d+'), regexp_extract("user", '(x)(.)', 2), regexp_replace(city, '[oi]')
greatest(price, 2), least(price, 2), if(id > 2, 'a'), coalesce(city, '?'), id NOT BETWEEN 2 AND 3
CASE city WHEN 'Oslo' THEN 1 END, CASE WHEN price > 2 THEN 'a' ELSE 'b' END, id NOT IN (1, 2)
year(d), quarter(d), week(d), day_of_week(d), day_of_year(d), extract(DOW FROM ts), hour(ts)
date_trunc('month', d), date_trunc('week', d), date_trunc('quarter', d), date_trunc('year', d)
cardinality(tags)
date_trunc('hour', ts), date_trunc('day', CAST(ts AS timestamp)), last_day_of_month(d)
d + INTERVAL '1' MONTH, date(d) - INTERVAL '7' DAY, ts + INTERVAL '90' MINUTE, d - INTERVAL '1' YEAR
date_add('day', id, date(d)), date_add('month', -id, d), date_add('week', 2, ts)
date_diff('day', d, DATE '2024-03-01'), date_diff('day', ts, d), date_diff('hour', d, ts)
date_format(ts, '%Y-%m-%d %H:%i:%s'), format_datetime(ts, 'yyyyMMdd'), date_format(d, '%b %e')
try(date_parse("user", '%Y%m%d')), to_unixtime(ts), CAST(from_unixtime(id * 86400) AS date)
CAST(DATE '2024-03-01' - INTERVAL '1' DAY AS varchar), ts > TIMESTAMP '2024-01-31 23:59', d < now()
""".strip().splitlines()
QUERIES = """
SELECT id FROM {t} WHERE d >= DATE '2024-01-01' AND (city <> 'Rio' OR price IS NULL) ORDER BY 1
SELECT id FROM {t} WHERE d < current_date - INTERVAL '7' DAY AND d > DATE '2024-02-01' ORDER BY id
SELECT city, count(*), sum(price) FROM {t} GROUP BY 1 HAVING count(*) / 2 < 1 ORDER BY 1
SELECT id FROM {t} ORDER BY price DESC OFFSET 1 FETCH FIRST 2 ROWS ONLY
SELECT count_if(id > 2), count(DISTINCT city) FILTER (WHERE id > 1), approx_distinct(city) FROM {t}
SELECT stddev(price), variance(price), bool_or(id > 7), count(*) FILTER (WHERE id < 3) FROM {t}
SELECT id, x FROM {t} CROSS JOIN UNNEST(tags) AS u (x) ORDER BY 1, 2
SELECT id, k, v FROM {t} LEFT JOIN UNNEST(props) AS u (k, v) ON true ORDER BY id
SELECT id, rank() OVER (ORDER BY price DESC), sum(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM {t}
WITH c (a, n) AS (SELECT city, count(*) FROM {t} GROUP BY 1) SELECT n FROM {t}, c WHERE a = city
SELECT a.id, b.id FROM {t} a LEFT JOIN {t} b ON a.id = b.id + 1 WHERE a.id IN (SELECT id FROM {t})
SELECT max(n) FROM (SELECT count(*) n FROM {t} GROUP BY year(d))
SELECT city, year(d), count(*) FROM (SELECT * FROM {t} WHERE id < 8) GROUP BY city, year(d)
SELECT city, id, count(*) FROM {t} GROUP BY ROLLUP (city, id)
SELECT city, id, count(*) FROM {t} GROUP BY GROUPING SETS ((city), (id), ())
(SELECT id FROM {t} ORDER BY id LIMIT 1) UNION ALL SELECT id FROM {t} INTERSECT SELECT 7 ORDER BY 1
SELECT DISTINCT city FROM {t} a WHERE NOT EXISTS (SELECT 1 FROM {t} b WHERE b.id = a.id + 1)
""".strip().splitlines()

SPARK_VALUES = """
"city", `user` = 'a.b\\\\c', `user` LIKE 'x\\_%', `user` RLIKE r'\\d$'
city <=> NULL, id / 2, id DIV 2
CAST(price AS int), CAST(id > 2 AS string), tags[0], props['k'], substr(city, 0, 2), nvl(city, '?')
regexp_extract(`user`, '([0-9]+)', 1), get_json_object(doc, '$.a.b'), contains(city, 's'), log(id)
add_months(d, 1), date_add(d, id), datediff(d, ts), to_date(ts) - 1, last_day(d), trunc(d, 'MM')
date_trunc('WEEK', ts), dayofweek(d), dayofyear(d), weekofyear(d), date_format(ts, 'yyyyMMdd HH')
ts - INTERVAL 2 HOURS, unix_timestamp(ts), from_unixtime(id, 'yyyy-MM-dd'), split(city, 's')[0]
to_date('20240105', 'yyyyMMdd'), CAST(ts AS string), concat_ws('-', city, `user`), round(price, 1)
""".strip().splitlines()
SPARK_SCRIPT = """
import json, sys
from pyspark.sql import SparkSession
builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
spark = builder.config("spark.driver.host", "127.0.0.1").enableHiveSupport().getOrCreate()
print(json.dumps([spark.sql(each).collect() for each in sys.argv[1:]], default=str))
"""


@pytest.fixture(scope="module")
def compare(with_trino):
    with database_on(with_trino) as database, Trino(with_trino.trino) as trino:
        table = database.table(COLUMNS, {"rows": ROWS})
        database.hive.set(FETCHING)

        def both(query):
            query = query.replace("{t}", f"hive.{table.name}")
            answers = trino.rows(query), database.hive.rows(to_hiveql(query, "trino"))
            theirs, ours = ([list(map(plain, row)) for row in rows] for rows in answers)
            if "ORDER BY" not in query.rpartition(")")[2]:
                theirs.sort(), ours.sort()
            assert theirs and ours == theirs

        yield both


def plain(value):
    """Spell a value alike, whichever client returned it."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return f"{float(value) + 0.0:.13g}"
    return (
        str(value).rstrip("0").rstrip(".")
        if ":" in str(value) and "." in str(value)
        else str(value)
    )


@pytest.mark.parametrize("values", VALUES)
def test_hive_computes_the_same_values(compare, values):
    compare(f"SELECT id, {values} FROM {{t}}")


@pytest.mark.parametrize("query", QUERIES)
def test_hive_chooses_the_same_rows(compare, query):
    compare(query)


def test_hive_computes_the_same_values_as_spark(database, tmp_path):
    python = CHECKOUT / ".tools/spark4/bin/python"
    if not (python.exists() and shutil.which("java")):
        pytest.skip("Spark 4 or Java is missing. `.ci/tools spark` installs them.")
    (folder := tmp_path / "rows").mkdir()
    (folder / "rows").write_bytes(ROWS)
    queries = [f"SELECT id, {values} FROM t" for values in SPARK_VALUES]
    create = f"CREATE EXTERNAL TABLE t {COLUMNS} LOCATION '{folder.as_uri()}'"
    own = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": str(python), "TZ": "UTC"}
    printed = subprocess.check_output(
        [python, "-c", SPARK_SCRIPT, create, *queries], env=os.environ | own
    )
    database.table(COLUMNS, {"rows": ROWS})
    database.hive.set(FETCHING)
    database.hive.run(f"USE {database.name}")
    answers = json.loads(printed.splitlines()[-1])[1:]
    for query, theirs in zip(queries, answers, strict=True):
        ours = database.hive.rows(to_hiveql(query, "spark"))
        assert [list(map(plain, x)) for x in ours] == [list(map(plain, x)) for x in theirs], query
