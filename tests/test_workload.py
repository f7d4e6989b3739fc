import json
from collections import Counter
from datetime import datetime

import pytest

import shop
from harness.errors import HarnessError
from harness.sources import streams
from harness.sql.statements import bind
from harness.workload import catalog
from harness.workload.layout import Layout
from harness.workload.schema import FORMAT, Definition
from support import in_process, only_table, workload

COLUMNS = [{"name": "n"}]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"colour": "red"}, "colour: Extra inputs"),
        ({"format": 3}, "format 3, and this release reads up to 2"),
        ({"name": "x; DROP TABLE y"}, "name: String should match"),
        ({"files": {"encoding": "klingon"}}, "no encoding named"),
        ({"derived": [{"name": "n", "expression": "1"}]}, "names two columns"),
        ({"layouts": {"p": {"format": "parquet"}}}, "needs `source_mb_per_file`"),
    ],
)
def test_a_wrong_definition_is_refused(more, message, tmp_path):
    with pytest.raises(HarnessError, match=f"(?s)workload.yaml.*{message}"):
        catalog.find(str(workload(tmp_path / "own", COLUMNS, **more)))


@pytest.mark.parametrize(
    "sql", ["DROP TABLE own", "SELECT 1; SELECT 2", "FROM own INSERT INTO x SELECT n", "-- nothing"]
)
def test_a_query_file_holds_one_select(sql, tmp_path):
    with pytest.raises(HarnessError, match="one SELECT"):
        catalog.find(str(workload(tmp_path / "own", COLUMNS, {"q": sql}))).queries(None)


def sales(**choices):
    return shop.LAYOUTS | {"other": shop.PARQUET | {"tables": choices}}


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"format": 1}, "needs `format: 2`"),
        ({"tables": [{"name": "a", "columns": COLUMNS}] * 2}, "'a' names two tables"),
        ({"layouts": sales(sale={})}, "layout other names 'sale', which is not a table"),
        ({"layouts": sales(shop={})}, "'shop', which is not a table or is `unchanged`"),
        ({"layouts": sales(item={"sort_by": ["day"]})}, "layout other, table item, names 'day'"),
        ({"layouts": sales(item={"format": "orc"})}, "table item, needs `source_mb_per_file`"),
        (
            {
                "tables": [
                    {"name": "a", "columns": COLUMNS},
                    {"name": "b", "columns": COLUMNS, "table": {"name": "d.b"}},
                ]
            },
            "every table has files or every table is on the cluster",
        ),
    ],
)
def test_a_wrong_definition_of_several_tables_is_refused(changed, message, tmp_path):
    with pytest.raises(HarnessError, match=f"(?s)workload.yaml.*{message}"):
        catalog.find(str(shop.workload(tmp_path / "own", **changed)))


def test_a_tables_entry_in_a_layout_completes_itself_and_survives_a_result():
    layout = Layout.model_validate(sales(a={"sort_by": ["n"]}, b={"format": "text"})["other"])
    assert layout.storage("a").choices == shop.PARQUET | {"sort_by": ["n"]}
    assert layout.storage("b").choices == {"format": "text"}
    assert Layout.model_validate(layout.choices) == layout


def test_the_only_table_of_format_2_reads_only_its_own_file(tmp_path):
    dataset = shop.workload(
        tmp_path / "own",
        tables=[{"name": "shop", "columns": [{"name": "id"}]}],
        layouts={"text": {"format": "text"}},
    )
    assert only_table(catalog.find(str(dataset))).path == dataset / "files/shop.csv"


def test_format_1_is_read_as_one_table_that_has_the_whole_source(tmp_path):
    old = catalog.find(str(workload(tmp_path / "own", COLUMNS, source="rows.csv")))
    tables = [{"name": "own", "source": ".", "columns": COLUMNS}]
    layouts = {"text": {"format": "text"}}
    assert old.definition == Definition(
        format=FORMAT, name="own", source="rows.csv", tables=tables, layouts=layouts
    )
    assert only_table(old).path == tmp_path / "own/rows.csv"


def test_every_table_is_inspected_and_their_rejects_share_one_file(tmp_path):
    dataset = shop.workload(tmp_path / "own")
    for name in ("item.csv", "sales/b.csv"):
        with (dataset / "files" / name).open("a") as file:
            file.write("torn\n")
    found = json.loads(
        in_process("inspect", "--dataset", dataset, "--json", "--rejects", "r.csv").stdout
    )
    assert (found["rows"], [table["rows"] for table in found["tables"]]) == (17, [3, 12, 2])
    places = [line.split(",")[:2] for line in (tmp_path / "r.csv").read_text().splitlines()]
    assert places == [["file", "line"], ["item.csv", "5"], ["sales/b.csv", "8"]]
    (dataset / "files/shop.csv").unlink()
    assert (
        "no file or folder for the table shop"
        in in_process("inspect", "--dataset", dataset, status=2).stderr
    )


def test_a_parameter_outside_quotes_must_be_a_number():
    assert bind("SELECT 1-${n}, 'a${hivevar:n}'", {"n": "-2"}) == "SELECT 1-(-2), 'a-2'"
    with pytest.raises(HarnessError, match="must be a number"):
        bind("SELECT ${n}", {"n": "1 OR true"})


@pytest.mark.thorough
def test_generated_masks_have_the_real_shape():
    twmask = catalog.find("twmask")
    per_day, outlets, adult = Counter(), {}, {}
    for file in streams.generated(twmask, "small"):
        moment = datetime.strptime(file.name, "%d-%m-%Y-%H-%M.csv")
        per_day[f"{moment:%m-%d}"] += 1
        if moment.minute == 0 and moment.hour in (7, 22):
            rows = [line.split(b",") for line in file.content.read().splitlines()[1:]]
            outlets[f"{moment:%a}"] = len(rows)
            adult[moment.hour] = sum(int(row[4]) for row in rows)
    assert [per_day[day] for day in ("03-12", "03-28", "04-29")] == [24, 48, 96]
    assert outlets["Mon"] == 5950 + 335
    assert outlets["Sun"] < outlets["Mon"] / 4
    assert adult[22] < adult[7] / 2
    first, again = (next(streams.generated(twmask, "small")).content.read() for _ in range(2))
    assert first == again


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"partition_by": ["days(ts)"]}, "is not a partition key"),
        ({"partition_by": ["day(ts)", "month(ts)"]}, "one partition key of each column"),
        ({"partition_by": ["day(note)"]}, "needs a column of one of these types: date, timestamp"),
        ({"source_mb_per_file": 8}, "`file_mb`"),
        ({"format": "orc", "source_mb_per_file": 8, "partition_by": ["day(ts)"]}, "only iceberg"),
    ],
)
def test_an_iceberg_layout_that_cannot_be_is_refused_by_name(choices, message, tmp_path):
    columns = [{"name": "ts", "type": "timestamp"}, {"name": "note"}]
    folder = workload(tmp_path / "w", columns, layouts={"ice": {"format": "iceberg"} | choices})
    with pytest.raises(HarnessError, match=message):
        catalog.find(str(folder))


def test_a_query_that_a_layout_adds_runs_only_with_it():
    masks = catalog.find("twmask")
    usual, more = ({x.name for x in masks.queries(None, y)} for y in (None, ["text", "iceberg"]))
    assert (len(usual), more - usual) == (4, {"day_by_range"})
