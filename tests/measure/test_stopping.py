"""Stopping where a layout has lost or the time is up."""

import itertools
import random
import time
from pathlib import Path

import pytest

import made_up
import shop
from doubles.warehouse import MemoryEngine, MemoryWorkspace
from harness.cli import options
from harness.cluster.target import OwnCluster
from harness.errors import HarnessError
from harness.measure.stopping import contenders
from harness.report import benchmark, formats
from harness.results import statistics, storage
from harness.results.choice import recommend
from harness.results.comparison import GateOutcome, compare
from harness.run import benchmark as bench
from harness.run import sampled, wiring
from harness.sources.listing import LeftOut
from harness.workload import catalog
from perf import stopping
from support import in_process, mask_files, workload


def run(seconds, out="out", rounds=10, earlier=None, **options):
    Path("n.csv").write_text("n\n1\n2\n")
    layouts = {"parquet": shop.PARQUET, "orc": shop.PARQUET | {"format": "orc"}}
    queries = {"total": "SELECT sum(n) FROM numbers"}
    own = workload(
        Path("numbers"), [{"name": "n", "type": "int"}], queries, layouts, source="../n.csv"
    )
    space = MemoryWorkspace(lambda table, sql: seconds(table.storage.format))
    sampling = bench.RunSettings(
        [MemoryEngine(space)], rounds, 60, **{"stops_early": True} | options
    )
    return bench.run(space.job(own), sampling, Path(out), earlier)


def counts(result):
    return {cell.layout: len(cell.samples) for cell in result.measurements}


def close_race():
    orc = itertools.cycle([0.7, 1.4])
    return lambda format: next(orc) if format == "orc" else {"text": 28, "parquet": 1}[format]


def test_a_clear_choice_takes_three_rounds_and_the_advice_is_the_same():
    times = {"text": 28, "parquet": 1, "orc": 1.6}.get
    early, whole = run(times), run(times, "whole", stops_early=False)
    assert (set(counts(early).values()), set(counts(whole).values())) == ({3}, {10})
    assert len(early.controls[0].samples) == 3
    assert recommend(early).chosen.layout.name == recommend(whole).chosen.layout.name == "parquet"
    page = formats.render(benchmark.report(early), "markdown")
    assert "Use the parquet layout: " in page and "cannot be estimated" not in page
    assert compare(whole, early).outcome != GateOutcome.REGRESSION


def test_only_the_layouts_of_an_open_choice_get_more_rounds():
    assert counts(run(close_race())) == {"text": 3, "parquet": 10, "orc": 10}


def test_a_resumed_run_takes_what_is_missing_and_keeps_a_fixed_number_of_rounds():
    cut = run(close_race())
    for cell in cut.measurements:
        del cell.samples[5:]
    assert counts(run(close_race(), earlier=cut)) == {"text": 3, "parquet": 10, "orc": 10}
    fixed = run(close_race(), "fixed", rounds=4, stops_early=False)
    assert set(counts(run(close_race(), "fixed", earlier=fixed)).values()) == {4}


def test_a_flagged_sample_is_resumed_together_with_those_that_it_is_compared_with():
    first = run(lambda format: 10)
    for sample in first.measurements[1].samples:
        sample.flags = ["a task failed and ran again"]
    resumed = run(lambda format: 6, earlier=first)
    assert {round(x) for cell in resumed.measurements for x in cell.seconds} == {6}
    assert "--resume" not in str(benchmark.report(resumed).notes)


@pytest.mark.parametrize("kept", [2, 3])
def test_the_gate_fails_a_layout_that_got_so_slow_that_it_stopped(kept):
    base = run({"text": 2.5, "parquet": 1, "orc": 1.6}.get, "base")
    new = run({"text": 2.5, "parquet": 9, "orc": 1.6}.get, "new")
    del next(x for x in new.measurements if x.layout == "parquet").samples[kept:]
    assert [x.cell.layout for x in compare(base, new).cells if x.fails] == ["parquet"]


@pytest.mark.thorough
@pytest.mark.parametrize("truth", [(1.5, 1.5, 1, 1), (3, 2.2, 1.3, 1)])
def test_on_real_noise_the_advice_the_interval_and_the_differences_are_seldom_wrong(truth):
    found = stopping.tally(truth, 100, stops_early=True)
    assert found["advice"] <= 5 and found["misses"] <= 5
    assert found["differences"] <= found["pairs"] / 100


def test_no_look_of_a_run_misses_the_truth_in_19_runs_of_20():
    chance, missed = random.Random(0), 0
    for _ in range(1000):
        times = [chance.lognormvariate(0, 0.1) for _ in range(statistics.MOST_ROUNDS)]
        looks = (dict(enumerate(times[:n])) for n in range(1, len(times) + 1))
        ratios = (statistics.ratio(each, dict.fromkeys(each, 1)) for each in looks)
        missed += any(not each.low <= 1 <= each.high for each in ratios)
    assert 20 < missed <= 50


def raced(chance, slowness, shared_noise):
    """Race two layouts on eight queries, and return the advice and the number of rounds."""
    layouts = {"text": 300, "parquet": 10 * slowness, "partitioned": 10}
    queries = [f"q{at}" for at in range(8)]
    result = made_up.result(chance.random(), noise=0.08, layouts=layouts, queries=queries)
    result.run.stops_early = True
    for number in range(1, statistics.MOST_ROUNDS + 1):
        shared = {name: chance.lognormvariate(0, shared_noise) for name in layouts}
        labels = contenders(result, "tez", number)
        for cell in result.measurements:
            if cell.label in labels:
                cell.samples[number - 1].seconds *= shared[cell.label]
            else:
                cell.samples = cell.samples[: number - 1]
        if len(labels) < 2:
            break
    advice = recommend(result)
    return advice.chosen.layout.name, len(advice.chosen.rounds)


def test_a_rival_that_is_no_faster_stops_soon_where_there_are_several_queries():
    chance = random.Random(0)
    races = [raced(chance, 1, 0) for _ in range(20)]
    assert sum(rounds for _, rounds in races) / len(races) < 4


def test_a_faster_rival_still_wins_if_all_queries_of_a_layout_share_their_noise():
    chance = random.Random(0)
    races = [raced(chance, 1.25, 0.08) for _ in range(60)]
    assert sum(name == "partitioned" for name, _ in races) >= 57


def test_the_report_says_which_rounds_the_gains_are_from():
    said = "the medians of the 3 rounds in which both layouts ran"
    assert said in formats.render(benchmark.report(run(close_race())), "markdown")
    assert said not in formats.render(benchmark.report(made_up.result(runs=3)), "markdown")


def test_a_run_that_compared_nothing_says_so_and_fails(monkeypatch):
    cut = made_up.result(runs=0)
    cut.run.complete, cut.run.rounds = False, 10
    monkeypatch.setattr(bench, "run", lambda *arguments: cut)
    Path("out").mkdir()
    ended = in_process("bench", "--dataset", "twmask", "--out", "out", status=2)
    assert "nothing was compared" in ended.stderr and "--resume" in ended.stderr
    assert "no two layouts were timed" in ended.stdout


def test_a_time_limit_interrupts_a_query_and_leaves_a_result(monkeypatch):
    monkeypatch.setattr("harness.run.benchmark.REPORT_SECONDS", 0)
    calls = iter(range(100))

    def seconds(format):
        if next(calls) == 7:
            for _ in range(6000):  # as a client polls
                time.sleep(0.1)
        return 1

    result = run(seconds, deadline=time.monotonic() + 4)
    assert not storage.read(Path("out")).run.complete
    assert sum(counts(result).values()) == 4
    assert "did not finish" in formats.render(benchmark.report(result), "markdown")
    with pytest.raises(HarnessError, match="time limit ended before"):
        run(seconds, "none", deadline=time.monotonic())


def test_a_sample_takes_whole_files_from_every_day_under_a_name_of_its_own(tmp_path):
    times = [f"2020/02/{10 + n // 24} {n % 24:02}:00:00" for n in range(240)]
    request = wiring.JobRequest(catalog.find("twmask"), mask_files(tmp_path / "files", times, 1))
    part = sampled.take(request, OwnCluster(), 0.15)
    job = wiring.wire(part.request, OwnCluster())
    assert job.workload.prefix("twmask") == "twmask_sample"
    taken = {int(x.name[:-4]) for x in job.sources[0]._files.each(LeftOut())}
    assert part.share == pytest.approx(len(taken) / 240) == pytest.approx(0.15, abs=0.005)
    assert {n // 24 for n in taken} == set(range(10))
    for wanted, cause in ((0.001, "too few files"), (10**9, "over half")):
        with pytest.raises(HarnessError, match=cause):
            sampled.take(request, OwnCluster(), wanted)


def test_a_time_limit_of_ages_is_as_good_as_none():
    seconds = options.duration("").parser("9999999d")
    assert run(lambda format: 1, deadline=time.monotonic() + seconds).run.complete


@pytest.mark.parametrize("given", ["0%", "60%", "150%", "0.05", "10", "abc", "0GB", "nan%"])
def test_a_sample_that_is_no_share_up_to_half_and_no_size_is_refused_at_once(given):
    said = in_process("bench", "--dataset", "twmask", "--sample", given, status=2).stderr
    assert "neither a share up to 50% nor a size" in said
