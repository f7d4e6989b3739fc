import re
from pathlib import Path

import pytest

from harness.errors import InputError
from harness.results import history
from infer.drafted import init
from sources.right_answers import duckdb_answers

SALES = {"sales.csv": "shop,day,price\na,2024-01-01,1\na,2024-01-02,2\nb,2024-01-02,4\n"}
NIGHTLY = """-- It's the nightly job; see the wiki.
SET hive.exec.dynamic.partition.mode=nonstrict;
set hivevar:first=2024-01-02;
SET least=2;
ADD JAR /opt/udfs/*.jar;
!echo it's running;
USE ${hivevar:db};
DROP TABLE IF EXISTS daily;
CREATE TABLE daily (day string, total int) COMMENT 'as (select 1)' STORED AS ORC;
CREATE VIEW dear AS SELECT * FROM sales WHERE price >= ${hiveconf:least};
INSERT OVERWRITE TABLE sales PARTITION (day='${first}') SELECT shop, price FROM raw;
-- name: recent
INSERT INTO daily SELECT day, sum(price) FROM ${db}.sales WHERE day >= '${first}' GROUP BY day;
FROM dear d
INSERT OVERWRITE TABLE by_shop SELECT d.shop, count(*) WHERE shop = '${hiveconf:SHOP}' GROUP BY shop
INSERT OVERWRITE LOCAL DIRECTORY '/tmp/x' SELECT max(price);
CREATE TEMPORARY TABLE work AS (SELECT min(price) AS low FROM sales);
SELECT count(*) FROM sales JOIN work ON low = price;
SELECT TRANSFORM (shop) USING 'rm' FROM sales;
UPDATE sales SET price = (SELECT 1);
"""


def answers(drafted):
    workload = drafted.workload
    return duckdb_answers(str(workload.folder), Path(workload.definition.source))[0]


def test_a_script_gives_its_selects_and_nothing_that_writes():
    drafted = init(SALES, "--name", "sales", queries=NIGHTLY)
    assert answers(drafted) == {
        "recent": [["2024-01-02", 6]],
        "q_3": [["a", 1]],
        "q_4": [[4]],
        "q_5": [[1]],
    }
    written = "".join(each.sql for each in drafted.workload.queries(None))
    assert not re.search("(?i)insert|create|drop|update|transform", written)
    for reason in ("line 11 does not read sales", "reads the temporary table work", "may write"):
        assert reason in drafted.output
    table = history.read(drafted.workload.folder).tables["sales"]
    assert (table.views, len(table.writers)) == (["dear"], 2)


def test_a_variable_from_the_command_line_wins_and_the_environment_is_not_read(monkeypatch):
    monkeypatch.setenv("SHOP", "a secret")
    script = """SET hivevar:least=1; USE shop;
    INSERT INTO x SELECT sum(price) FROM sales WHERE price > ${least} AND shop = '${env:SHOP}'"""
    drafted = init(SALES, "--name", "sales", "--hivevar", "least=0", queries=script)
    assert answers(drafted) == {"q": [[3]]}
    assert "secret" not in drafted.workload.queries(None)[0].sql


def test_a_script_with_nothing_to_measure_says_why():
    with pytest.raises(InputError, match=r"line 2 reads no table.*source.*--hivevar"):
        init(SALES, queries="DROP TABLE x;\nINSERT INTO x SELECT * FROM ${source}")


def test_a_view_means_what_it_meant_at_that_line():
    script = """CREATE VIEW v (price, n) AS SELECT day, price + 0 FROM sales WHERE price > 2;
    SELECT price, n FROM`v`WHERE n > 0;
    ALTER VIEW v AS SELECT price FROM`sales`WHERE price < 2;
    SELECT price FROM v;
    WITH sales AS (SELECT 9 AS price) SELECT price FROM v;
    SET hivevar:password=hunter2;
    SELECT count(*) FROM sales WHERE shop = '${password}'"""
    drafted = init(SALES, queries=script)
    assert answers(drafted) == {"q_1": [["2024-01-02", 4]], "q_2": [[1]], "q_4": [[2]]}
    assert "hides sales" in drafted.output
