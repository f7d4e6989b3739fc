"""Sampling and resuming, on a cluster in memory."""

import shutil
from pathlib import Path

import pytest

import shop
from doubles.fuse import each_crash
from doubles.warehouse import MemoryEngine, MemoryWorkspace
from harness.errors import HarnessError
from harness.measure.questions import Question, require_compiled
from harness.report import benchmark, formats
from harness.results import storage
from harness.results.choice import recommend
from harness.verify.reference import HiveReference
from harness.workload import catalog
from support import workload

OUT = Path("out")


def numbers(**queries):
    Path("n.csv").write_text("n\n1\n2\n")
    queries = queries or {"total": "SELECT sum(n) FROM numbers"}
    columns, layouts = [{"name": "n", "type": "int"}], {"parquet": shop.PARQUET}
    return workload(Path("numbers"), columns, queries, layouts, source="../n.csv")


def samples(result):
    return [each.samples for each in (*result.controls, *result.measurements)]


def test_joins_are_verified_on_every_layout_and_the_advice_goes_table_by_table():
    def seconds(table, sql):
        return {"text": 4, "parquet": 2}[table.storage.format] - len(table.storage.partition_by)

    result = MemoryWorkspace(seconds).bench(shop.workload(Path("w")), OUT)
    assert [cell.answer for cell in result.measurements] == ["verified"] * 6
    assert result.answers == shop.ANSWERS
    assert [query.tables for query in result.queries] == [["item", "sales"], ["sales", "shop"]]
    assert all(len(cell.bytes_by_table) == 2 for cell in result.measurements)
    built = [x.split()[4] for x in recommend(result).script.splitlines() if "rest fills" in x]
    assert built == ["harness.w__sales_partitioned", "harness.w__item_parquet"]
    page = formats.render(benchmark.report(storage.read(OUT)), "markdown")
    assert "Rewrite sales and item in the partitioned layout" in page
    assert "| sales | Parquet with snappy, partitioned by day | 2 → 1 |" in page
    assert "| shop | unchanged |" in page
    assert (
        "| Bytes read from | text | parquet | partitioned |\n| --- | ---: | ---: | ---: |\n| sales"
        in page
    )


def test_a_run_that_crashes_at_any_step_resumes_and_keeps_each_sample():
    def set_up():
        shutil.rmtree(OUT, ignore_errors=True)
        (space := MemoryWorkspace()).job(numbers()).set_up(OUT)
        return space, lambda: space.bench(numbers(), OUT, rounds=2)

    for _, work in each_crash(set_up):
        before = storage.read(OUT)
        assert not before.run.complete
        after = work()
        assert after.run.complete and after == storage.read(OUT)
        assert [[each.round for each in series] for series in samples(after)] == [[1, 2]] * 3
        for kept, series in zip(samples(before), samples(after), strict=False):
            assert series[: len(kept)] == kept


def test_a_finished_run_resumes_with_more_rounds_or_does_nothing():
    (space := MemoryWorkspace()).bench(numbers(), OUT, rounds=1)
    asked = len(space.queries)
    space.bench(numbers(), OUT, rounds=1)
    assert len(space.queries) == asked
    assert list(map(len, samples(space.bench(numbers(), OUT, rounds=3)))) == [3, 3, 3]


def test_another_job_is_not_resumed():
    (space := MemoryWorkspace()).bench(numbers(), OUT, rounds=1)
    with pytest.raises(HarnessError, match="other queries"):
        space.bench(numbers(total="SELECT max(n) FROM numbers"), OUT)
    with pytest.raises(HarnessError, match="other layouts"):
        space.bench(numbers(), OUT, layouts=["text"])


def test_a_run_on_another_cluster_is_refused_with_the_differences_and_resumes_without_them():
    result = (space := MemoryWorkspace()).bench(numbers(), OUT, rounds=1)
    other = result.model_copy(deep=True)
    other.environment.settings["tez.queue.name"] = "night"
    other.environment.profile = "old"
    storage.write(other, OUT)
    named = rf"\(profile old → {result.environment.profile}, tez.queue.name night → unset\)"
    with pytest.raises(HarnessError, match=f"other cluster settings {named}"):
        space.bench(numbers(), OUT)
    storage.write(result, OUT)
    assert space.bench(numbers(), OUT, rounds=2).run.complete


def test_a_query_that_fails_is_not_run_again_and_the_others_go_on():
    dataset = numbers(bad="SELECT nowhere FROM numbers", good="SELECT n FROM numbers")
    result = MemoryWorkspace().bench(dataset, OUT, rounds=2)
    found = [(cell.answer, len(cell.samples)) for cell in result.measurements]
    assert found == [("failed", 0)] * 2 + [("verified", 2)] * 2


def test_a_changed_row_is_a_mismatch():
    space = MemoryWorkspace()
    table = space.job(numbers()).set_up(OUT).built[1].tables["numbers"]
    space.files.write(f"{table.plan.place.location}/000000_0", b"1\n3\n")
    result = space.bench(numbers(), OUT)
    assert [cell.answer for cell in result.measurements] == ["verified", "mismatch"]


def test_a_lost_service_flags_its_sample_which_a_resumed_run_takes_again(monkeypatch):
    space, run = MemoryWorkspace(), MemoryEngine.run

    def losing(*given):
        space.lost = ["nodemanager"] if len(space.queries) == 8 else []
        return run(*given)

    monkeypatch.setattr(MemoryEngine, "run", losing)
    with pytest.raises(HarnessError, match="The cluster lost nodemanager"):
        space.bench(numbers(), OUT, rounds=2)
    result = space.bench(numbers(), OUT, rounds=2)
    flags = [sample.flags for series in samples(result) for sample in series if sample.flags]
    assert flags == [["nodemanager was lost"]]
    assert [len(cell.seconds) for cell in result.measurements] == [2, 2]


def test_a_join_with_a_table_that_the_cluster_lacks_is_refused_before_any_build():
    space, dataset = MemoryWorkspace(), numbers(q="SELECT 1 FROM numbers JOIN shop.absent a")
    with pytest.raises(HarnessError, match=r"(?s)cannot compile.*q: .*shop\.absent"):
        space.bench(dataset, OUT)
    assert not space.tables


def test_a_query_on_a_users_table_is_compiled_first_even_if_it_cannot_be_parsed():
    workload, reference = catalog.find(str(numbers())).definition, HiveReference(None, {})
    asked = Question("q", "SELECT n FROM numbers wher 1 1", None, ["numbers"])
    with pytest.raises(HarnessError, match="cannot compile"):
        require_compiled([asked], workload, reference, MemoryWorkspace())
