"""`--explore`, on a cluster in memory whose clock follows its work."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import shop
from doubles.fuse import each_crash
from doubles.warehouse import MemoryBuilder, MemoryWorkspace
from harness.predict import costs, search
from harness.report import benchmark, formats
from harness.results.forecast import Forecast, LayoutForecast, QueryForecast
from harness.run import exploration
from support import workload

OUT = Path("out")
ORC = {"format": "orc", "source_mb_per_file": 1}
PARQUET = ORC | {"format": "parquet"}


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setattr(costs, "calibrated", lambda *_: costs.CostModel())

    def made():
        space = MemoryWorkspace()
        monkeypatch.setattr(exploration, "time", SimpleNamespace(monotonic=lambda: space.now))
        return space

    return made


@pytest.fixture
def predict(monkeypatch):
    """Fix the forecast: each layout's definition, seconds and bytes read, the best first."""

    def fix(build_seconds=1, **layouts):
        candidates = [
            LayoutForecast(
                name=name,
                definition=definition,
                is_own=name == "text",
                **dict.fromkeys(["bytes", "files", "partitions"], 1),
                **dict.fromkeys(["seconds", "cost"], seconds),
                build_seconds=build_seconds,
                queries={"q": QueryForecast(bytes_read=read, files_read=1, seconds=seconds)},
            )
            for name, (definition, seconds, read) in (
                layouts | {"text": ({"format": "text"}, 4, 1000)}
            ).items()
        ]
        found = Forecast.model_construct(engine="tez", candidates=candidates)
        monkeypatch.setattr(search, "forecast", lambda *_: found)

    return fix


def pages(rows="1,a\n2,b"):
    Path("rows.csv").write_text(f"id,url\n{rows}\n")
    queries = {"q": "SELECT id FROM pages WHERE url = 'b'"}
    return workload(Path("pages"), [{"name": "id"}, {"name": "url"}], queries, source="../rows.csv")


def outcomes(result):
    return {each.name: each.outcome for each in result.exploration.candidates}


def test_the_finalists_of_a_real_forecast_are_verified_and_a_resumed_run_reuses_them(world):
    dataset, space = shop.workload(Path("w")), world()
    first = space.bench(dataset, OUT, rounds=1, budget=10_000, layouts=["text"])
    finalists = [name for name, outcome in outcomes(first).items() if outcome == "finalist"]
    assert finalists and [each.name for each in first.layouts] == ["text", *finalists]
    assert {cell.answer for cell in first.measurements} == {"verified"}
    assert set(space.views) == {table.view for layout in first.layouts for table in layout.tables}
    builds = len(space.builds)
    again = space.bench(dataset, OUT, rounds=2, budget=10_000, layouts=["text"])
    assert (again.exploration, len(space.builds)) == (first.exploration, builds)
    assert {len(cell.samples) for cell in again.measurements} == {2}


def test_only_candidates_that_differ_and_may_win_are_built(world, predict):
    predict(
        orc=(ORC, 1, 100),
        twin=(ORC | {"codec": "snappy"}, 1.05, 150),
        frugal=(ORC | {"sort_by": ["url"]}, 1.05, 10),
        parquet=(PARQUET, 1.05, 100),
        like_text=({"format": "text", "source_mb_per_file": 1}, 3.9, 1000),
        slow=(PARQUET | {"sort_by": ["id"]}, 5, 100),
    )
    result = (space := world()).bench(pages(), OUT, budget=10_000)
    built = ["orc", "frugal", "parquet"]
    assert outcomes(result) == dict.fromkeys(built, "finalist") | {"slow": "dropped"}
    assert space.builds == [f"pages__{name}" for name in built]
    assert result.exploration.candidates[1].bytes_read == {"q": 10}
    assert "predicted among 7 layouts" in formats.render(benchmark.report(result), "markdown")


@pytest.mark.parametrize(("budget", "built"), [(5, 0), (25, 1), (35, 2), (1000, 4)])
def test_the_budget_pays_for_builds_as_they_turn_out_and_for_timing(world, predict, budget, built):
    """A build is predicted to take 1 s, and takes 10 s. Each finalist is timed for 5 s."""
    sorted_by = {f"c{at}": (ORC | {"row_group_mb": at}, 1, 10**at) for at in range(1, 7)}
    predict(**sorted_by)
    result = (space := world()).bench(pages(), OUT, rounds=4, budget=budget)
    assert len(space.builds) == len(result.layouts) - 1 == built
    assert result.exploration.seconds == built * MemoryBuilder.SECONDS <= budget - built * 5
    late = [each for each in result.exploration.candidates if each.outcome == "out of time"]
    assert built == 4 or "Raise --budget" in late[0].reason


def test_a_candidate_that_cannot_be_built_is_recorded_and_the_others_go_on(world, predict):
    predict(by_url=(ORC | {"partition_by": ["url"]}, 1, 1), orc=(ORC, 2, 100))
    result = world().bench(pages(f"1,{'a' * 300}\n2,b"), OUT, budget=10_000)
    assert outcomes(result) == {"by_url": "failed", "orc": "finalist"}
    assert "over 180 bytes" in result.exploration.candidates[0].reason


def test_after_a_crash_at_any_step_the_same_command_ends_with_the_same_tables(world, predict):
    predict(orc=(ORC, 1, 100))

    def set_up():
        shutil.rmtree(OUT, ignore_errors=True)
        space, dataset = world(), pages("2,b")
        space.job(dataset).set_up(OUT)
        return space, lambda: space.bench(dataset, OUT, rounds=1, budget=10_000)

    for space, work in each_crash(set_up):
        assert outcomes(work()) == {"orc": "finalist"}
        assert sorted(space.views) == ["pages__orc", "pages__text"]
        assert len(space.tables) == 2 and len(space.files.contents) == 4
