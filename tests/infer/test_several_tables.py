from dataclasses import replace
from pathlib import Path

import pytest

import shop
from harness.errors import HarnessError
from harness.infer import from_tables
from harness.workload import catalog
from infer.drafted import of_specs, run, save
from infer.own_tables import EVENTS
from sources.right_answers import duckdb_answers

JOIN = "SELECT count(*) FROM a JOIN b ON a.id = b.id"


def init(source, sql, *options):
    source = source if isinstance(source, Path) else save(source)
    out = save({}) / "own"
    shown = run(source, "--queries", save({"q.sql": sql}) / "q.sql", "--out", out, *options)
    return catalog.find(str(out)), shown


def answers(workload):
    return duckdb_answers(str(workload.folder))[0]


def test_each_file_or_folder_that_the_queries_name_is_a_table():
    source = shop.files(Path("files"))
    (source / "staff.csv").write_text("id\n1\n")
    sql = ";".join(f"-- name: {name}\n{text}" for name, text in shop.QUERIES.items())
    workload, shown = init(source, sql)
    sources = {table.name: table.source for table in workload.definition.tables}
    assert sources == {"sales": "sales", "item": "item.csv", "shop": "shop.csv"}
    assert {query.name: query.sql for query in workload.queries(None)} == shop.QUERIES
    assert answers(workload) == shop.ANSWERS
    assert "no query names them: staff.csv" in shown


def test_each_table_is_read_in_its_own_way_and_queries_may_use_its_headers():
    files = {
        "Order Lines.CSV": "\ufeffItem No;數量;Price\r\n1;2;1,5\r\n2;3;2,25\r\n",
        "goods/part-0": "名稱\tItem No\ntea\t1\nrice\t2\n",
    }
    sql = """SELECT `名稱`, sum(l.`數量` * price) FROM dw.order_lines l
    JOIN Goods USING (`Item No`) WHERE goods.`名稱` = '${good}' GROUP BY `名稱`"""
    assert answers(init(files, sql)[0]) == {"q": [["rice", 6.75]]}


def test_a_header_without_latin_letters_has_one_name_in_all_tables():
    files = {"a.csv": "编号,名称,数量\n1,x,3\n2,y,4\n", "b.csv": "名称,编号,库存\nx,1,10\ny,2,1\n"}
    sql = """SELECT `编号` FROM a
    WHERE EXISTS (SELECT 1 FROM b WHERE b.`编号` = a.`编号` AND `库存` > `数量`);
    WITH t AS (SELECT `名称` FROM a) SELECT count(*) FROM t JOIN b USING (`名称`)"""
    assert answers(init(files, sql)[0]) == {"q_1": [[1]], "q_2": [[2]]}


def test_files_whose_names_differ_only_outside_latin_letters_stay_apart():
    files = {"销售2024.csv": "n\n5\n", "退货2024.csv": "n\n2\n"}
    sql = "SELECT a.n - b.n FROM `销售2024` a JOIN `退货2024` b"
    assert answers(init(files, sql)[0]) == {"q": [[3]]}


def test_files_that_become_one_table_beside_the_named_one_are_noted():
    files = dict.fromkeys(["sales.csv", "returns.csv"], "n\n1\n")
    assert "All 2 files are read as the table sales" in init(files, "SELECT n FROM sales")[1]


def test_a_name_that_may_be_another_tables_column_is_left_as_it_is():
    sql = "SELECT id FROM a WHERE id IN (SELECT id FROM db.other WHERE `date` > '2024')"
    assert init({"f.csv": "id,date\n1,x\n"}, sql)[0].queries(None)[0].sql == sql


def test_a_small_table_stays_unchanged():
    files = {"a.csv": "id\n" + "1\n" * 1000, "b.csv": "id\n1\n"}
    tables = init(files, JOIN)[0].definition.tables
    assert {table.name: table.unchanged for table in tables} == {"a": False, "b": True}


@pytest.mark.parametrize(
    ("option", "types"), [("n=NA", ["bigint", "bigint"]), ("b.n=NA", ["string", "bigint"])]
)
def test_an_option_holds_for_each_table_that_has_the_column_or_for_the_named_one(option, types):
    workload, _ = init(
        dict.fromkeys(["a.csv", "b.csv"], "id,n\n1,2\n2,NA\n"), JOIN, "--null", option
    )
    assert [table.types["n"] for table in workload.definition.tables] == types


def test_a_cte_that_would_hide_a_table_makes_it_take_another_name():
    sql = "WITH a AS (SELECT 5 AS id) SELECT max(x.id) FROM dw.a x JOIN b JOIN a"
    assert answers(init({"a.csv": "id\n1\n", "b.csv": "id\n1\n"}, sql)[0]) == {"q": [[1]]}


@pytest.mark.parametrize(
    ("more", "sql", "message"),
    [
        ({"a/1.csv": "id\n1\n"}, JOIN, "The table a could be a or a.csv"),
        ({}, "SELECT 1 FROM x.a JOIN y.a JOIN b", "could be x.a or y.a"),
        ({}, f"{JOIN} WHERE b.nn = 1", "no column nn. It has: id"),
        (
            {"a.csv": "id,Unit Price\n1,2\n", "b.csv": "id,unit_price\n1,3\n"},
            "SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE unit_price > `Unit Price`)",
            "Unit Price becomes unit_price, which is also a column of b",
        ),
        ({}, f"{JOIN} WHERE nm = 1", "no column nm"),
        ({}, f"{JOIN}; SELECT 1 FROM c", "query 2 does not read a or b"),
        ({"b.csv": "1\n2\n"}, JOIN, "The table b: b.csv, line 1, looks like data"),
        ({"b.csv": "id\n1\n2\n3\nNA\n"}, JOIN, "b.csv can be read in more than one way"),
    ],
)
def test_what_is_unclear_is_refused_with_its_table(more, sql, message):
    with pytest.raises(HarnessError, match=message):
        init({"a.csv": "id,n\n1,2\n", "b.csv": "id\n1\n"} | more, sql)


def of_tables(names, filters, sql=None):
    specs = dict(
        zip(
            from_tables.named(names, filters),
            [EVENTS, replace(EVENTS, format="parquet")],
            strict=True,
        )
    )
    return of_specs(specs, sql)


def test_tables_of_the_cluster_keep_their_partitions_and_each_may_have_a_filter():
    sql = "SELECT old.events.id FROM events e JOIN old.events ON true JOIN towns"
    workload = of_tables(["app.events", "old.events"], ["old.events: dt > '10:00'"], sql)
    definition = workload.definition
    assert [(x.name, x.table.where) for x in definition.tables] == [
        *(("events", None), ("old_events", "dt > '10:00'"))
    ]
    assert workload.queries(None)[0].sql == (
        "SELECT events.id FROM events e JOIN old_events `events` ON true JOIN app.towns"
    )
    changed = {name: list(layout.tables) for name, layout in definition.layouts.items()}
    assert changed == {
        "current": [],
        "compacted": ["events", "old_events"],
        "parquet": ["events"],
        "orc": ["old_events"],
    }
    assert definition.layouts["orc"].storage("old_events").partition_by == ["dt", "hour"]


def test_without_queries_each_table_gets_guesses():
    names = [query.name for query in of_tables(["app.a", "app.b"], []).queries(None)]
    assert {"a_totals", "b_totals"} < set(names)


def test_a_filter_must_name_one_of_several_tables():
    with pytest.raises(HarnessError, match="start the filter with the table's name"):
        from_tables.named(["app.a", "app.b"], ["dt > '10:00'"])
