"""`--sample`: the prediction for the whole table, its script, and what `apply` makes of it."""

from dataclasses import replace
from pathlib import Path

import pytest

import made_up
from doubles.warehouse import MemoryBuilder, MemoryEngine, MemoryFormat, MemoryWorkspace
from harness.cluster.target import OwnCluster
from harness.errors import HarnessError
from harness.predict import costs
from harness.report import benchmark, formats
from harness.results import prediction
from harness.results.choice import recommend
from harness.results.forecast import Forecast, LayoutForecast, QueryForecast
from harness.results.model import Prediction
from harness.run import benchmark as bench
from harness.run import promise, sampled, wiring
from harness.workload import catalog
from support import in_process, mask_files, workload


def forecast(seconds):
    candidates = [
        LayoutForecast.model_construct(
            name=name,
            bytes=100 * each,
            build_seconds=each,
            queries=dict.fromkeys(made_up.QUERIES, QueryForecast.model_construct(seconds=each)),
        )
        for name, each in seconds.items()
    ]
    return Forecast.model_construct(candidates=candidates)


def on_a_sample(measured, growth, runs=10):
    """The model is three times too slow throughout, and expects this growth of each layout."""
    result = made_up.result(runs=runs, noise=0, layouts=measured)
    part = {name: 3 * seconds for name, seconds in measured.items()}
    whole = {name: seconds * growth.get(name, 1) for name, seconds in part.items()}
    layouts = prediction.layouts(result, forecast(part), forecast(whole))
    result.prediction = Prediction(shares=(0.1, 0.1), source_bytes=10_000, layouts=layouts)
    for layout in result.layouts:
        layout.definition.format, layout.script = "parquet", f"BUILD {layout.name}"
    return result


def of_a_table():
    result = on_a_sample(
        {"current": 4, "parquet": 1.2, "by_day": 1.6}, {"current": 8, "parquet": 5}
    )
    result.dataset.table, result.dataset.filter = "app.events", "day = '2020-02-17'"
    result.prediction.whole_table = "app.events"
    return result


def test_a_prediction_grows_what_was_measured_and_is_labelled():
    result = of_a_table()
    layouts = result.prediction.layouts
    assert [x.seconds.value for x in layouts] == pytest.approx([32, 6, 1.6])
    assert [x.bytes.value for x in layouts] == pytest.approx([8000, 5000, 1000])
    assert all(x.seconds.low < x.seconds.value < x.seconds.high for x in layouts)
    assert recommend(result).chosen.layout.name == "parquet"  # on the sample
    report = benchmark.report(result)
    assert report.decision.headline.startswith("A prediction")
    assert "use the by_day layout, which is " in report.decision.headline
    assert [x.label for x in report.decision.chart.bars if x.remark] == ["by_day"]
    said = formats.render(report, "markdown")
    assert "BUILD by_day" in said and "BUILD parquet" not in said


def test_a_sample_predicts_no_gain_that_it_did_not_measure():
    result = on_a_sample({"text": 2, "orc": 2.02}, {"text": 3})
    assert "keep the starting layout" in benchmark.report(result).decision.headline
    made_up.slow_down(result.measurements[0], 3)
    assert "use the orc layout" in benchmark.report(result).decision.headline


def test_apply_gives_the_whole_table_the_predicted_layout():
    layout = promise.layout_of(result := of_a_table(), None)
    ((dataset, _),) = promise.changed_tables(result, layout)
    assert (layout.name, dataset.table) == ("by_day", "app.events")


@pytest.mark.parametrize("flags", [[], ["--layout", "parquet"]])
def test_apply_refuses_a_sample_of_a_part_of_the_table(flags):
    (result := of_a_table()).prediction.whole_table = None
    said = in_process("apply", made_up.store(result, Path("run")), *flags, status=2).stderr
    assert "Only a part of app.events was measured" in said


def test_a_run_on_a_sample_is_never_told_to_resume():
    result = on_a_sample(made_up.LAYOUTS, {}, runs=1)
    result.run.rounds, result.run.complete = 5, False
    said = formats.render(benchmark.report(result), "markdown").replace("\\", "")
    assert "a longer --time-limit" in said and "--resume" not in said


def test_no_larger_sample_than_half_is_suggested(tmp_path):
    files = mask_files(tmp_path / "files", ["2020/02/10 00:00:00"], 1)
    with pytest.raises(HarnessError, match=r"too few files.* Leave --sample out"):
        sampled.take(wiring.JobRequest(catalog.find("twmask"), files), OwnCluster(), 0.5)


def test_one_sample_of_files_is_measured_and_the_script_reads_them_all(monkeypatch):
    Path("files").mkdir()
    for at in range(10):
        Path(f"files/{at}.csv").write_text("id,day\n" + f"{at},d{at}\n" * 2000)
    layouts = {"by_day": {"format": "orc", "source_mb_per_file": 1, "partition_by": ["day"]}}
    columns, queries = [{"name": "id"}, {"name": "day"}], {"q": "SELECT count(id) FROM days"}
    found = catalog.find(str(workload(Path("days"), columns, queries, layouts, source="../files")))
    space, wire = MemoryWorkspace(), wiring.wire
    doubles = {
        "workspace": space,
        "formats": dict.fromkeys(wiring.FORMATS, MemoryFormat(space)),
        "builders": [MemoryBuilder(space)],
        "engines": [MemoryEngine(space)],
    }
    monkeypatch.setattr(wiring, "wire", lambda *given: replace(wire(*given), **doubles))
    monkeypatch.setattr(costs, "calibrated", lambda *_: costs.CostModel())
    request, settings = wiring.JobRequest(found, queries=found.queries(None)), ([], 3, 60)
    result = bench.run_on_sample(
        request, OwnCluster(), 0.2, bench.RunSettings(*settings), Path("o")
    )
    assert (space.builds, result.answers) == (["days_sample__by_day"], {"q": [[4000]]})
    assert result.prediction.source_bytes == sum(x.stat().st_size for x in Path("files").iterdir())
    assert result.prediction.layouts[0].bytes.value == pytest.approx(
        5 * result.layouts[0].bytes, 0.1
    )
    script = result.layouts[1].script
    assert "`harness`.`days__text`" in script and "days_sample" not in script
    assert script.startswith("CREATE ") and "first run: harness load --layouts text" in script
