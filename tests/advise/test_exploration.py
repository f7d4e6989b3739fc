"""The search among candidates, on a cluster in memory whose clock follows its work."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import shop
from doubles.fuse import each_crash
from doubles.warehouse import MemoryWorkspace
from harness.measure import timer
from harness.predict import buckets, ideas
from harness.report import benchmark, formats
from harness.results.choice import recommend
from harness.run import exploration
from support import workload

OUT = Path("out")
PLAIN = {"layouts": ["text", "parquet"]}


def by_day_in_orc(table, sql):
    """Sales is fastest in ORC by day, and item in ORC."""
    storage = table.storage
    seconds = {"text": 8, "parquet": 4, "orc": 3}[storage.format]
    return seconds / 3 if storage.format == "orc" and storage.partition_by == ["day"] else seconds


@pytest.fixture
def world(monkeypatch):
    def made(seconds=by_day_in_orc):
        space = MemoryWorkspace(seconds)
        clock = SimpleNamespace(monotonic=lambda: space.now, perf_counter=lambda: space.now)
        for module in (exploration, timer):
            monkeypatch.setattr(module, "time", clock)
        return space

    monkeypatch.setattr(ideas, "TINY_PARTITION_BYTES", 1)
    return made


def pages(rows="1,a\n2,b"):
    Path("rows.csv").write_text(f"id,url\n{rows}\n")
    queries = {"q": "SELECT id FROM pages WHERE url = 'b'"}
    return workload(Path("pages"), [{"name": "id"}, {"name": "url"}], queries, source="../rows.csv")


def outcomes(result):
    return {each.name: each.outcome for each in result.exploration.candidates}


def test_the_costliest_table_comes_first_and_its_winner_is_kept_for_the_next(world):
    result = (space := world()).bench(shop.workload(Path("w")), OUT, budget=10_000, **PLAIN)
    assert list(dict.fromkeys(x.table for x in result.exploration.candidates)) == ["sales", "item"]
    chosen = recommend(result).chosen.layout
    assert {each.name: each.view for each in chosen.tables} == {
        "item": "w__item__item_orc",
        "sales": "w__sales__sales_orc_by_day",
        "shop": "w__shop__text",
    }
    assert set(space.views) == {table.view for layout in result.layouts for table in layout.tables}
    assert {cell.answer for cell in result.measurements} == {"verified"}


def test_a_candidate_is_screened_only_on_the_queries_that_read_its_table(world, monkeypatch):
    monkeypatch.setattr(exploration, "MOST_FINALISTS", 0)
    (space := world()).bench(shop.workload(Path("w")), OUT, rounds=1, budget=10_000, **PLAIN)
    last = max(at for at, sql in enumerate(space.queries) if "item_orc" in sql)
    first = min(at for at, sql in enumerate(space.queries) if "item_orc" in sql)
    assert not any("town" in sql for sql in space.queries[first : last + 1])


@pytest.mark.parametrize(("broadcast", "outcome"), [(1, "finalist"), (10**6, "dropped")])
def test_both_sides_of_a_join_are_bucketed_unless_one_is_small(
    world, monkeypatch, broadcast, outcome
):
    monkeypatch.setattr(buckets, "BROADCAST_BYTES", broadcast)
    space = world(lambda table, sql: 1 if table.storage.buckets else 5)
    result = space.bench(shop.workload(Path("w")), OUT, budget=10_000, **PLAIN)
    candidate = next(x for x in result.exploration.candidates if x.name == "sales_buckets_item")
    assert candidate.outcome == outcome
    tables = candidate.definition["tables"]
    assert {name: (x["bucket_by"], x["buckets"]) for name, x in tables.items()} == {
        "sales": (["item"], 4),
        "item": (["id"], 4),
    }


def test_a_small_budget_tries_one_candidate_and_names_the_tables_that_it_did_not_reach(world):
    result = world().bench(shop.workload(Path("w")), OUT, budget=1, **PLAIN)
    tried = [
        name for name, each in outcomes(result).items() if each not in ("out of time", "dropped")
    ]
    assert (tried, result.exploration.tables_not_reached) == (["sales_orc"], ["item"])
    assert "no time left to explore item" in formats.render(benchmark.report(result), "markdown")


@pytest.mark.parametrize("budget", [400, 800, 1600])
def test_a_fair_budget_is_kept(world, budget):
    result = world().bench(shop.workload(Path("w")), OUT, rounds=1, budget=budget, **PLAIN)
    assert result.exploration.seconds <= budget and not result.exploration.tables_not_reached


def test_a_candidate_that_cannot_be_built_is_recorded_and_the_others_go_on(world):
    result = world().bench(pages(f"1,{'a' * 300}\n2,b"), OUT, budget=10_000)
    failed = next(x for x in result.exploration.candidates if x.name == "orc_by_url")
    assert failed.outcome == "failed" and "over 180 bytes" in failed.reason
    assert outcomes(result)["parquet_sorted_url"] == "screened"
    assert recommend(result).chosen.layout.name == "orc"


def test_a_resumed_run_takes_up_the_finalists_and_builds_nothing(world):
    dataset, space = shop.workload(Path("w")), world()
    first = space.bench(dataset, OUT, rounds=1, budget=10_000, **PLAIN)
    builds = len(space.builds)
    again = space.bench(dataset, OUT, rounds=2, budget=10_000, **PLAIN)
    assert (again.exploration, len(space.builds)) == (first.exploration, builds)
    assert {len(cell.samples) for cell in again.measurements} == {2}


def test_after_a_crash_at_any_step_the_same_command_ends_with_the_same_tables(world, monkeypatch):
    monkeypatch.setattr(exploration, "SCREENING_ROUNDS", 1)

    def set_up():
        shutil.rmtree(OUT, ignore_errors=True)
        space, dataset = world(), pages("2,b")
        space.job(dataset).set_up(OUT)
        return space, lambda: space.bench(dataset, OUT, rounds=1, budget=10_000)

    for space, work in each_crash(set_up):
        assert outcomes(work()) == {"orc": "finalist", "parquet": "screened"}
        assert sorted(space.views) == ["pages__orc", "pages__text"]
        assert len(space.tables) == 2 and len(space.files.contents) == 4


def test_the_search_starts_from_a_layout_that_is_columnar_table_by_table(world):
    own = {"format": "text", "tables": dict.fromkeys(["sales", "item"], shop.PARQUET)}
    dataset = shop.workload(Path("w"), layouts={"text": {"format": "text"}, "own": own})
    finalist = world().bench(dataset, OUT, rounds=1, budget=1).layouts[-1]
    assert [x.definition.format for x in finalist.tables] == ["parquet", "orc", "text"]
