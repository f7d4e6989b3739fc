from dataclasses import replace
from pathlib import Path

import pytest

from harness.errors import HarnessError
from harness.infer import from_tables
from harness.workload.columns import Column
from infer.drafted import init, of_specs, run
from infer.own_tables import EVENTS, TEXT_SERDE
from sources.right_answers import duckdb_answers

SALES = """Shop,Date,Net Price,code
it's,2024-01-01,1.50,01
it's,2024-01-02,2.25,02
b,2024-01-02,4.00,03
"""


def texts(workload):
    return {query.name: query.sql for query in workload.queries(None)}


def answers(drafted):
    workload = drafted.workload
    return duckdb_answers(str(workload.folder), Path(workload.definition.source))[0]


def test_guessed_queries_say_so_and_find_rows():
    drafted = init(SALES)
    assert answers(drafted) == {
        "totals": [[3, 7.75]],
        "filter_date_": [[2, 6.25]],
        "lookup_code": [[1, 1.5]],
    }
    assert "guesses" in drafted.output
    assert all("guess" in f.read_text() for f in (drafted.workload.folder / "queries").iterdir())


def test_columns_that_a_table_function_names_are_known(caplog):
    script = """SELECT pos, max(struct(pos, x)).col2
    FROM (SELECT posexplode(split(shop, '')) AS (pos, x) FROM sales) s GROUP BY pos"""
    assert "AS (pos, x)" in texts(init(SALES, queries=script).workload)["q"]
    assert not caplog.records


def test_a_file_of_queries_is_split_and_may_use_the_headers():
    script = """-- the first; of two
    SELECT sum(`Net Price`) FROM Sales WHERE shop <> ';' AND `date` > '2024-01-01';;
    -- name: One shop
    SELECT count(*) AS n FROM sales WHERE sales.shop = '${shop}' ORDER BY n; -- the end"""
    drafted = init(SALES, queries=script)
    assert drafted.workload.definition.name == "sales"
    assert answers(drafted) == {"q_1": [[6.25]], "one_shop": [[2]]}
    assert (drafted.workload.folder / "queries/q_1.sql").read_text().startswith("-- the first; of")


def test_other_tables_get_a_database_and_the_rest_stays_as_written():
    sql = (
        "with Big as (select  s.code, town from sales s join {}shops on shops.id = s.shop)\n"
        "select 'from shops' /* shops */ from big join geo.towns t on t.name = big.town"
    )
    assert texts(init(SALES, queries=sql.format("")).workload) == {"q": sql.format("default.")}


def test_a_table_may_be_named_like_its_column():
    drafted = init(SALES, queries="SELECT max(shop.shop), min(shop) FROM shop")
    assert (drafted.workload.definition.name, answers(drafted)) == ("shop", {"q": [["it's", "b"]]})


def test_two_tables_that_may_both_be_the_files_need_a_name():
    sql = "SELECT count(*) FROM a JOIN b ON a.code = b.code"
    with pytest.raises(HarnessError, match="--name"):
        init(SALES, queries=sql)
    assert "default.a JOIN b" in texts(init(SALES, "--name", "b", queries=sql).workload)["q"]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT shopp FROM sales", "no column shopp. Did you mean shop"),
        ("SELECT sum(zzz) AS zzz FROM sales", "no column zzz. It has: shop, date_"),
        ("SELECT s.zzz FROM sales s JOIN d.x ON x.a = s.code", "no column zzz"),
        ("SELECT 1 FROM sales; SELECT 2 FROM sales; SELECT 3 FROM salse", "3 does not read sales"),
        ("SELECT 1 FROM sales; SELCT 2 FROM sales", "query 2 must hold one SELECT"),
        ("SELECT (1 FROM sales", "cannot be read as HiveQL"),
        ("SELECT 'a FROM sales", "never closed"),
        ("SELECT '${x}' FROM sales", "Write a value"),
        ("-- nothing", "has no queries"),
    ],
)
def test_a_mistake_in_a_query_is_named(sql, message):
    with pytest.raises(HarnessError, match=message):
        init(SALES, queries=sql)


COLUMNS = [
    Column(name="id", type="bigint"),
    Column(name="tags", type="array<string>"),
    Column(name="order", type="decimal(9,2)"),
    Column(name="day"),
]


def of_table(sql, where=None, **differences):
    spec = replace(EVENTS, columns={x.name: x.type for x in COLUMNS[:-1]}, keys={"day": "string"})
    spec = replace(spec, **differences)
    (own,) = from_tables.named(["Shop.Sales"], [where] if where else [])
    return of_specs({own: spec}, sql)


def test_a_table_goes_by_both_its_names_and_its_neighbours_keep_their_database():
    where = "day > '1' # x: y\n-- \x85"
    workload = of_table(
        "SELECT shop.sales.id, tag FROM `shop`.`sales` JOIN towns t ON t.id = sales.id "
        "LATERAL VIEW explode(tags) x AS tag WHERE `order` IN (SELECT max(`order`) FROM SALES)",
        where,
    )
    assert texts(workload)["q"] == (
        "SELECT sales.id, tag FROM sales JOIN shop.towns t ON t.id = sales.id "
        "LATERAL VIEW explode(tags) x AS tag WHERE `order` IN (SELECT max(`order`) FROM sales)"
    )
    definition = workload.definition
    assert (definition.tables[0].table.name, definition.tables[0].table.where) == (
        "shop.sales",
        where,
    )
    assert (definition.tables[0].columns, list(definition.layouts)) == (
        COLUMNS,
        ["current", "compacted", "parquet"],
    )


def test_a_tables_layouts_keep_its_partitions_buckets_and_order():
    arranged = {"bucket_by": ["id"], "buckets": 1, "sort_by": ["id"], "descending": ["id"]}
    layouts = of_table(None, format="text", serde=TEXT_SERDE, **arranged).layouts(None)
    assert {name: x.format for name, x in layouts.items()} == {
        **{"current": "table", "compacted": "table", "parquet": "parquet", "orc": "orc"}
    }
    for name in ("compacted", "parquet", "orc"):
        assert layouts[name].choices.items() >= (arranged | {"partition_by": ["day"]}).items()


def test_a_table_that_hive_can_only_read_is_not_compacted():
    serde = replace(TEXT_SERDE, library="org.apache.hadoop.hive.serde2.RegexSerDe")
    assert "compacted" not in of_table(None, format="text", serde=serde).layouts(None)


def test_a_draft_does_not_claim_that_exploring_tries_codecs():
    lines = (init(SALES).workload.folder / "workload.yaml").read_text().splitlines()
    (claim,) = (line for line in lines if "--explore" in line)
    assert "codec" not in claim


def test_guesses_for_a_table_rest_on_names_and_types():
    guessed = texts(of_table(None))
    assert list(guessed) == ["filter_day", "lookup_id", "totals"]
    assert guessed["lookup_id"].endswith("sum(`order`) AS sum_order\nFROM sales\nWHERE id = ${id}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--table", "sales"], "takes DB.TABLE"),
        (["--table", "a.b; DROP TABLE c"], "takes DB.TABLE"),
        (["--table", "a.b", "--null", "NA"], "do not go with --table"),
        (["f.csv", "--table", "a.b"], "either"),
        (["f.csv", "--where", "true"], "goes with --table"),
        (["a.csv", "b.csv"], "glob in quotes"),
        (["f.csv"], "does not exist"),
        (["f.csv", "--encoding", "klingon"], "no encoding named"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(arguments, message):
    with pytest.raises(HarnessError, match=message):
        run(*arguments, "--out", "own")
