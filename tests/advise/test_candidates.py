from dataclasses import replace

import pytest

from doubles.warehouse import MemoryWorkspace
from harness.formats.table import TablePlan
from harness.predict import candidates, ideas
from harness.run import proposal
from harness.workload import catalog
from harness.workload.layout import Storage
from infer.own_tables import EVENTS
from support import mask_files, workload

TWMASK = catalog.find("twmask")


@pytest.mark.parametrize(
    ("condition", "choices", "change"),
    [
        ("substr(dt, 1, 10) = 'a'", {"partition_by": ["day"]}, "Add a condition on day."),
        ("day = 'a'", {"partition_by": ["month"]}, "Add a condition on month."),
        ("dt > 'a'", {"partition_by": ["year(dt)"]}, "Add a condition on dt_year."),
        ("lower(code) = 'a'", {"sort_by": ["code"]}, "Compare the column itself."),
        ("day = 'a' AND dt > 'a'", {"partition_by": ["day"]}, ""),
        ("code = 'a'", {"partition_by": ["day"]}, ""),
    ],
)
def test_a_query_that_must_be_rewritten_is_told_how(condition, choices, change):
    definition, sql = TWMASK.definition, f"SELECT 1 FROM twmask WHERE {condition}"
    table = TablePlan(definition.tables[0], Storage(format="orc", **choices), None, "")
    found = proposal.rewrite(sql, definition.column_names, table) or ""
    assert found.partition(". ")[2] == change


def test_candidates_follow_the_filters_and_tiny_partitions_are_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(ideas, "TINY_PARTITION_BYTES", 1000)
    files = mask_files(tmp_path / "masks", ["2020/02/17 07:00:04", "2020/02/18 07:00:04"])
    space, layouts = MemoryWorkspace(), TWMASK.layouts(None)
    with space.job("twmask", source=files, layouts=["text"]).read(tmp_path) as inputs:
        found = candidates.propose(inputs, "twmask", layouts["text"], layouts.values())
    assert not (space.tables or space.views or space.files.below("/harness"))
    tried = [each.name for each in found if each.outcome != "dropped"]
    assert tried == [
        *("orc", "orc_by_day_sorted_code", "orc_sorted_code", "orc_by_day"),
        *("parquet_by_day_sorted_code", "parquet_sorted_code"),
    ]
    dropped = {each.name: each.reason for each in found[len(tried) :]}
    assert "20 partitions would be tiny" in dropped["orc_by_code"]
    assert dropped["orc_by_day_month"] == "All values of day are in one month."


def proposed(folder, condition, original=None, days=("2023-12-31", "2024-01-31", "2024-02-01")):
    """The rows come from a file, so that no cluster is needed."""
    rows = [f"{n},{day.replace('/', '-')} 10:00:00,{day},{n % 2}" for n, day in enumerate(days * 2)]
    (folder / "rows.csv").write_text("\n".join(["id,ts,dt,hour", *rows]))
    types = {"id": "bigint", "ts": "timestamp", "dt": "string", "hour": "int"}
    columns = [{"name": name, "type": type} for name, type in types.items()]
    dataset = workload(folder / "events", columns, {"q": f"SELECT 1 FROM events WHERE {condition}"})
    ready = MemoryWorkspace().job(dataset, source=folder / "rows.csv").set_up(folder)
    ready.tables["events"] = replace(ready.tables["events"], original=original)
    found = candidates.propose(ready, "events", ready.workload.layouts["text"], [])
    return {each.name: each for each in found}


def test_a_tables_candidates_start_with_compaction_and_keep_its_keys(tmp_path):
    found = proposed(tmp_path, "dt = '2024-01-31' AND id = 1", EVENTS)
    keys = {name: x.definition.get("partition_by") for name, x in found.items()}
    assert list(keys.items())[:7] == [
        *((name, ["dt", "hour"]) for name in ("compacted", "parquet", "sorted_id")),
        ("by_dt", ["dt"]),
        ("unpartitioned", None),
        ("by_dt_month", ["month(dt)"]),
        ("by_dt_year", ["year(dt)"]),
    ]
    assert found["compacted"].definition["format"] == "table"
    assert not any("orc" in name for name in found)
    assert found["by_dt_hour_id"].outcome == "dropped"


@pytest.mark.parametrize(
    ("condition", "column"), [("ts >= '2024-01-01'", "ts"), ("year(dt) = 2024", "dt")]
)
def test_a_filter_on_dates_offers_month_and_year(condition, column, tmp_path, monkeypatch):
    monkeypatch.setattr(ideas, "TINY_PARTITION_BYTES", 1)
    found = proposed(tmp_path, condition)
    for period in ("month", "year"):
        candidate = found[f"orc_by_{column}_{period}"]
        assert candidate.definition["partition_by"] == [f"{period}({column})"]
        assert candidate.outcome != "dropped"
