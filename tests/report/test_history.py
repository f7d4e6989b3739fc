from datetime import UTC, datetime, timedelta

import pytest

import made_up
from harness.report import formats, history
from harness.report.document import Gallery
from support import in_process

MARCH = datetime(2020, 3, 1, tzinfo=UTC)


def week(folder, change=lambda day, result: None, **how):
    for day in range(1, 7):
        result = made_up.result(day, machine=1 + day % 3 / 10, **how)
        result.run.started = MARCH + timedelta(day - 1)
        change(day, result)
        made_up.store(result, folder / f"run-{7 - day}")
    return history.report(folder)


def test_it_opens_with_what_has_been_slower_and_since_when(tmp_path):
    def change(day, result):
        if day >= 3:
            made_up.slow_down(result.measurements[2], 1.6)
            made_up.slow_down(result.measurements[5], 0.25)
            result.environment.versions["hive"] = "4.1.0"

    report = week(tmp_path, change)
    decision = report.decision
    assert decision.headline == "`q1` on `parquet` has been 1.6 times slower since 3 March 2020."
    assert "hive 4.0.1 → 4.1.0" in [fact.value for fact in decision.facts]
    assert (decision.chart.marks, decision.chart.steps[2]) == ({2: "3"}, "3 Mar\n2020")
    assert "has been 4.0 times faster since 3 March" in formats.render(report, "markdown")


def test_a_recovery_is_not_called_a_gain(tmp_path):
    def change(day, result):
        made_up.slow_down(result.measurements[2], 3 if day in (3, 4) else 1)

    report = week(tmp_path, change)
    assert "faster" not in formats.render(report, "markdown") and report.decision.tone == "good"


def test_one_slow_run_in_the_past_is_no_finding(tmp_path):
    def change(day, result):
        made_up.slow_down(result.measurements[2], 3 if day == 4 else 1)

    headline = week(tmp_path, change).decision.headline
    assert headline == "No measurement shows a lasting change since 1 March 2020."


@pytest.mark.parametrize(
    ("levels", "said"),
    [
        ([4, 4, 4, 1, 1, 2], "2.0 times slower since 6 March"),
        ([3, 1, 1, 1, 1, 3], "3.0 times slower since 6 March"),
        ([1, 1, 2, 2, 6, 6], "3.0 times slower since 5 March"),
        ([1, 9, 1, 1, 1, 2], "2.0 times slower since 6 March"),
        ([1, 1, 4, 4, 2, 2], "2.0 times slower since 3 March"),
        ([4, 4, 2, 2, 1, 1], "2.0 times faster since 5 March"),
        ([1, 1, 3, 3, 1, 1], "up to 3.0 times slower from 3 March 2020, and recovered on 5 March"),
        ([1, 2, 2, 4, 4, 1], "up to 4.0 times slower from 2 March 2020, and recovered on 6 March"),
        ([1, 1, 3, 3, 1.27, 1.27], "has been 1.3 times slower since 3 March"),
    ],
)
def test_of_several_steps_the_worst_that_lasts_leads(levels, said, tmp_path):
    def change(day, result):
        made_up.slow_down(result.measurements[2], levels[day - 1])

    assert said in week(tmp_path, change, noise=0.001).decision.headline


@pytest.mark.parametrize("last", ["cut short", "elsewhere"])
def test_a_last_run_that_cannot_be_judged_hides_nothing(last, tmp_path):
    def change(day, result):
        made_up.slow_down(result.measurements[2], 3 if day >= 4 else 1)
        if day == 6 and last == "cut short":
            result.run.complete, result.measurements = False, result.measurements[:1]
        elif day == 6:
            result.environment.processor = "another"

    assert "3.0 times slower since 4 March" in week(tmp_path, change, noise=0).decision.headline


def test_a_version_that_slows_even_the_control_is_found(tmp_path):
    def change(day, result):
        if day >= 4:
            result.environment.versions["hive"] = "4.1.0"
            for series in (*result.controls, *result.measurements):
                made_up.slow_down(series, 3)

    headline = week(tmp_path, change).decision.headline
    assert headline.startswith(
        "Every query, even the control query, has been 3.0 times slower since 4"
    )


def test_single_timed_runs_show_only_bytes_and_answers(tmp_path):
    assert "16 measurements are inconclusive" in week(tmp_path, runs=1).decision.headline

    def reads_more(day, result):
        result.measurements[0].samples[0].bytes_read *= 2 if day >= 5 else 1

    headline = week(tmp_path, reads_more, runs=1).decision.headline
    assert headline == "`q1` on `text` has read 2.0 times more bytes since 5 March 2020."

    def goes_wrong(day, result):
        result.measurements[1].answer = "mismatch" if day in (2, 5, 6) else "verified"

    headline = week(tmp_path, goes_wrong, runs=1).decision.headline
    assert headline == "`q1` on `compacted` has failed or been wrong since 5 March 2020."


def test_it_runs_in_time_order_and_keeps_other_jobs_apart(tmp_path):
    for name, days, machine in (("a", 2, 3), ("b", 0, 1), ("c", 1, 2), ("other", 3, 9)):
        result = made_up.result(noise=0, machine=machine)
        result.run.started += timedelta(days)
        result.parameters["day"] = "other" if name == "other" else "same"
        made_up.store(result, tmp_path / "runs" / name)
    (tmp_path / "runs/torn.json").write_text("{")
    blocks = history.report(tmp_path / "runs").blocks
    times = [b for b in blocks if isinstance(b, Gallery) and b.heading == "Median time"]
    assert [each.charts[0].lines[0].values for each in times] == [[8, 16, 24], [72]]
    page = in_process("report", "--history", "runs").stdout
    assert page.count("<svg") == 17
    assert "torn.json is cut short" in page
